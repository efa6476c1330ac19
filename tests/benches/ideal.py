"""A machine that does just as it is told and keeps a log, for tests of what stands between it and its clients."""

import time

import numpy as np

from sayso.core.hardware import Rig
from sayso.core.robot import BaseState, Frame, Observation
from sayso.envs.rover import ROVER


class Ideal:
    def __init__(self, spec=ROVER, frame=None):
        self.spec, self.joints, self.opening = spec, spec.working.copy(), 0.05
        self.log, self.efforts = [], np.zeros(7)  # each setpoint, with when it came
        self.jammed = self.silent = self.blind = False
        self._frame = frame or Frame(0.0, np.zeros((480, 640, 3), np.uint8), np.ones((480, 640), np.float32))

    @property
    def rig(self):
        return Rig(self.spec, self, {"wrist": self})

    def read(self):
        if self.silent:
            raise OSError("no answer")
        base = self.spec.base and BaseState(np.zeros(3), 0.0, np.zeros(2), self.spec.base.lower * (1, 0, 0))
        return Observation(time.monotonic(), self.joints, np.zeros(7), self.opening, base=base, efforts=self.efforts)

    def latest(self):
        return Frame(time.monotonic() - 5 * self.blind, self._frame.rgb, self._frame.depth)

    def engage(self):
        pass

    def write(self, setpoint):
        self.log.append((time.monotonic(), setpoint))
        self.joints = self.joints if self.jammed else setpoint.joints

    def close(self):
        pass

    @property
    def moving(self):
        (_, before), (_, now) = self.log[-2:]
        return now.twist.any() or not np.array_equal(before.joints, now.joints)

    def wait(self, moving, patience=5):
        deadline = time.monotonic() + patience
        while len(self.log) < 2 or self.moving != moving:
            assert time.monotonic() < deadline, f"moving is still {not moving}"
            time.sleep(0.002)

    def assert_within_limits(self):
        spec, setpoints = self.spec, [setpoint for _, setpoint in self.log]
        joints, twists = (np.array([getattr(each, name) for each in setpoints]) for name in ("joints", "twist"))
        assert ((spec.lower <= joints) & (joints <= spec.upper)).all()
        for values, order, most in (
            (joints, 1, spec.max_velocity),
            (joints, 2, spec.max_acceleration),
            (twists, 0, spec.base.max_velocity),
            (twists, 1, spec.base.max_acceleration),
        ):
            assert (np.abs(np.diff(values, order, axis=0)) * spec.control_rate**order <= most + 1e-6).all()


class Plugged(Ideal):
    """As somebody else's driver."""

    def __init__(self, config, spec):
        super().__init__(spec)
        self.sensors, self.lenses = {}, {}
