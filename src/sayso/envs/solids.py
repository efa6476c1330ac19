"""Simple solids, and a model made of them. Lengths are centimetres here, and metres once assembled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import trimesh
from PIL import Image

from sayso.core.geometry import Array
from sayso.envs.meshes import Model

Colour = Sequence[float]
Profile = Sequence[tuple[float, float]]  # radius and height
CM = 0.01
WOOD, STEEL, DARK, WHITE = (0.72, 0.52, 0.3), (0.68, 0.7, 0.74), (0.1, 0.1, 0.11), (0.95, 0.95, 0.93)
LEAF, RED = (0.2, 0.55, 0.15), (0.82, 0.1, 0.1)


@dataclass(frozen=True)
class Part:
    mesh: trimesh.Trimesh
    colour: Colour
    hulls: tuple[Array, ...]  # the convex pieces that collide

    def moved(self, x: float = 0, y: float = 0, z: float = 0, lying: bool = False) -> "Part":
        """`lying` first lays its z along x."""
        T = trimesh.transformations.rotation_matrix(np.pi / 2 * lying, (0, 1, 0))
        T[:3, 3] = x, y, z
        hulls = tuple(trimesh.transform_points(hull, T) for hull in self.hulls)
        return Part(self.mesh.copy().apply_transform(T), self.colour, hulls)

    def as_paint(self) -> "Part":
        return replace(self, hulls=())


def _solid(mesh: trimesh.Trimesh, colour: Colour) -> Part:
    return Part(mesh, colour, (np.array(mesh.vertices),))


def box(size: Sequence[float], colour: Colour) -> Part:
    return _solid(trimesh.creation.box(size), colour)


def blob(radii: Sequence[float] | Array, colour: Colour) -> Part:
    return _solid(trimesh.creation.icosphere(2).apply_scale(radii), colour)


def turned(profile: Profile, colour: Colour, sides: int = 24) -> Part:
    closed = [(0, profile[0][1]), *profile, (0, profile[-1][1])]
    return _solid(trimesh.creation.revolve(closed, sections=sides), colour)


def vessel(outside: Profile, wall: float, colour: Colour) -> Part:
    """Hollow: a floor, and a ring of staves for each stretch of the wall."""
    inside = [(radius - wall, max(height, wall)) for radius, height in outside]
    mesh = trimesh.creation.revolve([(0, 0), *outside, *inside[::-1], (0, wall)], sections=40)

    def swept(corners: Profile, angles: Sequence[float]) -> Array:
        return np.array([(r * np.cos(angle), r * np.sin(angle), z) for r, z in corners for angle in angles])

    angles = list(np.linspace(0, 2 * np.pi, 21))
    lifted = [(radius, max(height, wall)) for radius, height in outside]  # only the floor need touch the table
    staves = [
        swept([*lifted[at : at + 2], *inside[at : at + 2]], pair)
        for at in range(len(outside) - 1)
        for pair in pairwise(angles)
    ]
    return Part(mesh, colour, (swept([outside[0], (outside[0][0], wall)], angles[:-1]), *staves))


def tube(path: Array, radii: Sequence[float] | Array, colour: Colour, normal: Sequence[float] = (0, 0, 1)) -> Part:
    """Along a path in the plane that has this normal."""
    sides = 12
    across = np.cross(np.gradient(path, axis=0), normal)
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[None, :, None]
    spokes = np.cos(angles) * across[:, None] + np.sin(angles) * np.array(normal)
    rings = path[:, None] + np.array(radii)[:, None, None] * spokes
    at = np.arange(len(path) * sides).reshape(-1, sides)
    a, b, c, d = at[:-1], np.roll(at[:-1], -1, 1), np.roll(at[1:], -1, 1), at[1:]
    faces = np.concatenate([np.stack([a, c, b], -1), np.stack([a, d, c], -1)]).reshape(-1, 3)
    hulls = tuple(rings[start : start + 3].reshape(-1, 3) for start in range(0, len(path) - 1, 2))
    return Part(trimesh.Trimesh(rings.reshape(-1, 3), faces), colour, hulls)


def arc(radius: float, start: float, end: float, points: int) -> Array:
    angles = np.radians(np.linspace(start, end, points))
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles), np.zeros(points)])


def assembled(parts: Sequence[Part], mass: float) -> Model:
    meshes = [trimesh.graph.smooth_shade(part.mesh, np.radians(40), None).apply_scale(CM) for part in parts]
    whole = trimesh.util.concatenate(meshes)
    # Each part reads its colour from the middle of its own patch of a strip.
    palette = np.round(255 * np.array([part.colour for part in parts])).astype(np.uint8)
    u = np.repeat((np.arange(len(parts)) + 0.5) / len(parts), [len(mesh.vertices) for mesh in meshes])
    return Model(
        vertices=np.array(whole.vertices),
        faces=np.array(whole.faces),
        normals=np.concatenate([mesh.vertex_normals for mesh in meshes]),
        uv=np.column_stack([u, np.full(len(u), 0.5)]),
        texture=Image.fromarray(np.repeat(np.repeat(palette[None], 4, axis=0), 4, axis=1)),
        hulls=tuple(hull * CM for part in parts for hull in part.hulls),
        mass=mass,
    )
