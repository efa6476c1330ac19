"""What "beside", "a little to the left" and "at the corner" come to, as regions of the table."""

from sayso.brain import zones
from sayso.brain.language import Clause
from sayso.core.geometry import length
from sayso.core.scene import Scene, Thing, depth_inside
from sayso.core.skills import Region

# Least, best and greatest, in metres: the gap to an anchor's edge, and how far a thing is shifted.
GAPS = {"little": (0.0, 0.022, 0.045), None: (0.0, 0.035, 0.11), "lot": (0.085, 0.15, 0.25)}
SHIFTS = {"little": (0.04, 0.06, 0.085), None: (0.065, 0.1, 0.15), "lot": (0.13, 0.2, 0.3)}
EXACTLY = 0.014  # m: either side of a measured distance
AT_ZONE = {"small": 0.082, "large": 0.11, "several": 0.132}  # m
ROOM_EACH = 0.03  # m: a region grows by this for each further thing that shares it


def at_zone(thing: Thing, zone: str, sharing: int, scene: Scene) -> Region:
    kind = "several" if sharing > 1 else "large" if thing.size[0] > 0.1 else "small"
    return zones.around(zone, scene.work_area, AT_ZONE[kind])


def shifted(thing: Thing, place: Clause) -> Region:
    amount = place.amount
    along = _exactly(amount) if isinstance(amount, float) else SHIFTS[amount]
    return zones.lane(thing.xy, zones.WAYS[place.words[1]], along, 0.025)


def between(a: int, b: int, sharing: int, scene: Scene) -> Region:
    ends = scene[a].xy, scene[b].xy
    return zones.disc((ends[0] + ends[1]) / 2, ROOM_EACH * sharing + 0.05 * length(ends[0] - ends[1]))


def near(thing: Thing, anchor_id: int, place: Clause, sharing: int, scene: Scene) -> Region:
    """Beside an anchor, or in a direction from it."""
    anchor, half, extra = scene[anchor_id], thing.size[1] / 2, ROOM_EACH * (sharing - 1)
    if place.kind == "beside":
        way = (thing.xy - anchor.xy + 1e-6) / length(thing.xy - anchor.xy + 1e-6)
        spot = anchor.xy + way * (anchor.reach(way) + half + GAPS["little"][1])
        limit = half + GAPS["little"][2] + extra
        return Region(spot, lambda xy: limit + depth_inside(anchor.outline, xy), 2 * (anchor.radius + limit))
    way = zones.WAYS[zones.RELATIVE_WAYS[place.kind]]
    touching = anchor.reach(way) + half
    if isinstance(place.amount, float):  # between centres, unless that would not even clear the anchor
        distance = place.amount if place.amount > touching + 0.008 else touching + place.amount
        return zones.lane(anchor.xy, way, _exactly(distance), EXACTLY + extra)
    least, best, most = (touching + gap for gap in GAPS[place.amount])
    return zones.lane(anchor.xy, way, (least, best, most + extra), 0.3 * best + extra)


def _exactly(distance: float) -> tuple[float, float, float]:
    slack = min(EXACTLY, 0.7 * distance)
    return distance - slack, distance, distance + slack
