"""What the bridge needs of a machine, real or simulated. Times are those of `time.monotonic`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from sayso.core.geometry import Array
from sayso.core.robot import Frame, Observation, RobotSpec


@dataclass(frozen=True, eq=False)
class Setpoint:
    """For one tick. It is within every limit."""

    joints: Array
    opening: float | None  # None until it is first commanded, so that a grip from before is kept
    twist: Array  # the base's forward and turning speeds
    posture: Array | None


@dataclass(frozen=True, eq=False)
class Scan:
    time: float
    ranges: Array  # as in `BaseState.scan`


class Sensor(Protocol):
    def latest(self) -> Frame | Scan | None:
        """Stamped with when it was captured. Any thread may call it."""


class Driver(Protocol):
    """Making one moves nothing, and changes no motor's power."""

    def read(self) -> Observation:
        """With no frames, and stamped with when it was measured. Raises `OSError` if the machine does not answer."""

    def engage(self) -> None:
        """Power the motors, holding them where they are."""

    def write(self, setpoint: Setpoint) -> None:
        """Called at the control rate, once engaged."""

    def close(self) -> None:
        """Leave the motors holding."""


@dataclass(frozen=True, eq=False)
class Rig:
    spec: RobotSpec
    driver: Driver
    sensors: Mapping[str, Sensor]
