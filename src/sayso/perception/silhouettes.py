"""Things on the table from one colour camera with no depth: a detector's boxes, their outlines, and solids to fit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage

from sayso.core.floor_map import widened
from sayso.core.geometry import Array, length
from sayso.core.robot import Area
from sayso.core.scene import Thing
from sayso.models.detector import detector
from sayso.models.segmenter import segmenter
from sayso.perception.boxes import best_distinct
from sayso.perception.clouds import Cloud, View
from sayso.perception.clusters import SAME_PAINT
from sayso.perception.proposals import Proposal
from sayso.perception.solids import WAYS, Silhouette, Solid, best_solid, moved_solid

MARGIN, HEADROOM = 0.08, 0.1  # m: how far beyond the work area, and above it, it looks
MOST, FAINT, FAINTER = 14, -5.5, 2.5  # boxes; and the least logit, outright and below the best
WIDTHS = (0.012, 0.3)  # m
CONTRAST = 10  # of 255: between a thing and what is round it
LEFT_OVER = 0.4  # the share of an outline that must be left when smaller ones have had theirs
ALIKE = 0.1  # in chromaticity: a thing is the one expected there, if it is this near in colour
PLAUSIBLE = 1.5  # pixels: how much worse than a free fit that of its known shape may be


class Silhouettes:
    def __init__(self) -> None:
        self._detector, self._segmenter = detector(), segmenter()
        self._last: list[Solid] = []
        self._shapes: dict[int, Solid] = {}

    def propose(
        self, view: View, area: Area, expected: Mapping[int, Thing], own: Sequence[Array]
    ) -> tuple[View, list[Proposal]]:
        """`own` is the robot, as a set of points for each part. The view comes back with depths for what it found."""
        drawn = np.zeros(view.depth.shape, np.uint8)
        for points in own:
            cv2.fillConvexPoly(drawn, cv2.convexHull(view.pixels(points).clip(-1e4, 1e4).astype(np.int32)), 1)
        masks = self._masks(view, area.grown(MARGIN), list(expected.values()), body := drawn > 0)
        self._last, proposals, depth = [], [], _table_depths(view)
        for mask in masks:
            others = np.any([body, *(other for other in masks if other is not mask)], axis=0)
            solid = self._solid(_silhouette(view, mask, others), view.rgb[mask], expected)
            if area.grown(MARGIN).contains(solid.corners.mean(axis=(0, 1))):
                self._last.append(solid)
                proposals.append(_proposal(solid, view, mask, depth))
        return replace(view, depth=cv2.erode(depth, np.ones((3, 3), np.uint8)) * ~body), proposals

    def remember(self, things: Mapping[int, Thing]) -> None:
        """The shape of each thing that the last look was the first to show."""
        for thing in (thing for thing in things.values() if thing.id not in self._shapes and self._last):
            self._shapes[thing.id] = min(
                self._last, key=lambda each: length(each.corners.mean(axis=(0, 1)) - thing.centre)
            )

    def _masks(self, view: View, area: Area, expected: list[Thing], body: Array) -> list[Array]:
        volume = np.array([(x, y, z) for x in area.x for y in area.y for z in (0, HEADROOM)])
        x0, y0, x1, y1 = window = _box(view, volume).astype(int)
        if min(x1 - x0, y1 - y0) < 16:
            return []
        boxes, scores, _ = self._detector.detect(picture := view.rgb[y0:y1, x0:x1])
        least = max(FAINT, np.sort(scores)[-5] - FAINTER)
        boxes = boxes[best_distinct(boxes, np.where(scores > least, scores, -np.inf), MOST, [])]
        boxes = np.vstack([boxes, *(_box(view, thing.points) - np.tile(window[:2], 2) for thing in expected)])
        kept, taken = [], body.copy()
        parts = list(self._segmenter.masks(picture, boxes)) if len(boxes) else []
        news = len(parts) - len(expected)
        parts = [part for at, part in enumerate(parts) if not _face_of(part, parts, picture, at >= news)]
        for part in sorted(parts, key=np.count_nonzero):
            whole = np.zeros_like(body)
            whole[y0:y1, x0:x1] = part
            labels, count = ndimage.label(ndimage.binary_opening(whole & ~taken, iterations=2))
            mask = labels == 1 + np.bincount(labels.ravel(), minlength=2)[1:].argmax()
            if count and mask.sum() > LEFT_OVER * whole.sum() and _stands_out(view, mask, taken):
                kept.append(mask := widened(mask, 2) & whole & ~taken)
                taken |= mask
        return kept

    def _solid(self, silhouette: Silhouette, colours: Array, expected: Mapping[int, Thing]) -> Solid:
        """One that was expected here keeps its shape, and is either as high as it was put or else on the table."""
        free, hue = best_solid(silhouette), _hue(colours)
        moved = [
            moved_solid(silhouette, self._shapes[thing.id], bottom)
            for thing in expected.values()
            if thing.id in self._shapes
            and length(silhouette.on_table(thing.centre[2])[0] - thing.xy) < 2 * thing.radius
            and length(hue - _hue(thing.colour[None])) < ALIKE
            for bottom in {max(thing.bottom, 0.0), 0.0}
        ]
        best = min(moved, key=lambda solid: solid.misfit, default=free)
        return best if best.misfit < free.misfit + PLAUSIBLE else free


def _box(view: View, points: Array) -> Array:
    pixels = view.pixels(points).clip(0, (view.camera.width, view.camera.height))
    return np.concatenate([pixels.min(axis=0), pixels.max(axis=0)])


def _hue(colours: Array) -> Array:
    colour = np.median(colours, axis=0)
    return np.asarray(colour / (colour.sum() + 1e-3))


def _face_of(part: Array, others: list[Array], rgb: Array, expected: bool) -> bool:
    """Whether it is only one side of something convex and of its own colour, and not a thing put in a bowl."""
    for other in (
        other for other in others if 0 < 1.1 * part.sum() < other.sum() < (4 if expected else 99) * part.sum()
    ):
        hull = cv2.contourArea(cv2.convexHull(np.argwhere(other).astype(np.int32)))
        if other[part].mean() > 0.85 and other.sum() > 0.9 * hull:
            around = rgb[other & ~part]
            if length(_hue(rgb[part]) - _hue(around)) < SAME_PAINT and other.sum() < 0.25 * other.size:
                return True
    return False


def _silhouette(view: View, mask: Array, others: Array) -> Silhouette:
    pixels = np.vstack(cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0])[:, 0]
    reaches, crowded = pixels @ WAYS.T, widened(np.pad(others[1:-1, 1:-1], 1, constant_values=True), 3)
    return Silhouette(view, reaches.max(axis=0) + 0.5, ~crowded[tuple(pixels[reaches.argmax(axis=0)].T[::-1])])


def _stands_out(view: View, mask: Array, taken: Array) -> bool:
    around = widened(mask, 7) & ~widened(mask, 3)
    around = around & ~taken if (around & ~taken).sum() > 30 else around
    width = _silhouette(view, mask, taken).on_table(0.02)[1]
    contrasts = np.abs(view.rgb[mask] - np.median(view.rgb[around], axis=0)).max(axis=1) if around.any() else [0]
    return bool(WIDTHS[0] < width < WIDTHS[1] and np.percentile(contrasts, 70) > CONTRAST)


def _table_depths(view: View) -> Array:
    eye = view.T_base_camera[2, 3]
    falls = eye - replace(view, depth=np.ones_like(view.depth)).points[..., 2]
    return np.asarray(eye / falls.clip(eye / 10), np.float32)


def _proposal(solid: Solid, view: View, mask: Array, depth: Array) -> Proposal:
    """It also draws the solid into `depth`. A point that does not show has no normal, so its colour is not counted."""
    points, normals = solid.surface()
    u, v, depths = view.project(points)
    at = tuple(np.rint([v, u]).astype(int).clip(0, np.subtract(mask.shape, 1)[:, None]))
    np.minimum.at(depth, at, depths.astype(np.float32))
    nearest = cv2.erode(depth, np.ones((3, 3), np.uint8))[at]
    facing = ((view.T_base_camera[:3, 3] - points) * normals).sum(axis=1) > 0
    shows = ndimage.binary_erosion(mask, iterations=2)[at] & facing & (depths < nearest + 0.006)
    cloud = Cloud(points.astype(np.float32), normals * shows[:, None], view.rgb[at] / np.float32(255))
    return Proposal(cloud, solid.cube, solid.cavity)
