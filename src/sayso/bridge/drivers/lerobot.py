"""The SO-101 and its kin, through LeRobot's own driver."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import numpy as np
from lerobot.robots.so_follower import SOFollower, SOFollowerRobotConfig
from pydantic import Field

from sayso.core.errors import BadInput, unknown
from sayso.core.hardware import Sensor, Setpoint
from sayso.core.lens import Lens
from sayso.core.robot import Observation, RobotSpec
from sayso.core.robot_config import File, Radians, RobotConfig
from sayso.core.tables import Name, Table, validated
from sayso.core.urdf import joints_of, read_urdf

STEPS = 4095  # of a servo's encoder to a turn, as LeRobot counts them


class Options(Table):
    name: str
    port: Name
    id: Name
    calibration_dir: File | None = None
    offsets: dict[str, Radians] = Field(default_factory=dict)  # the URDF's angle where LeRobot reads zero
    signs: dict[str, Literal[-1, 1]] = Field(default_factory=dict)


class LeRobot:
    def __init__(self, config: RobotConfig, spec: RobotSpec) -> None:
        options = validated(Options, config.driver, f"{config.path}: driver", config.path.resolve().parent)
        self.sensors: dict[str, Sensor] = {}
        self.lenses: dict[str, Lens] = {}
        self._spec, self._jaw = spec, spec.gripper.fingers[0].joint
        self._names = [*spec.joint_names, self._jaw]
        folder = Path(options.calibration_dir) if options.calibration_dir else None
        self._arm = SOFollower(
            SOFollowerRobotConfig(
                port=options.port, id=options.id, calibration_dir=folder, use_degrees=True,
                disable_torque_on_disconnect=False,
            )
        )  # fmt: skip
        for name in (*self._names, *options.offsets, *options.signs):
            if name not in self._arm.bus.motors:
                raise BadInput(f"{config.path}: {unknown('motor', name, self._arm.bus.motors)}")
        with _errors():
            self._arm.bus.connect()  # the robot's own `connect` would drop its torque
            calibrated = self._arm.is_calibrated
        if not calibrated:
            self.close()
            raise BadInput(
                f"the servos do not match {self._arm.calibration_fpath}: run `lerobot-calibrate "
                f"--robot.type=so101_follower --robot.port={options.port} --robot.id={options.id}`"
            )
        # The gripper reads 0 to 100 over its calibrated travel, which starts at its hard stop.
        travel = self._arm.calibration[self._jaw]
        stop = next(j.limit("lower", 0) for j in joints_of(read_urdf(spec.description)) if j.name == self._jaw)
        units = [np.pi / 180] * len(spec.joint_names) + [(travel.range_max - travel.range_min) / STEPS * np.pi / 50]
        self._scales = np.array(units) * [options.signs.get(name, 1) for name in self._names]
        self._offsets = np.array([options.offsets.get(name, stop * (name == self._jaw)) for name in self._names])
        self._last: Observation | None = None

    def read(self) -> Observation:
        stamp, last = time.monotonic(), self._last
        with _errors():
            readings = self._arm.get_observation()
        angles = np.array([readings[f"{name}.pos"] for name in self._names]) * self._scales + self._offsets
        velocities = (angles[:-1] - last.joints) / (stamp - last.time) if last else np.zeros(len(angles) - 1)
        self._last = Observation(stamp, angles[:-1], velocities, self._spec.gripper.opening_at(angles[-1]))
        return self._last

    def engage(self) -> None:
        """Servos that are powered are left so. The others are given their present place as a goal before they are."""
        bus = self._arm.bus
        with _errors():
            if not all(bus.sync_read("Torque_Enable", normalize=False).values()):
                bus.sync_write("Goal_Position", bus.sync_read("Present_Position", normalize=False), normalize=False)
                self._arm.configure()

    def write(self, setpoint: Setpoint) -> None:
        jaw = [] if setpoint.opening is None else [self._spec.gripper.positions(setpoint.opening)[self._jaw]]
        goals = zip(self._names, [*setpoint.joints, *jaw], self._offsets, self._scales, strict=False)
        with _errors():
            self._arm.send_action({f"{name}.pos": float((at - zero) / scale) for name, at, zero, scale in goals})

    def close(self) -> None:
        self._arm.disconnect()


@contextmanager
def _errors() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise OSError(" ".join(str(error).split())[:200]) from error
