"""Finding cubes in points of one paint. Cubes stack and pack with no gap, so nothing else can part them."""

import cv2
import numpy as np

from sayso.core.geometry import Array, thinned, turn
from sayso.perception.clouds import Cloud
from sayso.perception.clusters import by_label, surfaces

SIDES = (0.028, 0.056)  # m
ALIGNED = np.cos(np.radians(20))


def is_cube(cloud: Cloud) -> bool:
    """Flat faces at right angles, no longer one way than another. It may be tilted, or partly hidden."""
    cloud = cloud.thinned(800)
    normals = cloud.normals[cloud.normals.any(axis=1)]
    if len(normals) < 40:
        return False
    first = _commonest(normals)
    across = normals[np.abs(normals @ first) < 0.4]
    if len(across) > 15:
        second = _commonest(across)
    else:  # one face is all there is to see: its edges give the other axes
        flat = np.linalg.svd(first[None])[2][1:]
        angle = np.radians(cv2.minAreaRect((cloud.points @ flat.T).astype(np.float32))[2])
        second = np.cos(angle) * flat[0] + np.sin(angle) * flat[1]
    axes = np.linalg.qr(np.column_stack([first, second, np.cross(first, second)]))[0]
    if np.mean(np.abs(normals @ axes).max(axis=1) > ALIGNED) < 0.7:
        return False
    _, middle, longest = np.sort(np.ptp(np.percentile(cloud.points @ axes, [1, 99], axis=0), axis=0))
    return bool(SIDES[0] < longest < SIDES[1] and middle > 0.78 * longest)


def _commonest(normals: Array) -> Array:
    cosines = thinned(normals, 60) @ normals.T
    best = cosines[(np.abs(cosines) > ALIGNED).sum(axis=1).argmax()]
    mean = (normals * np.sign(best)[:, None])[np.abs(best) > ALIGNED].mean(axis=0)
    return np.asarray(mean / np.linalg.norm(mean))


def find_cubes(cloud: Cloud) -> list[Array]:
    """The indices of each cube. Like cubes that touch are peeled off from the top, a square face at a time."""
    if is_cube(cloud):
        return [np.arange(len(cloud))]
    cubes: list[Array] = []
    left = np.arange(len(cloud))
    while len(left) > 120 and (peeled := _peel(cloud.points[left])):
        cubes += [left[indices] for indices in peeled]
        left = np.delete(left, np.concatenate(peeled))
    cubes = [indices for indices in cubes if is_cube(cloud[indices])]
    left = np.delete(np.arange(len(cloud)), np.concatenate(cubes)) if cubes else left[:0]
    cubes += [left[group] for group in surfaces(cloud.points[left]) if is_cube(cloud[left[group]])]
    # A box of other proportions yields a cube or two, and much that is left over.
    return cubes if sum(map(len, cubes)) > 0.9 * len(cloud) else []


def _peel(points: Array) -> list[Array]:
    top = np.percentile(points[:, 2], 99)
    face = points[points[:, 2] > top - 0.008]
    walls = points[(points[:, 2] > top - 0.025) & (points[:, 2] < top - 0.005)]  # all there is of a covered cube
    tries = (_cut(points, layer[groups[0]], top) for layer in (face, walls) if (groups := surfaces(layer)))
    return next(filter(None, tries), [])


def _cut(points: Array, layer: Array, top: float) -> list[Array]:
    """The cubes under a layer, if it is one square or a row of them."""
    (x, y), size, degrees = cv2.minAreaRect(layer[:, :2].astype(np.float32))
    side = min(size)
    counts = np.rint(np.array(size) / max(side, 1e-6))
    slack = size / counts - side  # a row may have gaps in it, but cannot be shorter than its cubes
    if not SIDES[0] < side < SIDES[1] or slack.max() > 0.006 or slack.min() < -0.003:
        return []
    local = (points[:, :2] - (x, y)) @ turn(np.radians(degrees))[:2, :2]
    beyond = (np.abs(local) - np.array(size) / 2).max(axis=1)
    if np.sum((beyond > 0.003) & (beyond < 0.012) & (points[:, 2] > top - 0.008)) > 40:
        return []  # the solid goes on past the square
    within = np.flatnonzero((beyond < 0.003) & (points[:, 2] > top - side + 0.0015))
    cells = ((local[within] / size + 0.5) * counts).clip(0, counts - 1).astype(int)
    return [within[group] for group in by_label(cells.sum(axis=1))]
