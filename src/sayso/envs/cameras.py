"""Simulated cameras, and what a real sensor does to a picture."""

from functools import cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from sayso.core.geometry import Array, pose
from sayso.core.lens import Lens
from sayso.core.robot import CameraSpec
from sayso.envs.noise import Noise

DEPTH_EDGE = 0.015  # m: a step this high between neighbouring pixels spoils them


def pinhole(name: str, size: tuple[int, int], degrees_across: float, link: str, T_link_camera: Array) -> CameraSpec:
    return Lens.spanning(*size, degrees_across).mounted(name, link, T_link_camera)


def mounting_error(noise: Noise, rng: np.random.Generator) -> Array:
    rotation = Rotation.from_rotvec(rng.normal(0, noise.camera_angle, 3))
    return pose(rng.normal(0, noise.camera_position, 3), rotation.as_matrix())


def degrade(rgb: Array, depth: Array, noise: Noise, rng: np.random.Generator) -> tuple[Array, Array]:
    if noise.colour:
        rgb = cv2.addWeighted(rgb, 1, _grain(rgb.shape, rng), noise.colour, 0, dtype=cv2.CV_8U)
    if noise.depth:
        cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        nearest, farthest = cv2.erode(depth, cross).ravel(), cv2.dilate(depth, cross).ravel()
        edge = np.flatnonzero(farthest - nearest > DEPTH_EDGE)
        fate = rng.random(len(edge))
        smeared = edge[(fate > 1 - noise.edge_smears) & (nearest[edge] > 0)]
        depth = depth.copy()
        depth.flat[smeared] = rng.uniform(nearest[smeared], farthest[smeared])
        depth.flat[edge[fate < noise.edge_holes]] = 0
        depth += noise.depth * depth * depth * _grain(depth.shape, rng)
    return rgb, depth


def _grain(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """A random stretch of normal noise that was drawn once: drawing it anew would cost more than the picture."""
    count = int(np.prod(shape))
    return _normals(2 * count)[(start := rng.integers(count)) : start + count].reshape(shape)


@cache
def _normals(count: int) -> Array:
    return np.random.default_rng(count).standard_normal(count, np.float32)
