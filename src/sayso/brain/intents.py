"""From a step of a plan to a goal for each thing that it concerns."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from sayso.brain import rows, zones
from sayso.brain.goals import Goal, Inside, OnTable, OnTop
from sayso.brain.grounding import Grounder, same_colour
from sayso.brain.halt import Halt
from sayso.brain.language import ANYTHING, Clause, Selector, Step
from sayso.brain.wording import tallied
from sayso.core.geometry import Array, length
from sayso.core.scene import Scene, Thing, depth_inside
from sayso.core.skills import Region

# Least, best and greatest, in metres: the gap to an anchor's edge, and how far a thing is shifted.
GAPS = {"little": (0.0, 0.022, 0.045), None: (0.0, 0.035, 0.11), "lot": (0.085, 0.15, 0.25)}
SHIFTS = {"little": (0.04, 0.06, 0.085), None: (0.065, 0.1, 0.15), "lot": (0.13, 0.2, 0.3)}
EXACTLY = 0.014  # m: either side of a measured distance, or of a row
AT_ZONE = {"small": 0.082, "large": 0.11, "several": 0.132}  # m


class Intents:
    def __init__(self, grounder: Grounder) -> None:
        self._grounder, self._scene = grounder, grounder.scene
        self.remarks: list[str] = []

    def goals(self, step: Step) -> list[Goal]:
        grounder = self._grounder
        groups = self._subjects(step)
        things = [thing for _, group in groups for thing in group]
        grounder.named |= {thing.id for thing in things}
        if step.verb == "take":
            if len(things) > 1:
                raise Halt(
                    "asked",
                    f"I can hold one thing at a time: {tallied((thing.name for thing in things), 'or')}?",
                    "ground",
                )
            goals = [Goal(thing=things[0].id, step=step)]
        elif step.verb == "stack":
            goals = self._tower(step, groups)
        elif step.verb == "swap":
            goals = self._swap(step, things)
        elif step.verb == "line":
            goals = self._row(step, things, in_order=len(groups) == len(things))
        else:
            goals = self._place(step, things, step.place or Clause(("on", "table")))
        grounder.named |= {id for goal in goals for id in goal.anchors}
        grounder.it = things
        return goals

    def _subjects(self, step: Step) -> list[tuple[Selector, list[Thing]]]:
        """The things of each selector. One that is named alone is left out of any group beside it."""
        grounder, place = self._grounder, step.place
        fixed = [
            thing
            for anchor in (place.anchors if place and place.kind != "at" else ())
            if anchor.quantity in ("the", "it") and len(found := grounder.matches(anchor)) == 1
            for thing in found
        ]
        groups: dict[int, list[Thing]] = {}
        for index, selector in sorted(
            enumerate(step.things), key=lambda pair: (pair[1].quantity != "the", pair[1].quantity == "all")
        ):
            taken = [thing for group in groups.values() for thing in group]
            candidates = grounder.matches(selector)
            if candidates and all(thing in taken for thing in candidates):
                groups[index] = []
                continue
            spare = [thing for thing in candidates if thing not in taken + fixed]
            if selector.noun == ANYTHING and any(thing.cavity is None for thing in spare) and selector.quantity != "it":
                taken += [
                    thing for thing in spare if thing.cavity and thing.size[1] > 0.1
                ]  # "everything" is not the bowls
            groups[index] = grounder.select(selector, besides=taken + (fixed if spare else []))
        return [(step.things[index], groups[index]) for index in sorted(groups) if groups[index]]

    def _swap(self, step: Step, things: list[Thing]) -> list[Goal]:
        if len(things) != 2:
            raise Halt("asked", "Which two things should change places?", "ground")

        def replacing(thing: Thing, other: Thing) -> Goal:
            support = other.on[0] if other.on else other.inside
            if support is None:
                return _at(step, thing, f"where the {other.name} was", zones.disc(other.xy, 0.02))
            return _onto(step, thing, other if support == thing.id else self._scene[support])

        return [replacing(*things), replacing(*things[::-1])]

    def _tower(self, step: Step, chosen: list[tuple[Selector, list[Thing]]]) -> list[Goal]:
        levels: dict[int, list[Thing]] = {}
        for index, (selector, things) in enumerate(chosen):
            marks = {clause.kind for clause in selector.filters}
            spoken = {"upward": index, "downward": -index}.get(str(step.manner), 0)
            levels.setdefault(spoken + len(chosen) * (("top" in marks) - ("bottom" in marks)), []).extend(things)
        tower = [thing for level in sorted(levels) for thing in self._stacking_order(levels[level])]
        if len(tower) < 2 and step.place is None:
            raise Halt("failed", f"A stack takes two things, and I can see only the {tower[0].name} for it.", "ground")
        foot: list[Goal] = []
        if step.place:
            foot = self._place(step, tower[:1], step.place)
        elif tower[0].on and any(self._scene[id] in tower for id in tower[0].on):
            foot = self._place(step, tower[:1], Clause(("on", "table")))
        return foot + [_onto(step, upper, lower) for lower, upper in pairwise(tower)]

    def _stacking_order(self, things: list[Thing]) -> list[Thing]:
        """Keep the tallest tower that there is, or start on a broad, free and central thing."""

        def column(thing: Thing) -> list[Thing]:
            above = [other for other in self._scene.resting_on(thing.id) if other in things]
            return [thing, *(column(above[0]) if above else [])]

        def breadth(thing: Thing) -> float:
            return -round(thing.size[1] / 0.02)

        def merit(base: Thing) -> tuple[float, ...]:
            central = length(base.xy - self._scene.work_area.centre)
            return bool(base.on), -len(column(base)), breadth(base), base.inside is not None, central

        start = column(min(things, key=merit))
        return start + sorted(
            (thing for thing in things if thing not in start),
            key=lambda thing: (breadth(thing), -round(thing.top, 2), length(thing.xy)),
        )

    def _row(self, step: Step, things: list[Thing], in_order: bool) -> list[Goal]:
        near = None
        if step.place and step.place.words != ("on", "table"):
            wish = self._place(step, things[:1], step.place)[0].destination(self._scene, 0)
            near = wish.region.best if wish else None
        layout = rows.lay_out(things, step.manner or "any", near, in_order, self._scene)
        if layout is None:
            raise Halt("failed", f"A line of {len(things)} does not fit in the work area that way.", "can")
        spots, way = layout
        words = "in a line" if step.manner == "any" else f"in a {step.manner} line"
        return [
            _at(step, thing, words, zones.lane(spot, way, (-0.02, 0.0, 0.02), 0.8 * EXACTLY))
            for thing, spot in zip(things, spots, strict=True)
        ]

    def _place(self, step: Step, things: list[Thing], place: Clause) -> list[Goal]:
        area = self._scene.work_area
        if place.words[-1] == "table":
            return [
                _at(step, thing, "on the table", zones.anywhere(area.grown(0.05), thing.xy, [])) for thing in things
            ]
        if place.kind == "at":
            chosen = self._zones(things, place)
            return [
                _at(
                    step,
                    thing,
                    f"at the {zone}",
                    zones.around(
                        zone,
                        area,
                        AT_ZONE["several" if chosen.count(zone) > 1 else "large" if thing.size[0] > 0.1 else "small"],
                    ),
                )
                for thing, zone in zip(things, chosen, strict=True)
            ]
        if place.kind == "shift":
            way, amount = place.words[1], place.amount
            along = (amount - EXACTLY, amount, amount + EXACTLY) if isinstance(amount, float) else SHIFTS[amount]
            words = {"far": "farther away", "near": "nearer"}.get(way, f"farther {way}")
            return [_at(step, thing, words, zones.lane(thing.xy, zones.WAYS[way], along, 0.025)) for thing in things]
        if place.kind == "between":
            a = self._grounder.select(place.anchors[0], besides=things)[0]
            b = self._grounder.select(place.anchors[1], besides=[*things, a])[0]
            words = f"between the {a.name} and the {b.name}"
            return [
                OnTable(
                    thing=thing.id,
                    step=step,
                    words=words,
                    anchors=(a.id, b.id),
                    region=_between(a.id, b.id, len(things)),
                )
                for thing in things
            ]
        pairs = self._partners(things, place.anchors[0], place.kind)
        if place.kind == "under":
            return [_onto(step, anchor, thing) for thing, anchor in pairs]
        if place.kind in ("in", "on"):
            return self._loads(step, pairs, place.kind)
        return [
            OnTable(
                thing=thing.id, step=step, anchors=(anchor.id,), region=_near(thing, anchor.id, place, len(things)),
                words=f"{zones.SPOKEN.get(place.kind, place.kind)} the {anchor.name}",
            )
            for thing, anchor in pairs
        ]  # fmt: skip

    def _loads(self, step: Step, pairs: list[tuple[Thing, Thing]], relation: str) -> list[Goal]:
        goals: list[Goal] = []
        for anchor in dict.fromkeys(anchor for _, anchor in pairs):
            load = [thing for thing, partner in pairs if partner is anchor]
            if relation == "in" and anchor.cavity is None:
                raise Halt("failed", f"The {anchor.name} has no opening that I can put something in.", "can")
            if anchor.cavity or np.prod(anchor.size) > 2 * sum(np.prod(thing.size) for thing in load):
                goals += [_onto(step, thing, anchor, shared=len(load) > 1) for thing in load]
            else:  # no room side by side
                goals += [_onto(step, upper, lower) for lower, upper in pairwise([anchor, *load])]
        return goals

    def _partners(self, things: list[Thing], selector: Selector, relation: str) -> list[tuple[Thing, Thing]]:
        """Each thing, and the anchor that it goes to."""
        grounder = self._grounder
        solid = [other for other in grounder.matches(selector) if other.cavity is None]
        ruled_out = things + (solid if relation == "in" and len(solid) < len(grounder.matches(selector)) else [])
        if grounder.matches(selector) and all(other in things for other in grounder.matches(selector)):
            raise Halt("failed", f"I can't put the {things[0].name} {relation} itself.", "ground")
        if selector.quantity in ("the", "it") or (selector.quantity == "a" and len(things) == 1):
            return [(thing, grounder.select(selector, thing, ruled_out)[0]) for thing in things]
        if selector.quantity == "a":
            anchor = grounder.select(selector, things[0], ruled_out)[0]
            return [(thing, anchor) for thing in things]
        anchors = grounder.select(replace(selector, quantity="all"), things[0], ruled_out)
        alike = np.array([[same_colour(thing, anchor) for anchor in anchors] for thing in things])
        allowed = {
            "matching": (alike > 0.5) & (alike > 0.8 * alike.max(axis=1, keepdims=True)),
            "mismatched": alike < 0.5,
        }.get(str(selector.quantity), alike >= 0)
        if selector.quantity == "different" and len(anchors) < len(things):
            raise Halt(
                "failed",
                f"I can see only {tallied(anchor.name for anchor in anchors)}, for {len(things)} things.",
                "ground",
            )
        costs = np.array(
            [
                [
                    length(thing.xy - anchor.xy)
                    + 0.5 * len(self._scene.contents(anchor.id))
                    - 9 * (thing.inside == anchor.id)
                    for anchor in anchors
                ]
                for thing in things
            ]
        )
        # Each anchor is offered again at a rising price, so that things share one only when they must.
        offers = np.hstack([np.where(allowed, costs + 3 * turn, 1e3) for turn in range(len(things))])
        pairs = [
            (things[row], anchors[column % len(anchors)])
            for row, column in zip(*linear_sum_assignment(offers), strict=True)
            if offers[row, column] < 1e3
        ]
        if unpaired := [thing.name for thing, options in zip(things, allowed, strict=True) if not options.any()]:
            remark = f"I can't see a {selector.quantity} {selector.phrase} for {tallied(unpaired, 'or')}"
            if not pairs:
                raise Halt("failed", f"{remark}.", "ground")
            self.remarks.append(f"{remark}, so I left that alone.")
        return pairs

    def _zones(self, things: list[Thing], place: Clause) -> list[str]:
        """A zone for each thing."""
        area, choice = self._scene.work_area, place.words[1]
        if choice in ("nearest", "farthest"):
            pick = min if choice == "nearest" else max
            spots = [self._grounder.place_of(place, thing) for thing in things]
            return [
                pick(zones.EDGES[place.words[2]], key=lambda zone: _distance(zone, spot, self._scene)) for spot in spots
            ]
        if not choice.startswith(("any", "different")):
            return [choice] * len(things)
        options = zones.EDGES["side" if choice == "any side" else "corner"]
        bystanders = [other for other in self._scene if other not in things]
        crowds = [
            sum(length(other.xy - zones.point(zone, area)) < other.radius + 0.08 for other in bystanders)
            for zone in options
        ]
        costs = (
            np.array([[length(thing.xy - zones.point(zone, area)) for zone in options] for thing in things]) + crowds
        )
        if choice != "different corners":
            return [options[int(costs.sum(axis=0).argmin())]] * len(things)
        if len(things) > len(options):
            raise Halt("failed", f"There are {len(things)} things and only {len(options)} corners.", "ground")
        return [options[column] for column in linear_sum_assignment(costs)[1]]


def _distance(zone: str, spot: Array, scene: Scene) -> float:
    """To a corner's point, or square on to a side."""
    return length((zones.point(zone, scene.work_area) - spot) * zones.outward(zone))


