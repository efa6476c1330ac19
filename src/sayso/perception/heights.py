"""Obstacles from depth. A lidar sees only a table's legs; the head's camera sees its top."""

import cv2
import numpy as np
from scipy import ndimage

from sayso.core.floor_map import TALL, Bearings, widened
from sayso.core.geometry import Array
from sayso.perception.clouds import View

RANGE = 3.3  # m along the floor: beyond it depth is too noisy to map
SHARP = 2.2  # m: within it, depth is good enough to trim the fringe that noise has added to a thing
FLAT, NEAR = 0.15, 1.9  # m: what is lower than this can be told from the floor only from this near
LOW = 0.3  # m: a cell counts as seen once the camera has seen down to this height
SPECK = 8  # pixels: fewer, with nothing near them, are noise
PERSON = 0.45  # m from an echo off a leg: the rest of whoever is walking


def add_heights(bearings: Bearings, view: View, radius: float) -> None:
    """`radius` is the robot's own, within which whatever it sees is itself."""
    floor, here, eye = bearings.floor, bearings.place[:2], view.T_base_camera[:3, 3]
    floor.cover(here + RANGE * np.array([(-1, -1), (1, 1)]))
    window, grid = floor.near(here, RANGE)
    xy = grid.centres(np.moveaxis(np.indices(grid.shape), 0, -1)).astype(np.float32)
    # A wall is told from furniture by its height, so only columns that the picture shows up to eye level count.
    u, v, _ = view.project(np.dstack([xy, np.full(grid.shape, eye[2], np.float32)]))
    framed = (np.abs(u - view.camera.cx) < view.camera.cx - 2) & (np.abs(v - view.camera.cy) < view.camera.cy)
    framed &= np.linalg.norm(xy - here, axis=2) < RANGE

    spread = cv2.morphologyEx(view.depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    usable = (view.depth > 0) & (spread < 0.05 + 0.025 * view.depth**2)
    points, depths = view.points[usable], view.depth[usable]
    distances = np.hypot(points[:, 0] - here[0], points[:, 1] - here[1])
    points[:, 2] -= _floor_under(points, here, distances < SHARP + 0.5)
    kept = (distances > radius + 0.08) & (distances < RANGE)
    points, standing = points[kept], (points[:, 2] > np.where(distances < NEAR, 0.01 + 0.013 * depths, FLAT))[kept]
    measured, touched = np.zeros(grid.shape, np.float32), grid.marked(points)
    np.maximum.at(measured, grid.index(points[standing]), points[standing, 2])
    patches, _ = ndimage.label(widened(measured > 0, 1))
    measured[(np.bincount(patches[grid.index(points[standing])], minlength=patches.max() + 1) < SPECK)[patches]] = 0

    def past(heights: Array | float, through: View = view) -> Array:
        """How far beyond that height over each cell the camera saw."""
        gaps = np.full(grid.shape, np.nan, np.float32)
        levels = np.broadcast_to(heights, grid.shape)[framed]
        gaps[framed] = through.beyond(np.column_stack([xy[framed], levels]))
        return gaps

    heights = floor.heights[window]
    gone = (past(np.minimum(heights, eye[2]) - 0.04, view.nearest(3)) > 0.25) | (touched & (heights < FLAT))
    sharp = np.linalg.norm(xy - here, axis=2) < SHARP
    heights[gone & framed & (measured == 0) & (sharp | ~widened(measured > 0, 1))] = 0
    walking = grid.marked(bearings.movers)
    np.maximum(heights, measured * (framed & ~widened(walking, round(PERSON / 0.05))), out=heights)
    # Nothing tall hangs in the air: with no legs under it, it is somebody who has since walked on.
    odds = floor.odds[window]
    ghosts = (heights > TALL) & (odds < 0) & ~widened(odds > 0, 6)
    ghosts &= np.linalg.norm(xy - here, axis=2) < RANGE - 0.3  # or else its legs may be outside the window
    heights[widened(ghosts, 5) & (odds < 0) & ~widened(odds > 0, 2)] = 0
    floor.seen[window] |= (past(LOW) > -0.1) | (framed & (measured > 0))
    floor.looked[window] |= (past(TALL) > -0.02) | (framed & (measured > 0))


def _floor_under(points: Array, here: Array, near: Array) -> Array:
    """Its height as this frame has it. A camera that is half a degree askew would otherwise litter it with specks."""
    terms, plane = np.column_stack([points[:, :2] - here, np.ones(len(points))]), np.zeros(3)
    some, heights = terms[near][::7], points[near, 2][::7]
    for band in (0.06, 0.025, 0.015):
        if (level := np.abs(heights - some @ plane) < band).sum() < 300:
            break
        ridge = level.sum() * np.diag([0.005, 0.005, 0.05])
        plane = np.linalg.solve(some[level].T @ some[level] + ridge, some[level].T @ heights[level])
    return np.asarray(terms @ plane)
