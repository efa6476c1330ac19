"""The built-in shapes, modelled from a few solids. Lengths are centimetres."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pybullet_data
from PIL import Image

from sayso.envs.meshes import Model, read_mesh
from sayso.envs.solids import (
    DARK,
    LEAF,
    RED,
    STEEL,
    WHITE,
    WOOD,
    Colour,
    Part,
    Profile,
    arc,
    assembled,
    blob,
    box,
    tube,
    turned,
    vessel,
)


def _mug() -> list[Part]:
    handle = tube(arc(2.4, -90, 90, 9)[:, [0, 2, 1]], [0.5] * 9, WHITE, normal=(0, 1, 0))
    return [vessel([(3.4, 0), (3.5, 8)], 0.4, WHITE), handle.moved(3.3, 0, 4.2)]


def _tray() -> list[Part]:
    ends = [box((0.5, 15, 2.5), WOOD).moved(x, 0, 1.25) for x in (-9.75, 9.75)]
    sides = [box((20, 0.5, 2.5), WOOD).moved(0, y, 1.25) for y in (-7.25, 7.25)]
    return [box((20, 15, 0.4), WOOD).moved(z=0.2), *ends, *sides]


def _banana() -> list[Part]:
    body = tube(arc(9, -48, 48, 11), [0.3, 1.1, 1.5, 1.7, 1.7, 1.7, 1.7, 1.6, 1.4, 0.9, 0.45], (0.95, 0.82, 0.18))
    stalk = tube(arc(9, 47, 58, 3), [0.45, 0.4, 0.05], (0.4, 0.35, 0.1))
    return [body, stalk, blob((0.4, 0.4, 0.4), (0.2, 0.14, 0.06)).moved(*arc(9, -48, -48, 1)[0]).as_paint()]


def _carrot() -> list[Part]:
    root = turned([(0.2, 0), (0.8, 2), (1.35, 7), (1.6, 10.3), (1.1, 11)], (0.95, 0.45, 0.08)).moved(lying=True)
    stems = [np.linspace((10.8, 0, 0), (15, y, 0), 4) for y in (-1.8, -0.6, 0.6, 1.8)]
    return [root, *(tube(stem, [0.25, 0.3, 0.6, 0.1], LEAF).as_paint() for stem in stems)]


def _pear() -> list[Part]:
    profile = [(1.5, 0), (2.6, 0.8), (3.1, 2.4), (2.8, 4), (1.9, 5.4), (1.4, 6.8), (1.1, 7.7), (0.5, 8.2)]
    return [turned(profile, (0.68, 0.76, 0.22)), turned([(0.15, 8), (0.2, 9.6)], (0.35, 0.22, 0.1), 6).as_paint()]


def _bottle() -> list[Part]:
    glass = turned([(2.4, 0), (2.5, 0.4), (2.5, 7.5), (2, 9), (1.05, 10.3), (1, 12.5)], (0.1, 0.42, 0.2))
    label = turned([(2.54, 2.5), (2.54, 6)], (0.93, 0.9, 0.78)).as_paint()
    return [glass, label, turned([(1.15, 12.5), (1.15, 13.5)], (0.8, 0.65, 0.2))]


def _hammer() -> list[Part]:
    handle = turned([(1.1, 0), (1.2, 3), (0.85, 9), (0.85, 15)], WOOD).moved(lying=True)
    iron = (0.36, 0.38, 0.42)
    face = tube(np.linspace((15, -1, 0), (15, -3.8, 0), 5), [0.8, 0.8, 1.2, 1.2, 0.01], iron)
    claw = tube(arc(5, 10, 62, 5) + np.array([10, 0, 0]), [1.1, 1, 0.8, 0.5, 0.1], iron)
    return [handle, box((2.3, 2.6, 2.4), iron).moved(15), face, claw]


def _screwdriver() -> list[Part]:
    grip = turned([(0.9, 0), (1.35, 0.6), (1.35, 5.2), (0.85, 6), (1.15, 7)], RED, 8)
    parts = [grip, turned([(1.38, 2), (1.38, 4)], DARK, 8).as_paint(), turned([(0.3, 7), (0.3, 14)], STEEL, 8)]
    return [part.moved(lying=True) for part in (*parts, box((0.2, 0.8, 1.4), STEEL).moved(z=14.4))]


def _pencil() -> list[Part]:
    stretches: list[tuple[Profile, Colour]] = [
        ([(0.65, 2), (0.65, 12)], (0.96, 0.74, 0.1)),
        ([(0.6, 0), (0.6, 1.1)], (0.93, 0.5, 0.55)),
        ([(0.65, 1.1), (0.65, 2)], STEEL),
        ([(0.65, 12), (0.24, 13.8)], (0.88, 0.72, 0.52)),
        ([(0.24, 13.8), (0.02, 14.8)], DARK),
    ]
    return [turned(profile, colour, 6).moved(lying=True) for profile, colour in stretches]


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
        blob(np.roll((0.05, 0.42, 0.42), axis), DARK).moved(*np.roll((2.25 * sign, 1.2 * u, 1.2 * v), axis))
        for (axis, sign), spots in faces.items()
        for u, v in spots
    ]
    return [box((4.5, 4.5, 4.5), WHITE), *(pip.as_paint() for pip in pips)]


def _doughnut() -> list[Part]:
    ring = arc(2.2, 0, 360, 21)
    rng = np.random.default_rng(0)
    sprinkles = [
        box([*rng.permutation((0.55, 0.18)), 0.2], rng.uniform(0.2, 1, 3).tolist()).moved(x, y, 1.5)
        for x, y, _ in arc(1, 0, 340, 18) * rng.uniform(1.7, 2.7, (18, 1))
    ]
    icing = tube(ring, [1.15] * 21, (0.95, 0.5, 0.68)).moved(z=0.35)
    return [icing, tube(ring, [1.3] * 21, (0.82, 0.58, 0.3)), *(sprinkle.as_paint() for sprinkle in sprinkles)]


def _mushroom() -> list[Part]:
    cap = turned([(2.9, 3.2), (2.8, 4), (2.1, 5), (1, 5.6)], RED)
    spots = [*(arc(2.35, 0, 300, 6) + np.array([0, 0, 4.4])), *(arc(1.1, 30, 270, 3) + np.array([0, 0, 5.3]))]
    stem = turned([(1.7, 0), (1.7, 0.6), (1.2, 3.3)], (0.93, 0.88, 0.76))
    return [cap, stem, *(blob((0.45, 0.45, 0.35), WHITE).moved(*spot).as_paint() for spot in spots)]


def _parcel() -> list[Part]:
    tape = box((12.05, 2.4, 6.05), (0.85, 0.74, 0.52)).as_paint()
    return [box((12, 10.5, 6), (0.66, 0.48, 0.28)), tape, box((4, 2.6, 6.06), WHITE).moved(2.5, 3.2).as_paint()]


# A shape's parts and its mass in kilograms. A world file's colour repaints whatever has the first part's colour.
_MODELLED: dict[str, tuple[Callable[[], list[Part]], float]] = {
    "block": (lambda: [box((4, 4, 4), WOOD)], 0.05),
    "bowl": (lambda: [vessel([(6.0, 0), (7, 4.5)], 0.35, WHITE)], 0.2),
    "plate": (lambda: [vessel([(5.5, 0), (8.5, 1.6)], 0.4, WHITE)], 0.2),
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
    return assembled(make(), mass)
