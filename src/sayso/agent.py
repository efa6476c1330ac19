"""The loop: see, say, ground, can, do, check."""

import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from sayso.bodies.described import Described
from sayso.bodies.manipulator import Manipulator
from sayso.brain.agenda import Agenda, draw_up, grounder_for, outgrown
from sayso.brain.answers import BLIND, about_itself, about_scene
from sayso.brain.caution import CALIBRATED, Caution
from sayso.brain.context import Context
from sayso.brain.conversation import Conversation
from sayso.brain.grounding import Grounder
from sayso.brain.halt import Halt
from sayso.brain.harm import made_safe
from sayso.brain.language import Step
from sayso.brain.planner import Planner, Reading, Situation
from sayso.brain.planners import planner_for
from sayso.brain.pursuit import Pursuit
from sayso.brain.understanding import understand, vet
from sayso.core.body import Body
from sayso.core.errors import NoAnswer, Stopped
from sayso.core.events import Event, Listener, Result
from sayso.core.geometry import Array
from sayso.core.reasoning import way_to_reason
from sayso.core.requests import checked
from sayso.core.robot import Robot
from sayso.core.scene import Scene, Thing
from sayso.models.knowledge import load_knowledge
from sayso.models.sources import find_source

MOST_STUDIES = 4  # closer looks, to settle what a request names


class Agent:
    """Holds one conversation, and carries out its requests on one robot from what its own sensors show."""

    def __init__(
        self,
        robot: Robot | Described,
        *,
        llm: str | os.PathLike[str] | Planner | None = None,
        reasoning: str = "auto",
        caution: Caution = CALIBRATED,
        listeners: Sequence[Listener] = (),
        affordances: bool = True,
        checking: bool = True,
    ) -> None:
        """`affordances` and `checking` are there to be switched off, to measure what each adds."""
        self._manner = way_to_reason(reasoning), affordances, checking
        self._planner = planner_for(find_source(llm)) if isinstance(llm, str | os.PathLike | None) else llm
        load_knowledge()  # loads now rather than while somebody waits
        self.listeners = list(listeners)
        self._stopping = threading.Event()
        self._body: Body = robot if isinstance(robot, Described) else Manipulator(robot, self._stopping)
        self._talk = Conversation(Context(caution=caution))
        self._steps: list[Step] = []  # of the request in hand
        self._looked = False

    def do(self, request: str) -> Result:
        """The status is `done` only if a look afterwards showed that the request was met."""
        request = checked(request)
        self._stopping.clear()
        self._body.halt()  # something else may have moved it since
        self._tell("request", {"text": request})
        self._steps, self._looked, halted = [], False, None
        try:
            result = self._attempt(request)
        except Halt as halt:
            result, halted = halt.result, halt
        except NoAnswer as error:
            result = Result("failed", f"The language model gave me no usable answer: {error}.", "say")
        except Stopped:
            self._body.halt()
            result = Result("failed", "I was stopped before I had finished.", "stop")
        except BaseException:
            self._body.halt()
            raise
        self._talk.close(request, self._steps, result, halted)
        self._tell("result", asdict(result))
        return result

    def stop(self) -> None:
        """End a running `do`. Any thread may call it."""
        self._stopping.set()

    def _attempt(self, request: str) -> Result:
        try:
            agenda = understand(self._readings(request), self._interpret, self._talk.context.caution.share)
        except Halt as halt:
            # Understood, though not to be done. A reading that lost to a refusal must not be kept for "try again".
            if halt.result.stage != "say" or any(step.verb == "refuse" for step in self._steps):
                self._talk.intend(self._steps)
            raise
        self._steps = agenda.steps
        self._talk.intend(self._steps)
        if not agenda.rounds and not agenda.questions:  # it was only to go somewhere, and this body cannot
            raise Halt("refused", f"I can't do that. {self._body.abilities}", "can")
        agenda = made_safe(agenda, self._ground, partial(self._planner.objects, poll=self._poll))
        replies = self._carry_out(agenda) if agenda.rounds else []
        replies += [self._answer(step, request) for step in agenda.questions]
        return Result("done", " ".join(replies + agenda.remarks))

    def _readings(self, request: str) -> Iterator[Reading]:
        situation = Situation(self._body.abilities, list(self._talk.turns), self._look, self._poll)
        for reading in self._planner.readings(request, situation):
            self._tell("plan", {"steps": [{"text": step.text, "say": step.say} for step in reading.steps]})
            yield reading

    def _interpret(self, steps: list[Step]) -> Agenda:
        steps = self._talk.resolved(steps)
        self._steps = self._steps or steps
        vet(steps, self._body.abilities)
        context = self._talk.context_for(steps)
        if not self._looked and any(step.verb not in BLIND for step in steps):
            self._look()
            self._looked = True
            if doubts := self._ground(context).doubts(steps)[:MOST_STUDIES]:
                for thing in doubts:
                    self._study(thing)
                self._look()
        return draw_up(steps, self._ground(context))

    def _carry_out(self, agenda: Agenda) -> list[str]:
        first = agenda.grounder
        self._talk.refer([thing.id for thing in first.it], first.named)
        pursuit, replies = Pursuit(self._body, self._planner, self._look, self._tell, self._poll, *self._manner), []
        try:
            replies = [pursuit.achieve(goals, first) for goals in agenda.rounds][-1:]
            if widened := outgrown(agenda.steps, first, later := self._ground(first.context)):
                rest = made_safe(draw_up(widened, later), self._ground, partial(self._planner.objects, poll=self._poll))
                replies = [pursuit.achieve(goals, rest.grounder) for goals in rest.rounds][-1:]
        finally:
            moved, doings = {step.call.thing for step in pursuit.tried}, [step.words for step in pursuit.tried]
            self._talk.did(agenda, moved, doings, pursuit.troubles, finished=bool(replies))
        return replies

    def _answer(self, step: Step, request: str) -> str:
        if step.verb in BLIND:
            return about_itself(step, self._talk, self._body.abilities)

        def opinion(thing: Thing | None) -> str | None:
            if thing and not self._body.scene.holds(thing.id):
                self._study(thing)
            return self._body.opinion(request, thing)

        grounder = self._ground(self._talk.context_for([step]))
        reply = about_scene(step, grounder, opinion)
        self._talk.refer([thing.id for thing in grounder.it])
        return reply

    def _ground(self, context: Context) -> Grounder:
        return grounder_for(self._body.scene, self._body.recogniser, context)

    def _look(self) -> Scene:
        self._tell("look", *self._body.look())
        return self._body.scene

    def _study(self, thing: Thing) -> None:
        self._tell("study", {"thing": thing.name})
        self._body.study(thing)

    def _poll(self) -> None:
        if self._stopping.is_set():
            raise Stopped

    def _tell(self, kind: str, data: Mapping[str, Any], pictures: Mapping[str, Array] | None = None) -> None:
        event = Event(kind, self._body.time, data, pictures or {})
        for listener in self.listeners:
            listener(event)
