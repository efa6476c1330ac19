"""From a path through joint angles to a smooth motion within the limits of speed and acceleration."""

import numpy as np
from scipy.signal import convolve

from sayso.core.geometry import Array
from sayso.core.robot import RobotSpec

SPEED_SHARE = 0.6  # of each joint's top speed
BLEND = 0.3  # s: to reach full speed, or to round a corner
EASE = 0.1  # s: to reach full acceleration


def timed(spec: RobotSpec, knots: Array, least_times: Array) -> Array:
    """Joint angles for each control tick, from rest at the first knot to rest at the last.

    The path is run at constant speeds and then averaged over `BLEND`. An average stays within the joints'
    ranges, and turns a jump in velocity of at most twice the speed into that jump divided by `BLEND`.
    """
    blend, ease = (max(1, round(seconds * spec.control_rate)) for seconds in (BLEND, EASE))
    speeds = np.minimum(SPEED_SHARE * spec.max_velocity, 0.48 * spec.max_acceleration * blend / spec.control_rate)
    durations = np.maximum(np.max(np.abs(np.diff(knots, axis=0)) / speeds, axis=1), np.maximum(least_times, 1e-6))
    times = np.append(0, np.cumsum(durations))
    window = np.convolve(np.full(blend, 1 / blend), np.full(ease, 1 / ease))
    ticks = np.arange(2 - len(window), np.ceil(times[-1] * spec.control_rate) + len(window)) / spec.control_rate
    raw = np.column_stack([np.interp(ticks, times, joint) for joint in knots.T])
    smooth: Array = convolve(raw, window[:, None], mode="valid", method="direct")
    return smooth.clip(knots.min(axis=0), knots.max(axis=0))
