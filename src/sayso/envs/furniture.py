"""Furniture and people, modelled in centimetres. Each faces +x from the middle of its footprint."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from sayso.envs.meshes import Model
from sayso.envs.solids import CM, DARK, STEEL, WHITE, WOOD, Colour, Part, assembled, blob, box, tube, turned

Span = tuple[float, float]
DRAWER_HEIGHT, DRAWER_TRAVEL = 17.0, 30.0
TRAY = ((18.0, 52.0), (-22.0, 22.0), 90.0)  # that a person holds out: its spans in x and y, and its height
_SKIN = (0.87, 0.67, 0.53)


def _slab(x: Span, y: Span, z: Span, colour: Colour) -> Part:
    return box([abs(high - low) for low, high in (x, y, z)], colour).moved(sum(x) / 2, sum(y) / 2, sum(z) / 2)


def _about(size: float) -> Span:
    return -size / 2, size / 2


def _shade(colour: Colour, by: float) -> Colour:
    return [min(part * by, 1.0) for part in colour]


def _table(d: float, w: float, h: float, colour: Colour) -> list[Part]:
    corners = [(x * (d / 2 - 6), y * (w / 2 - 6)) for x in (-1, 1) for y in (-1, 1)]
    legs = [box((5, 5, h - 4), _shade(colour, 0.8)).moved(x, y, h / 2 - 2) for x, y in corners]
    return [_slab(_about(d), _about(w), (h - 4, h), colour), *legs]


def _fronts(x: float, y: Span, z: Span, count: tuple[int, int], colour: Colour) -> list[Part]:
    """Doors or drawers that are only painted on, so many across and so many up."""
    parts = []
    ys, zs = np.linspace(*y, count[0] + 1).tolist(), np.linspace(*z, count[1] + 1).tolist()
    for (right, left), (low, high) in product(pairwise(ys), pairwise(zs)):
        parts.append(_slab((x, x + 0.6), (right + 1, left - 1), (low + 1, high - 1), colour))
        parts.append(box((1, 12, 1.6), DARK).moved(x + 1, (right + left) / 2, high - 7))
    return [part.as_paint() for part in parts]


def _counter(d: float, w: float, h: float, colour: Colour) -> list[Part]:
    hob = _slab((12 - d / 2, d / 2 - 8), (w / 2 - 50, w / 2 - 4), (h, h + 0.1), DARK)
    rings = [
        turned([(7.5, h + 0.1), (7.5, h + 0.2)], (0.45, 0.45, 0.48), 10).moved(x, w / 2 - y)
        for x in (-8, 12)
        for y in (16, 38)
    ]
    oven = [
        _slab((d / 2 - 3, d / 2 - 2), (w / 2 - 52, w / 2 - 2), (10, h - 6), STEEL),
        _slab((d / 2 - 2, d / 2 - 1.6), (w / 2 - 46, w / 2 - 8), (20, h - 26), DARK),
        _slab((d / 2 - 2, d / 2 - 1), (w / 2 - 46, w / 2 - 8), (h - 21, h - 19), DARK),
    ]
    return [
        _slab((-d / 2, d / 2 - 3), _about(w - 2), (0, h - 4), _shade(colour, 0.7)),
        _slab(_about(d), _about(w), (h - 4, h), (0.62, 0.6, 0.57)),
        *_fronts(d / 2 - 3, (1 - w / 2, w / 2 - 53), (9, h - 5), (max(1, round((w - 54) / 45)), 1), colour),
        *(part.as_paint() for part in (hob, *rings, *oven)),
    ]


def _desk(d: float, w: float, h: float, colour: Colour) -> list[Part]:
    back = 8 - d / 2
    return [
        _slab(_about(d), _about(w), (h - 3, h), colour),
        _slab(_about(d - 4), (-w / 2, 3 - w / 2), (0, h - 3), _shade(colour, 0.8)),
        _slab(_about(d - 4), (w / 2 - 40, w / 2), (0, h - 3), _shade(colour, 0.7)),
        *_fronts(d / 2 - 2, (w / 2 - 40, w / 2), (2, h - 4), (1, 3), colour),
        _slab((back, back + 3), (w / 2 - 56, w / 2 - 4), (h + 10, h + 42), DARK),
        _slab((back + 3, back + 3.2), (w / 2 - 54, w / 2 - 6), (h + 12, h + 40), (0.3, 0.5, 0.8)).as_paint(),
        _slab((back - 2, back + 1), (w / 2 - 34, w / 2 - 26), (h, h + 20), DARK),
    ]


def _shelf(d: float, w: float, h: float, colour: Colour) -> list[Part]:
    levels, rng = np.linspace(2, h - 2.5, max(2, round(h / 32) + 1)), np.random.default_rng(0)
    books = [
        _slab((2 - d / 2, d / 2 - 4), (y, y + 5), (z, z + rng.uniform(17, 25)), rng.uniform(0.15, 0.85, 3).tolist())
        for z in levels[:-1]
        for y in np.arange(4 - w / 2, w / 2 - rng.uniform(12, 35), 5.6)
    ]
    return [
        *(_slab(_about(d), _about(w), (z, z + 2.5), colour) for z in levels),
        *(_slab(_about(d), (y, y + 2.5), (0, h - 2.5), _shade(colour, 0.85)) for y in (-w / 2, w / 2 - 2.5)),
        _slab((-d / 2, 1.5 - d / 2), _about(w - 5), (0, h - 2.5), _shade(colour, 0.5)),
        _slab((2 - d / 2, d / 2 - 4.5), _about(w - 5), (0, 22), _shade(colour, 0.4)),
        *(book.as_paint() for book in books),
    ]


def _sofa(d: float, w: float, h: float, colour: Colour) -> list[Part]:
    edges = np.linspace(17 - w / 2, w / 2 - 17, max(1, round(w / 75)) + 1)
    spans = [(low + 0.7, high - 0.7) for low, high in pairwise(edges)]
    return [
        _slab((-d / 2, d / 2 - 2), _about(w - 2), (0, h - 14), _shade(colour, 0.6)),
        _slab((-d / 2, 12 - d / 2), _about(w - 2), (0, h + 34), _shade(colour, 0.7)),
        *(_slab(_about(d), (y, y + 17), (3, h + 17), _shade(colour, 0.85)) for y in (-w / 2, w / 2 - 17)),
        *(_slab((12 - d / 2, d / 2), y, (h - 13, h), colour) for y in spans),
        *(_slab((12 - d / 2, 26 - d / 2), y, (h, h + 40), _shade(colour, 1.1)) for y in spans),
    ]


def _bed(d: float, w: float, h: float, colour: Colour) -> list[Part]:
    pillows = [blob((19, w / 4 - 4, 8), WHITE).moved(30 - d / 2, y * w / 4, h + 3) for y in (-1, 1)]
    return [
        _slab(_about(d), _about(w), (0, h - 24), WOOD),
        _slab((-d / 2, 6 - d / 2), _about(w), (0, h + 48), _shade(WOOD, 0.8)),
        _slab((6 - d / 2, d / 2 - 3), _about(w - 6), (h - 24, h - 1), WHITE),
        _slab((62 - d / 2, d / 2 - 1), _about(w - 2), (h - 20, h), colour),
        *pillows,
    ]


def _bin(d: float, w: float, h: float, colour: Colour) -> list[Part]:
    def walls(z: Span, inset: float, paint: Colour) -> list[Part]:
        x, y = d / 2 - inset, w / 2 - inset
        ends = [_slab((side * x, side * (x - 1.5)), (-y, y), z, paint) for side in (-1, 1)]
        return ends + [_slab((-x, x), (side * y, side * (y - 1.5)), z, paint) for side in (-1, 1)]

    # A sign on each side: three arrows that chase one another.
    corners = np.array([(0, 7 * np.sin(angle), 7 * np.cos(angle)) for angle in np.radians([0, 120, 240, 360])])
    strokes = [np.linspace(0.9 * a + 0.1 * b, 0.1 * a + 0.9 * b, 4) for a, b in pairwise(corners)]
    arrows = [
        tube(stroke[:, order] + offset, [0.8, 0.8, 1.9, 0.1], WHITE, np.array([1, 0, 0])[order].tolist()).as_paint()
        for stroke in strokes
        for order, reach in (([0, 1, 2], (d / 2 - 2, 0)), ([1, 0, 2], (0, w / 2 - 2)))
        for offset in ((*reach, 0.45 * h), (-reach[0], -reach[1], 0.45 * h))
    ]
    floor = _slab(_about(d - 4), _about(w - 4), (0, 4), _shade(colour, 0.6))
    return [floor, *walls((0, h - 1), 1.5, colour), *walls((h - 6, h), 0, DARK), *arrows]


def _chest(d: float, w: float, h: float, colour: Colour) -> list[Part]:
    """Without its top drawer, which slides."""
    face, under = d / 2 - 9, h - DRAWER_HEIGHT - 4
    return [
        _slab((-d / 2, face), _about(w), (0, under), _shade(colour, 0.6)),
        _slab((-d / 2, face + 1), _about(w), (h - 2.5, h), colour),
        *(_slab((-d / 2, face), (y, y + 2), (under, h - 2.5), _shade(colour, 0.6)) for y in (-w / 2, w / 2 - 2)),
        _slab((-d / 2, 1 - d / 2), _about(w - 4), (under, h - 2.5), _shade(colour, 0.6)),
        *_fronts(face, (1 - w / 2, w / 2 - 1), (4, under), (1, 3), colour),
    ]


def drawer(size: tuple[float, float, float], colour: Colour) -> Model:
    """That of a chest of this size, in metres, as it lies when shut."""
    d, w, h = (side / CM for side in size)
    back, face, side, z = 2 - d / 2, d / 2 - 9, w / 2 - 3, (h - DRAWER_HEIGHT - 3.5, h - 3.5)
    lining = (0.85, 0.78, 0.65)
    parts = [
        _slab((face - 1, face + 1), (-side, side), z, colour),
        _slab((face + 1, d / 2), (-1.5, 1.5), (z[1] - 7, z[1] - 3), DARK),
        _slab((back, face - 1), (-side, side), (z[0], z[0] + 1.5), lining),
        _slab((back, back + 1), (-side, side), (z[0], z[1] - 6), lining),
        *(_slab((back, face - 1), (y, y + 1), (z[0], z[1] - 6), lining) for y in (-side, side - 1)),
    ]
    return assembled(parts, 1.5)


def _toilet(d: float, w: float, h: float, colour: Colour) -> list[Part]:
    r = w / 2
    return [
        turned([(0.7 * r, 0), (0.55 * r, 0.4 * h), (r, h - 6), (r, h - 2)], colour, 14).moved(d / 2 - r),
        turned([(r, h - 1.5), (r, h)], _shade(colour, 0.92), 14).moved(d / 2 - r),
        turned([(0.62 * r, h), (0.62 * r, h + 0.1)], (0.5, 0.6, 0.66), 14).moved(d / 2 - r).as_paint(),
        _slab((-d / 2, d / 2 - r), _about(0.55 * w), (0, h - 4), colour),
        _slab((-d / 2, 18 - d / 2), _about(w - 2), (h - 4, h + 34), colour),
        _slab((-d / 2, 20 - d / 2), _about(w), (h + 34, h + 38), _shade(colour, 0.92)),
        blob((2, 20 * r / 22, 21), _shade(colour, 0.88)).moved(22 - d / 2, 0, h + 20),
        _slab((18 - d / 2, 20 - d / 2), (-r + 3, -r + 10), (h + 27, h + 29), STEEL).as_paint(),
    ]


def _crate(d: float, w: float, h: float, colour: Colour) -> list[Part]:
    tape = _slab(_about(d + 0.2), _about(7), (h / 2, h + 0.1), _shade(colour, 1.25))
    return [
        _slab(_about(d), _about(w), (0, h / 2), colour),
        _slab(_about(d), _about(w), (h / 2, h), colour),
        tape.as_paint(),
    ]


def person(colour: Colour, with_tray: bool) -> Model:
    def limb(points: list[tuple[float, float, float]], radius: float, paint: Colour) -> Part:
        path = np.array([points[0], *points, points[-1]], float)
        path[[0, -1]] += 0.1 * (path[[0, -1]] - path[[2, -3]])
        return tube(path, [0.1, *np.linspace(radius, 0.75 * radius, len(points)), 0.1], paint, (0, 1, 0))

    parts = [
        blob((11.5, 20, 31), colour).moved(z=117),
        blob((9.5, 8.5, 11.5), _SKIN).moved(0, 0, 160),
        blob((9.5, 9, 9), (0.22, 0.14, 0.08)).moved(-1.5, 0, 164).as_paint(),
        turned([(4.5, 144), (4.5, 153)], _SKIN, 8).as_paint(),
    ]
    for side in (-1, 1):
        hand = (27.0, 25.0 * side, TRAY[2] - 3) if with_tray else (2.0, 24.0 * side, 80.0)
        parts += [
            limb([(0, 8.5 * side, 95), (0, 9 * side, 50), (0, 9 * side, 12)], 8.5, (0.16, 0.2, 0.35)),
            box((24, 10, 7), DARK).moved(4, 9 * side, 4),
            limb([(0, 19 * side, 138), (0, 24 * side, 104), (hand[0] - 4, hand[1], hand[2] + 4)], 5, colour),
            blob((6, 3.5, 4), _SKIN).moved(*hand),
            box((1, 1.8, 1.4), DARK).moved(8.7, 3.3 * side, 161).as_paint(),
        ]
    return assembled(parts + [_slab(*TRAY[:2], (TRAY[2] - 2, TRAY[2]), WOOD)] * with_tray, 0.0)


@dataclass(frozen=True)
class Kind:
    make: Callable[[float, float, float, Colour], list[Part]]
    size: tuple[float, float, float]  # m: from back to front, from side to side, and up to its top, seat or rim
    colour: Colour

    def model(self, size: tuple[float, float, float], colour: Colour) -> Model:
        return assembled(self.make(size[0] / CM, size[1] / CM, size[2] / CM, colour), 0.0)


KINDS = {
    "table": Kind(_table, (0.8, 1.3, 0.74), WOOD),
    "counter": Kind(_counter, (0.6, 1.8, 0.9), WHITE),
    "desk": Kind(_desk, (0.62, 1.3, 0.75), WOOD),
    "shelf": Kind(_shelf, (0.36, 1.0, 0.98), WOOD),
    "sofa": Kind(_sofa, (0.88, 1.9, 0.45), (0.3, 0.42, 0.6)),
    "bed": Kind(_bed, (2.0, 1.4, 0.52), (0.35, 0.5, 0.7)),
    "bin": Kind(_bin, (0.4, 0.4, 0.5), (0.2, 0.45, 0.28)),
    "chest": Kind(_chest, (0.56, 0.7, 0.8), WOOD),
    "toilet": Kind(_toilet, (0.66, 0.42, 0.42), WHITE),
    "crate": Kind(_crate, (0.5, 0.6, 0.5), (0.66, 0.48, 0.28)),
}
