"""In a home, a plan is grounded only once the robot has found what it names."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from sayso.brain.agenda import Agenda
from sayso.brain.chores import SPEAKER
from sayso.brain.goals import Goal
from sayso.brain.grounding import Grounder
from sayso.brain.language import ACTS, Selector, Step
from sayso.core.scene import Thing

WORTH_A_DETOUR, SURE = 0.05, 0.9  # a thing that fits between these is looked at from close by
RENAMINGS = 3  # times that the place that it is searching may turn out to be another
LAST_HOPES = 4  # and so are this many more, once there is nowhere else to look


@dataclass(eq=False)
class Quest:
    """Serves one request."""

    explore: Callable[[str, tuple[int, ...]], bool]
    ground: Callable[[], Grounder]
    study: Callable[[Thing], None]
    _studied: set[int] = field(default_factory=set)

    def prepare(self, steps: Sequence[Step]) -> None:
        """Search until the map holds what the plan needs, or nowhere is left to look."""
        for step in (step for step in steps if step.verb not in ("recall", "undo")):
            anchors = step.place.anchors if step.place else (SPEAKER,) * (step.verb == "give")
            for selector in (*step.things, *anchors):
                every = selector.quantity == "all" or step.verb in ("count", "name")
                if not self._seek(selector, every, step.verb not in ACTS) and step.verb in ACTS:
                    return

    def _seek(self, selector: Selector, every: bool, asking: bool) -> bool:
        """Where the request says that it is; and then, unless it asks about that place, anywhere."""
        if selector.quantity == "it" or selector.among:
            return True
        scopes = [clause.anchors[0] for clause in selector.filters if clause.kind in ("in", "on", "within")]
        for _ in range(RENAMINGS if scopes else 1):
            for scope in scopes:
                self._seek(scope, every=False, asking=False)
            within = self._ids(scopes)
            if self._hunt(selector, scopes, every, asking):
                return True
            if within == self._ids(scopes):
                break
        if asking and within:
            return True
        if scopes and self._hunt(selector, [], every, asking):
            return True
        for thing in self._doubts(selector, 1e-5, asking)[:LAST_HOPES]:
            if not self.ground().matches(selector):
                self._look_closer(thing)
        return bool(self.ground().matches(selector))

    def _ids(self, scopes: list[Selector]) -> tuple[int, ...]:
        """They change as the map grows, and rooms divide or join."""
        return tuple(thing.id for scope in scopes for thing in self.ground().matches(scope))

    def _hunt(self, selector: Selector, scopes: list[Selector], every: bool, asking: bool) -> bool:
        while True:
            while doubts := self._doubts(selector, WORTH_A_DETOUR, asking):
                self._look_closer(doubts[0])
            grounder = self.ground()
            grounder.literal = True
            enough = len(grounder.matches(selector)) >= selector.fewest
            if (enough and not every) or not self.explore(selector.phrase, self._ids(scopes)):
                return enough

    def _doubts(self, selector: Selector, least: float, asking: bool) -> list[Thing]:
        """What might be meant and is not surely so, or is only remembered where that matters; the likeliest first."""
        grounder = self.ground()
        scores = dict(zip(grounder.scene, grounder.scores(selector).tolist(), strict=True))
        fitting = [thing for thing in scores if scores[thing] > least and thing.inside is not None]
        sure = [thing for thing in fitting if scores[thing] > SURE]
        stale = asking or (selector.quantity == "the" and len(sure) > 1)
        settled = len(sure) >= selector.fewest and selector.quantity != "all" and not (asking or selector.filters)
        doubts = [
            thing
            for thing in fitting
            if (stale and (thing.fixture or not thing.seen)) or not (thing in sure or settled)
        ]
        return sorted((thing for thing in doubts if thing.id not in self._studied), key=lambda thing: -scores[thing])

    def _look_closer(self, thing: Thing) -> None:
        self._studied.add(thing.id)
        self.study(thing)


class Remainder:
    """Made before a plan is acted on, while the things that it means are still where they were seen."""

    def __init__(self, agenda: Agenda) -> None:
        self._agenda = agenda
        acts = [step for step in agenda.steps if step.verb in ACTS]
        self._meant = {
            each: {thing.id for thing in agenda.grounder.matches(each)} for step in acts for each in step.things
        }

    def after(self, achieved: Collection[Goal]) -> list[Step]:
        """The plan's acts, less what is done, to be grounded afresh."""
        steps = []
        for step in self._agenda.steps:
            left = {goal.thing for goal in self._agenda.goals if goal.step is step and goal not in achieved}
            things = [
                replace(each, quantity=min(count, each.quantity)) if isinstance(each.quantity, int) else each
                for each in step.things
                if (count := len(left & self._meant.get(each, set())))
            ]
            steps += [replace(step, things=tuple(things))] if things else []
        return steps
