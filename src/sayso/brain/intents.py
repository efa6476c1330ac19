"""From a step of a plan to a goal for each thing that it concerns."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from sayso.brain import distances, pairing, rows, towers, zones
from sayso.brain.goals import Goal, Inside, OnTable, OnTop
from sayso.brain.grounding import Grounder
from sayso.brain.halt import Halt
from sayso.brain.language import ANYTHING, Clause, Selector, Step
from sayso.brain.wording import tallied
from sayso.core.scene import Scene, Thing
from sayso.core.skills import Region

ON_TABLE = Clause(("on", "table"))
ROW_TOLERANCE = (0.02, 0.011)  # m: along a row, and across it
CROCKERY = 0.1  # m: a container wider than this is not part of "everything"


class Intents:
    """Reads one step."""

    def __init__(self, step: Step, grounder: Grounder) -> None:
        self._step, self._grounder, self._scene = step, grounder, grounder.scene
        self.remarks: list[str] = []

    def goals(self) -> list[Goal]:
        groups = self._subjects()
        things = [thing for _, group in groups for thing in group]
        self._grounder.named |= {thing.id for thing in things}
        match self._step.verb:
            case "take" if len(things) > 1:
                choices = tallied((thing.name for thing in things), "or")
                raise Halt("asked", f"I can hold one thing at a time: {choices}?", "ground")
            case "take":
                goals = [Goal(thing=things[0].id, step=self._step)]
            case "stack":
                goals = self._tower(towers.bottom_up(self._step.manner, groups, self._scene))
            case "swap" if len(things) != 2:
                raise Halt("asked", "Which two things should change places?", "ground")
            case "swap":
                goals = [self._replacing(*things), self._replacing(*things[::-1])]
            case "line":
                goals = self._row(things, in_order=len(groups) == len(things))
            case _:
                goals = self._place(things, self._step.place or ON_TABLE)
        self._grounder.named |= {id for goal in goals for id in goal.anchors}
        self._grounder.it = things
        return goals

    def _subjects(self) -> list[tuple[Selector, list[Thing]]]:
        """The things of each selector. One that is named alone, or as the place, is left out of any group."""
        grounder, selectors, place = self._grounder, self._step.things, self._step.place
        anchors = [anchor for anchor in (place.anchors if place else ()) if anchor.quantity in ("the", "it")]
        fixed = [found[0] for found in map(grounder.matches, anchors) if len(found) == 1]
        narrowest_first = {"the": 0, "it": 0, "all": 2}
        groups: dict[int, list[Thing]] = {}
        for index in sorted(range(len(selectors)), key=lambda at: narrowest_first.get(str(selectors[at].quantity), 1)):
            selector, taken = selectors[index], [thing for group in groups.values() for thing in group]
            candidates = grounder.matches(selector)
            if candidates and all(thing in taken for thing in candidates):
                continue
            spare = [thing for thing in candidates if thing not in taken + fixed]
            crockery = [
                thing for thing in spare if selector.noun == ANYTHING and thing.cavity and thing.size[1] > CROCKERY
            ]
            left_out = taken + (fixed if spare else []) + (crockery if len(crockery) < len(spare) else [])
            groups[index] = grounder.select(selector, besides=left_out)
        return [(selectors[index], groups[index]) for index in sorted(groups)]

    def _tower(self, tower: list[Thing]) -> list[Goal]:
        place = self._step.place or (ON_TABLE if any(self._scene[id] in tower for id in tower[0].on) else None)
        if len(tower) < 2 and place is None:
            raise Halt("failed", f"A stack takes two things, and I can see only the {tower[0].name} for it.", "ground")
        foot = self._place(tower[:1], place) if place else []
        return foot + [self._onto(upper, lower) for lower, upper in pairwise(tower)]

    def _replacing(self, thing: Thing, other: Thing) -> Goal:
        support = other.on[0] if other.on else other.inside
        if support is None:
            return self._at(thing, f"where the {other.name} was", zones.disc(other.xy, 0.02))
        return self._onto(thing, other if support == thing.id else self._scene[support])

    def _row(self, things: list[Thing], in_order: bool) -> list[Goal]:
        slant, place = self._step.manner or "any", self._step.place
        wish = self._place(things[:1], place)[0].destination(self._scene, 0) if place and place != ON_TABLE else None
        layout = rows.lay_out(things, slant, wish.region.best if wish else None, in_order, self._scene)
        if layout is None:
            raise Halt("failed", f"A line of {len(things)} does not fit in the work area that way.", "can")
        (spots, way), (along, across) = layout, ROW_TOLERANCE
        words = "in a line" if slant == "any" else f"in a {slant} line"
        lanes = [zones.lane(spot, way, (-along, 0.0, along), across) for spot in spots]
        return [self._at(thing, words, lane) for thing, lane in zip(things, lanes, strict=True)]

    def _place(self, things: list[Thing], place: Clause) -> list[Goal]:
        scene, count = self._scene, len(things)
        if place.words[-1] == "table":
            table = scene.work_area.grown(0.05)
            return [self._at(thing, "on the table", zones.anywhere(table, thing.xy, [])) for thing in things]
        if place.kind == "at":
            chosen = self._zones(things, place)
            return [
                self._at(thing, f"at the {zone}", distances.at_zone(thing, zone, chosen.count(zone), scene))
                for thing, zone in zip(things, chosen, strict=True)
            ]
        if place.kind == "shift":
            words = {"far": "farther away", "near": "nearer"}.get(place.words[1], f"farther {place.words[1]}")
            return [self._at(thing, words, distances.shifted(thing, place)) for thing in things]
        if place.kind == "between":
            a = self._grounder.select(place.anchors[0], besides=things)[0]
            b = self._grounder.select(place.anchors[1], besides=[*things, a])[0]
            words, middle = f"between the {a.name} and the {b.name}", partial(distances.between, a.id, b.id, count)
            return [self._by(thing, words, middle, a, b) for thing in things]
        pairs = self._partners(things, place.anchors[0], place.kind)
        if place.kind == "under":
            return [self._onto(anchor, thing) for thing, anchor in pairs.items()]
        if place.kind in ("in", "on"):
            loads = {anchor: [thing for thing in pairs if pairs[thing] is anchor] for anchor in pairs.values()}
            return [goal for anchor, load in loads.items() for goal in self._load(load, anchor, place.kind)]
        relation = zones.SPOKEN.get(place.kind, place.kind)
        return [
            self._by(thing, f"{relation} the {by.name}", partial(distances.near, thing, by.id, place, count), by)
            for thing, by in pairs.items()
        ]

    def _load(self, load: list[Thing], anchor: Thing, relation: str) -> list[Goal]:
        if relation == "in" and anchor.cavity is None:
            raise Halt("failed", f"The {anchor.name} has no opening that I can put something in.", "can")
        if anchor.cavity or np.prod(anchor.size) > 2 * sum(np.prod(thing.size) for thing in load):
            return [self._onto(thing, anchor, shared=len(load) > 1) for thing in load]
        return [self._onto(upper, lower) for lower, upper in pairwise([anchor, *load])]  # no room side by side

    def _partners(self, things: list[Thing], selector: Selector, relation: str) -> dict[Thing, Thing]:
        """The anchor that each thing goes to."""
        grounder, candidates = self._grounder, self._grounder.matches(selector)
        if candidates and all(other in things for other in candidates):
            raise Halt("failed", f"I can't put the {things[0].name} {relation} itself.", "ground")
        solid = [other for other in candidates if other.cavity is None and relation == "in"]
        left_out = things + (solid if len(solid) < len(candidates) else [])
        if selector.quantity in ("the", "it", "a"):
            return {thing: grounder.select(selector, thing, left_out)[0] for thing in things}
        anchors = grounder.select(replace(selector, quantity="all"), things[0], left_out)
        if selector.quantity == "different" and len(anchors) < len(things):
            seen = tallied(anchor.name for anchor in anchors)
            raise Halt("failed", f"I can see only {seen}, for {len(things)} things.", "ground")
        pairs = pairing.partners(things, anchors, selector.quantity, self._scene)
        if unpaired := [thing.name for thing in things if thing not in pairs]:
            remark = f"I can't see a {selector.quantity} {selector.phrase} for {tallied(unpaired, 'or')}"
            if not pairs:
                raise Halt("failed", f"{remark}.", "ground")
            self.remarks.append(f"{remark}, so I left that alone.")
        return pairs

    def _zones(self, things: list[Thing], place: Clause) -> list[str]:
        choice, area = place.words[1], self._scene.work_area
        if choice in ("nearest", "farthest"):
            spots = [self._grounder.place_of(place, thing) for thing in things]
            return [zones.by_distance(place.words[2], spot, area)[0 if choice == "nearest" else -1] for spot in spots]
        if choice.startswith(("any", "different")):
            return pairing.free_zones(things, choice, self._scene)
        return [choice] * len(things)

    def _at(self, thing: Thing, words: str, region: Region) -> Goal:
        return self._by(thing, words, lambda _: region)

    def _by(self, thing: Thing, words: str, region: Callable[[Scene], Region], *anchors: Thing) -> Goal:
        ids = tuple(anchor.id for anchor in anchors)
        return OnTable(thing=thing.id, step=self._step, words=words, anchors=ids, region=region)

    def _onto(self, thing: Thing, support: Thing, shared: bool = False) -> Goal:
        if support.cavity:
            return Inside(thing=thing.id, step=self._step, words=f"in the {support.name}", anchors=(support.id,))
        words = f"on the {support.name}"
        return OnTop(thing=thing.id, step=self._step, words=words, anchors=(support.id,), shared=shared)
