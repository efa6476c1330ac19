"""Choosing where to look next: the spot that shows the most of what matters, for the least driving."""

from collections.abc import Callable

import numpy as np

from sayso.action.driver import NO_ROUTE, Driver
from sayso.action.gaze import CLOSE_SIGHT, PATCHES, STRIDES, in_sight, unseen
from sayso.action.routes import Routes
from sayso.core.floor_map import widened
from sayso.core.geometry import Array, length

SPACING = 8  # cells between the spots that are weighed
WEIGHED = 250  # of the nearest spots with anything to show
SURFACE_WORTH = 25.0  # a square metre of unsearched surface, against one of unseen floor
LEAST_GAIN = 0.7  # m² of floor
DETOUR = 1.5  # m: added to each distance, so that a trifle at hand does not always win
LOYALTY = 1.4  # a new goal must be this much better than the old

Odds = Callable[[], tuple[Array, Array]]  # how much each cell's floor and each cell's surface matter


class Explorer:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._goal: Array | None = None
        self._spent: list[Array] = []  # spots that have shown all that they can, or that it failed to reach

    def restart(self) -> None:
        self._goal, self._spent = None, []

    def explore(self, odds: Odds, until: Callable[[], bool]) -> bool:
        """Go on until there is news. False if nothing is left to see."""
        driver, exhausted = self._driver, False

        def aim(routes: Routes) -> Array | None:
            nonlocal exhausted
            self._goal = self._best(routes, odds)
            exhausted = self._goal is None and routes.cut_off < 0.5  # or else a doorway may yet clear
            return self._goal

        outcome = driver.travel(aim, until=lambda: exhausted or until())
        if self._goal is not None and not (outcome.ok and length(self._goal - driver.bearings.place[:2]) > 0.1):
            self._spent.append(self._goal)
            self._goal = None
            driver.look_round()
        return not (exhausted or outcome.reason == NO_ROUTE)

    def _best(self, routes: Routes, odds: Odds) -> Array | None:
        floor, walls = routes.floor, widened(routes.floor.walls, 1)
        of_floor, of_surface = odds()
        far, near = unseen(floor, walls), SURFACE_WORTH * (floor.surfaces & ~floor.searched)
        # Whether a spot is worth a visit at all does not depend on the odds; which comes first does.
        layers = [(far * (of_floor > 0), near * (of_surface > 0)), (far * of_floor, near * of_surface)]
        usable = np.zeros(floor.grid.shape, bool)
        lattice = tuple(slice(-first % SPACING, None, SPACING) for first in floor.grid.first)
        usable[lattice] = np.isfinite(routes.costs[lattice]) & (routes.room[lattice] > 0.1)
        spots = floor.grid.points(usable)
        for spent in self._spent:
            spots = spots[np.linalg.norm(spots - spent, axis=1) > 0.65]
        spots = spots[np.argsort(routes.costs[floor.grid.index(spots)], kind="stable")]
        for start in range(0, len(spots), WEIGHED):
            batch = spots[start : start + WEIGHED]
            if loyal := self._goal is not None and routes.reaches(self._goal):
                batch = np.vstack([batch, np.asarray(self._goal)])
            cells, visible = in_sight(floor, batch, walls)
            close = STRIDES < CLOSE_SIGHT - 0.35
            amounts, gains = (((a[cells] + b[cells] * close) * visible).sum(axis=1) @ PATCHES for a, b in layers)
            worth = gains * (amounts > LEAST_GAIN) / (DETOUR + routes.costs[floor.grid.index(batch)])
            worth[-1] *= LOYALTY if loyal else 1
            if worth.max() > 0:
                return np.asarray(batch[worth.argmax()])
        return None
