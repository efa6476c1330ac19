"""Where each link of an arm is, from its joint angles."""

import numpy as np

from sayso.core.geometry import Array
from sayso.core.robot import RobotSpec
from sayso.core.urdf import joints_of, read_urdf


class Chain:
    """Revolute joints and a gripper. Joint angles come in batches: one row for each posture."""

    def __init__(self, spec: RobotSpec) -> None:
        self.spec, self._description = spec, read_urdf(spec.description)
        self._joints = joints_of(self._description)
        self._base = self._joints[0].parent
        self._driven = [next(joint for joint in self._joints if joint.name == name) for name in spec.joint_names]
        self._crosses = {joint.name: np.cross(np.eye(3), joint.axis) for joint in self._joints}
        self._moving = {self._driven[0].child}
        for joint in self._joints:
            self._moving |= {joint.child} if joint.parent in self._moving else set()

    def moves(self, link: str) -> bool:
        return link in self._moving

    def links(self, angles: Array, opening: float = 0.0) -> dict[str, Array]:
        """`T_base_link` for each link, as postures × 4 × 4."""
        poses = {self._base: np.broadcast_to(np.eye(4), (len(angles), 4, 4))}
        positions = dict(zip(self.spec.joint_names, angles.T[..., None, None], strict=True))
        positions |= self.spec.gripper.positions(opening)
        for joint in self._joints:
            T = poses[joint.child] = poses[joint.parent] @ joint.T_parent_joint
            if (by := positions.get(joint.name)) is not None and joint.kind == "prismatic":
                T[:, :3, 3] += T[:, :3, :3] @ joint.axis * by
            elif by is not None:
                K = self._crosses[joint.name]
                T[:, :3, :3] = T[:, :3, :3] @ (np.eye(3) + np.sin(by) * K + (1 - np.cos(by)) * (K @ K))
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
