"""What any robot refuses to be told."""

import numpy as np

from sayso.core.errors import Unsafe
from sayso.core.geometry import Array
from sayso.core.robot import Command, RobotSpec

LONGEST = 10.0  # s: of a chunk, and of all that is waiting to be played
BUMPED = "the arm met something"


def check_command(spec: RobotSpec, command: Command, start: Array | None) -> None:
    """`start` is where its first row follows on from."""
    joints, ticks = command.joints, len(command.opening)
    if joints.shape != (ticks, len(spec.joint_names)) or not 0 < ticks <= LONGEST * spec.control_rate:
        raise Unsafe(
            f"a command's joints are {joints.shape}, for {ticks} openings: it needs a row of {len(spec.joint_names)} "
            f"for each, and may last {LONGEST:.0f} s"
        )
    if not (np.isfinite(joints).all() and np.isfinite(command.opening).all()):
        raise Unsafe("a command holds a value that is not finite")
    speeds = np.abs(np.diff(joints, axis=0, prepend=joints[:1] if start is None else start[None])) * spec.control_rate
    for limit, broken in (
        ("range", (joints < spec.lower) | (joints > spec.upper)),
        ("top speed", speeds > spec.max_velocity),
    ):
        if broken.any():
            raise Unsafe(f"a command takes {spec.joint_names[broken.any(axis=0).argmax()]} past its {limit}")
    if (base := spec.base) is None:
        if command.drive is not None or command.posture is not None:
            raise Unsafe("a command drives a base, and this arm is bolted down")
        return
    for name, values, low, high in (
        ("base's speed", command.drive, -base.max_velocity, base.max_velocity),
        ("posture", command.posture, base.lower, base.upper),
    ):
        if values is not None and not (values.shape == low.shape and ((low <= values) & (values <= high)).all()):
            raise Unsafe(f"a command's {name}, {values.tolist()}, is not from {low.tolist()} to {high.tolist()}")


def towards(now: Array, wanted: Array, most: Array) -> Array:
    return np.where(np.abs(wanted - now) <= most, wanted, now + np.copysign(most, wanted - now))
