"""Dividing the floor into rooms at its doorways."""

import numpy as np
from scipy import ndimage

from sayso.core.floor_map import FloorMap, widened
from sayso.core.geometry import Array
from sayso.core.grids import CELL, distance_from

DOORWAY = 1.3  # m: a gap no wider than this divides two rooms
SPECK = 0.5  # m²: a patch that is smaller, and wholly inside a room, is part of it


def divide(floor: FloorMap) -> Array:
    """A number from 1 for each cell of a room, and 0 elsewhere."""
    inside = (floor.known & ~widened(floor.walls, 1)) | (floor.owners > 0)
    holes, _ = ndimage.label(~inside)
    inside |= (np.bincount(holes.ravel()) * CELL**2 < SPECK)[holes]
    rooms, _ = ndimage.label(distance_from(~inside) > DOORWAY / 2)
    for _ in range(round(1.1 * DOORWAY / CELL)):  # back out to the walls, and no further
        rooms = np.where(inside & (rooms == 0), ndimage.maximum_filter(rooms, 3), rooms)
    return np.asarray(rooms)
