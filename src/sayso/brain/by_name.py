"""Grounding in a scene that is known by names alone. Detail that names cannot confirm is let pass."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sayso.brain.grounding import Grounder
from sayso.brain.language import ANYTHING, ANYWHERE, Clause, Selector
from sayso.core.english import says_no_less
from sayso.core.geometry import Array
from sayso.core.scene import Thing

EXCEPTED = 0.4  # a thing that fits an exception this well is left alone
SAID_THERE = 3.0  # the odds on a thing grow by this if it is where the speaker says that it is
SPEAKER = 0.7  # "user" is nobody's own word, and fits any phrase a little
SWEPT_UP = 0.8  # the share of the best fit that makes a thing one of "all"
AS_GOOD = 0.04  # where any will do, a fit this near to the best is as good
# What a name might say of a filter: "the counter farthest from you" may be called the "far counter".
_HINTS = {
    "largest": "large",
    "smallest": "small",
    "highest": "top",
    "lowest": "bottom",
    "nearest": "near",
    "farthest": "far",
}


class ByName(Grounder):
    plausible, rival = 0.2, 0.7

    def scores(self, selector: Selector) -> Array:
        ones = np.ones(len(self._things))
        if selector.phrase in (ANYTHING, ANYWHERE):
            return ones
        fits = self._recogniser.match(selector.phrase, self._things, ones)
        fits[[thing.id == self.scene.user for thing in self._things] & (fits < SPEAKER)] = 0
        for clause in (clause for clause in selector.filters if clause.kind in ("in", "on") and not self.literal):
            anchors = self._anchors(clause)
            odds = np.array([SAID_THERE if self._stands("in", thing, anchors) else 1 for thing in self._things])
            if fits[odds > 1].max(initial=0.0) < 0.5:  # a good match needs no help, and its neighbours deserve none
                fits = odds * fits / (1 + (odds - 1) * fits)
        return fits

    def _rival(self, selector: Selector, things: list[Thing]) -> float:
        if selector.quantity == "the" and not any(thing.fixture for thing in things):
            return self.context.caution.rival
        return SWEPT_UP if selector.quantity == "all" else self.rival

    def _ease(self, thing: Thing) -> tuple[float, ...]:
        place, scene = self.scene.place_of(thing.id), self.scene
        misfit = (1 - self.confidence[thing.id]) // AS_GOOD
        return not scene.holds(thing.id), place == scene.user, misfit, place != scene.at

    def _distinct(self, selector: Selector, things: list[Thing]) -> list[Thing]:
        """Its own name settles it, and twins in one place are not worth a question."""
        things = [thing for thing in things if says_no_less(selector.phrase, thing.name.lower())] or things
        things = [thing for thing in things if self.confidence[thing.id] > 1 - 1e-9] or things
        things = super()._distinct(selector, things)
        return list({(thing.name, thing.inside): thing for thing in reversed(things)}.values())[::-1]

    def _spared(self, selector: Selector, moved: Thing | None, besides: list[Thing]) -> list[Thing]:
        fitting = dict(zip(self._things, self.scores(selector) >= EXCEPTED, strict=True))
        if selector.filters or selector.quantity in ("it", "the"):
            return [thing for thing in super()._spared(selector, moved, besides) if fitting[thing]]
        return [thing for thing in fitting if fitting[thing]]

    def _sifted(
        self, clause: Clause, selector: Selector, things: list[Thing], moved: Thing | None
    ) -> tuple[list[Thing], bool]:
        if clause.kind not in ("in", "on", "within", "outside", "with", "beside"):
            return self._hinted(clause, selector, things), False
        anchors = self._anchors(clause)
        kept = [thing for thing in things if self._stands(clause.kind, thing, anchors)]
        # The filter is all that limits a sweeping request. In a narrow one it may be a slip of the speaker's.
        sweeping = selector.noun == ANYTHING or (selector.quantity == "all" and bool(anchors))
        return kept if sweeping or len(kept) >= selector.fewest or self.literal else things, False

    def _anchors(self, clause: Clause) -> list[Thing]:
        anchor = clause.anchors[0]
        return self.matches(anchor if anchor.quantity == "it" else replace(anchor, quantity="all"))

    def _stands(self, relation: str, thing: Thing, anchors: Sequence[Thing]) -> bool:
        scene, others = self.scene, [anchor.id for anchor in anchors if anchor is not thing]
        if relation == "with":
            return any(thing.id in scene.holders(id) for id in others)
        if relation == "beside":
            return any(scene.place_of(id) == scene.place_of(thing.id) for id in others)
        return any(id in scene.holders(thing.id) for id in others) != (relation == "outside")

    def _hinted(self, clause: Clause, selector: Selector, things: list[Thing]) -> list[Thing]:
        if clause.kind == "empty" and any(thing.fixture for thing in things):
            return [thing for thing in things if not self.scene.contents(thing.id)] or things
        if clause.anchors or len(things) < 2:
            return things
        word = clause.words[1].removesuffix(" side") if clause.kind in ("from", "at") else clause.kind
        fits = self._recogniser.match(f"{_HINTS.get(word, word)} {selector.noun}", things, np.ones(len(things)))
        return [thing for thing, fit in zip(things, fits, strict=True) if fit >= self.rival * fits.max()]
