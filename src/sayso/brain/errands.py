"""From a step of a plan to its goals, where there are places to go to and nothing is measured."""

from dataclasses import replace
from itertools import cycle, pairwise

from sayso.brain.goals import Goal, Located, Visit
from sayso.brain.halt import Unfounded
from sayso.brain.intents import DOWN, Intents
from sayso.brain.language import Clause, Selector
from sayso.brain.subjects import Groups
from sayso.core.english import says_no_less
from sayso.core.scene import Thing
from sayso.models.knowledge import BIN, knowledge

NAMED_PART = 0.5  # a part that fits no name this well is taken for its whole: a shelf of the oven for the oven
AS_A_PLACE = 0.5  # a place that scores this share of a portable thing's score is the likelier destination


class Errands(Intents):
    def visits(self) -> list[Goal]:
        found = [thing for selector in self._step.things for thing in self._anchors(selector, [], "on")]
        places = [self._scene[self._scene.place_of(thing.id)] for thing in found]
        return [Visit(thing=place.id, step=self._step) for place in places]

    def given(self, things: list[Thing]) -> list[Goal]:
        if self._step.place or self._scene.user is None:
            return self.placed(things, self._step.place or DOWN)
        return [self.onto(thing, self._scene[self._scene.user]) for thing in things]

    def stacked(self, groups: Groups) -> list[Goal]:
        things = [thing for _, group in groups for thing in group][:: -1 if self._step.manner == "downward" else 1]
        if self._step.place and any(anchor.fixture for anchor in self._anchors_of(self._step.place, things)):
            return self.placed(things, self._step.place)
        return [self.onto(upper, lower) for lower, upper in pairwise(things)]

    def lined_up(self, things: list[Thing], in_order: bool) -> list[Goal]:
        return self.placed(things, self._step.place or Clause(("line",)))

    def replacing(self, thing: Thing, other: Thing) -> Goal:
        return self.onto(thing, self._scene[other.inside or self._scene.place_of(other.id)])

    def restored(self, was: Thing, held: bool) -> Goal:
        return Goal(thing=was.id, step=self._step) if held else self.replacing(was, was)

    def placed(self, things: list[Thing], place: Clause) -> list[Goal]:
        scene = self._scene
        if place.kind == "down":
            return [self.onto(thing, scene[scene.place_of(thing.id)]) for thing in things]
        if place.kind in ("at", "shift", "point", "line"):
            raise Unfounded(
                "asked", "I know the places here only by their names. Which one should that go to?", "ground"
            )
        relation = place.kind if place.kind in ("in", "on") else "to" if place.kind == "to" else "beside"
        return [self.onto(*pair, relation) for pair in zip(things, cycle(self._anchors_of(place, things)))]

    def onto(self, thing: Thing, support: Thing, relation: str = "on") -> Goal:
        relation = "to" if support.id == self._scene.user else relation
        words = "with you" if support.id == self._scene.user else f"{relation.replace('to', 'with')} the {support.name}"
        return Located(thing=thing.id, step=self._step, words=words, anchors=(support.id,), relation=relation)

    def _anchors_of(self, place: Clause, things: list[Thing]) -> list[Thing]:
        if not place.anchors or place.kind == "at":
            return []
        selector = place.anchors[0]
        if selector.quantity in ("all", "matching", "mismatched"):  # nothing here says which
            selector = replace(selector, quantity="the")
        return self._anchors(selector, things, place.kind)

    def _anchors(self, selector: Selector, things: list[Thing], relation: str) -> list[Thing]:
        grounder = self._grounder
        fits = dict(zip(self._scene, grounder.scores(selector).tolist(), strict=True))
        wholes = [clause.anchors[0] for clause in selector.filters if clause.kind in ("within", "in", "on")]
        best_place = max((fit for thing, fit in fits.items() if thing.fixture), default=0)
        best_thing = max((fit for thing, fit in fits.items() if not thing.fixture and thing not in things), default=0)
        if wholes and max(best_place, best_thing) < NAMED_PART and grounder.matches(wholes[0]):
            return self._anchors(wholes[0], things, relation)
        if max(best_place, best_thing) < grounder.plausible and len(words := selector.phrase.split()) > 2:
            shorter = " ".join(words[1:])  # a first word such as "left" may be detail that no name has
            if says_no_less(selector.phrase, shorter) and grounder.matches(
                plainer := replace(selector, colour=None, noun=shorter)
            ):
                return self._anchors(plainer, things, relation)
        any_bin = Selector("the", noun=BIN)
        if (
            best_place < grounder.plausible
            and knowledge().fits(BIN, [selector.noun])[0] > 0.5
            and grounder.matches(any_bin)
        ):
            return grounder.select(any_bin, besides=things)  # there is none for that sort of waste
        left_out = list(things)
        if relation in ("in", "on", "under", "to") and best_place >= max(grounder.plausible, AS_A_PLACE * best_thing):
            left_out += [thing for thing in fits if not thing.fixture]
        # Nobody asks for a thing to be taken to where it is, unless no other place fits.
        sources = [self._scene[id] for id in {thing.inside for thing in things} if id is not None]
        if len(sources) == 1 and fits[sources[0]] < 1 and grounder.matches(selector, besides=left_out + sources):
            left_out += sources
        return grounder.select(selector, besides=left_out)
