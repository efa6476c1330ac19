"""Grounding in a scene that the cameras have measured."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sayso.brain import zones
from sayso.brain.colour_words import same_colour, thing_fit
from sayso.brain.grounding import ORDERINGS, Grounder
from sayso.brain.language import ANYTHING, Clause, Selector, Step, selectors_in
from sayso.core.geometry import Array, length
from sayso.core.scene import Thing, depth_inside
from sayso.models.knowledge import knowledge

SURE = 0.9  # below this, a closer look is worth its time
BESIDE = 0.08  # m: between two things' edges


class ByMeasure(Grounder):
    plausible, rival = 0.2, 0.5

    def scores(self, selector: Selector) -> Array:
        fits = [thing_fit(selector.colour, thing) for thing in self._things]
        if None in fits:  # no colour that can be measured, so the vision model has the whole phrase
            return self._recogniser.match(selector.phrase, self._things, np.ones(len(fits)))
        prior = np.array(fits, float)
        return prior if selector.noun == ANYTHING else self._recogniser.match(selector.noun, self._things, prior)

    def doubts(self, steps: Sequence[Step]) -> list[Thing]:
        doubtful: dict[Thing, float] = {}
        for selector in selectors_in(steps):
            if selector.noun != ANYTHING and self._things and not self.is_table(selector):
                scores = self.scores(selector)
                rivals = np.sum(scores > self.rival * scores.max())
                several = selector.quantity == "the" and not selector.filters and rivals > 1
                least = 0.01 if selector.quantity == "all" else self.plausible
                if several or scores.max() < SURE or np.any((scores > least) & (scores < SURE)):
                    pairs = zip(self._things, scores.tolist(), strict=True)
                    doubtful.update(pair for pair in pairs if pair[1] > max(0.01 * scores.max(), 1e-4))
        worth = [
            thing
            for thing in doubtful
            if not (thing.simple and (thing.cube or doubtful[thing] > SURE)) and not self.scene.holds(thing.id)
        ]
        return sorted(worth, key=lambda thing: -doubtful[thing])

    def is_table(self, selector: Selector) -> bool:
        if selector.noun in ("table", ANYTHING):
            return selector.noun == "table"
        unseen = self.scores(replace(selector, colour=None)).max(initial=0.0) < self.plausible
        return bool(unseen and knowledge().fits(selector.noun, ["table"])[0] > 0.5)

    def place_of(self, clause: Clause, moved: Thing | None) -> Array:
        """Where a clause's anchor is: a thing, a zone, the robot or the moved thing itself."""
        if clause.anchors:
            return np.asarray(np.mean([thing.xy for thing in self.select(clause.anchors[0], moved)], axis=0))
        if clause.words[-1] in ("robot", "itself"):
            return moved.xy if moved and clause.words[-1] == "itself" else np.zeros(2)
        return zones.point(clause.words[-1], self.scene.work_area)

    def _ease(self, thing: Thing) -> tuple[float, ...]:
        burden = 2 * len(self.scene.resting_on(thing.id)) + len(self.scene.contents(thing.id))
        return burden + (thing.inside is not None), round(length(thing.xy), 2)

    def _sifted(
        self, clause: Clause, selector: Selector, things: list[Thing], moved: Thing | None
    ) -> tuple[list[Thing], bool]:
        ranks = clause.kind in (*ORDERINGS, "at", "beside", "under", *zones.RELATIVE_WAYS)
        return self._passing(clause, things, moved), ranks

    def _passing(self, clause: Clause, things: list[Thing], moved: Thing | None) -> list[Thing]:
        match clause.kind:
            case "top" | "bottom":  # these say where it goes in a tower, not which it is
                return things
            case "empty":
                return [thing for thing in things if not self.scene.contents(thing.id)]
            case "largest" | "smallest":
                return sorted(
                    things, key=lambda thing: np.prod(thing.size) * thing.height, reverse=clause.kind == "largest"
                )
            case "highest" | "lowest":
                piled = [thing for thing in things if thing.on or self.scene.resting_on(thing.id)]
                return sorted(piled or things, key=lambda thing: thing.top, reverse=clause.kind == "highest")
            case "from":
                way = zones.WAYS[clause.words[1]]
                return sorted(things, key=lambda thing: -thing.xy @ way)[max(int(clause.amount or 1), 1) - 1 :]
            case "nearest" | "farthest":
                spot = self.place_of(clause, moved)
                apart = [thing for thing in things if length(thing.xy - spot) > 1e-9]
                return sorted(apart, key=lambda thing: length(thing.xy - spot), reverse=clause.kind == "farthest")
            case "at":
                area, zone = self.scene.work_area, clause.words[1]
                way, spot = zones.outward(zone), zones.point(zone, area)
                there = [
                    thing
                    for thing in things
                    if ((thing.xy - area.centre) * way >= 0).all() and (way.any() or length(thing.xy - spot) < 0.15)
                ]
                return sorted(there, key=lambda thing: length(thing.xy - spot))
        if self.is_table(clause.anchors[0]):
            return things
        loose = replace(clause.anchors[0], quantity="all") if clause.anchors[0].quantity == "a" else clause.anchors[0]
        anchors = self.select(loose, moved)
        if clause.kind == "outside":
            return [
                thing
                for thing in things
                if not any(self._stands("in", thing, anchor) or thing is anchor for anchor in anchors)
            ]
        kept = [
            thing
            for thing in things
            if any(thing is not anchor and self._stands(clause.kind, thing, anchor) for anchor in anchors)
        ]
        return sorted(kept, key=lambda thing: min(length(thing.centre - anchor.centre) for anchor in anchors))

    def _stands(self, relation: str, thing: Thing, anchor: Thing) -> bool:
        match relation:
            case "in" | "on" | "within":
                return anchor.id == thing.inside or anchor.id in thing.on
            case "with":
                return self._stands("in", anchor, thing)
            case "under":
                return any(thing.id == id or self._stands("under", thing, self.scene[id]) for id in anchor.on)
            case "beside":
                return -float(depth_inside(anchor.outline, thing.outline).max()) < BESIDE and thing.inside != anchor.id
            case "like":
                return same_colour(thing, anchor) > 0.6
        offset = thing.xy - anchor.xy
        return bool(offset @ zones.WAYS[zones.RELATIVE_WAYS[relation]] > max(0.4 * length(offset), 0.02))
