"""What ROS's sensor messages mean, as its REPs 117 and 118 have it."""

from typing import Any

import numpy as np

from sayso.core.errors import BadInput, unknown
from sayso.core.geometry import Array, from_place
from sayso.core.lens import Lens

BEAMS = 360
_COLOURS = {"rgb8": (3, [0, 1, 2]), "bgr8": (3, [2, 1, 0]), "rgba8": (4, [0, 1, 2]), "bgra8": (4, [2, 1, 0])}
_COLOURS["mono8"] = 1, [0, 0, 0]
_DEPTHS = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}


def colour_of(image: Any) -> Array:
    if image.encoding not in _COLOURS:
        raise BadInput(unknown("colour encoding", image.encoding, _COLOURS))
    channels, order = _COLOURS[image.encoding]
    return np.asarray(_pixels(image, "u1", channels).take(order, axis=2))


def depth_of(image: Any) -> Array:
    """In metres, with 0 for no reading."""
    if image.encoding not in _DEPTHS:
        raise BadInput(unknown("depth encoding", image.encoding, _DEPTHS))
    kind, unit = _DEPTHS[image.encoding]
    metres = _pixels(image, kind, 1)[..., 0].astype(np.float32) * np.float32(unit)
    return np.where(np.isfinite(metres) & (metres > 0), metres, np.float32(0))


def lens_in(info: Any) -> Lens:
    if not info.k[0]:
        raise BadInput("a camera_info message is uncalibrated: its k is zero")
    if any(info.d) and info.distortion_model not in ("plumb_bob", "rational_polynomial"):
        raise BadInput(f"the distortion model {info.distortion_model!r} is not one that sayso knows")
    optics = {"fx": info.k[0], "fy": info.k[4], "cx": info.k[2], "cy": info.k[5], "distortion": tuple(info.d)}
    return Lens(width=info.width, height=info.height, **optics)


def ranges_of(scan: Any, mount: Array) -> Array:
    """As `BaseState.scan`: from the base's centre. `mount` is the lidar's place on it."""
    ranges = np.array(scan.ranges, float)
    angles = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
    echo, clear = (ranges >= max(scan.range_min, 1e-3)) & (ranges <= scan.range_max), ranges > scan.range_max
    reaches = np.where(echo, ranges, scan.range_max)[:, None]
    ends = from_place(mount, reaches * np.column_stack([np.cos(angles), np.sin(angles)]))
    beams = np.rint(np.arctan2(ends[:, 1], ends[:, 0]) * BEAMS / (2 * np.pi)).astype(int) % BEAMS
    even = np.full(BEAMS, np.nan)
    np.fmin.at(even, beams, np.where(echo, np.linalg.norm(ends, axis=1), np.where(clear, np.inf, np.nan)))
    return even


def yaw_of(q: Any) -> float:
    return float(np.arctan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2)))


def _pixels(image: Any, kind: str, channels: int) -> Array:
    """Rows may be padded."""
    dtype = np.dtype(kind).newbyteorder(">" if image.is_bigendian else "<")
    strides = image.step, channels * dtype.itemsize, dtype.itemsize
    return np.ndarray((image.height, image.width, channels), dtype, image.data, strides=strides)
