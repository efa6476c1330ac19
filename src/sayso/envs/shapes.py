"""The built-in shapes, modelled from a few solids. Lengths are centimetres here, and metres once built."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pybullet_data
import trimesh
from PIL import Image

from sayso.core.geometry import Array
from sayso.envs.meshes import Model, read_mesh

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


def _box(size: Sequence[float], colour: Colour) -> Part:
    return _solid(trimesh.creation.box(size), colour)


def _blob(radii: Sequence[float] | Array, colour: Colour) -> Part:
    return _solid(trimesh.creation.icosphere(2).apply_scale(radii), colour)


def _turned(profile: Profile, colour: Colour, sides: int = 24) -> Part:
    closed = [(0, profile[0][1]), *profile, (0, profile[-1][1])]
    return _solid(trimesh.creation.revolve(closed, sections=sides), colour)


def _vessel(outside: Profile, wall: float, colour: Colour) -> Part:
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


def _tube(path: Array, radii: Sequence[float] | Array, colour: Colour, normal: Sequence[float] = (0, 0, 1)) -> Part:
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


def _arc(radius: float, start: float, end: float, points: int) -> Array:
    angles = np.radians(np.linspace(start, end, points))
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles), np.zeros(points)])


def _mug() -> list[Part]:
    handle = _tube(_arc(2.4, -90, 90, 9)[:, [0, 2, 1]], [0.5] * 9, WHITE, normal=(0, 1, 0))
    return [_vessel([(3.4, 0), (3.5, 8)], 0.4, WHITE), handle.moved(3.3, 0, 4.2)]


def _tray() -> list[Part]:
    ends = [_box((0.5, 15, 2.5), WOOD).moved(x, 0, 1.25) for x in (-9.75, 9.75)]
    sides = [_box((20, 0.5, 2.5), WOOD).moved(0, y, 1.25) for y in (-7.25, 7.25)]
    return [_box((20, 15, 0.4), WOOD).moved(z=0.2), *ends, *sides]


def _banana() -> list[Part]:
    body = _tube(_arc(9, -48, 48, 11), [0.3, 1.1, 1.5, 1.7, 1.7, 1.7, 1.7, 1.6, 1.4, 0.9, 0.45], (0.95, 0.82, 0.18))
    stalk = _tube(_arc(9, 47, 58, 3), [0.45, 0.4, 0.05], (0.4, 0.35, 0.1))
    return [body, stalk, _blob((0.4, 0.4, 0.4), (0.2, 0.14, 0.06)).moved(*_arc(9, -48, -48, 1)[0]).as_paint()]


def _carrot() -> list[Part]:
    root = _turned([(0.2, 0), (0.8, 2), (1.35, 7), (1.6, 10.3), (1.1, 11)], (0.95, 0.45, 0.08)).moved(lying=True)
    stems = [np.linspace((10.8, 0, 0), (15, y, 0), 4) for y in (-1.8, -0.6, 0.6, 1.8)]
    return [root, *(_tube(stem, [0.25, 0.3, 0.6, 0.1], LEAF).as_paint() for stem in stems)]


def _pear() -> list[Part]:
    profile = [(1.5, 0), (2.6, 0.8), (3.1, 2.4), (2.8, 4), (1.9, 5.4), (1.4, 6.8), (1.1, 7.7), (0.5, 8.2)]
    return [_turned(profile, (0.68, 0.76, 0.22)), _turned([(0.15, 8), (0.2, 9.6)], (0.35, 0.22, 0.1), 6).as_paint()]


def _bottle() -> list[Part]:
    glass = _turned([(2.4, 0), (2.5, 0.4), (2.5, 7.5), (2, 9), (1.05, 10.3), (1, 12.5)], (0.1, 0.42, 0.2))
    label = _turned([(2.54, 2.5), (2.54, 6)], (0.93, 0.9, 0.78)).as_paint()
    return [glass, label, _turned([(1.15, 12.5), (1.15, 13.5)], (0.8, 0.65, 0.2))]


def _hammer() -> list[Part]:
    handle = _turned([(1.1, 0), (1.2, 3), (0.85, 9), (0.85, 15)], WOOD).moved(lying=True)
    iron = (0.36, 0.38, 0.42)
    face = _tube(np.linspace((15, -1, 0), (15, -3.8, 0), 5), [0.8, 0.8, 1.2, 1.2, 0.01], iron)
    claw = _tube(_arc(5, 10, 62, 5) + np.array([10, 0, 0]), [1.1, 1, 0.8, 0.5, 0.1], iron)
    return [handle, _box((2.3, 2.6, 2.4), iron).moved(15), face, claw]


def _screwdriver() -> list[Part]:
    grip = _turned([(0.9, 0), (1.35, 0.6), (1.35, 5.2), (0.85, 6), (1.15, 7)], RED, 8)
    parts = [grip, _turned([(1.38, 2), (1.38, 4)], DARK, 8).as_paint(), _turned([(0.3, 7), (0.3, 14)], STEEL, 8)]
    return [part.moved(lying=True) for part in (*parts, _box((0.2, 0.8, 1.4), STEEL).moved(z=14.4))]


def _pencil() -> list[Part]:
    stretches: list[tuple[Profile, Colour]] = [
        ([(0.65, 2), (0.65, 12)], (0.96, 0.74, 0.1)),
        ([(0.6, 0), (0.6, 1.1)], (0.93, 0.5, 0.55)),
        ([(0.65, 1.1), (0.65, 2)], STEEL),
        ([(0.65, 12), (0.24, 13.8)], (0.88, 0.72, 0.52)),
        ([(0.24, 13.8), (0.02, 14.8)], DARK),
    ]
    return [_turned(profile, colour, 6).moved(lying=True) for profile, colour in stretches]


def _dice() -> list[Part]:
    corners = [(-1, -1), (1, 1), (-1, 1), (1, -1)]
    faces = {
        (2, 1): [*corners, (0, 0)],
        (2, -1): corners[:2],
        (0, 1): [*corners[:2], (0, 0)],
        (0, -1): corners,
        (1, 1): [*corners, (0, 1), (0, -1)],
        (1, -1): [(0, 0)],
    }
    pips = [
        _blob(np.roll((0.05, 0.42, 0.42), axis), DARK).moved(*np.roll((2.25 * sign, 1.2 * u, 1.2 * v), axis))
        for (axis, sign), spots in faces.items()
        for u, v in spots
    ]
    return [_box((4.5, 4.5, 4.5), WHITE), *(pip.as_paint() for pip in pips)]


def _doughnut() -> list[Part]:
    ring = _arc(2.2, 0, 360, 21)
    rng = np.random.default_rng(0)
    sprinkles = [
        _box([*rng.permutation((0.55, 0.18)), 0.2], rng.uniform(0.2, 1, 3).tolist()).moved(x, y, 1.5)
        for x, y, _ in _arc(1, 0, 340, 18) * rng.uniform(1.7, 2.7, (18, 1))
    ]
    icing = _tube(ring, [1.15] * 21, (0.95, 0.5, 0.68)).moved(z=0.35)
    return [icing, _tube(ring, [1.3] * 21, (0.82, 0.58, 0.3)), *(sprinkle.as_paint() for sprinkle in sprinkles)]


def _mushroom() -> list[Part]:
    cap = _turned([(2.9, 3.2), (2.8, 4), (2.1, 5), (1, 5.6)], RED)
    spots = [*(_arc(2.35, 0, 300, 6) + np.array([0, 0, 4.4])), *(_arc(1.1, 30, 270, 3) + np.array([0, 0, 5.3]))]
    stem = _turned([(1.7, 0), (1.7, 0.6), (1.2, 3.3)], (0.93, 0.88, 0.76))
    return [cap, stem, *(_blob((0.45, 0.45, 0.35), WHITE).moved(*spot).as_paint() for spot in spots)]


def _parcel() -> list[Part]:
    tape = _box((12.05, 2.4, 6.05), (0.85, 0.74, 0.52)).as_paint()
    return [_box((12, 10.5, 6), (0.66, 0.48, 0.28)), tape, _box((4, 2.6, 6.06), WHITE).moved(2.5, 3.2).as_paint()]


# A shape's parts and its mass in kilograms. A world file's colour repaints whatever has the first part's colour.
_MODELLED: dict[str, tuple[Callable[[], list[Part]], float]] = {
    "block": (lambda: [_box((4, 4, 4), WOOD)], 0.05),
    "bowl": (lambda: [_vessel([(6.0, 0), (7, 4.5)], 0.35, WHITE)], 0.2),
    "plate": (lambda: [_vessel([(5.5, 0), (8.5, 1.6)], 0.4, WHITE)], 0.2),
    "tray": (_tray, 0.3),
    "mug": (_mug, 0.15),
    "banana": (_banana, 0.1),
    "carrot": (_carrot, 0.06),
    "pear": (_pear, 0.12),
    "bottle": (_bottle, 0.15),
    "hammer": (_hammer, 0.2),
    "screwdriver": (_screwdriver, 0.06),
    "pencil": (_pencil, 0.02),
    "dice": (_dice, 0.04),
    "doughnut": (_doughnut, 0.05),
    "mushroom": (_mushroom, 0.03),
    "parcel": (_parcel, 0.3),
}
# From pybullet_data, where y is up: the file, its scale and its mass.
_BORROWED = {"duck": ("duck.obj", 0.048, 0.04), "football": ("soccerball.obj", 0.06, 0.04)}
SHAPES = (*_MODELLED, *_BORROWED)


def build(shape: str, colour: Colour | None) -> Model:
    model = _build(shape)
    if colour is None:
        return model
    if shape in _BORROWED:
        return model.painted(colour)
    palette = np.array(model.texture)
    palette[(palette == palette[0, 0]).all(axis=-1)] = np.round(255 * np.array(colour))
    return replace(model, texture=Image.fromarray(palette))


@cache
def _build(shape: str) -> Model:
    if shape in _BORROWED:
        file, scale, mass = _BORROWED[shape]
        return replace(read_mesh(Path(pybullet_data.getDataPath(), file), scale, up="y"), mass=mass)
    make, mass = _MODELLED[shape]
    parts = make()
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
