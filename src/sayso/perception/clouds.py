"""From RGB-D frames to one cloud of the points that stand on the table."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from sayso.core.geometry import Array, pose, thinned, transform
from sayso.core.robot import Area, CameraSpec, Frame

RAISED = 0.004  # m: anything this far above the table is not the table
BARELY_RAISED = 0.0012  # m: nor is anything this high, if its colour is not the table's
FLYING = 0.007  # m: a pixel this far from the surface on both sides belongs to neither
MAX_MISALIGNMENT = 0.012  # m: between two calibrated cameras


@dataclass(frozen=True, eq=False)
class View:
    camera: CameraSpec
    T_base_camera: Array
    rgb: Array
    depth: Array  # smoothed

    def shifted(self, by: Array) -> "View":
        return replace(self, T_base_camera=pose(by) @ self.T_base_camera)

    def nearest(self, pixels: int) -> "View":
        """With each depth the least in the square round it."""
        return replace(self, depth=cv2.erode(self.depth, np.ones((pixels, pixels), np.uint8)))

    @cached_property
    def points(self) -> Array:
        """One for each pixel."""
        return np.asarray(cv2.transform(_rays(self.camera) * self.depth[..., None], self.T_base_camera[:3]))

    def project(self, points: Array) -> tuple[Array, Array, Array]:
        """Each point's column, row and depth."""
        x, y, z = np.moveaxis(transform(np.linalg.inv(self.T_base_camera), points), -1, 0)
        z = np.maximum(z, 1e-3)
        return self.camera.fx * x / z + self.camera.cx, self.camera.fy * y / z + self.camera.cy, z

    def pixels(self, points: Array) -> Array:
        """A row of column and row for each point."""
        return np.column_stack(self.project(points)[:2])

    def beyond(self, points: Array) -> Array:
        """How far past each point the camera saw; NaN where it saw nothing."""
        u, v, z = self.project(points)
        column, row = np.rint(u).astype(int), np.rint(v).astype(int)
        measured = self.depth[row.clip(0, self.camera.height - 1), column.clip(0, self.camera.width - 1)]
        framed = (column >= 0) & (column < self.camera.width) & (row >= 0) & (row < self.camera.height)
        return np.where(framed & (measured > 0), measured - z, np.nan)


@dataclass(frozen=True, eq=False)
class Cloud:
    points: Array
    normals: Array  # zero at edges
    colours: Array  # 0 to 1

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, which: Array | slice) -> "Cloud":
        return Cloud(self.points[which], self.normals[which], self.colours[which])

    @staticmethod
    def joined(clouds: Sequence["Cloud"]) -> "Cloud":
        return Cloud(*(np.concatenate([getattr(cloud, part.name) for cloud in clouds]) for part in fields(Cloud)))

    def thinned(self, count: int) -> "Cloud":
        return self[thinned(np.arange(len(self)), count)]


@cache
def _rays(camera: CameraSpec) -> Array:
    u, v = np.meshgrid(np.arange(camera.width), np.arange(camera.height))
    return np.stack([(u - camera.cx) / camera.fx, (v - camera.cy) / camera.fy, np.ones(u.shape)], -1).astype(np.float32)


def levelled(camera: CameraSpec, T_base_camera: Array, frame: Frame) -> View:
    """The view, with the camera's tilt and height corrected so that the table it sees is z = 0."""
    depth = cv2.medianBlur(frame.depth, 5)
    samples = transform(T_base_camera, (_rays(camera)[::8, ::8] * depth[::8, ::8, None]).reshape(-1, 3)).astype(float)
    terms = np.column_stack([samples[:, :2] - T_base_camera[:2, 3], np.ones(len(samples))])
    plane = np.zeros(3)
    for band in (0.02, 0.006, 0.002):
        table = np.abs(samples[:, 2] - terms @ plane) < band
        if table.sum() < 100:
            return View(camera, T_base_camera, frame.rgb, depth)
        plane = np.linalg.lstsq(terms[table], samples[table, 2])[0]
    upright = Rotation.from_rotvec((-plane[1], plane[0], 0)).as_matrix()
    T = pose(T_base_camera[:3, 3] - (0, 0, plane[2]), upright @ T_base_camera[:3, :3])
    return View(camera, T, frame.rgb, depth)


