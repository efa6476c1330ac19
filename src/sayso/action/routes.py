"""Ways across the mapped floor that keep clear of things."""

import numpy as np

from sayso.core.floor_map import Bearings
from sayso.core.geometry import Array, length
from sayso.core.grids import CELL, Ways, distance_from

SQUEEZE, MARGIN = 0.012, 0.04  # m: the least room beside the base, to cells' centres, to pass and to stop
COMFORT = 0.3  # m: the room that it likes
WALKER_TOLL, PINCH_TOLL = 15.0, 20.0
CHINK = 0.1  # m from the nearest echo: all the room that a hopeful way needs
UNKNOWN_TOLL = 0.3  # the extra cost of a metre that nothing has seen


class Routes:
    """From where the robot is now. Unless `bold`, only over floor that it knows.

    `hopeful` ways also pass where the map says that it cannot, since what stood there may have been somebody.
    """

    def __init__(self, bearings: Bearings, radius: float, bold: bool, hopeful: bool = False) -> None:
        floor, here = bearings.floor, bearings.place[:2]
        self.floor, self.grid, self.here = floor, floor.grid, here
        self.room = distance_from(floor.blocked) - radius
        open_ = self.room >= SQUEEZE
        window, _ = floor.near(here, 0.4)  # it may always leave a tight spot
        open_[window] |= self.room[window] >= self.room[self.grid.index(here)] - 0.005
        tolls = 1 + 3 * (1 - self.room / COMFORT).clip(0) ** 2 + UNKNOWN_TOLL * ~floor.known
        if hopeful:
            tolls += PINCH_TOLL * ~open_
            open_ |= distance_from(floor.odds > 0) > CHINK
        if len(bearings.movers):  # they may be gone by the time that it gets there, so they bar nothing
            walking = self.grid.marked(bearings.movers)
            tolls += WALKER_TOLL * (1 - distance_from(walking) / (radius + 2 * COMFORT)).clip(0)
        self._ways = Ways(self.grid, np.where(open_ if bold else open_ & floor.known, tolls, np.inf), here)
        self.costs = self._ways.costs

    def spots(self, near: Array, reach: float) -> tuple[Array, Array]:
        """The places to stand within `reach` of a point, and what it costs to get to each."""
        window, grid = self.floor.near(near, reach)
        usable = np.isfinite(self.costs[window]) & (self.room[window] >= MARGIN)
        spots, costs = grid.points(usable), self.costs[window][usable]
        within = np.linalg.norm(spots - near[:2], axis=1) <= reach
        return spots[within], costs[within]

    @property
    def cut_off(self) -> float:
        """Square metres of floor that the lidar has found clear, and that it cannot now get to."""
        return float(((self.room > COMFORT) & (self.floor.odds < 0) & ~np.isfinite(self.costs)).sum() * CELL**2)

    def reaches(self, goal: Array) -> bool:
        return bool(np.isfinite(self.costs[self.grid.index(goal)]))

    def pinch(self, goal: Array) -> tuple[Array, Array] | None:
        """The first point of a hopeful way that is too tight, and a spot before it from which to look."""
        way = self._ways.to(goal)
        tight = self.room[self.grid.index(way)] < min(SQUEEZE, float(self.room[self.grid.index(self.here)]) - 0.005)
        if not tight.any():
            return None
        first = int(tight.argmax())
        far_enough = np.flatnonzero(np.linalg.norm(way[:first] - way[first], axis=1) > 0.8)
        return way[min(first + 3, len(way) - 1)], way[far_enough[-1]] if len(far_enough) else self.here.copy()

    def to(self, goal: Array) -> Array:
        """Points a cell apart, in straight lines wherever those keep as clear as the cells' own way."""
        way = np.vstack([self.here, self._ways.to(goal)[1:-1], goal[:2]])
        room, corners, at = np.minimum(self.room[self.grid.index(way)], COMFORT), [way[0]], 0
        while at < len(way) - 1:
            ahead = at + 1
            for further in range(min(at + 40, len(way) - 1), at + 1, -3):
                line = np.linspace(way[at], way[further], further - at + 1)
                if (self.room[self.grid.index(line)] >= room[at : further + 1] - 0.015).all():
                    ahead = further
                    break
            corners += list(np.linspace(way[at], way[ahead], 2 + int(length(way[ahead] - way[at]) / CELL))[1:])
            at = ahead
        return np.array(corners)
