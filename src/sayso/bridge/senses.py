"""Fresh frames and scans, with the body's state at the instant that they were taken."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sayso.bridge.timeline import Timeline
from sayso.core.errors import Halted, unknown
from sayso.core.hardware import Scan, Sensor
from sayso.core.robot import LIDAR, Frame, Observation

EARLIER = {Frame: 0.03, Scan: 0.15}  # s before it was asked for, that each may have been taken
PATIENCE = 1.0  # s


def fresh(name: str, sensor: Sensor, asked: float, patience: float = PATIENCE) -> Frame | Scan:
    while (taken := sensor.latest()) is None or not asked - EARLIER[type(taken)] <= taken.time < time.monotonic() + 0.1:
        if time.monotonic() > asked + patience:
            age = "nothing" if taken is None else f"nothing new for {time.monotonic() - taken.time:.1f} s"
            raise Halted(f"its {'lidar' if name == LIDAR else f'camera {name!r}'} has sent {age}")
        time.sleep(0.004)
    return taken


def sensed(sensors: Mapping[str, Sensor], names: Sequence[str], now: Observation, past: Timeline) -> Observation:
    for name in (name for name in names if name not in sensors):
        raise ValueError(unknown("camera", name, sensors))
    asked = time.monotonic()
    taken = {name: fresh(name, sensors[name], asked) for name in dict.fromkeys(names)}
    instant = max((each.time for each in taken.values()), default=now.time)
    while past.latest < instant and time.monotonic() < instant + 0.1:
        time.sleep(0.002)
    joints, (opening, *where) = np.split(past.at(instant), [len(now.joints)])
    scan = next((each.ranges for each in taken.values() if isinstance(each, Scan)), None)
    base = now.base and replace(
        now.base, odometry=np.array(where[:3]), heading=float(where[3]), posture=np.array(where[4:]), scan=scan
    )
    frames = {name: each for name, each in taken.items() if isinstance(each, Frame)}
    return replace(now, time=instant, joints=joints, opening=float(opening), frames=frames, base=base)
