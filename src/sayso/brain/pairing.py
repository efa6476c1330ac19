"""Which thing goes with which: blocks with bowls, and things with corners."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from sayso.brain import zones
from sayso.brain.colour_words import same_colour
from sayso.brain.halt import Halt
from sayso.core.geometry import Array, length
from sayso.core.scene import Scene, Thing

# Prices, in metres of carrying.
OCCUPIED, SHARED, MOVING, FORBIDDEN = 0.5, 3.0, 9.0, 1e3


def partners(things: list[Thing], anchors: list[Thing], rule: str | int, scene: Scene) -> dict[Thing, Thing]:
    """An anchor for each thing that the rule allows one; things share an anchor only when they must."""
    alike = np.array([[same_colour(thing, anchor) for anchor in anchors] for thing in things])
    allowed = np.ones(alike.shape, bool)
    if rule == "matching":
        allowed = (alike > 0.5) & (alike > 0.8 * alike.max(axis=1, keepdims=True))
    elif rule == "mismatched":
        allowed = alike < 0.5

    def price(thing: Thing, anchor: Thing) -> float:
        carrying = length(thing.xy - anchor.xy) + MOVING * (thing.inside != anchor.id)
        return carrying + OCCUPIED * len(scene.contents(anchor.id))

    prices = np.array([[price(thing, anchor) for anchor in anchors] for thing in things])
    sharing = 3 * MOVING if rule == "different" else SHARED
    offers = np.hstack([np.where(allowed, prices + sharing * turn, FORBIDDEN) for turn in range(len(things))])
    pairs = zip(*linear_sum_assignment(offers), strict=True)
    return {things[row]: anchors[column % len(anchors)] for row, column in pairs if offers[row, column] < FORBIDDEN}


def free_zones(things: list[Thing], choice: str, scene: Scene) -> list[str]:
    """For `any side`, `any corner` or `different corners`: the nearest that others do not crowd."""
    options = zones.EDGES["side" if choice == "any side" else "corner"]
    spots = np.array([zones.point(zone, scene.work_area) for zone in options])

    def distances(thing: Thing) -> Array:
        return np.asarray(np.linalg.norm(spots - thing.xy, axis=1))

    crowds = sum(distances(other) < other.radius + 0.08 for other in scene if other not in things)
    prices = np.array([distances(thing) for thing in things]) + crowds
    if choice != "different corners":
        return [options[int(prices.sum(axis=0).argmin())]] * len(things)
    if len(things) > len(options):
        raise Halt("failed", f"There are {len(things)} things and only {len(options)} corners.", "ground")
    return [options[column] for column in linear_sum_assignment(prices)[1]]
