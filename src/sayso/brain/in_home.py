"""Grounding in a home that the robot has mapped: by looks, and by what is on or in what."""

import numpy as np

from sayso.brain.by_name import ByName
from sayso.brain.colour_words import thing_fit
from sayso.brain.language import ANYTHING, ANYWHERE, Clause, Selector
from sayso.brain.wording import listed, tallied
from sayso.core.geometry import Array, length
from sayso.core.scene import USER, Thing


class InHome(ByName):
    plausible, rival = 0.5, 0.6

    def scores(self, selector: Selector) -> Array:
        fits = [thing_fit(selector.colour, thing) if thing.palette else 1.0 for thing in self._things]
        if None in fits:  # no colour that can be measured, so the vision model has the whole phrase
            return self._recogniser.match(selector.phrase, self._things, np.ones(len(fits)))
        prior = np.array(fits, float)
        return (
            prior
            if selector.noun in (ANYTHING, ANYWHERE)
            else self._recogniser.match(selector.noun, self._things, prior)
        )

    def absence(self, selector: Selector) -> str:
        """Says where it has looked."""
        rooms = [
            f"the {room.name}" + (f" ({tallied(piece.name for piece in pieces)})" if pieces else "")
            for room in self.scene
            if room.fixture and room.inside is None
            for pieces in [
                [piece for piece in self.scene.contents(room.id) if piece.fixture and piece.seen and piece.name != USER]
            ]
        ]
        wanted = "you" if selector.noun == USER else f"any {selector.phrase}{' like that' * bool(selector.filters)}"
        barred = " There is more of the home that I could not get to." * self.scene.cut_off
        return f"I could not find {wanted}. I looked in {listed(rooms) or 'what I could see from here'}.{barred}"

    def _rival(self, selector: Selector, things: list[Thing]) -> float:
        return self.rival

    def _ease(self, thing: Thing) -> tuple[float, ...]:
        return *super()._ease(thing)[:3], length(thing.xy)

    def _distinct(self, selector: Selector, things: list[Thing]) -> list[Thing]:
        things = [thing for thing in things if self.scene.holds(thing.id)] or things
        things = [thing for thing in things if thing in self.it] or things
        return [thing for thing in things if thing.noun == selector.noun] or things

    def _sifted(
        self, clause: Clause, selector: Selector, things: list[Thing], moved: Thing | None
    ) -> tuple[list[Thing], bool]:
        """A thing may have moved since the speaker saw it, but furniture is where they say. A drawer is its chest."""
        if clause.kind in ("in", "within") and any(thing.fixture for thing in things):
            anchors = self._anchors(clause)
            return [thing for thing in things if thing in anchors or self._stands("in", thing, anchors)], False
        return super()._sifted(clause, selector, things, moved)

    def _hinted(self, clause: Clause, selector: Selector, things: list[Thing]) -> list[Thing]:
        if clause.kind in ("nearest", "farthest") and things:
            spots = [anchor.xy for anchor in self._anchors(clause)] if clause.anchors else []
            choose = min if clause.kind == "nearest" else max
            return [choose(things, key=lambda thing: length(thing.xy - (spots[0] if spots else 0)))]
        return super()._hinted(clause, selector, things) if clause.kind == "empty" else things
