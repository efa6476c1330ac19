"""One judged episode, of any suite."""

import time
import traceback
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from sayso.core.events import Event, Result
from sayso.core.robot import Robot

if TYPE_CHECKING:
    from sayso.agent import Agent
    from sayso.bodies.described import Described


@dataclass(frozen=True)
class Settings:
    """With a family and a seed, all that it takes to repeat an episode."""

    noise: str = "realistic"
    wordings: str = "reporting"
    agent: str = "full"
    llm: str | None = None
    meshes: tuple[Path, ...] = ()
    reasoning: str = "auto"
    config: Path | None = None  # of the arm
    link: Callable[..., object] | None = None  # to run through the bridge, as `links.Link`


@dataclass(frozen=True)
class Episode:
    family: str
    seed: int
    request: str
    status: str
    reply: str
    success: bool
    false_claim: bool  # it said done, and was not
    stage: str | None  # where a failure arose
    simulated_seconds: float
    seconds: float  # of the processor
    looks: int
    steps: int
    plan: list[str] = field(default_factory=list)
    mishaps: list[str] = field(default_factory=list)
    measures: dict[str, float] = field(default_factory=dict)  # averaged in the summary, such as "spl"


class Candidate:
    """The agent that is being judged, and what it has done."""

    def __init__(self, robot: "Robot | Described", settings: Settings) -> None:
        self._events: list[Event] = []
        self._requests: list[str] = []
        self._seconds, self._crashed = 0.0, False
        self._result = Result("done", "")  # the idle agent's: it claims everything and moves nothing
        self._agent = None
        if settings.agent != "idle":
            from sayso.agent import Agent

            self._agent = Agent(
                robot,
                llm=settings.llm,
                reasoning=settings.reasoning,
                listeners=[lambda event: self._events.append(replace(event, pictures={}))],
                affordances=settings.agent != "no-affordances",
                checking=settings.agent != "no-checking",
            )

    def believed_pose(self) -> list[float]:
        return next((event.data["pose"] for event in reversed(self._events) if "pose" in event.data), [0.0] * 3)

    def do(self, request: str) -> Result:
        return self._ask(request, lambda agent: agent.do(request))

    def go_to(self, x: float, y: float) -> Result:
        return self._ask(f"{x:.2f}, {y:.2f}", lambda agent: agent.go_to(x, y))

    def stop(self) -> None:
        if self._agent:
            self._agent.stop()

    def _ask(self, request: str, call: Callable[["Agent"], Result]) -> Result:
        self._requests.append(request)
        started = time.process_time()
        try:
            self._result = call(self._agent) if self._agent else self._result
        except Exception:  # a bug counts as a failure, and does not cost the other episodes
            self._crashed, self._result = True, Result("failed", traceback.format_exc())
        self._seconds += time.process_time() - started
        return self._result

    def episode(self, family: str, seed: int, success: bool, blame: str, mishaps: list[str]) -> Episode:
        """`blame` is the stage that a false claim is put down to."""
        result, kinds, success = (
            self._result,
            Counter(event.kind for event in self._events),
            success and not self._crashed,
        )
        lasted = self._events[-1].time - self._events[0].time if self._events else 0.0
        return Episode(
            family, seed, " / ".join(self._requests), result.status, result.reply, success,
            false_claim=result.status == "done" and not success,
            stage=None if success else "crash" if self._crashed else result.stage or blame,
            simulated_seconds=round(lasted, 2), seconds=round(self._seconds, 2),
            looks=kinds["look"] + kinds["study"], steps=kinds["outcome"],
            plan=[step["text"] for event in self._events if event.kind == "plan" for step in event.data["steps"]],
            mishaps=mishaps,
        )  # fmt: skip
