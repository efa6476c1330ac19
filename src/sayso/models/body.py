"""The agent's own model of its arm, from the robot's description: where each link is, and its shape."""

from functools import lru_cache
from xml.etree.ElementTree import Element

import numpy as np
import trimesh

from sayso.core.chain import Chain
from sayso.core.geometry import Array, transform
from sayso.core.robot import RobotSpec
from sayso.core.urdf import numbers, origin_of

SKIN_SPACING = 0.022  # m: between the points that stand for a link's surface


class BodyModel(Chain):
    def __init__(self, spec: RobotSpec) -> None:
        super().__init__(spec)
        self._skins = {
            link.attrib["name"]: _skin(link)
            for link in self._description.findall("link")
            if link.find("collision") is not None
        }
        self.turns = np.sign(self.tool_and_jacobian(spec.working[None])[1][0, 5, [0, -1]])  # the end joints', about z

    def skin(self, angles: Array, opening: float) -> Array:
        """Points on the links that travel, as postures × points × 3."""
        poses = self.links(angles, opening)
        return np.concatenate(
            [
                points @ poses[link][:, :3, :3].transpose(0, 2, 1) + poses[link][:, None, :3, 3]
                for link, points in self._skins.items()
                if self.moves(link) and link != self._driven[0].child
            ],
            axis=1,
        )

    def parts(self, angles: Array, opening: float) -> list[Array]:
        """Points on each link."""
        poses = self.links(angles[None], opening)
        return [transform(poses[link][0], points) for link, points in self._skins.items()]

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


def solid_of(shape: Element) -> trimesh.Trimesh:
    """Of an element within a URDF's `geometry`."""
    if shape.tag == "mesh":
        mesh = trimesh.load_mesh(shape.attrib["filename"], skip_materials=True)
        return mesh.apply_scale(numbers(shape, "scale", "1 1 1"))
    if shape.tag == "box":
        return trimesh.creation.box(numbers(shape, "size"))
    radius = float(shape.attrib["radius"])
    if shape.tag == "sphere":
        return trimesh.creation.icosphere(2, radius)
    return trimesh.creation.cylinder(radius, float(shape.attrib["length"]))


def _skin(link: Element) -> Array:
    parts = []
    for collision in link.findall("collision"):
        hull = solid_of(collision.findall("geometry/*")[0]).convex_hull.apply_transform(origin_of(collision))
        points = np.concatenate([hull.vertices, trimesh.sample.sample_surface(hull, 2000, seed=0)[0]])
        parts.append(points[np.unique(np.floor(points / SKIN_SPACING), axis=0, return_index=True)[1]])
    return np.concatenate(parts)


@lru_cache(maxsize=8)
def body_model(spec: RobotSpec) -> BodyModel:
    return BodyModel(spec)
