"""Ground: which of the things in sight a selector means."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sayso.brain import zones
from sayso.brain.colour_words import colour_fit, same_colour
from sayso.brain.halt import Halt
from sayso.brain.language import ANYTHING, Clause, Selector, Step
from sayso.brain.wording import inventory, told_apart
from sayso.core.english import plural
from sayso.core.geometry import Array, length
from sayso.core.scene import Recogniser, Scene, Thing, depth_inside

PLAUSIBLE = 0.2  # below this a thing is not what was asked for
RIVAL = 0.5  # a thing that scores this share of the best one's score is meant as much
SURE = 0.9  # below this, a closer look is worth its time
_ORDERINGS = ("from", "nearest", "farthest", "largest", "smallest", "highest", "lowest")
BESIDE = 0.08  # m: between two things' edges


def gap(a: Thing, b: Thing) -> float:
    return -float(depth_inside(a.outline, b.outline).max())


def selectors_in(steps: Sequence[Step]) -> Iterator[Selector]:
    pending = [selector for step in steps for selector in (*step.things, *(step.place.anchors if step.place else ()))]
    for selector in pending:  # it grows as it goes
        pending += [anchor for clause in selector.filters for anchor in clause.anchors]
        yield selector


class Grounder:
    """Reads one plan against one scene, and remembers what the plan has named so far."""

    def __init__(self, scene: Scene, recogniser: Recogniser, it: Sequence[int] = ()) -> None:
        self.scene = scene
        self.it = [scene.grip.thing] if scene.grip else [scene[id] for id in it if scene.get(id)]
        self.named: set[int] = set()
        self.confidence: dict[int, float] = {}
        self._recogniser = recogniser
        self._things = list(scene)

    def scores(self, selector: Selector) -> Array:
        """For each thing, how well the selector's colour and noun fit it."""
        fits = [self._colour_fit(selector.colour, thing) for thing in self._things]
        if None in fits:  # no colour that can be measured, so the vision model has the whole phrase
            return self._recogniser.match(selector.phrase, self._things, np.ones(len(fits)))
        prior = np.array(fits, float)
        return prior if selector.noun == ANYTHING else self._recogniser.match(selector.noun, self._things, prior)

    def doubts(self, steps: Sequence[Step]) -> list[Thing]:
        """The things that a closer look might rule in or out, the likeliest first."""
        doubtful: dict[Thing, float] = {}
        for selector in selectors_in(steps):
            if selector.noun != ANYTHING and self._things:
                scores = self.scores(selector)
                several = (
                    selector.quantity == "the" and not selector.filters and np.sum(scores > RIVAL * scores.max()) > 1
                )
                least = 0.01 if selector.quantity == "all" else PLAUSIBLE
                if several or scores.max() < SURE or np.any((scores > least) & (scores < SURE)):
                    pairs = zip(self._things, scores.tolist(), strict=True)
                    doubtful.update(pair for pair in pairs if pair[1] > max(0.01 * scores.max(), 1e-4))
        worth = [
            thing
            for thing in doubtful
            if not (thing.simple and (thing.cube or doubtful[thing] > SURE)) and not self.scene.holds(thing.id)
        ]
        return sorted(worth, key=lambda thing: -doubtful[thing])

    def matches(self, selector: Selector, moved: Thing | None = None) -> list[Thing]:
        """Everything that the selector could mean, before its quantity has a say."""
        return self._narrow(selector, moved, set())[0]

    def select(self, selector: Selector, moved: Thing | None = None, besides: Sequence[Thing] = ()) -> list[Thing]:
        """Halts if there are too few, or too many for "the". `moved` is what `itself` means."""
        if selector.quantity == "it":
            if not self.it:
                raise Halt("asked", "Which thing do you mean?", "ground")
            return self.it
        things, ranked = self._narrow(selector, moved, {thing.id for thing in besides})
        if not things:
            raise Halt("failed", self._absence(selector), "ground")
        if selector.quantity == "the" and len(things) > 1 and not ranked:
            raise Halt("asked", f"Which {selector.phrase} do you mean: {told_apart(things, self.scene)}?", "ground")
        if selector.quantity not in ("the", "a") and not isinstance(selector.quantity, int):
            return things
        count = selector.quantity if isinstance(selector.quantity, int) else 1
        if len(things) < count:
            raise Halt(
                "failed",
                f"You asked for {count} {plural(selector.phrase)}, and I can see only {len(things)}.",
                "ground",
            )
        if not ranked:  # any will do: those not spoken for, and then the easiest
            things.sort(key=lambda thing: (thing.id in self.named, self._burden(thing), round(length(thing.xy), 2)))
        return things[:count]

    def place_of(self, clause: Clause, moved: Thing | None) -> Array:
        """Where a clause's anchor is: a thing, a zone, the robot or the moved thing itself."""
        if clause.anchors:
            return np.asarray(np.mean([thing.xy for thing in self.select(clause.anchors[0], moved)], axis=0))
        if clause.words[-1] in ("robot", "itself"):
            return moved.xy if moved and clause.words[-1] == "itself" else np.zeros(2)
        return zones.point(clause.words[-1], self.scene.work_area)

    def _colour_fit(self, words: str | None, thing: Thing) -> float | None:
        if words is None:
            return 1.0
        fits = [colour_fit(words, rgb) for rgb, share in thing.palette if share >= min(0.25, thing.palette[0][1])]
        known = [fit for fit in fits if fit is not None]
        return max(known) ** (1.0 if thing.simple else 0.4) if known else None  # a pattern's colour is named loosely

    def _narrow(self, selector: Selector, moved: Thing | None, excluded: set[int]) -> tuple[list[Thing], bool]:
        """The things that fit, and whether a filter has put them in order."""
        if selector.quantity == "it":
            return self.it, False
        counted = any(clause.kind == "from" and clause.amount != 1 for clause in selector.filters)
        pairs = zip(self._things, self.scores(selector).tolist(), strict=True)
        scored = {thing: score for thing, score in pairs if counted or thing.id not in excluded}  # "second" counts all
        least = max(PLAUSIBLE, RIVAL * max(scored.values(), default=0.0))
        things, ranked = [thing for thing in scored if scored[thing] >= least], False
        self.confidence.update((thing.id, scored[thing]) for thing in things)
        for clause in sorted(selector.filters, key=lambda clause: clause.kind in _ORDERINGS):
            things = self._filter(clause, things, moved)
            ranked = (
                ranked or clause.kind in _ORDERINGS or clause.kind in ("at", "beside", "under", *zones.RELATIVE_WAYS)
            )
        return [thing for thing in things if thing.id not in excluded], ranked

    def _filter(self, clause: Clause, things: list[Thing], moved: Thing | None) -> list[Thing]:
        match clause.kind:
            case "except":
                spared = [thing for anchor in clause.anchors for thing in self._spared(anchor, things, moved)]
                return [thing for thing in things if thing not in spared]
            case "top" | "bottom":  # these say where it goes in a tower, not which it is
                return things
            case "other":
                return [thing for thing in things if thing.id not in self.named]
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

    def _spared(self, selector: Selector, among: list[Thing], moved: Thing | None) -> list[Thing]:
        """What an exception leaves alone: nothing if it is not there, and every match if it is ambiguous."""
        things, ranked = self._narrow(selector, moved, {thing.id for thing in self._things if thing not in among})
        if isinstance(selector.quantity, int):
            return things[: selector.quantity]
        return things[:1] if selector.quantity == "a" or (ranked and selector.quantity == "the") else things

    def _stands(self, relation: str, thing: Thing, anchor: Thing) -> bool:
        match relation:
            case "in" | "on":
                return anchor.id == thing.inside or anchor.id in thing.on
            case "under":
                return any(thing.id == id or self._stands("under", thing, self.scene[id]) for id in anchor.on)
            case "beside":
                return gap(anchor, thing) < BESIDE and thing.inside != anchor.id
            case "like":
                return same_colour(thing, anchor) > 0.6
        offset = thing.xy - anchor.xy
        return bool(offset @ zones.WAYS[zones.RELATIVE_WAYS[relation]] > max(0.4 * length(offset), 0.02))

    def _burden(self, thing: Thing) -> int:
        return (
            2 * len(self.scene.resting_on(thing.id)) + len(self.scene.contents(thing.id)) + (thing.inside is not None)
        )

    def _absence(self, selector: Selector) -> str:
        if selector.filters and self.matches(replace(selector, filters=())):
            return f"I can't see any {selector.phrase} that fits that description."
        return f"I can't see any {selector.phrase}. {inventory(self.scene)}"
