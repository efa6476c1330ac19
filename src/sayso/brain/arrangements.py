"""From a step of a plan to its goals, on a measured table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from sayso.brain import distances, pairing, rows, towers, zones
from sayso.brain.by_measure import ByMeasure
from sayso.brain.goals import Goal, Inside, OnTable, OnTop
from sayso.brain.halt import Halt
from sayso.brain.intents import DOWN, Intents
from sayso.brain.language import Clause, Selector
from sayso.brain.subjects import Groups
from sayso.brain.wording import tallied
from sayso.core.scene import Scene, Thing
from sayso.core.skills import Region

ROW_TOLERANCE = (0.02, 0.011)  # m: along a row, and across it
EXACT = 0.02  # m: round a spot that is given


class Arrangements(Intents):
    _grounder: ByMeasure

    def visits(self) -> list[Goal]:
        if not all(
            self._grounder.is_table(selector) or self._grounder.matches(selector) for selector in self._step.things
        ):
            raise Halt("refused", "I can't go anywhere: I am an arm on a table.", "can")
        return []

    def given(self, things: list[Thing]) -> list[Goal]:
        """The arm holds a thing up for a person to take."""
        recipient = self._step.place.anchors[0] if self._step.place else None
        if recipient and self._grounder.matches(recipient):
            return self.placed(things, Clause(("beside",), (recipient,)))
        return self.held(things)

    def restored(self, was: Thing, held: bool) -> Goal:
        if held:
            return Goal(thing=was.id, step=self._step)
        if was.on or was.inside is None:
            spot = self._at(was, "back where it was", zones.disc(was.xy, EXACT))
            return self.onto(was, self._scene[was.on[0]]) if was.on else spot
        words = f"back in the {self._scene[was.inside].name}"
        return Inside(thing=was.id, step=self._step, words=words, anchors=(was.inside,), spot=was.xy)

    def stacked(self, groups: Groups) -> list[Goal]:
        tower = towers.bottom_up(self._step.manner, groups, self._scene)
        place = self._step.place or (DOWN if any(self._scene[id] in tower for id in tower[0].on) else None)
        if len(tower) < 2 and place is None:
            raise Halt("failed", f"A stack takes two things, and I can see only the {tower[0].name} for it.", "ground")
        foot = self.placed(tower[:1], place) if place else []
        return foot + [self.onto(upper, lower) for lower, upper in pairwise(tower)]

    def replacing(self, thing: Thing, other: Thing) -> Goal:
        support = other.on[0] if other.on else other.inside
        if support is None:
            return self._at(thing, f"where the {other.name} was", zones.disc(other.xy, EXACT))
        return self.onto(thing, other if support == thing.id else self._scene[support])

    def lined_up(self, things: list[Thing], in_order: bool) -> list[Goal]:
        slant, place = self._step.manner or "any", self._step.place
        wish = (
            self.placed(things[:1], place)[0].destination(self._scene, 0)
            if place and not self._anywhere(place)
            else None
        )
        layout = rows.lay_out(things, slant, wish.region.best if wish else None, in_order, self._scene)
        if layout is None:
            raise Halt("failed", f"A line of {len(things)} does not fit in the work area that way.", "can")
        (spots, way), (along, across) = layout, ROW_TOLERANCE
        words = "in a line" if slant == "any" else f"in a {slant} line"
        lanes = [zones.lane(spot, way, (-along, 0.0, along), across) for spot in spots]
        return [self._at(thing, words, lane) for thing, lane in zip(things, lanes, strict=True)]

    def placed(self, things: list[Thing], place: Clause) -> list[Goal]:
        scene, count = self._scene, len(things)
        if self._anywhere(place):
            table = scene.work_area.grown(0.05)
            return [self._at(thing, "on the table", zones.anywhere(table, thing.xy, [])) for thing in things]
        if place.kind == "at":
            chosen = self._zones(things, place)
            return [
                self._at(thing, f"at the {zone}", distances.at_zone(thing, zone, chosen.count(zone), scene))
                for thing, zone in zip(things, chosen, strict=True)
            ]
        if place.kind == "point":
            ahead, left = (float(word) for word in place.words[1:])
            spot = zones.disc(np.array([ahead, left]) / 100, EXACT + distances.ROOM_EACH * (count - 1))
            return [
                self._at(thing, f"{ahead:g} cm ahead and {abs(left):g} cm {'right' if left < 0 else 'left'}", spot)
                for thing in things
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
            return [self.onto(anchor, thing) for thing, anchor in pairs.items()]
        if place.kind in ("in", "on"):
            loads = {anchor: [thing for thing in pairs if pairs[thing] is anchor] for anchor in pairs.values()}
            return [goal for anchor, load in loads.items() for goal in self._load(load, anchor, place.kind)]
        relation = zones.SPOKEN.get(place.kind, place.kind)
        return [
            self._by(thing, f"{relation} the {by.name}", partial(distances.near, thing, by.id, place, count), by)
            for thing, by in pairs.items()
        ]

    def _anywhere(self, place: Clause) -> bool:
        return place == DOWN or (place.kind in ("on", "in") and self._grounder.is_table(place.anchors[0]))

    def _load(self, load: list[Thing], anchor: Thing, relation: str) -> list[Goal]:
        if relation == "in" and anchor.cavity is None:
            raise Halt("failed", f"The {anchor.name} has no opening that I can put something in.", "can")
        if anchor.cavity or np.prod(anchor.size) > 2 * sum(np.prod(thing.size) for thing in load):
            return [self.onto(thing, anchor, shared=len(load) > 1) for thing in load]
        return [self.onto(upper, lower) for lower, upper in pairwise([anchor, *load])]  # no room side by side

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

    def onto(self, thing: Thing, support: Thing, shared: bool = False) -> Goal:
        if support.cavity:
            return Inside(thing=thing.id, step=self._step, words=f"in the {support.name}", anchors=(support.id,))
        words = f"on the {support.name}"
        return OnTop(thing=thing.id, step=self._step, words=words, anchors=(support.id,), shared=shared)
