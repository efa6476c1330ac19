"""The scene as a map of heights. A hand that comes from above is clear of everything if it is above this."""

from collections.abc import Iterable
from functools import cache, lru_cache

import cv2
import numpy as np

from sayso.core.geometry import Array, spaced, turn
from sayso.core.robot import GripperSpec
from sayso.core.scene import Thing

CELL = 0.002  # m


@lru_cache(maxsize=256)
def _patch(thing: Thing) -> tuple[Array, Array]:
    """One thing's heights, and the cell at which they start."""
    cells = np.floor(thing.points[:, :2] / CELL).astype(int)
    corners = np.floor(thing.outline / CELL).astype(int)
    first = np.minimum(cells.min(axis=0), corners.min(axis=0)) - 3
    heights = np.zeros(np.maximum(cells.max(axis=0), corners.max(axis=0)) - first + 4, np.float32)
    if thing.cube:
        cv2.fillConvexPoly(heights, (corners - first)[:, ::-1].astype(np.int32), thing.top)
        return first, heights
    np.maximum.at(heights, tuple((cells - first).T), thing.points[:, 2].astype(np.float32))
    heights = cv2.morphologyEx(heights, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    if thing.cavity:  # its floor is there, seen or not
        floor = np.zeros_like(heights)
        rim = np.floor(thing.cavity.outline / CELL).astype(np.int32) - first.astype(np.int32)
        heights = np.maximum(heights, cv2.fillConvexPoly(floor, rim[:, ::-1].copy(), thing.cavity.floor))
    return first, heights


class Relief:
    def __init__(self, things: Iterable[Thing], margin: float = 0.0) -> None:
        """Each thing is widened by `margin`."""
        self._things = list(things)
        patches = [_patch(thing) for thing in self._things] or [(np.zeros(2, int), np.zeros((1, 1), np.float32))]
        reach = round(margin / CELL)
        self._first = np.min([first for first, _ in patches], axis=0) - reach - 1
        last = np.max([first + heights.shape for first, heights in patches], axis=0) + reach + 1
        self._heights = np.zeros(last - self._first, np.float32)
        self._owners = np.zeros(last - self._first, np.uint8)
        kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2)
        for number, (first, heights) in enumerate(patches, 1):
            wide = cv2.dilate(np.pad(heights, reach), kernel)
            x, y = first - reach - self._first
            window = np.s_[x : x + wide.shape[0], y : y + wide.shape[1]]
            self._owners[window][wide > self._heights[window]] = number
            self._heights[window] = np.maximum(self._heights[window], wide)

    def _cells(self, points: Array) -> tuple[Array, Array]:
        x, y = (
            (points[..., axis] / CELL - self._first[axis]).astype(np.int32).clip(0, self._heights.shape[axis] - 1)
            for axis in (0, 1)
        )
        return x, y

    def height(self, points: Array) -> Array:
        return np.asarray(self._heights[self._cells(points)])

    def touched(self, points: Array) -> tuple[int, ...]:
        """The things that any of these points lies in or under."""
        cells = self._cells(points)
        owners = np.unique(self._owners[cells][self._heights[cells] > points[..., 2]])
        return tuple(self._things[number - 1].id for number in owners if number)

    def lowest_clear(self, shape: Array, xy: Array) -> Array:
        """For each position, the least height of the shape's origin at which no point of it is in anything."""
        return np.asarray((self.height(xy[..., None, :] + shape[:, :2]) - shape[:, 2]).max(axis=-1))


def grid(xs: Array, ys: Array, z: float) -> Array:
    return np.stack(np.meshgrid(xs, ys, [z]), axis=-1).reshape(-1, 3)


@cache
def palm(gripper: GripperSpec) -> Array:
    width, span = gripper.palm_size
    return grid(spaced(-width / 2, width / 2, 0.008), spaced(-span / 2, span / 2, 0.007), gripper.palm_depth)


def hand(gripper: GripperSpec, opening: float, yaw: float) -> Array:
    """Points on the underside of a hand that points down, from its tool frame, along the base's axes."""
    across = spaced(-gripper.finger_width / 2, gripper.finger_width / 2, 0.005)
    tip, root = gripper.finger_thickness
    tips = grid(across, opening / 2 + spaced(0, tip, 0.004), -gripper.tip_depth)
    backs = [
        grid(across, np.array([opening / 2 + tip + share * (root - tip)]), share * 0.034 - gripper.tip_depth)
        for share in (0.33, 0.67, 1)
    ]
    finger = np.concatenate([tips, *backs])
    return np.asarray(np.concatenate([finger, finger * (1, -1, 1), palm(gripper)]) @ turn(yaw).T)
