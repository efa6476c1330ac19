"""From a step of a plan to a goal for each thing that it concerns. Subclasses know what a place comes to."""

from abc import ABC, abstractmethod
from dataclasses import replace
from itertools import pairwise

from sayso.brain.goals import Goal
from sayso.brain.grounding import Grounder
from sayso.brain.halt import Halt, WhereTo, WhichThing, puzzled
from sayso.brain.language import Clause, Step
from sayso.brain.subjects import Groups, subjects
from sayso.brain.towers import towers_among
from sayso.brain.wording import tallied, told_apart
from sayso.core.scene import Thing

DOWN = Clause(("down",))


class Intents(ABC):
    """Reads one step."""

    def __init__(self, step: Step, grounder: Grounder) -> None:
        self._step, self._grounder, self._scene = step, grounder, grounder.scene
        self.remarks: list[str] = []

    @abstractmethod
    def visits(self) -> list[Goal]: ...

    @abstractmethod
    def given(self, things: list[Thing]) -> list[Goal]: ...

    @abstractmethod
    def placed(self, things: list[Thing], place: Clause) -> list[Goal]: ...

    @abstractmethod
    def onto(self, thing: Thing, support: Thing) -> Goal: ...

    @abstractmethod
    def stacked(self, groups: Groups) -> list[Goal]: ...

    @abstractmethod
    def lined_up(self, things: list[Thing], in_order: bool) -> list[Goal]: ...

    @abstractmethod
    def replacing(self, thing: Thing, other: Thing) -> Goal:
        """That the thing is where the other is now."""

    @abstractmethod
    def restored(self, was: Thing, held: bool) -> Goal: ...

    def opened(self) -> list[Goal]:
        self.remarks.append(f"I can't {self._step.verb} things, so I left that part.")
        return []

    def goals(self) -> list[Goal]:
        special = {"go": self.visits, "undo": self._undone, "exchange": self._exchanged, "reverse": self._reversed}
        special |= {"open": self.opened, "close": self.opened}
        goals = special.get(self._step.verb, self._moved)()
        moved = [self._scene[goal.thing] for goal in goals if not self._scene[goal.thing].fixture]
        self._grounder.named |= {id for goal in goals for id in (goal.thing, *goal.anchors)}
        if moved and self._step.verb in special:
            self._grounder.it = moved
        return goals

    def held(self, things: list[Thing]) -> list[Goal]:
        if len(things) > 1:
            question = f"I can hold one thing at a time. Which should it be: {told_apart(things, self._scene)}?"
            if len(self._step.things) > 1:
                raise Halt("asked", question, "ground")
            raise WhichThing(question, self._step.things[0], [thing.id for thing in things])
        return [Goal(thing=things[0].id, step=self._step)]

    def _selected(self) -> list[Thing]:
        return [thing for selector in self._step.things for thing in self._grounder.select(selector)]

    def _moved(self) -> list[Goal]:
        if self._step.verb == "mean" and not all(map(self._grounder.matches, self._step.things)):
            raise puzzled()
        groups = subjects(self._step, self._grounder)
        things = [thing for _, group in groups for thing in group]
        self._grounder.named |= {thing.id for thing in things}
        match self._step.verb:
            case "mean":
                question = f"What should I do with {tallied(thing.name for thing in things)}?"
                raise WhereTo(question, [thing.id for thing in things])
            case "take":
                goals = self.held(things)
            case "give":
                goals = self.given(things)
            case "stack":
                goals = self.stacked(groups)
            case "swap" if len(things) != 2:
                raise Halt("asked", "Which two things should change places?", "ground")
            case "swap":
                goals = [self.replacing(*things), self.replacing(*things[::-1])]
            case "line":
                goals = self.lined_up(things, in_order=len(groups) == len(things))
            case _:
                goals = self.placed(things, self._step.place or DOWN)
        self._grounder.it = things
        return goals

    def _exchanged(self) -> list[Goal]:
        loads = {thing: self._scene.contents(thing.id) for thing in self._selected()}
        full = [thing for thing in loads if loads[thing]]
        pair = list(loads) if len(loads) == 2 else full
        if len(pair) != 2:
            raise Halt("asked", "Which two containers should swap their contents?", "ground")
        if not full:
            raise Halt("failed", f"There is nothing in {tallied((thing.name for thing in pair), 'or')}.", "ground")
        return [self.onto(thing, target) for source, target in (pair, pair[::-1]) for thing in loads[source]]

    def _reversed(self) -> list[Goal]:
        selectors = self._step.things
        named = [thing for selector in selectors for thing in self._grounder.matches(selector)]
        towers = towers_among(named, self._scene)
        if not towers:
            raise Halt("failed", "I can't see such a tower.", "ground")
        if len(towers) > 1:
            tops = [tower[-1] for tower in towers]
            question = f"Which tower do you mean: the one topped by {told_apart(tops, self._scene)}?"
            raise WhichThing(question, selectors[0], [thing.id for thing in tops])
        tower = towers[0][::-1]
        return self.placed(tower[:1], DOWN) + [self.onto(upper, lower) for lower, upper in pairwise(tower)]

    def _undone(self) -> list[Goal]:
        """The last deed; or for each thing named, the last deed that moved it; or for "all", the first."""
        deeds, selectors = self._grounder.context.deeds, self._step.things
        sources = {id: deed.before for deed in deeds[-1:] if not selectors for id in sorted(deed.moved)}
        for selector in selectors:
            moved = tuple(id for deed in deeds for id in deed.moved)
            narrowed = replace(selector, among=selector.among or moved)
            for thing in self._grounder.select(narrowed) if moved and self._grounder.matches(narrowed) else ():
                history = [deed.before for deed in deeds if thing.id in deed.moved]
                if history:  # "it" may not have been moved
                    sources[thing.id] = history[0 if selector.quantity == "all" else -1]
        if not sources:
            raise Halt(
                "failed", f"I have not moved {'that' if selectors else 'anything that I could put back'}.", "ground"
            )
        for id, before in sources.items():
            for other in (id, before[id].inside, *before[id].on):
                if other is not None and self._scene.get(other) is None:
                    raise Halt("failed", f"I can't see the {before[other].name} any more.", "ground")
        return [self.restored(before[id], before.holds(id)) for id, before in sources.items()]