def raised_points(view: View, frame: Frame, area: Area) -> Cloud:
    T, depth, rays = view.T_base_camera.astype(np.float32), view.depth, _rays(view.camera)
    heights = cv2.transform(rays, T[2:3, :3]) * depth + T[2, 3]
    rgb = cv2.medianBlur(view.rgb, 3)
    level = np.abs(heights[::8, ::8]) < BARELY_RAISED
    table = np.median(rgb[::8, ::8][level], axis=0) if level.any() else np.zeros(3)
    unlike = cv2.inRange(rgb, table - 25, table + 25) == 0
    wanted = ((heights > RAISED) | (unlike & (heights > BARELY_RAISED))) & (frame.depth > 0) & (depth > 0)
    wanted[:2] = wanted[-2:] = wanted[:, :2] = wanted[:, -2:] = False
    at, width = np.flatnonzero(wanted), view.camera.width
    depths, rays = depth.ravel(), rays.reshape(-1, 3)

    def apart(step: int) -> Array:
        return np.asarray(np.abs(depths[at + step] - depths[at]) > FLYING)

    flying = (apart(1) & apart(-1)) | (apart(width) & apart(-width))
    at = at[~flying & (np.abs(frame.depth.ravel()[at] - depths[at]) < FLYING)]
    points = transform(T, rays[at] * depths[at, None])
    at, points = at[area.contains(points)], points[area.contains(points)]

    def span(step: int) -> Array:
        return np.asarray(rays[at + step] * depths[at + step, None] - rays[at - step] * depths[at - step, None])

    across, down = span(2), span(2 * width)
    normals = np.cross(down, across) @ T[:3, :3].T
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
    normals[np.maximum(np.abs(across[:, 2]), np.abs(down[:, 2])) > 3 * FLYING] = 0
    return Cloud(points, normals, rgb.reshape(-1, 3)[at].astype(np.float32) / 255)


def aligned(views: Sequence[View], clouds: Sequence[Cloud]) -> tuple[list[View], Cloud]:
    """Shift the views along the table until they agree. No calibration is trusted more than another."""
    shifts = np.zeros((len(views), 3), np.float32)
    for index in range(1, len(views)):
        if min(len(clouds[0]), len(clouds[index])) > 100:
            shifts[index] = disagreement(views[0], clouds[0].points, views[index], clouds[index].points)
    shifts -= shifts.mean(axis=0)
    return (
        [view.shifted(by) for view, by in zip(views, shifts, strict=True)],
        Cloud.joined([replace(cloud, points=cloud.points + by) for cloud, by in zip(clouds, shifts, strict=True)]),
    )


def disagreement(first: View, first_points: Array, second: View, second_points: Array) -> Array:
    """The shift of the second view that leaves the fewest points where the other camera saw empty space."""
    ours, theirs = thinned(first_points, 900), thinned(second_points, 900)
    best = np.zeros(3, np.float32)
    for step, steps in ((MAX_MISALIGNMENT / 3, 3), (0.001, 3)):
        grid = np.mgrid[-steps : steps + 1, -steps : steps + 1, 0:1].reshape(3, -1).T
        shifts = (best + step * grid).astype(np.float32)
        gaps = np.hstack([first.beyond(theirs + shifts[:, None]), second.beyond(ours - shifts[:, None])])
        costs = np.nan_to_num(gaps - 0.001).clip(0, 0.006).sum(axis=1) + 20 * np.linalg.norm(shifts, axis=1) ** 2
        best = shifts[costs <= costs.min() * 1.05].mean(axis=0)
    return best
