"""The robot's directions, the named parts of the work area, and regions to put things in."""

import numpy as np

from sayso.core.geometry import Array
from sayso.core.robot import Area
from sayso.core.skills import Region

WAYS = {
    "left": np.array([0.0, 1.0]),
    "right": np.array([0.0, -1.0]),
    "far": np.array([1.0, 0.0]),
    "near": np.array([-1.0, 0.0]),
}
RELATIVE_WAYS = {"left of": "left", "right of": "right", "back of": "far", "front of": "near"}
SPOKEN = {"left of": "to the left of", "right of": "to the right of", "back of": "behind", "front of": "in front of"}
EDGES = {
    "side": [f"{way} side" for way in WAYS],
    "corner": [f"{depth} {hand} corner" for depth in ("far", "near") for hand in ("left", "right")],
}
INSET = 0.035  # m: things go this far in from the work area's edge


def outward(zone: str) -> Array:
    """From the middle towards a zone: 1, 0 or -1 along each axis."""
    return np.asarray(sum((WAYS[word] for word in zone.split() if word in WAYS), np.zeros(2)))


def point(zone: str, area: Area) -> Array:
    return np.asarray(area.centre + outward(zone) * (area.high - area.low) / 2)


def zone_of(xy: Array, area: Area) -> str:
    return min(
        ["middle", *EDGES["side"], *EDGES["corner"]],
        key=lambda zone: float(np.linalg.norm(point(zone, area.grown(-0.05)) - xy)),
    )


def by_distance(edge: str, spot: Array, area: Area) -> list[str]:
    """The corners, or the sides, with the nearest first. A side is measured square on."""
    return sorted(EDGES[edge], key=lambda zone: float(np.linalg.norm((point(zone, area) - spot) * outward(zone))))


def disc(centre: Array, radius: float, best: Array | None = None) -> Region:
    best = centre if best is None else best
    extent = radius + float(np.linalg.norm(best - centre))
    return Region(best, lambda xy: radius - np.linalg.norm(xy - centre, axis=-1), extent)


def around(zone: str, area: Area, radius: float) -> Region:
    return disc(point(zone, area), radius, best=point(zone, area.grown(-INSET)))


def lane(origin: Array, way: Array, along: tuple[float, float, float], half_width: float) -> Region:
    """A strip that leads away from `origin`; `along` is its least, best and greatest distance."""
    least, best, most = along

    def depth(xy: Array) -> Array:
        ahead, aside = (xy - origin) @ way, np.abs((xy - origin) @ (-way[1], way[0]))
        return np.asarray(np.minimum(np.minimum(ahead - least, most - ahead), half_width - aside))

    return Region(origin + best * way, depth, max(best - least, most - best, half_width))


def anywhere(area: Area, near: Array, clear_of: list[tuple[Array, float]]) -> Region:
    """The whole area, but for some discs, each a centre and a radius."""

    def depth(xy: Array) -> Array:
        inside = np.minimum(xy - area.low, area.high - xy).min(axis=-1)
        return np.asarray(
            np.min([inside, *(np.linalg.norm(xy - centre, axis=-1) - radius for centre, radius in clear_of)], axis=0)
        )

    return Region(near, depth, float((area.high - area.low).max()))
