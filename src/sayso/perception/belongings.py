"""Small things on furniture, as the head's narrow camera finds them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np

from sayso.core.floor_map import FloorMap
from sayso.core.geometry import Array
from sayso.core.scene import depth_inside
from sayso.perception.clouds import Cloud, View
from sayso.perception.clusters import sides, touching
from sayso.perception.furnishings import Piece
from sayso.perception.measures import palette_of
from sayso.perception.portraits import Portrait

RANGE = 2.9  # m from the camera: small things further off cannot be named
LARGEST = 0.3  # m: anything larger is part of the furniture
RAISED = 0.006  # m
FLAT, CONTRAST = 0.03, 14  # something no higher than this must differ this much from the surface, of 255
FEWEST_PIXELS = 50
MARGIN = 0.07  # m: a spot counts as searched if this much round it is in the picture


@dataclass(eq=False)
class Item:
    id: int
    centre: Array
    width: float  # the short side of its footprint
    palette: tuple[tuple[Array, float], ...]
    time: float  # when it was last seen; -inf if that was before the map was saved
    portrait: Portrait = field(default_factory=Portrait)
    inside: int | None = None  # a small container that it was put in, or a thing that it was put on
    beside: int | None = None


@dataclass(frozen=True, eq=False)
class Sighting:
    centre: Array
    width: float
    palette: tuple[tuple[Array, float], ...]
    box: tuple[Array, Array]  # its corners in the picture


def surface(piece: Piece, view: View) -> tuple[Array, Array] | None:
    """Each pixel's height above the piece's flat part, and the outline of that; None if too little shows."""
    if piece.level is None:
        return None
    points = view.points
    coarse = points[::4, ::4]
    over = (depth_inside(piece.outline, coarse[..., :2]) > -0.08) & (view.depth[::4, ::4] > 0)
    samples = coarse[over & (np.abs(coarse[..., 2] - piece.level + 0.015) < 0.06)].astype(float)
    if len(samples) < 80:
        return None
    counts, edges = np.histogram(samples[:, 2], 24)
    level = edges[counts.argmax() : counts.argmax() + 2].mean()
    for band in (0.01, 0.005):
        level = np.median(samples[np.abs(samples[:, 2] - level) < band, 2])
    flat = samples[np.abs(samples[:, 2] - level) < 0.006]
    if len(flat) < 60:
        return None
    middle = flat[:, :2].mean(axis=0)
    # A camera that is mounted a little askew tilts the plane. Only a tilt that the points insist on is believed.
    offsets = flat[:, :2] - middle
    tilt = np.linalg.solve(offsets.T @ offsets + 0.001 * len(flat) * np.eye(2), offsets.T @ (flat[:, 2] - level))
    heights = (
        points[..., 2] - np.float32(level) - (points[..., :2] - middle.astype(np.float32)) @ tilt.astype(np.float32)
    )
    return heights, cv2.convexHull(flat[:, :2].astype(np.float32))[:, 0]


def sightings(piece: Piece, view: View) -> Iterator[Sighting]:
    if (found := surface(piece, view)) is None:
        return
    heights, extent = found
    spread = cv2.morphologyEx(view.depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    raised = (
        (heights > RAISED) & (heights < LARGEST + 0.1) & (view.depth > 0) & (view.depth < RANGE + 1.2) & (spread < 0.05)
    )
    pixels = np.argwhere(cv2.morphologyEx(raised.astype(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8)))
    pixels = pixels[depth_inside(piece.outline, view.points[tuple(pixels.T)][:, :2]) > -0.2]
    points, above = view.points[tuple(pixels.T)], heights[tuple(pixels.T)]
    for group in touching(points[:, :2], 0.014):
        if len(group) < FEWEST_PIXELS:
            break
        own, (low, high) = points[group], (pixels[group].min(axis=0), pixels[group].max(axis=0))
        width, span = sides(own)
        whole = low.min() > 2 and (high < np.subtract(view.depth.shape, 3)).all()
        centre = (own.min(axis=0) + own.max(axis=0)) / 2
        distance, tallest = float(view.project(centre)[2]), above[group].max()
        resting = above[group].min() < 0.03 and 0.006 + 0.002 * distance < tallest < LARGEST
        if not (whole and resting and distance < RANGE + 0.15 and 0.015 < span < LARGEST):
            continue
        colours, patch = view.rgb[tuple(pixels[group].T)], view.rgb[low[0] - 2 : high[0] + 3, low[1] - 2 : high[1] + 3]
        ground = np.median(np.vstack([patch[-1], patch[:, 0], patch[:, -1]]), axis=0)
        stands_out = np.median(np.abs(colours - ground).max(axis=1)) > CONTRAST
        if (stands_out or tallest > FLAT) and depth_inside(extent, centre[:2]) > 0.005:
            cloud = Cloud(own, np.tile([0, 0, 0.5], (len(own), 1)), colours / np.float32(255))
            box = low[::-1], np.add(high, (int(RAISED * view.camera.fy / distance), 0))[::-1]
            yield Sighting(centre.astype(float), width, palette_of(cloud.thinned(600)), box)


def in_plain_view(points: Array, view: View, hidden_by: float) -> Array:
    """Which points are near enough, well inside the picture, and behind nothing that is `hidden_by` nearer."""
    u, v, depths = view.project(points)
    room = MARGIN * view.camera.fx / depths
    inside = (np.abs(u - view.camera.cx) < view.camera.cx - room) & (np.abs(v - view.camera.cy) < view.camera.cy - room)
    return np.asarray(inside & (depths < RANGE) & ~(view.beyond(points) < -hidden_by))


def mark_searched(floor: FloorMap, view: View) -> None:
    window, grid = floor.near(view.T_base_camera[:2, 3], RANGE)
    cells = floor.surfaces[window]
    points = np.column_stack([grid.points(cells), floor.heights[window][cells] + 0.03])
    floor.searched[window][cells] |= in_plain_view(points, view, 0.3)
