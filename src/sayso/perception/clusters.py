"""Ways to divide a cloud: by contact, and by paint."""

import cv2
import numpy as np
from scipy import ndimage

from sayso.core.geometry import Array, thinned
from sayso.core.scene import depth_inside
from sayso.perception.clouds import Cloud

FEWEST_POINTS = 90  # anything smaller is noise, or a piece of something else
SAME_PAINT = 0.055  # in chromaticity, which shading leaves alone


def by_label(labels: Array) -> list[Array]:
    """The indices that have each label, the commonest label first."""
    order = np.argsort(labels, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []
    return sorted(groups, key=len, reverse=True)


def touching(coordinates: Array, cell: float) -> list[Array]:
    """Groups of points, in two dimensions or three, whose grid cells touch."""
    if not len(coordinates):
        return []
    cells = ((coordinates - coordinates.min(axis=0)) / cell).astype(int)
    grid = np.zeros(cells.max(axis=0) + 1, bool)
    grid[tuple(cells.T)] = True
    return by_label(ndimage.label(grid, np.ones((3,) * grid.ndim))[0][tuple(cells.T)])


def paints(cloud: Cloud, least: int, most: int = 12) -> list[Array]:
    """Groups of at least `least` points of one colour, however lit; the largest first."""
    total = cloud.colours.sum(axis=1) + 0.03
    chroma = (cloud.colours + 0.01) / total[:, None]
    tolerance = SAME_PAINT + 0.01 / total  # dark pixels are mostly noise
    left = np.arange(len(cloud))
    groups: list[Array] = []
    while len(left) >= least and len(groups) < most:
        sample = chroma[thinned(left, 150)]
        near = np.linalg.norm(sample[:, None] - sample, axis=2) < SAME_PAINT * 0.6
        alike = (
            np.linalg.norm(chroma[left] - sample[near[near.sum(axis=1).argmax()]].mean(axis=0), axis=1)
            < tolerance[left]
        )
        if alike.sum() < least:
            break
        groups.append(left[alike])
        left = left[~alike]
    return groups


def surfaces(points: Array) -> list[Array]:
    """Connected surfaces, joined where they are one solid seen from two sides."""
    pieces: list[Array] = []
    for group in touching(points, 0.0035):
        if len(group) < 12:
            break
        for index, piece in enumerate(pieces):
            if same_solid(points[piece], points[group]) or _opposite_faces(points[piece], points[group]):
                pieces[index] = np.concatenate([piece, group])
                break
        else:
            pieces.append(group)
    return [piece for piece in pieces if len(piece) >= FEWEST_POINTS]


def same_solid(large: Array, small: Array) -> bool:
    """Whether `small` lies within the other's footprint, at its height or else as a glimpse of its foot."""
    shared_height = min(large[:, 2].max(), small[:, 2].max()) - max(large[:, 2].min(), small[:, 2].min())
    glimpse = len(small) < 0.15 * len(large) and small[:, 2].min() < large[:, 2].max()
    if shared_height < min(0.012, np.ptp(small[:, 2]) / 2) and not glimpse:
        return False
    return share_within(large, small) > 0.6


def share_within(points: Array, others: Array) -> float:
    """The share of `others` that lies over the footprint of `points`."""
    outline = cv2.convexHull(points[:, :2].astype(np.float32))[:, 0]
    return float(np.mean(depth_inside(outline, others[:, :2]) > -0.005)) if len(outline) > 2 else 0.0


def _opposite_faces(large: Array, small: Array) -> bool:
    """Of a cube whose top is covered."""
    both = np.concatenate([large, small])
    return bool(sides(both)[1] < 0.056 and np.ptp(both[:, 2]) < 0.052 and sides(small)[0] < 0.028)


def sides(points: Array) -> list[float]:
    """The short and long sides of the footprint."""
    return sorted(cv2.minAreaRect(points[:, :2].astype(np.float32))[1])
