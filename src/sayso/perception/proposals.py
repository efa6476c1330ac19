"""Geometry proposes objects: heaps on the table, divided into containers, cubes and other solids."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from sayso.core.geometry import Array
from sayso.core.scene import Cavity
from sayso.perception.clouds import Cloud
from sayso.perception.clusters import (
    FEWEST_POINTS,
    SAME_PAINT,
    by_label,
    paints,
    same_solid,
    share_within,
    sides,
    surfaces,
    touching,
)
from sayso.perception.containers import find_cavity, shell
from sayso.perception.cubes import SIDES, find_cubes

LOWEST = 0.0035  # m: anything flatter is a pattern on the table
CELL = 0.003  # m


@dataclass(frozen=True, eq=False)
class Proposal:
    cloud: Cloud
    cube: bool = False
    cavity: Cavity | None = None


def propose(cloud: Cloud) -> list[Proposal]:
    heaps = (cloud[group] for group in touching(cloud.points[:, :2], 0.004) if len(group) >= FEWEST_POINTS)
    return [proposal for heap in heaps if np.percentile(heap.points[:, 2], 95) > LOWEST for proposal in _divide(heap)]


def _divide(heap: Cloud) -> list[Proposal]:
    found: list[Proposal] = []
    while len(heap) >= FEWEST_POINTS and (container := _container(heap)):
        cavity, own = container
        found.append(Proposal(heap[own], cavity=cavity))
        heap = heap[~own]
    cubes, rest = _cubes(heap)
    found += [Proposal(cube, cube=True) for cube in cubes]
    for piece in surfaces(rest.points):
        for indices in _lumps(rest.points[piece]):
            _admit(rest[piece[indices]], found)
    return found


def _container(heap: Cloud) -> tuple[Cavity, Array] | None:
    """A container of one paint, or failing that a patterned one; and which points are its own."""
    everything = np.arange(len(heap))
    for group in [*paints(heap, 400, most=3), everything]:
        if cavity := find_cavity(heap.points[group]):
            own = np.zeros(len(heap), bool)
            own[group] = shell(cavity, heap.points[group], heap.points[group])
            if own.sum() > 300:
                return cavity, own
    return None


def _cubes(heap: Cloud) -> tuple[list[Cloud], Cloud]:
    """The cubes, and what is left. A square of colour on something larger is no cube."""
    cubes: list[Array] = []
    for paint in paints(heap, FEWEST_POINTS):
        for piece in surfaces(heap.points[paint]):
            for indices in find_cubes(heap[paint[piece]]):
                cube = paint[piece][indices]
                # Faces of different colours may be those of one cube.
                same = [other for other in cubes if _one_cube(heap[np.concatenate([cube, other])])]
                cubes = [other for other in cubes if not any(other is face for face in same)]
                cubes.append(np.concatenate([cube, *same]))
    while True:
        free = np.ones(len(heap), bool)
        for cube in cubes:
            free[cube] = False
        rest = heap[free]
        solids = [rest[piece] for piece in surfaces(rest.points)] if cubes else []
        kept = [cube for cube in cubes if not any(_patch_of(solid, heap[cube]) for solid in solids)]
        if len(kept) == len(cubes):
            return [heap[cube] for cube in cubes], rest
        cubes = kept


def _one_cube(cloud: Cloud) -> bool:
    return max(sides(cloud.points)[1], float(np.ptp(cloud.points[:, 2]))) < SIDES[1] + 0.006


def _patch_of(solid: Cloud, patch: Cloud) -> bool:
    """Whether the solid's surface runs smoothly on into the patch, or encloses it."""
    distances, nearest = KDTree(patch.points).query(solid.points, distance_upper_bound=0.005)
    meeting = np.isfinite(distances)
    smooth = (solid.normals[meeting] * patch.normals[nearest[meeting]]).sum(axis=1) > 0.95
    return bool(smooth.sum() > 40) or (len(solid) > len(patch) and same_solid(solid.points, patch.points))


def _lumps(points: Array) -> list[Array]:
    """Split at a deep valley between two solid hills, as where two fruits touch."""
    cells = tuple(((points[:, :2] - points[:, :2].min(axis=0)) / CELL).astype(int).T)
    heights = np.zeros(np.max(cells, axis=1) + 1, np.float32)
    np.maximum.at(heights, cells, points[:, 2])
    heights = cv2.morphologyEx(heights, cv2.MORPH_CLOSE, np.ones((2, 2), np.uint8))
    base = points[:, 2].min()
    for level in np.arange(base + 0.012, heights.max() - 0.008, 0.004):
        labels, count = ndimage.label(heights > level)
        peaks = {label: heights[labels == label].max() for label in range(1, count + 1)}
        hills = [
            label
            for label, peak in peaks.items()
            if (labels == label).sum() * CELL**2 > 0.028**2 and peak - level > max(0.008, 0.3 * (peak - base))
        ]
        if len(hills) > 1:
            nearest = ndimage.distance_transform_edt(~np.isin(labels, hills), return_indices=True)[1]
            return by_label(labels[tuple(nearest)][cells])
    return [np.arange(len(points))]


def _admit(cloud: Cloud, found: list[Proposal]) -> None:
    """Add a solid, unless it is only a part of something found already."""
    for index, other in enumerate(found):
        if _fringe_of(other, cloud) if other.cube or other.cavity else _head_of(other.cloud, cloud):
            if not other.cube:  # a cube's measurements are better without its blurred edge
                found[index] = Proposal(Cloud.joined([other.cloud, cloud]), cavity=other.cavity)
            return
    found.append(Proposal(cloud))


def _fringe_of(owner: Proposal, cloud: Cloud) -> bool:
    """A blurred edge, a pattern, a scrap of a rim, or a container's handle."""
    distances = KDTree(owner.cloud.thinned(3000).points).query(cloud.thinned(200).points)[0]
    if distances.min() > 0.007:
        return False
    if np.mean(distances < 0.005) > 0.8:
        return True
    width, span = sides(cloud.points)
    if owner.cavity is None:
        return span < 0.015
    off_the_floor = np.percentile(cloud.points[:, 2], 20) > owner.cavity.floor + 0.012
    outside = np.median(owner.cavity.depth_inside(cloud.points[:, :2])) < 0
    return bool(off_the_floor and (span < 0.02 or (outside and width < 0.022)))


def _head_of(a: Cloud, b: Cloud) -> bool:
    """One above the other and of one colour, with the neck between them out of sight."""
    lower, upper = sorted((a, b), key=lambda cloud: cloud.points[:, 2].max())
    hues = [np.median(cloud.colours / (cloud.colours.sum(axis=1, keepdims=True) + 0.03), axis=0) for cloud in (a, b)]
    return share_within(lower.points, upper.points) > 0.5 and bool(np.linalg.norm(hues[0] - hues[1]) < SAME_PAINT)
