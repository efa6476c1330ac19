"""Where a robot could truly drive in a home: for laying homes out, and for judging how direct its way was."""

import numpy as np

from sayso.core.geometry import Array
from sayso.core.grids import CELL, Grid, Ways, distance_from
from sayso.envs.floor_plan import ROBOT_RADIUS, FloorPlan, rectangle


class Floor:
    def __init__(self, plan: FloorPlan, start: Array, radius: float = ROBOT_RADIUS) -> None:
        extent = plan.extent.grown(0.2)
        self.grid = Grid(
            np.floor(extent.low / CELL).astype(int), tuple(((extent.high - extent.low) / CELL + 2).astype(int))
        )
        walls = np.zeros(self.grid.shape, np.uint8)
        for wall in plan.walls():
            self.grid.fill(walls, rectangle(wall.x, wall.y))
        solid = walls.copy()
        for item in (*plan.furniture, *(person for person in plan.people if not person.walks)):
            self.grid.fill(solid, item.outline)
        self._walls, self.clearance = walls > 0, distance_from(solid > 0)
        self.ways = Ways(self.grid, np.where(self.clearance >= radius, 1.0, np.inf), start)

    def distance(self, goal: Array, within: float = CELL) -> float:
        """Of the shortest way to somewhere this near the goal, with no wall between; inf if there is none."""
        spots = self.grid.points(np.isfinite(self.ways.costs))
        spots = spots[np.linalg.norm(spots - goal[:2], axis=1) <= within]
        return float(self.ways.costs[self.grid.index(spots[self.in_sight(spots, goal)])].min(initial=np.inf))

    def in_sight(self, spots: Array, goal: Array) -> Array:
        lines = np.linspace(spots, np.broadcast_to(goal[:2], spots.shape), 200)
        return np.asarray(~self._walls[self.grid.index(lines)].any(axis=0))
