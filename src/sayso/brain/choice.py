"""Can: choosing the next step by say × ground × can, and finding the step that enables one."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sayso.brain import zones
from sayso.brain.agenda import reliance
from sayso.brain.goals import Goal, OnTable
from sayso.core.geometry import length
from sayso.core.scene import Scene
from sayso.core.skills import Affordance, Destination, Skill, SkillCall

FEASIBLE = 0.05
GOOD_ENOUGH = 0.7  # with an option this likely, and a few to compare it with, the rest go unplanned
COMPARED = 2
OTHER_MEANS = {"carry": {"push": 0.8}, "push": {"carry": 0.3}}  # the share of `say` left to a skill not asked for
MOST_TRIES = {"carry": 9, "push": 14, "go": 3, "open": 3, "close": 3}  # for one thing, in one round
DEEPEST_CLEARING = 24  # options weighed in search of a step that enables another
BERTH = 0.075  # m: from a thing that is set aside to where the hand has work


@dataclass(frozen=True, eq=False)
class Option:
    goal: Goal
    call: SkillCall
    say: float
    ground: float
    can: Affordance
    words: str
    enabling: bool = False

    @property
    def score(self) -> float:
        return self.say * self.ground * self.can.probability

    @property
    def feasible(self) -> bool:
        return self.can.run is not None and self.can.probability >= FEASIBLE

    def account(self) -> dict[str, Any]:
        scores = {"say": self.say, "ground": self.ground, "can": self.can.probability}
        return {"text": self.words, **scores, "reason": self.can.reason, "feasible": self.feasible}


class Chooser:
    """Serves one round of goals."""

    def __init__(self, skills: Mapping[str, Skill], confidence: Mapping[int, float], affordances: bool) -> None:
        """Without `affordances`, each step is planned as if nothing else were on the table, and none is enabled."""
        self._skills, self._confidence, self._affordances = skills, confidence, affordances
        self._tries: Counter[tuple[str, int]] = Counter()
        self._freeing: Goal | None = None  # for whose sake finished work is being undone

    def options(self, goals: Sequence[Goal], pending: Sequence[Goal], scene: Scene) -> list[Option]:
        """What was weighed, with the choice first. If that is not feasible, nothing is."""
        if self._freeing and (rescue := self._rescue(goals, pending, scene)):
            return rescue
        weighed: list[Option] = []
        for theirs in _ready(goals, pending, scene):  # in the order asked, as far as that is possible
            for count, goal in enumerate(theirs, 1):
                weighed += self._straight(goal, pending, scene)
                if count >= COMPARED and any(option.can.probability >= GOOD_ENOUGH for option in weighed):
                    break
            if any(option.feasible for option in weighed):
                break
        else:
            weighed += self._first_enabling(weighed, goals, pending, scene) if self._affordances else []
        return _ranked(weighed)

    @property
    def freeing(self) -> bool:
        """Whether it is part way through taking down finished work."""
        return self._freeing is not None

    def moves(self, goals: Sequence[Goal], pending: Sequence[Goal], scene: Scene) -> Iterator[Option]:
        """Every feasible step, each planned only when it is asked for: to a goal, and then to enable one."""
        blocked: list[Option] = []
        for goal in (goal for theirs in _ready(goals, pending, scene) for goal in theirs):
            options = _ranked(self._straight(goal, pending, scene))
            if options[0].feasible:
                yield options[0]
            else:
                blocked += options
        yield from (option for option in self._enabling(blocked, goals, pending, scene) if option.feasible)

    def direct(self, goal: Goal, scene: Scene) -> list[Option]:
        """The ways to one goal that move nothing else."""
        return _ranked(self._weigh(goal, goal.thing, goal.destination(scene, 0), scene))

    def tried(self, option: Option) -> None:
        self._tries[option.call.skill, option.call.thing] += 1

    def _straight(self, goal: Goal, pending: Sequence[Goal], scene: Scene) -> list[Option]:
        leaving = tuple(
            other.thing
            for other in pending
            if scene[other.thing].inside in goal.anchors and other.anchors != goal.anchors
        )
        if not (goal.step.verb == "exchange" and leaving and len(pending) > 2):
            company = sum(other.anchors == goal.anchors for other in pending) - 1
            options = self._weigh(goal, goal.thing, goal.destination(scene, company), scene)
            foresee = options[0].can.foresee if leaving else None
            placed = foresee().things.get(goal.thing) if foresee else None
            if placed is None or all(placed.bottom < scene[id].top - 0.01 for id in leaving):
                return options
        can = Affordance(0, f"the {scene[leaving[0]].name} has to come out first", leaving)  # or it would be buried
        call = SkillCall(goal.skill, goal.thing, goal.destination(scene, 0))
        return [Option(goal, call, goal.step.say, 1.0, can, goal.order(scene[goal.thing].name))]

    def _weigh(
        self, goal: Goal, thing: int, destination: Destination | None, scene: Scene, enabling: bool = False
    ) -> list[Option]:
        asked = goal.skill if goal.skill in self._skills and not enabling else "carry"
        ground = min(self._confidence.get(id, 1.0) for id in (goal.thing, *goal.anchors))
        known = scene if self._affordances else scene.without(set(scene.things) - {thing, *goal.anchors})
        options: list[Option] = []
        for skill in [asked, *(other for other in OTHER_MEANS.get(asked, ()) if other in self._skills)]:
            on_table = destination is not None and destination.support is None
            if options and (options[0].can.probability > 0.4 or (skill == "push" and not on_table)):
                break
            call = SkillCall(skill, thing, destination)
            if (tries := self._tries[skill, thing]) >= MOST_TRIES[skill]:
                can = Affordance(0, f"it is still not there after {tries} tries")
            else:
                can = self._skills[skill].affordance(call, known)
            name, verb = scene[thing].name, "push" if skill == "push" else "put"
            words = (
                f"{verb} the {name} {destination.words}"
                if destination and (enabling or skill == "push")
                else goal.order(name)
            )
            say = goal.step.say * (1.0 if skill == asked else OTHER_MEANS[asked][skill])
            options.append(Option(goal, call, say, ground, can, words, enabling))
        return options

    def _first_enabling(
        self, blocked: list[Option], goals: Sequence[Goal], pending: Sequence[Goal], scene: Scene
    ) -> list[Option]:
        weighed = []
        for option in self._enabling(blocked, goals, pending, scene):
            weighed.append(option)
            if option.feasible:
                if option.call.thing in _settled(goals, pending) and not self._freeing:
                    self._freeing = option.goal
                break
        return weighed

    def _enabling(
        self, blocked: list[Option], goals: Sequence[Goal], pending: Sequence[Goal], scene: Scene
    ) -> Iterator[Option]:
        """Setting aside what is in the way, or what is in the way of that: whatever disturbs least comes first."""
        settled = _settled(goals, pending)
        queue = [(option, blocker) for option in blocked for blocker in option.can.blockers]
        queue.sort(key=lambda pair: (pair[1] in settled, pair[1] != pair[0].call.thing, scene[pair[1]].size[0] > 0.1))
        weighed: list[Option] = []
        for option, blocker in queue:  # it grows as it goes
            if len(weighed) < DEEPEST_CLEARING and all(other.call.thing != blocker for other in weighed):
                aside = _aside(blocker, option.call.thing, pending, scene)
                found = self._weigh(option.goal, blocker, aside, scene, enabling=True)
                weighed += found
                yield from _ranked(found)
                queue += [(other, id) for other in found for id in other.can.blockers if id != option.goal.thing]

    def _rescue(self, goals: Sequence[Goal], pending: Sequence[Goal], scene: Scene) -> list[Option]:
        """Get the freed thing into the open before what hemmed it in is built again."""
        goal, self._freeing = self._freeing, None
        if goal is None or goal not in pending or not reliance(goal.thing, goals) & {other.thing for other in pending}:
            return []
        options = self._weigh(goal, goal.thing, _aside(goal.thing, goal.thing, pending, scene), scene, enabling=True)
        if not any(option.feasible for option in options):
            self._freeing = goal
            options += self._first_enabling(options, goals, pending, scene)
        return _ranked(options) if any(option.feasible for option in options) else []


def _ready(goals: Sequence[Goal], pending: Sequence[Goal], scene: Scene) -> list[list[Goal]]:
    """The goals that wait on no other, step by step of the plan, the most urgent first."""
    unplaced = {goal.thing for goal in pending}
    ready = [goal for goal in pending if not reliance(goal.thing, goals) & unplaced]
    ready.sort(key=lambda goal: _urgency(goal, scene))
    steps = dict.fromkeys(id(goal.step) for goal in goals)
    return [[goal for goal in ready if id(goal.step) == step] for step in steps]


def _settled(goals: Sequence[Goal], pending: Sequence[Goal]) -> set[int]:
    return {goal.thing for goal in goals if goal not in pending}


def _ranked(options: list[Option]) -> list[Option]:
    return sorted(options, key=lambda option: -option.score if option.feasible else 0.0)


def _urgency(goal: Goal, scene: Scene) -> tuple[bool, float, float]:
    """What is in the hand, then the large before the small, then the high before the low."""
    thing = scene[goal.thing]
    return not scene.holds(thing.id), -round(thing.size[0] / 0.04), -round(thing.bottom, 2) + 0.001 * length(thing.xy)


def _aside(blocker: int, blocked: int, pending: Sequence[Goal], scene: Scene) -> Destination:
    thing = scene[blocker]
    busy = [scene[id] for id in {blocked, *(id for goal in pending for id in (goal.thing, *goal.anchors))} - {blocker}]
    if blocker == blocked:  # it needs room all round
        busy = [other for other in scene if other is not thing]
    clear_of = [(other.xy, other.radius + thing.radius + 0.03) for other in busy]
    clear_of += [
        (goal.region(scene).best, BERTH + thing.radius)
        for goal in pending
        if isinstance(goal, OnTable) and goal.thing != blocker
    ]
    clear_of.append((thing.xy, 0.0 if scene.holds(blocker) else 0.04))
    return Destination(
        "out of the way", zones.anywhere(scene.work_area.grown(0.04), thing.xy, clear_of), rough=blocker != blocked
    )