def _at(step: Step, thing: Thing, words: str, region: Region) -> Goal:
    return OnTable(thing=thing.id, step=step, words=words, region=lambda _: region)


def _onto(step: Step, thing: Thing, support: Thing, shared: bool = False) -> Goal:
    if support.cavity:
        return Inside(thing=thing.id, step=step, words=f"in the {support.name}", anchors=(support.id,))
    return OnTop(thing=thing.id, step=step, words=f"on the {support.name}", anchors=(support.id,), shared=shared)


def _between(a: int, b: int, count: int) -> Callable[[Scene], Region]:
    return lambda scene: zones.disc(
        (scene[a].xy + scene[b].xy) / 2, 0.03 * count + 0.05 * length(scene[a].xy - scene[b].xy)
    )


def _near(thing: Thing, anchor_id: int, place: Clause, count: int) -> Callable[[Scene], Region]:
    """Beside an anchor, or in a direction from it, with room for `count` things."""

    def region(scene: Scene) -> Region:
        anchor, half, extra = scene[anchor_id], thing.size[1] / 2, 0.03 * (count - 1)
        if place.kind == "beside":
            way = (thing.xy - anchor.xy + 1e-6) / length(thing.xy - anchor.xy + 1e-6)
            best = anchor.xy + way * (anchor.reach(way) + half + GAPS["little"][1])
            most = half + GAPS["little"][2] + extra
            return Region(best, lambda xy: most + depth_inside(anchor.outline, xy), 2 * (anchor.radius + most))
        way = zones.WAYS[zones.RELATIVE_WAYS[place.kind]]
        touching = anchor.reach(way) + half
        if isinstance(place.amount, float):  # between centres, unless that would not even clear the anchor
            distance = place.amount if place.amount > touching + 0.008 else touching + place.amount
            return zones.lane(anchor.xy, way, (distance - EXACTLY, distance, distance + EXACTLY), EXACTLY + extra)
        least, best, most = (touching + gap for gap in GAPS[place.amount])
        return zones.lane(anchor.xy, way, (least, best, most + extra), 0.3 * best + extra)

    return region
