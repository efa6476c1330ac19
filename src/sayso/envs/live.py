"""A simulated robot as hardware for the bridge, whose control loop then keeps the world to real time."""

import time
from dataclasses import dataclass, replace

from sayso.core.hardware import Rig, Scan, Setpoint
from sayso.core.robot import LIDAR, Frame, Observation
from sayso.envs.arm import SimulatedArm


class Live:
    def __init__(self, robot: SimulatedArm) -> None:
        self.robot, self.stepped = robot, time.monotonic()

    def read(self) -> Observation:
        return replace(self.robot.observe(), time=self.stepped)

    def engage(self) -> None:
        self.stepped = time.monotonic()

    def write(self, setpoint: Setpoint) -> None:
        with self.robot.lock:
            self.robot.heed(setpoint.twist, setpoint.posture)
            self.robot.tick(setpoint.joints, self.robot.opening if setpoint.opening is None else setpoint.opening)
            self.stepped = time.monotonic()

    def close(self) -> None:
        """The simulation is its owner's to close."""


@dataclass(frozen=True)
class _Sensor:
    live: Live
    name: str

    def latest(self) -> Frame | Scan:
        robot = self.live.robot
        with robot.lock:
            stamp = self.live.stepped
            if self.name == LIDAR:
                base = robot.observe([LIDAR]).base
                assert base and base.scan is not None
                return Scan(stamp, base.scan)
            develop = robot.exposure(self.name)
        return replace(develop(), time=stamp)


def rig_of(robot: SimulatedArm) -> Rig:
    live, spec = Live(robot), robot.spec
    return Rig(spec, live, {name: _Sensor(live, name) for name in spec.sensors})
