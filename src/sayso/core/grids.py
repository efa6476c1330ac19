"""Square cells over a floor, and the shortest ways through them."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from sayso.core.geometry import Array

CELL = 0.05  # m
_STEPS = np.array([(0, 1), (1, -2), (1, -1), (1, 0), (1, 1), (1, 2), (2, -1), (2, 1)])  # and each the other way


@dataclass(frozen=True, eq=False)
class Grid:
    """A layer over it is indexed by x, then y."""

    first: Array  # the whole number of cells from the origin to cell 0, 0
    shape: tuple[int, int]

    def cells(self, xy: Array) -> Array:
        return np.asarray(np.floor(xy[..., :2] / CELL).astype(np.int32) - self.first, np.int32)

    def index(self, xy: Array) -> tuple[Array, Array]:
        """For looking points up in a layer. One beyond the edge gets the nearest cell."""
        cells = self.cells(xy)
        return cells[..., 0].clip(0, self.shape[0] - 1), cells[..., 1].clip(0, self.shape[1] - 1)

    def centres(self, cells: Array) -> Array:
        return np.asarray((cells + self.first + 0.5) * CELL)

    def points(self, mask: Array) -> Array:
        return self.centres(np.argwhere(mask))

    def marked(self, xy: Array) -> Array:
        """A mask of the cells that hold these points."""
        mask = np.zeros(self.shape, bool)
        mask[self.index(xy)] = True
        return mask

    def fill(self, layer: Array, outline: Array) -> Array:
        """Paint the cells whose centres are inside an outline, or about on it."""
        corners = np.rint(16 * (outline / CELL - self.first - 0.5)).astype(np.int32)
        return np.asarray(cv2.fillPoly(layer, [corners[:, ::-1].copy()], 1, shift=4))


def distance_from(mask: Array, cell: float = CELL) -> Array:
    """Metres from each cell's centre to that of the nearest cell of the mask."""
    distances = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(np.minimum(distances * cell, 1e3))


class Ways:
    """The cheapest ways from a point to every cell. `tolls` is each cell's cost a metre; inf bars it."""

    def __init__(self, grid: Grid, tolls: Array, start: Array) -> None:
        self._grid = grid
        padded = np.pad(tolls.astype(float), 2, constant_values=np.inf)
        padded[tuple(np.add(grid.index(start), 2))] = 1.0
        cells = np.flatnonzero(np.isfinite(padded))
        numbers = np.full(padded.size, -1, np.int32)
        numbers[cells] = np.arange(len(cells))
        others = cells[:, None] + _STEPS @ (padded.shape[1], 1)
        lengths = (padded.flat[cells][:, None] + padded.ravel()[others]) * (np.hypot(*_STEPS.T) * CELL / 2)
        joined = np.isfinite(lengths)
        rows = np.append(0, np.cumsum(joined.sum(axis=1))).astype(np.int32)
        graph = csr_array((lengths[joined], numbers[others[joined]], rows), shape=(len(cells),) * 2)
        self._numbers = numbers.reshape(padded.shape)[2:-2, 2:-2]
        costs, self._previous = dijkstra(graph, False, self._numbers[grid.index(start)], return_predecessors=True)
        self._cells = np.column_stack(np.unravel_index(cells, padded.shape)) - 2
        self.costs: Array = np.append(costs, np.inf)[self._numbers]

    def to(self, goal: Array) -> Array:
        """The centres of the cells on the way to a point that can be reached."""
        way = [self._numbers[self._grid.index(goal)]]
        while self._previous[way[-1]] >= 0:
            way.append(self._previous[way[-1]])
        return self._grid.centres(self._cells[way[::-1]])
