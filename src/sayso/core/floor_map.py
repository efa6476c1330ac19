"""What a travelling robot has learned of the floor. Its frame is the place where the map was begun."""

from copy import copy
from dataclasses import dataclass, field
from typing import Protocol

import cv2
import numpy as np

from sayso.core.geometry import Array
from sayso.core.grids import CELL, Grid
from sayso.core.robot import Observation

TALL = 1.3  # m: what reaches this high is a wall or a person, and cannot be seen over
BORDER = 1.0  # m of unknown that the map keeps round what it holds
LAYERS: dict[str, tuple[type, tuple[int, ...]]] = {
    "odds": (np.float32, ()),  # the log odds that the lidar meets something; 0 where it has not reached
    "echoes": (np.float32, (3,)),  # the mean x and y of its echoes, and their number
    "heights": (np.float32, ()),  # of what the depth camera saw standing there
    "seen": (np.bool_, ()),  # whether that camera has seen down to where an obstacle would be
    "looked": (np.bool_, ()),  # or at least into the air above
    "owners": (np.int32, ()),  # the id of the furniture there
    "surfaces": (np.bool_, ()),  # where small things could lie
    "searched": (np.bool_, ()),  # and have been looked for
}
Window = tuple[slice, slice]


class FloorMap:
    odds: Array
    echoes: Array
    heights: Array
    seen: Array
    looked: Array
    owners: Array
    surfaces: Array
    searched: Array

    def __init__(self, grid: Grid | None = None) -> None:
        self.grid = grid or Grid(np.zeros(2, int), (1, 1))
        for name, (kind, depth) in LAYERS.items():
            setattr(self, name, np.zeros((*self.grid.shape, *depth), kind))

    @property
    def blocked(self) -> Array:
        return np.asarray((self.odds > 0) | self.overhangs)

    @property
    def overhangs(self) -> Array:
        """What the depth camera adds to the lidar. Its noise would thicken the walls, and so shut doorways."""
        return np.asarray((self.heights > 0) & ~(widened(self.heights > TALL, 1) & widened(self.odds > 0, 2)))

    @property
    def walls(self) -> Array:
        """What cannot be seen past, as far as is known."""
        return np.asarray((self.heights > TALL) | ((self.odds > 0) & ~self.looked))

    @property
    def known(self) -> Array:
        return np.asarray((self.odds != 0) | self.looked)

    def cover(self, xy: Array) -> None:
        """Grow to hold these points."""
        cells, border = self.grid.cells(xy), round(BORDER / CELL)
        short = np.array([border - cells.min(axis=0), cells.max(axis=0) + border - self.grid.shape]).T
        if short.max() > 0:
            widths = np.where(short > 0, short + border // 2, 0)
            for name, (_, depth) in LAYERS.items():
                setattr(self, name, np.pad(getattr(self, name), [*widths.tolist(), *[(0, 0)] * len(depth)]))
            self.grid = Grid(self.grid.first - widths[:, 0], self.odds.shape)

    def near(self, xy: Array, reach: float) -> tuple[Window, Grid]:
        """The square of cells round a point, and a grid for it."""
        centre, cells = self.grid.cells(xy), round(reach / CELL)
        low, high = (centre - cells).clip(0, self.grid.shape), (centre + cells + 1).clip(0, self.grid.shape)
        return np.s_[low[0] : high[0], low[1] : high[1]], Grid(self.grid.first + low, tuple(high - low))

    def part(self, xy: Array, reach: float) -> "FloorMap":
        """That square as a map, which shares this one's cells."""
        window, grid = self.near(xy, reach)
        part = copy(self)
        vars(part).update({name: getattr(self, name)[window] for name in LAYERS}, grid=grid)
        return part


def widened(mask: Array, cells: int) -> Array:
    return np.asarray(cv2.dilate(mask.astype(np.uint8), np.ones((2 * cells + 1,) * 2, np.uint8)) > 0)


@dataclass(eq=False)
class Bearings:
    """Where the robot is, and what is round it, as perception keeps them up to date for the skills."""

    floor: FloorMap = field(default_factory=FloorMap)
    place: Array = field(default_factory=lambda: np.zeros(3))  # x, y and yaw
    echoes: Array = field(default_factory=lambda: np.zeros((0, 2)))  # of the last scan
    movers: Array = field(default_factory=lambda: np.zeros((0, 2)))  # those of them that came from somebody walking
    curios: list[Array] = field(default_factory=list)  # furniture nearby that it has no whole picture of
    riddles: list[tuple[Array, float]] = field(default_factory=list)  # things to look at again from within a distance


class Lookout(Protocol):
    bearings: Bearings

    def take_in(self, observation: Observation) -> None: ...
