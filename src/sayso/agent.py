"""The loop: see, say, ground, can, do, check."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from sayso.action.arm import Arm
from sayso.action.carry import Carry
from sayso.action.push import Push
from sayso.brain.agenda import answer, draw_up, outgrown, vet
from sayso.brain.choice import Chooser
from sayso.brain.goals import Goal
from sayso.brain.grounding import Grounder
from sayso.brain.halt import Halt
from sayso.brain.planner import Planner
from sayso.brain.rounds import Round
from sayso.core.errors import Stopped
from sayso.core.events import Event, Listener, Result
from sayso.core.geometry import Array
from sayso.core.requests import checked
from sayso.core.robot import Robot
from sayso.core.scene import Scene, Thing
from sayso.core.skills import Skill
from sayso.models.adapter import find_adapter
from sayso.models.llm import language_model
from sayso.perception.eyes import Eyes

MOST_STUDIES = 4  # closer looks, to settle what a request names
SLANT = 0.7  # rad from the vertical: a view that shows a thing's side
TIGHT = 0.02  # m: with less than this to spare between the fingers, measure again from close above


class Agent:
    """Carries out requests on one robot, from what its own sensors show."""

    def __init__(
        self,
        robot: Robot,
        *,
        llm: str | None = None,
        listeners: Sequence[Listener] = (),
        affordances: bool = True,
        checking: bool = True,
    ) -> None:
        """`affordances` and `checking` are there to be switched off, to measure what each adds."""
        self._planner = Planner(language_model(find_adapter(llm)))
        self._robot, self.listeners = robot, list(listeners)
        self._affordances, self._checking = affordances, checking
        self._stopping = threading.Event()
        self._eyes = Eyes(robot)
        self._arm = Arm(robot, self._stopping)
        self._skills: dict[str, Skill] = {"carry": Carry(self._arm, self._eyes), "push": Push(self._arm, self._eyes)}
        self._it: list[int] = []
        self._measured: set[int] = set()  # from close above, since the last look

    def do(self, request: str) -> Result:
        """The status is `done` only if a look afterwards showed that the request was met."""
        request = checked(request)
        self._stopping.clear()
        self._arm.halt()  # something else may have moved it since
        self._tell("request", {"text": request})
        try:
            result = self._attempt(request)
        except Halt as halt:
            result = halt.result
        except Stopped:
            self._arm.halt()
            result = Result("failed", "I was stopped before I had finished.", "stop")
        except BaseException:
            self._arm.halt()
            raise
        self._tell("result", asdict(result))
        return result

    def stop(self) -> None:
        """End a running `do`. Any thread may call it."""
        self._stopping.set()

    def _attempt(self, request: str) -> Result:
        steps = self._planner.plan(request, self._arm.check_stop)
        self._tell("plan", {"steps": [{"text": step.text, "say": step.say} for step in steps]})
        vet(steps)
        grounder = Grounder(self._look(), self._eyes.namer, self._it)
        if doubts := grounder.doubts(steps)[:MOST_STUDIES]:
            for thing in doubts:
                self._study(thing, SLANT)
            grounder = Grounder(self._look(), self._eyes.namer, self._it)
        agenda = draw_up(steps, grounder)
        self._it = [thing.id for thing in grounder.it]
        replies = [self._achieve(goals, grounder) for goals in agenda.rounds][-1:]
        later = Grounder(self._eyes.scene, self._eyes.namer, self._it)
        if widened := outgrown(steps, grounder, later):
            replies = [self._achieve(goals, later) for goals in draw_up(widened, later).rounds][-1:]
        replies += [answer(step, Grounder(self._eyes.scene, self._eyes.namer, self._it)) for step in agenda.questions]
        return Result("done", " ".join(replies + agenda.remarks))

    def _achieve(self, goals: list[Goal], grounder: Grounder) -> str:
        """Act until a look shows every goal met, and say what it showed."""
        scene = self._eyes.scene
        names = {thing.id: thing.name for thing in (*scene, *grounder.scene)}
        chooser = Chooser(self._skills, grounder.confidence, self._affordances)
        progress = Round(goals, scene, names, chooser, self._checking)
        self._tell("goals", {"goals": list(progress.claims.values())})
        while (options := progress.options(scene)) is not None:
            self._arm.check_stop()
            chosen = options[0] if options and options[0].feasible else None
            if chosen and self._measured_again(scene[chosen.call.thing]):
                scene = self._eyes.scene
                continue
            self._tell("choice", {"options": [option.account() for option in options]})
            if chosen is None or chosen.can.run is None:
                self._arm.rest(scene)
                raise progress.obstacles(options)
            outcome = chosen.can.run()
            progress.tried(chosen, outcome, scene)
            self._tell("outcome", asdict(outcome))
            scene = self._look()
            checks = [{"text": text, "met": goal.met(scene)} for goal, text in progress.claims.items()]
            self._tell("check", {"goals": checks})
        return progress.account(scene)

    def _look(self) -> Scene:
        self._arm.rest(self._eyes.scene)
        scene = self._eyes.look()
        self._measured.clear()
        self._tell("look", self._eyes.account(), {view.camera.name: view.rgb for view in self._eyes.views})
        return scene

    def _study(self, thing: Thing, slant: float) -> None:
        self._tell("study", {"thing": thing.name})
        if self._arm.peer_at(thing, slant, self._eyes.scene).ok:
            self._eyes.study(thing)

    def _measured_again(self, thing: Thing) -> bool:
        """Look from close above at a thing that only just fits between the fingers."""
        spare = self._robot.spec.gripper.max_opening - thing.size[1]
        if thing.simple or not 0 < spare < TIGHT or thing.id in self._measured or self._eyes.scene.grip:
            return False
        self._study(thing, 0.0)
        self._measured.add(thing.id)
        return True

    def _tell(self, kind: str, data: Mapping[str, Any], pictures: Mapping[str, Array] | None = None) -> None:
        event = Event(kind, self._robot.observe().time, data, pictures or {})
        for listener in self.listeners:
            listener(event)
