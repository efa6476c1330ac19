"""Rendering, and what a real sensor does to a picture."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from sayso.core.geometry import Array, pose
from sayso.core.robot import CameraSpec
from sayso.envs.bullet import Bullet
from sayso.envs.noise import Noise

NEAR, FAR = 0.02, 16.0  # m
DEPTH_EDGE = 0.015  # m: a step this high between neighbouring pixels spoils them
_T_OPTICAL_GL = np.diag([1.0, -1.0, -1.0, 1.0])


@dataclass(frozen=True)
class Light:
    direction: tuple[float, ...] = (-0.35, 0.3, 1.0)
    colour: tuple[float, ...] = (1.0, 1.0, 1.0)
    ambient: float = 0.58
    diffuse: float = 0.45

    @staticmethod
    def random(rng: np.random.Generator) -> "Light":
        return Light(
            direction=(*rng.uniform(-0.7, 0.7, 2), 1.0),
            colour=tuple(rng.uniform(0.9, 1.0, 3)),
            ambient=rng.uniform(0.5, 0.62),
            diffuse=rng.uniform(0.38, 0.5),
        )


def pinhole(name: str, size: tuple[int, int], degrees_across: float, link: str, T_link_camera: Array) -> CameraSpec:
    width, height = size
    focal = float(width / 2 / np.tan(np.radians(degrees_across) / 2))
    return CameraSpec(name, width, height, focal, focal, (width - 1) / 2, (height - 1) / 2, link, T_link_camera)


def looking_at(eye: ArrayLike, target: ArrayLike) -> Array:
    """A camera's pose, rolled so that the far side of the table is at the top of its picture."""
    forward = np.subtract(target, eye) / np.linalg.norm(np.subtract(target, eye))
    right = np.cross(forward, (1, 0, 0))
    right /= np.linalg.norm(right)
    return pose(eye, np.column_stack([right, np.cross(forward, right), forward]))


def mounting_error(noise: Noise, rng: np.random.Generator) -> Array:
    rotation = Rotation.from_rotvec(rng.normal(0, noise.camera_angle, 3))
    return pose(rng.normal(0, noise.camera_position, 3), rotation.as_matrix())


def render(bullet: Bullet, camera: CameraSpec, T_world_camera: Array, light: Light) -> tuple[Array, Array]:
    """Exact colour, and depth in metres with 0 where nothing is hit."""
    width, height = camera.width, camera.height
    # The software renderer samples at pixels' corners, counting rows from the bottom.
    projection = np.array(
        [
            [2 * camera.fx / width, 0, 1 - 2 * camera.cx / width, 0],
            [0, 2 * camera.fy / height, 2 * (camera.cy + 1) / height - 1, 0],
            [0, 0, (FAR + NEAR) / (NEAR - FAR), 2 * FAR * NEAR / (NEAR - FAR)],
            [0, 0, -1, 0],
        ]
    )
    _, _, rgba, buffer, _ = bullet.getCameraImage(
        width,
        height,
        np.linalg.inv(T_world_camera @ _T_OPTICAL_GL).ravel("F"),
        projection.ravel("F"),
        lightDirection=light.direction,
        lightColor=light.colour,
        lightAmbientCoeff=light.ambient,
        lightDiffuseCoeff=light.diffuse,
        lightSpecularCoeff=0.03,
        renderer=bullet.ER_TINY_RENDERER,
        flags=bullet.ER_NO_SEGMENTATION_MASK,
    )
    buffer = np.asarray(buffer, np.float32).reshape(height, width)
    depth = FAR * NEAR / (FAR - (FAR - NEAR) * buffer)
    depth[buffer > 0.99999] = 0
    return cv2.cvtColor(np.asarray(rgba, np.uint8).reshape(height, width, 4), cv2.COLOR_RGBA2RGB), depth


def degrade(rgb: Array, depth: Array, noise: Noise, rng: np.random.Generator) -> tuple[Array, Array]:
    if noise.colour:
        rgb = np.clip(rgb + noise.colour * rng.standard_normal(rgb.shape, np.float32) + 0.5, 0, 255).astype(np.uint8)
    if noise.depth:
        cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        nearest, farthest = cv2.erode(depth, cross).ravel(), cv2.dilate(depth, cross).ravel()
        edge = np.flatnonzero(farthest - nearest > DEPTH_EDGE)
        fate = rng.random(len(edge))
        smeared = edge[(fate > 1 - noise.edge_smears) & (nearest[edge] > 0)]
        depth = depth.copy()
        depth.flat[smeared] = rng.uniform(nearest[smeared], farthest[smeared])
        depth.flat[edge[fate < noise.edge_holes]] = 0
        depth += noise.depth * depth * depth * rng.standard_normal(depth.shape, np.float32)
    return rgb, depth
