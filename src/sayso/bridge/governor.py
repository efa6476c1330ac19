"""The last word on motion. Whatever goes in, what comes out keeps to the limits of range, speed and acceleration."""

import numpy as np

from sayso.core.chain import Chain
from sayso.core.errors import Unsafe
from sayso.core.geometry import Array
from sayso.core.hardware import Setpoint
from sayso.core.limits import towards
from sayso.core.robot import Observation, RobotSpec

CATCHING_UP = 0.5  # the share of its acceleration that it plans on, to come back to a path


class Governor:
    def __init__(self, spec: RobotSpec, now: Observation) -> None:
        self._spec, self._tick = spec, 1 / spec.control_rate
        self.joints, self._target = now.joints.copy(), now.joints.copy()
        self.velocities, self.twist = np.zeros_like(now.joints), np.zeros(2)
        self.opening: float | None = None
        self.posture = self.wanted_posture = now.base.posture.copy() if now.base else None

    @property
    def setpoint(self) -> Setpoint:
        return Setpoint(self.joints, self.opening, self.twist, self.posture)

    @property
    def resting(self) -> bool:
        return not (self.velocities.any() or self.twist.any())

    @property
    def abrupt(self) -> bool:
        """Whether the arm is too fast to stop within a tick."""
        return bool((np.abs(self.velocities) > self._spec.max_acceleration * self._tick).any())

    def begin(self, target: Array) -> None:
        """A new path starts here, which may be a little way off."""
        self._target = target

    def follow(self, target: Array, opening: float, drive: Array | None) -> None:
        spec, tick = self._spec, self._tick
        behind = self._target - self.joints
        catching_up = np.sign(behind) * self._stoppable(np.abs(behind), CATCHING_UP)
        self._move((target - self._target) / tick + catching_up, drive)
        self._target, self.opening = target, min(max(opening, 0.0), spec.gripper.max_opening)

    def brake(self) -> None:
        """The joints slow in step, so that the tool keeps its course. The grip stays as it is."""
        ticks = max(np.max(np.abs(self.velocities) / self._spec.max_acceleration) / self._tick, 1.0)
        self._move(self.velocities * (1 - 1 / ticks), None)
        self._target = self.joints

    def yield_to(self, joints: Array) -> None:
        """At rest: hold where it really is, rather than lean on what it has met."""
        self.joints = self._target = joints.copy()

    def _move(self, wanted: Array, drive: Array | None) -> None:
        spec, tick = self._spec, self._tick
        up, down = (self._stoppable(room.clip(0), 1.0) for room in (spec.upper - self.joints, self.joints - spec.lower))
        allowed = wanted.clip(-np.minimum(down, spec.max_velocity), np.minimum(up, spec.max_velocity))
        self.velocities = towards(self.velocities, allowed, spec.max_acceleration * tick)
        self.joints = self.joints + self.velocities * tick
        if spec.base and self.posture is not None and self.wanted_posture is not None:
            self.twist = towards(self.twist, np.zeros(2) if drive is None else drive, spec.base.max_acceleration * tick)
            self.posture = towards(self.posture, self.wanted_posture, spec.base.posture_speed * tick)

    def _stoppable(self, room: Array, share: float) -> Array:
        """The speed at which it can go for a tick, and still stop within `room`."""
        step = share * self._spec.max_acceleration * self._tick
        return np.asarray(np.sqrt(step**2 + 2 * step * room / self._tick) - step)


def check_workspace(chain: Chain, start: Array, joints: Array) -> None:
    """Of the path, and of where a halt at each point would end. From outside the box, it may not stray further."""
    spec = chain.spec
    velocities = np.diff(joints, axis=0, prepend=joints[:1]) * spec.control_rate
    braking = np.max(np.abs(velocities) / spec.max_acceleration, axis=1, keepdims=True) - 1 / spec.control_rate
    tools = chain.tool(np.vstack([start, joints, joints + velocities * braking.clip(0) / 2]))[:, :3, 3]
    outside = np.abs(tools - tools.clip(*spec.safeguards.workspace))
    if (strays := outside > outside[0] + 0.002 * outside[0].any()).any():
        row, axis = np.argwhere(strays)[0]
        raise Unsafe(f"a command takes the tool out of its workspace, to {'xyz'[axis]} = {tools[row, axis]:.3f} m")
