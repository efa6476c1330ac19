"""Goal tests on the simulator's truth. They share nothing with the agent's own checks."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from sayso.core.geometry import Array

Positions = Mapping[str, Array]

# Between centres, in metres.
ON, IN, AT, AT_SEVERAL, ACROSS_LINE, BYSTANDER = 0.025, 0.06, 0.10, 0.15, 0.025, 0.04
LITTLE, LOT = 0.14, 0.17  # from a bowl: "a little" is nearer than the one, "a lot" farther than the other
SPOTS = {
    "far left corner": (0.7, 0.3),
    "far right corner": (0.7, -0.3),
    "near left corner": (0.3, 0.3),
    "near right corner": (0.3, -0.3),
    "far side": (0.7, 0.0),
    "near side": (0.3, 0.0),
    "left side": (0.5, 0.3),
    "right side": (0.5, -0.3),
}
CORNERS = [name for name in SPOTS if name.endswith("corner")]
AXES = {"left": (0, 1), "right": (0, -1), "far": (1, 0), "near": (-1, 0)}


def apart(a: Sequence[float] | Array, b: Sequence[float] | Array) -> float:
    """Seen from above."""
    return float(np.hypot(a[0] - b[0], a[1] - b[1]))


def on(upper: Array, lower: Array) -> bool:
    return apart(upper, lower) < ON and bool(0.03 < upper[2] - lower[2] < 0.05)


def inside(thing: Array, bowl: Array) -> bool:
    return apart(thing, bowl) < IN and bool(-0.02 < thing[2] - bowl[2] < 0.1)


def at(thing: Array, spot: str, several: bool = False) -> bool:
    return apart(thing, SPOTS[spot]) < (AT_SEVERAL if several else AT) and bool(thing[2] > 0)


def stacked(things: Sequence[Array]) -> bool:
    return all(on(upper, lower) for lower, upper in pairwise(sorted(things, key=lambda position: position[2])))


def toward(thing: Array, origin: Array, way: str, least: float = 0.07, most: float = 0.4) -> bool:
    """Within 30° of that direction, and on the table."""
    ahead = float((thing - origin)[:2] @ AXES[way])
    return least < ahead < most and ahead > np.cos(np.radians(30)) * apart(thing, origin) and bool(0 < thing[2] < 0.03)


def in_line(things: Sequence[Array], slant: str) -> bool:
    ways = {"horizontal": [(0, 1)], "vertical": [(1, 0)], "diagonal": [(0.5**0.5, 0.5**0.5), (0.5**0.5, -(0.5**0.5))]}
    points = np.array(things)
    flat = bool(((points[:, 2] > 0) & (points[:, 2] < 0.03)).all())
    return flat and any(np.ptp(points[:, :2] @ (-y, x)) < ACROSS_LINE for x, y in ways[slant])
