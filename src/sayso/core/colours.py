"""What people call a colour. Colours are sRGB, 0 to 1."""

import colorsys
from collections.abc import Sequence

import numpy as np

from sayso.core.geometry import Array

# The first of each is the colour that a world file means by the name. The others are
# where else, as hue in degrees, saturation and value, people still use that name.
_EXAMPLES: dict[str, list[tuple[float, float, float]]] = {
    "red": [(0, 0.88, 0.85), (0, 0.66, 0.95), (355, 0.9, 0.55), (8, 0.85, 0.8), (348, 0.9, 0.8), (0, 0.72, 0.65)],
    "orange": [(29, 0.93, 0.98), (22, 0.9, 0.92), (36, 0.95, 0.95), (29, 0.75, 0.95), (28, 0.92, 0.84)],
    "yellow": [(55, 0.9, 0.95), (47, 0.7, 0.92), (60, 0.5, 0.95), (48, 0.95, 0.9), (64, 0.85, 0.8), (52, 0.8, 0.7)],
    "green": [
        (125, 0.8, 0.68),
        (113, 0.53, 0.66),
        (120, 0.9, 0.4),
        (90, 0.8, 0.75),
        (145, 0.75, 0.6),
        (120, 0.8, 0.95),
    ],
    "cyan": [(182, 0.9, 0.85), (175, 0.36, 0.72), (190, 0.8, 0.92), (176, 0.9, 0.55), (180, 0.5, 0.95)],
    "blue": [
        (226, 0.88, 0.88),
        (211, 0.53, 0.65),
        (240, 0.9, 0.9),
        (230, 0.85, 0.45),
        (207, 0.85, 0.85),
        (208, 0.42, 0.95),
    ],
    "purple": [
        (276, 0.78, 0.7),
        (300, 0.9, 0.5),
        (315, 0.31, 0.66),
        (265, 0.55, 0.8),
        (285, 0.7, 0.4),
        (280, 0.85, 0.92),
    ],
    "pink": [
        (335, 0.45, 0.98),
        (353, 0.36, 0.98),
        (328, 0.65, 0.95),
        (348, 0.24, 0.97),
        (320, 0.85, 0.92),
        (315, 0.4, 0.95),
    ],
    "brown": [(27, 0.75, 0.46), (22, 0.4, 0.6), (25, 0.85, 0.58), (25, 0.65, 0.3), (33, 0.55, 0.66), (18, 0.65, 0.5)],
    "grey": [(0, 0.0, 0.52), (0, 0.0, 0.36), (20, 0.07, 0.7), (220, 0.1, 0.55)],
    "white": [(0, 0.0, 0.96), (45, 0.1, 0.93)],
    "black": [(0, 0.0, 0.08), (230, 0.2, 0.17)],
}
NAMES = tuple(_EXAMPLES)
PAINTS = {name: colorsys.hsv_to_rgb(shades[0][0] / 360, *shades[0][1:]) for name, shades in _EXAMPLES.items()}
PAINTS["gray"] = PAINTS["grey"]
_SOFTNESS = 0.085  # of the boundary between two names, in the space below


def _coordinates(hue: float, saturation: float, value: float) -> Array:
    """A space in which hue counts most, and brightness, which lighting changes, counts least."""
    radius = np.sqrt(saturation) * min(1.0, value / 0.3)
    angle = np.radians(hue)
    return np.array([radius * np.cos(angle), radius * np.sin(angle), 0.35 * radius, 0.75 * value])


_POINTS = [np.array([_coordinates(*shade) for shade in shades]) for shades in _EXAMPLES.values()]


def _locate(rgb: Sequence[float] | Array) -> Array:
    hue, saturation, value = colorsys.rgb_to_hsv(*np.clip(rgb, 0.0, 1.0))
    return _coordinates(hue * 360, saturation if saturation > 0.08 else 0.0, value)


def difference(a: Sequence[float] | Array, b: Sequence[float] | Array) -> float:
    """About 0.1 between two sights of one paint, and 0.3 or more between two named colours."""
    return float(np.linalg.norm(_locate(a) - _locate(b)))


def naming(rgb: Sequence[float] | Array) -> Array:
    """How likely each of `NAMES` is to be used for this colour."""
    here = _locate(rgb)
    squares = np.array([np.square(points - here).sum(axis=1).min() for points in _POINTS])
    weights = np.exp((squares.min() - squares) / (2 * _SOFTNESS**2))
    return np.asarray(weights / weights.sum())


def name_of(rgb: Sequence[float] | Array) -> str:
    return NAMES[int(naming(rgb).argmax())]
