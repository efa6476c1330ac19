"""The noise levels."""

from dataclasses import dataclass, replace

import numpy as np

from sayso.core.errors import BadInput, unknown


@dataclass(frozen=True)
class Noise:
    depth: float = 0.0  # σ in metres at 1 m; it grows with the distance squared
    edge_holes: float = 0.0  # the share of pixels at a depth edge that have no reading
    edge_smears: float = 0.0  # and that read somewhere between the two sides
    colour: float = 0.0  # σ, of 255
    varied_light: bool = False
    camera_position: float = 0.0  # σ in metres, on each axis
    camera_angle: float = 0.0  # σ in radians, about each axis
    odometry: float = 0.0  # the share by which distances and turns are wrong
    gyro_bias: float = 0.0  # σ in radians a second
    lidar: float = 0.0  # σ in metres
    slips: float = 0.0  # the share of grasps
    bad_releases: float = 0.0  # the share of releases
    release_error: float = 0.0  # σ in metres, on each axis
    meddling: bool = False  # once, something that the robot has placed is moved away


_REALISTIC = Noise(0.002, 0.3, 0.3, 3.0, True, 0.002, float(np.radians(0.2)), 0.02, 0.002, 0.01)
LEVELS = {
    "none": Noise(),
    "realistic": _REALISTIC,
    "harsh": replace(_REALISTIC, slips=0.1, bad_releases=0.2, release_error=0.02, meddling=True),
}


def noise_level(name: str) -> Noise:
    if name not in LEVELS:
        raise BadInput(unknown("noise level", name, LEVELS))
    return LEVELS[name]
