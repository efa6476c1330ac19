"""Poses are 4×4 matrices named for both frames: `T_a_b` takes points in b to points in a."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def pose(position: ArrayLike, rotation: ArrayLike | None = None) -> Array:
    T = np.eye(4)
    T[:3, 3] = position
    if rotation is not None:
        T[:3, :3] = rotation
    return T


def transform(T_a_b: Array, points_b: Array) -> Array:
    T = T_a_b.astype(points_b.dtype)
    return np.asarray(points_b @ T[:3, :3].T + T[:3, 3])


def turn(yaw: float) -> Array:
    """The rotation about z. Its top left 2×2 is the rotation in the plane."""
    c, s = np.cos(yaw), np.sin(yaw)
    return np.array([[c, -s, 0.0], [s, c, 0.0], [0.0, 0.0, 1.0]])


def rolled(roll: float, pitch: float, yaw: float) -> Array:
    """About the fixed x, y and z in turn, as a URDF has it."""
    return np.asarray(turn(yaw) @ np.roll(turn(pitch), 2, (0, 1)) @ np.roll(turn(roll), 1, (0, 1)))


def flat_pose(place: Array) -> Array:
    """From a place on the floor: x, y and yaw."""
    return pose((place[0], place[1], 0), turn(place[2]))


def from_place(place: Array, xy: Array) -> Array:
    """Points that are given from a place on the floor, in the frame that the place is given in."""
    return np.asarray(xy @ turn(place[2])[:2, :2].T + place[:2])


def to_place(place: Array, xy: Array) -> Array:
    return np.asarray((xy - place[:2]) @ turn(place[2])[:2, :2])


def moved_on(place: Array, by: Array) -> Array:
    """The place that is `by` from this one."""
    return np.append(from_place(place, by[:2]), place[2] + by[2])


def seen_from(place: Array, other: Array) -> Array:
    return np.append(to_place(place, other[:2]), other[2] - place[2])


def bearing(vector: Array) -> float:
    return float(np.arctan2(vector[1], vector[0]))


def wrapped(angle: float) -> float:
    """The same direction, within half a turn of zero."""
    return float((angle + np.pi) % (2 * np.pi) - np.pi)


def pointing_down(yaw: float, pitch: float = 0.0) -> Array:
    """A tool's rotation with its z down and its x along `yaw`, then tipped towards its x by `pitch`."""
    c, s = np.cos(pitch), np.sin(pitch)
    return np.asarray(turn(yaw) @ np.array([[c, 0.0, s], [0.0, -1.0, 0.0], [s, 0.0, -c]]))


def looking_at(eye: ArrayLike, target: ArrayLike) -> Array:
    """A camera's pose, rolled so that the far side of the table is at the top of its picture."""
    forward = np.subtract(target, eye) / np.linalg.norm(np.subtract(target, eye))
    right = np.cross(forward, (1, 0, 0))
    right /= np.linalg.norm(right)
    return pose(eye, np.column_stack([right, np.cross(forward, right), forward]))


def length(vector: ArrayLike) -> float:
    return float(np.linalg.norm(vector))


def spaced(low: float, high: float, step: float) -> Array:
    """From `low` to `high` inclusive, at most `step` apart."""
    return np.linspace(low, high, max(2, int(np.ceil((high - low) / step)) + 1))


def thinned(rows: Array, most: int) -> Array:
    """At most this many of the rows, spread evenly."""
    return rows[:: max(1, -(-len(rows) // most))]
