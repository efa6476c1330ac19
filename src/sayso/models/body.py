"""The agent's own model of its arm, from the robot's description: where each link is, and its shape."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from sayso.core.geometry import Array, pose
from sayso.core.robot import RobotSpec

SKIN_SPACING = 0.022  # m: between the points that stand for a link's surface


@dataclass(frozen=True, eq=False)
class _Joint:
    name: str
    parent: str
    child: str
    T_parent_joint: Array
    axis: Array


def _numbers(element: ElementTree.Element | None, key: str, default: str = "0 0 0") -> Array:
    return np.array((default if element is None else element.get(key, default)).split(), float)


def _origin(element: ElementTree.Element) -> Array:
    origin = element.find("origin")
    return pose(_numbers(origin, "xyz"), Rotation.from_euler("xyz", _numbers(origin, "rpy")).as_matrix())


class BodyModel:
    """A chain of revolute joints and a gripper. Joint angles come in batches: one row for each posture."""

    def __init__(self, spec: RobotSpec) -> None:
        self.spec = spec
        robot = ElementTree.parse(spec.description).getroot()
        pending = [
            _Joint(
                joint.attrib["name"],
                parent=joint.findall("parent")[0].attrib["link"],
                child=joint.findall("child")[0].attrib["link"],
                T_parent_joint=_origin(joint),
                axis=_numbers(joint.find("axis"), "xyz", "1 0 0"),
            )
            for joint in robot.findall("joint")
        ]
        (self._base,) = {joint.parent for joint in pending} - {joint.child for joint in pending}
        self._joints: list[_Joint] = []
        reached = [self._base]
        for link in reached:  # it grows as it goes, so parents come before children
            self._joints += [joint for joint in pending if joint.parent == link]
            reached += [joint.child for joint in pending if joint.parent == link]
        self._driven = [next(joint for joint in self._joints if joint.name == name) for name in spec.joint_names]
        self._crosses = {joint.name: np.cross(np.eye(3), joint.axis) for joint in self._driven}
        self._skins = {
            link.attrib["name"]: _skin(link, spec.description.parent)
            for link in robot.findall("link")
            if link.find("collision") is not None
        }

    def moves(self, link: str) -> bool:
        return link != self._base

    def links(self, angles: Array, opening: float = 0.0) -> dict[str, Array]:
        """`T_base_link` for each link, as postures × 4 × 4."""
        poses = {self._base: np.broadcast_to(np.eye(4), (len(angles), 4, 4))}
        for joint in self._joints:
            T = poses[joint.parent] @ joint.T_parent_joint
            if joint.name in self._crosses:
                angle, K = angles[:, self.spec.joint_names.index(joint.name), None, None], self._crosses[joint.name]
                T[:, :3, :3] = T[:, :3, :3] @ (np.eye(3) + np.sin(angle) * K + (1 - np.cos(angle)) * (K @ K))
            elif joint.name in self.spec.gripper.finger_joints:
                T[:, :3, 3] += T[:, :3, :3] @ joint.axis * (opening / 2)
            poses[joint.child] = T
        return poses

    def tool(self, angles: Array) -> Array:
        return self.links(angles)[self.spec.gripper.tool_link]

    def tool_and_jacobian(self, angles: Array) -> tuple[Array, Array]:
        """The Jacobian's rows are the tool's linear velocity, then its angular one."""
        poses = self.links(angles)
        T_base_tool = poses[self.spec.gripper.tool_link]
        frames = np.stack([poses[joint.child] for joint in self._driven], axis=1)
        axes = np.einsum("njab,jb->nja", frames[..., :3, :3], np.array([joint.axis for joint in self._driven]))
        levers = T_base_tool[:, None, :3, 3] - frames[..., :3, 3]
        return T_base_tool, np.concatenate([np.cross(axes, levers), axes], axis=2).transpose(0, 2, 1)

    def skin(self, angles: Array, opening: float) -> Array:
        """Points on the links that travel, as postures × points × 3."""
        poses = self.links(angles, opening)
        grounded = (self._base, self._driven[0].child)
        return np.concatenate(
            [
                points @ poses[link][:, :3, :3].transpose(0, 2, 1) + poses[link][:, None, :3, 3]
                for link, points in self._skins.items()
                if link not in grounded
            ],
            axis=1,
        )

    def covers(self, points: Array, angles: Array, opening: float, margin: float) -> Array:
        """Which points lie within `margin` of the box round some link."""
        covered = np.zeros(len(points), bool)
        lowest, highest = points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)
        for link, T in self.links(angles[None], opening).items():
            if link in self._skins:
                skin = self._skins[link] @ T[0, :3, :3].T + T[0, :3, 3]
                if (skin.min(axis=0) - margin < highest).all() and (skin.max(axis=0) + margin > lowest).all():
                    local = (points - T[0, :3, 3]) @ T[0, :3, :3]
                    low, high = self._skins[link].min(axis=0) - margin, self._skins[link].max(axis=0) + margin
                    covered |= ((local > low) & (local < high)).all(axis=1)
        return covered


def _skin(link: ElementTree.Element, folder: Path) -> Array:
    parts = []
    for collision in link.findall("collision"):
        file = collision.findall("geometry/mesh")[0].attrib["filename"].removeprefix("package://")
        hull = trimesh.load_mesh(folder / file, skip_materials=True).convex_hull.apply_transform(_origin(collision))
        points = np.concatenate([hull.vertices, trimesh.sample.sample_surface(hull, 2000, seed=0)[0]])
        parts.append(points[np.unique(np.floor(points / SKIN_SPACING), axis=0, return_index=True)[1]])
    return np.concatenate(parts)


@cache
def body_model(spec: RobotSpec) -> BodyModel:
    return BodyModel(spec)
