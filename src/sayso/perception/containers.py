"""Finding a container in a heap of points, and telling it from what it holds."""

import cv2
import numpy as np

from sayso.core.geometry import Array, thinned
from sayso.core.scene import Cavity, depth_inside

NARROWEST = 0.055  # m: across the rim
SHALLOWEST = 0.008  # m: from rim to floor
RIM_WIDTH = 0.007  # m
RIM_SEEN = 0.62  # the share of the way round that must stand at one height
SECTORS = 24
BIN = 0.002  # m


def find_cavity(points: Array) -> Cavity | None:
    """A level rim, round or else convex, with lower ground inside it."""
    if len(points) < 400 or np.ptp(points[:, :2], axis=0).min() < NARROWEST:
        return None
    points = thinned(points, 5000)
    hull = cv2.convexHull(points[:, :2].astype(np.float32))[:, 0]
    for outline in (_circle(points[:, :2]), cv2.approxPolyDP(hull, 0.002, True)[:, 0]):
        if outline is not None and len(outline) > 2 and (cavity := _hollow_within(outline.astype(float), points)):
            return cavity
    return None


def shell(cavity: Cavity, own: Array, points: Array) -> Array:
    """Which of `points` are the container's wall or floor, going by the profile of its `own` points."""
    bins = (cavity.depth_inside(own[:, :2]) / BIN).astype(int)
    profile = np.full(max(bins.max(), 0) + 1, cavity.rim)
    for index in range(round(RIM_WIDTH / BIN), len(profile)):
        heights = own[bins == index, 2]
        # What lies in it only ever adds height, and a wall only falls towards the middle.
        lowest = max(np.percentile(heights, 30), cavity.floor) if len(heights) > 5 else np.inf
        profile[index] = min(profile[index - 1], lowest)
    inside = cavity.depth_inside(points[:, :2])
    ceiling = profile[((inside - 0.004) / BIN).astype(int).clip(0, len(profile) - 1)] + 0.004
    return np.asarray((inside > -0.004) & (points[:, 2] < ceiling))


def _circle(xy: Array) -> Array | None:
    """The circle that most of the footprint's edge lies on."""
    origin = xy.min(axis=0) - 2 * BIN
    cells = ((xy - origin) / BIN).astype(int)
    image = np.zeros(cells.max(axis=0)[::-1] + 3, np.uint8)
    image[cells[:, 1], cells[:, 0]] = 1
    image = cv2.morphologyEx(image, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8), borderValue=0)
    contours = cv2.findContours(image, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    edge = (np.concatenate(contours)[:, 0] + 0.5) * BIN
    terms, squares = np.column_stack([2 * edge, np.ones(len(edge))]), np.square(edge).sum(axis=1)
    trios = np.random.default_rng(0).integers(len(edge), size=(200, 3))
    trios = trios[np.abs(np.linalg.det(terms[trios])) > 1e-3]
    if not len(trios):
        return None
    centres = np.linalg.solve(terms[trios], squares[trios, None])[:, :2, 0]
    distances = np.linalg.norm(edge - centres[:, None], axis=2)
    near = np.abs(distances - distances[np.arange(len(trios)), trios[:, 0], None]) < BIN
    best = near[near.sum(axis=1).argmax()]
    x, y, rest = np.linalg.lstsq(terms[best], squares[best])[0]
    radius = np.sqrt(rest + x * x + y * y)
    if best.sum() * BIN < 0.5 * 2 * np.pi * radius:
        return None
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    return np.asarray(origin + (x, y) + radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def _hollow_within(outline: Array, points: Array) -> Cavity | None:
    inside = depth_inside(outline, points[:, :2])
    edge = points[(inside > -0.003) & (inside < RIM_WIDTH)]
    offsets = edge[:, :2] - outline.mean(axis=0)
    sectors = (np.arctan2(offsets[:, 1], offsets[:, 0]) / (2 * np.pi) % 1 * SECTORS).astype(int) % SECTORS
    heights = np.zeros(SECTORS)
    np.maximum.at(heights, sectors, edge[:, 2])
    rim = float(np.median(heights)) - 0.001
    within = points[inside > RIM_WIDTH + 0.002, 2]
    if np.mean(np.abs(heights - rim) < 0.005) < RIM_SEEN or len(within) < 100:
        return None
    if depth_inside(outline, outline.mean(axis=0)) < NARROWEST / 2 or np.mean(within < rim - SHALLOWEST) < 0.2:
        return None
    return Cavity(outline, floor=float(np.percentile(within, 8)), rim=rim)
