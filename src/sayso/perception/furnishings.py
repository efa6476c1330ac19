"""Furniture and people: what stands on the floor and is not a wall."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np
from scipy import ndimage

from sayso.core.floor_map import TALL, FloorMap, widened
from sayso.core.geometry import Array
from sayso.core.grids import CELL
from sayso.core.scene import depth_inside
from sayso.perception.clouds import View
from sayso.perception.portraits import GREY, Portrait, cut_out

LOWEST = 0.2  # m: anything lower is only an obstacle
SMALLEST = 0.06  # m² of floor
GLIMPSE = 7.0  # the worth of a picture that is too poor to name
WHOLE = 0.75  # the share of a piece that its picture should show
STEP = 0.12  # m: tops that differ by more, across a gap, are those of two pieces
HOLLOW = 11  # cells across the inside of something, such as a bin
HEAD_IN_VIEW = 2.1  # m: from any nearer, a person's head is above the picture
POST = 0.95  # m: something tall that is no wider than this, and stands alone, is not a wall


@dataclass(eq=False)
class Piece:
    id: int
    outline: Array = field(default_factory=lambda: np.zeros((4, 2)))  # the rectangle round it, anticlockwise
    top: float = 0.0
    level: float | None = None  # the height of its largest flat part
    portrait: Portrait = field(default_factory=Portrait)
    portrayed: float = 0.0  # how much of it that shows, in the terms of `bulk`
    solid: bool = False  # whether its middle is as high as its flat part

    @property
    def bulk(self) -> float:
        return float(cv2.contourArea(self.outline.astype(np.float32)) * self.top)

    @property
    def shown_whole(self) -> bool:
        return self.portrayed > WHOLE * self.bulk

    @property
    def xy(self) -> Array:
        return np.asarray(self.outline.mean(axis=0))


def find_pieces(floor: FloorMap, known: dict[int, Piece], new_id: Callable[[], int]) -> dict[int, Piece]:
    """The pieces that the map now shows. Each keeps the id of the one that it most overlaps."""
    tall = floor.heights > TALL
    solids, _ = ndimage.label(widened(tall | ((floor.odds > 0) & (floor.heights == 0)), 1), np.ones((3, 3)))
    slim = [max(span.stop - span.start for span in box) * CELL < POST for box in ndimage.find_objects(solids)]
    posts = np.array([False, *slim])[solids]
    standing = (floor.heights > LOWEST) & ~widened(tall & ~posts, 1)
    # Noise leaves small gaps in a top. A wider one is the inside of something, unless the lidar has passed through.
    unreached, unseen = (floor.odds >= 0) & ~widened(tall & ~posts, 1), ~(floor.seen & (floor.odds < 0))
    around = np.ones((7, 7), np.uint8)
    steps = cv2.dilate(floor.heights * standing, around) - cv2.erode(np.where(standing, floor.heights, 9), around)
    closed = _closed(standing, 3) | (_closed(standing, 5) & unseen & (steps < STEP))
    parts, _ = ndimage.label(closed, np.ones((3, 3)))
    for number, box in enumerate(ndimage.find_objects(parts), 1):  # each alone, so that neighbours stay apart
        filled = _closed(np.pad(parts[box] == number, HOLLOW), HOLLOW)[HOLLOW:-HOLLOW, HOLLOW:-HOLLOW]
        closed[box] |= filled & unreached[box]
    labels, _ = ndimage.label(cv2.morphologyEx(closed.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)))
    pieces: dict[int, Piece] = {}
    owners, floor.owners, floor.surfaces = floor.owners, np.zeros_like(floor.owners), np.zeros_like(floor.surfaces)
    for number, box in enumerate(ndimage.find_objects(labels), 1):
        own, heights = labels[box] == number, floor.heights[box]
        if own.sum() * CELL**2 < SMALLEST:
            continue
        ids, counts = np.unique(owners[box][own], return_counts=True)
        earlier = [id for id in ids[np.argsort(-counts)].tolist() if id in known and id not in pieces]
        piece = known[earlier[0]] if earlier else Piece(new_id())
        xy = floor.grid.centres(np.add(np.argwhere(own), (box[0].start, box[1].start)))
        piece.outline = cv2.boxPoints(cv2.minAreaRect(xy.astype(np.float32))).astype(float)
        piece.top, piece.level = float(heights[own].max()), _level(heights[own])
        pieces[piece.id], floor.owners[box][own] = piece, piece.id
        if piece.level:
            middle = ndimage.binary_erosion(own, iterations=2)
            piece.solid = bool((heights[middle] > piece.level - 0.04).sum() > 0.8 * middle.sum())
            floor.surfaces[box] |= own & (np.abs(heights - piece.level - 0.05) < 0.12)
    return pieces


def _closed(mask: Array, cells: int) -> Array:
    return np.asarray(cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((cells, cells), np.uint8)) > 0)


def _level(heights: Array) -> float | None:
    heights = heights[(heights > LOWEST) & (heights < TALL - 0.1)]
    tries = np.arange(LOWEST, TALL, 0.01)
    near = np.abs(heights - tries[:, None]) < 0.02
    best = near[near.sum(axis=1).argmax()]
    return float(np.median(heights[best])) if best.sum() * CELL**2 > SMALLEST / 2 else None


def portray(piece: Piece, view: View) -> None:
    """Keep this view of it, if it shows more than the last."""
    corners = np.vstack(
        [np.column_stack([piece.outline, np.full(4, z)]) for z in (0, min(piece.top, view.T_base_camera[2, 3]))]
    )
    u, v, depths = view.project(corners)
    if depths.min() < 0.15:
        return
    size = np.array([view.camera.width, view.camera.height])
    low, high = np.array([u.min(), v.min()]), np.array([u.max(), v.max()])
    inner = low.clip(0, size), high.clip(0, size)
    if min(inner[1] - inner[0]) < 12:
        return
    patch = np.s_[int(inner[0][1]) : int(inner[1][1]) : 2, int(inner[0][0]) : int(inner[1][0]) : 2]
    points = view.points[patch]
    own = depth_inside(piece.outline, points[..., :2]) > -1.5 * CELL
    hidden = np.mean((view.depth[patch] > 0) & (view.depth[patch] < depths.min() - 0.25))
    whole = np.prod(inner[1] - inner[0]) / np.prod(high - low) * (1 - hidden)
    whole *= min(1.0, depths.mean() / HEAD_IN_VIEW) if piece.top > TALL else 1.0
    whole *= 1 - 0.3 * abs(np.mean(inner, axis=0)[0] / view.camera.cx - 1) ** 2  # the edge of a wide picture distorts
    worth = float(np.sqrt(min((own & (points[..., 2] > 0.05)).sum(), 3000)) * whole**2)
    if piece.portrayed < WHOLE * whole * piece.bulk:  # the old picture was of a part only
        piece.portrait.discount(max(piece.portrayed / piece.bulk, 0.05))
    if worth > max(GLIMPSE, piece.portrait.worth):
        piece.portrayed = float(whole * piece.bulk)
        piece.portrait.offer(worth, lambda: _picture(piece, view, *inner))


def _picture(piece: Piece, view: View, low: Array, high: Array) -> Array:
    """Something tall and thin fills little of a square, so what is round it is greyed out."""
    if piece.top <= TALL:
        return cut_out(view.rgb, low, high, 1.15)
    own = (depth_inside(piece.outline, view.points[..., :2]) > -0.2) & (view.points[..., 2] > 0.03)
    return cut_out(np.where(widened(own, 1)[..., None], view.rgb, np.uint8(GREY)), low, high, 1.4)
