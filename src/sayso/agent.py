"""The loop: see, say, ground, can, do, check."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from sayso.bodies.described import Described
from sayso.bodies.kinds import body_of
from sayso.brain.agenda import Agenda, draw_up, grounder_for, outgrown
from sayso.brain.answers import BLIND, about_itself, about_scene
from sayso.brain.caution import CALIBRATED, Caution
from sayso.brain.context import Context
from sayso.brain.conversation import Conversation
from sayso.brain.goals import Visit
from sayso.brain.grounding import Grounder
from sayso.brain.halt import Halt, Lost
from sayso.brain.harm import made_safe
from sayso.brain.language import ACTS, Step
from sayso.brain.planner import Planner, Reading, Situation
from sayso.brain.planners import planner_for
from sayso.brain.pursuit import Pursuit
from sayso.brain.quest import Quest, Remainder
from sayso.brain.understanding import understand, vet
from sayso.brain.wording import sentence
from sayso.core.body import Traveller
from sayso.core.errors import BadInput, Halted, NoAnswer, Stopped
from sayso.core.events import Event, Listener, Result
from sayso.core.geometry import Array
from sayso.core.reasoning import way_to_reason
from sayso.core.requests import checked
from sayso.core.robot import Robot
from sayso.core.scene import Scene, Thing
from sayso.models.knowledge import load_knowledge
from sayso.models.sources import find_source

MOST_STUDIES = 4  # closer looks, to settle what a request names
MOST_LOSSES = 3  # times that it searches afresh for what was not where it had been seen
FURTHEST = 60.0  # m: a point that it may be sent to


class Agent:
    """Holds one conversation, and carries out its requests on one robot from what its own sensors show."""

    def __init__(
        self,
        robot: Robot | Described,
        *,
        llm: str | os.PathLike[str] | Planner | None = None,
        map: str | os.PathLike[str] | None = None,
        reasoning: str = "auto",
        caution: Caution = CALIBRATED,
        listeners: Sequence[Listener] = (),
        affordances: bool = True,
        checking: bool = True,
        dry_run: bool = False,
    ) -> None:
        """`affordances` and `checking` are there to be switched off, to measure what each adds.

        In a `dry_run` it looks and plans, moves nothing, and says what it would do.
        """
        self._manner = way_to_reason(reasoning), affordances, checking
        self._planner = planner_for(find_source(llm)) if isinstance(llm, str | os.PathLike | None) else llm
        load_knowledge()  # loads now rather than while somebody waits
        self.listeners = list(listeners)
        self._stopping = threading.Event()
        self._body = body_of(robot, self._stopping, map, dry_run)
        self._dry_run, self._time = dry_run, 0.0
        self._traveller = self._body if isinstance(self._body, Traveller) else None
        self._talk = Conversation(Context(caution=caution))
        self._steps: list[Step] = []  # of the request in hand
        self._doings: list[str] = []
        self._looked = False

    def do(self, request: str) -> Result:
        """The status is `done` only if a look afterwards showed that the request was met."""
        request = checked(request)
        return self._serve(request, partial(self._attempt, request))

    def go_to(self, x: float, y: float) -> Result:
        """Drive to a point of the map, in metres. Its origin is where it was begun, with x ahead and y to the left."""
        if self._traveller is None or self._dry_run or not np.hypot(x, y) <= FURTHEST:
            raise BadInput(f"go_to needs a robot with wheels that may move, and a point within {FURTHEST:.0f} m")
        return self._serve(f"go to {x:.2f}, {y:.2f}", partial(self._drive, self._traveller, np.array([x, y], float)))

    def stop(self) -> None:
        """End a running `do`. Any thread may call it."""
        self._stopping.set()

    def _serve(self, request: str, work: Callable[[], Result]) -> Result:
        self._stopping.clear()
        self._tell("request", {"text": request})
        self._steps, self._looked, halted = [], False, None
        try:
            self._body.halt()  # something else may have moved it since
            if self._traveller and not self._traveller.begin():
                raise Halt("failed", "I can't tell where I am in the map that I was given.", "ground")
            result = work()
        except Halt as halt:
            result, halted = halt.result, halt
        except NoAnswer as error:
            result = Result("failed", f"The language model gave me no usable answer: {error}.", "say")
        except Halted as error:
            result = Result("failed", f"The robot has stopped: {error}.", "halt")
        except Stopped:
            self._brake()
            result = Result("failed", "I was stopped before I had finished.", "stop")
        except BaseException:
            self._brake()
            raise
        finally:
            if self._traveller:
                self._traveller.end()
        self._talk.close(request, self._steps, result, halted)
        self._tell("result", asdict(result))
        return result

    def _brake(self) -> None:
        with suppress(Halted):  # a robot that cannot be reached has stopped by itself
            self._body.halt()

    def _drive(self, traveller: Traveller, point: Array) -> Result:
        outcome = traveller.go_to(point)
        self._look()
        return Result("done", "I am there.") if outcome.ok else Result("failed", sentence(outcome.reason), "do")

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
        if self._dry_run and self._traveller:  # it could find nothing without driving
            return _rehearsed([step.text for step in agenda.steps])
        agenda = self._sought(agenda.steps) if self._traveller else agenda
        if not agenda.rounds and not agenda.questions:  # it was only to go somewhere, and this body cannot
            raise Halt("refused", f"I can't do that. {self._body.abilities}", "can")
        replies = self._carry_out(self._safe(agenda)) if agenda.rounds else []
        if self._dry_run and agenda.rounds:
            return _rehearsed(self._doings)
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
        if self._traveller and any(step.verb in ACTS and step.verb != "mean" for step in steps):
            return Agenda(steps, self._ground(context), deferred=True)
        if not self._looked and any(step.verb not in BLIND for step in steps):
            self._look()
            self._looked = True
            if doubts := self._ground(context).doubts(steps)[:MOST_STUDIES]:
                for thing in doubts:
                    self._study(thing)
                self._look()
        return draw_up(steps, self._ground(context))

    def _sought(self, steps: list[Step]) -> Agenda:
        """In a home: the plan, grounded after a search for what it names."""
        context = self._talk.context_for(steps)

        def explore(noun: str, within: tuple[int, ...]) -> bool:
            self._tell("search", {"for": noun})
            return self._traveller is not None and self._traveller.explore(noun, within)

        if any(step.verb not in BLIND for step in steps):
            self._look()
            Quest(explore, partial(self._ground, context), self._study).prepare(steps)
            self._body.rest()
            self._look()
        return draw_up(steps, self._ground(context))

    def _safe(self, agenda: Agenda) -> Agenda:
        return made_safe(agenda, self._ground, partial(self._planner.objects, poll=self._poll))

    def _carry_out(self, agenda: Agenda, losses: int = 0) -> list[str]:
        first = agenda.grounder
        remainder = Remainder(agenda) if self._traveller and losses < MOST_LOSSES else None
        self._talk.refer([thing.id for thing in first.it], first.named)
        pursuit, replies = Pursuit(self._body, self._planner, self._look, self._tell, self._poll, *self._manner), []
        try:
            replies = [pursuit.achieve(goals, first) for goals in agenda.rounds][-1:]
            if widened := outgrown(agenda.steps, first, later := self._ground(first.context)):
                rest = self._safe(draw_up(widened, later))
                replies = [pursuit.achieve(goals, rest.grounder) for goals in rest.rounds][-1:]
        except Lost:
            if not (remainder and (left := remainder.after(pursuit.achieved))):
                raise
        finally:
            moved, self._doings = {step.call.thing for step in pursuit.tried}, [step.words for step in pursuit.tried]
            if not self._dry_run:
                self._talk.did(agenda, moved, self._doings, pursuit.troubles, finished=bool(replies))
        if replies:
            return replies
        done = [sentence(claim) for goal, claim in pursuit.achieved.items() if not isinstance(goal, Visit)]
        return done + self._carry_out(self._safe(self._sought(left)), losses + 1)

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
        with suppress(Halted):
            self._time = self._body.time
        event = Event(kind, self._time, data, pictures or {})
        for listener in self.listeners:
            listener(event)


def _rehearsed(doings: list[str]) -> Result:
    return Result("done", f"I have moved nothing. I would {', then '.join(doings) or 'have nothing to do'}.")
