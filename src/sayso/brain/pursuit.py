"""Can, do, check: acting until a look shows that a round's goals are met, in one of the ways to reason."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from sayso.brain.choice import Chooser, Option
from sayso.brain.goals import Goal
from sayso.brain.grounding import Grounder
from sayso.brain.halt import Halt
from sayso.brain.planner import Planner
from sayso.brain.rounds import Round
from sayso.brain.search import Search
from sayso.brain.wording import listed, sentence
from sayso.core.body import Body
from sayso.core.scene import Scene


@dataclass(eq=False)
class Pursuit:
    """Serves one request."""

    body: Body
    planner: Planner
    look: Callable[[], Scene]
    tell: Callable[[str, Mapping[str, Any]], None]
    poll: Callable[[], None]
    reasoning: str
    affordances: bool
    checking: bool
    tried: list[Option] = field(default_factory=list)
    troubles: list[str] = field(default_factory=list)
    achieved: dict[Goal, str] = field(default_factory=dict)  # what held when it last looked, or when its round ended

    def achieve(self, goals: list[Goal], grounder: Grounder) -> str:
        """Say what the last look showed."""
        scene = self.body.scene
        names = {thing.id: thing.name for thing in (*scene, *grounder.scene)}
        chooser = Chooser(self.body.skills, grounder.confidence, self.affordances)
        progress = Round(goals, scene, names, chooser, self.checking)
        self.tell("goals", {"goals": list(progress.claims.values())})
        while (options := progress.options(scene)) is not None:
            self.poll()
            if options and options[0].feasible and self.reasoning != "once":
                if self.body.needs_measuring(thing := scene[options[0].call.thing]):
                    self.tell("study", {"thing": thing.name})
                    self.body.study(thing, from_above=True)
                    scene = self.body.scene
                    continue
                options = self._reasoned(options, goals, chooser, scene)
            self.tell("choice", {"options": [option.account() for option in options]})
            if not (options and options[0].feasible and options[0].can.run and options[0].can.foresee):
                self.body.rest()
                raise progress.obstacles(options)
            self.tried.append(options[0])
            outcome = options[0].can.run()
            progress.tried(options[0], outcome, scene)
            self.troubles += [] if outcome.ok else [outcome.reason]
            self.tell("outcome", asdict(outcome))
            if self.reasoning == "once" and not outcome.ok:
                break
            scene = options[0].can.foresee() if self.reasoning == "once" else self._check(progress)
        if self.reasoning == "once":
            scene = self._check(progress)
            if unmet := [claim for goal, claim in progress.claims.items() if not goal.met(scene)]:
                raise Halt("failed", f"I followed my plan, but I don't see that {listed(unmet)}.", "check")
        return progress.account(scene)

    def _check(self, progress: Round) -> Scene:
        scene = self.look()
        earlier = {goal: claim for goal, claim in self.achieved.items() if goal not in progress.claims}
        self.achieved = earlier | {goal: claim for goal, claim in progress.claims.items() if goal.met(scene)}
        self.tell(
            "check", {"goals": [{"text": text, "met": goal.met(scene)} for goal, text in progress.claims.items()]}
        )
        return scene

    def _reasoned(self, options: list[Option], goals: list[Goal], chooser: Chooser, scene: Scene) -> list[Option]:
        """The options again, with the choice first. The greedy one stands unless reasoning finds another."""
        if chooser.freeing or all(goal.met(scene) for goal in goals):
            return options
        if self.reasoning == "react":
            thought, choice = self._thought(options, goals, scene)
        elif self.reasoning == "search" or options[0].enabling:
            search = Search(chooser, goals, self.poll)
            path = search.path(scene, options, whole=self.reasoning == "search")
            found = ", then ".join(option.words for option in path) or "no better way"
            thought, choice = f"Having foreseen {search.foreseen} scenes: {found}.", (path or options)[0]
        else:
            return options
        self.tell("thought", {"text": thought})
        return [choice, *(option for option in options if option is not choice)]

    def _thought(self, options: list[Option], goals: list[Goal], scene: Scene) -> tuple[str, Option]:
        wanted = [goal.claim(scene[goal.thing].name) for goal in goals if not goal.met(scene)]
        notes = [sentence(f"it is not yet so that {listed(wanted)}")]
        notes += [f"I can't {option.words}: {option.can.reason}." for option in options if not option.feasible][:3]
        notes += [f"Earlier {trouble}." for trouble in self.troubles[-1:]]
        feasible = [option for option in options if option.feasible]
        thought, index = self.planner.deliberate(" ".join(notes), [option.words for option in feasible], self.poll)
        return thought, feasible[index]
