"""One judged episode."""

import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sayso.core.events import Event, Result
from sayso.envs.judging import BYSTANDER, Positions
from sayso.envs.simulation import Simulation
from sayso.envs.tasks import Task, make_task


@dataclass(frozen=True)
class Settings:
    """With a family and a seed, all that it takes to repeat an episode."""

    noise: str = "realistic"
    wordings: str = "reporting"
    agent: str = "full"
    llm: str | None = None
    meshes: tuple[Path, ...] = ()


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
    seconds: float
    plan: list[str] = field(default_factory=list)
    mishaps: list[str] = field(default_factory=list)


def run_episode(family: str, seed: int, settings: Settings) -> Episode:
    task = make_task(family, seed, settings.wordings, settings.meshes)
    meddle_after = 1 + seed % max(task.moves, 1)
    events: list[Event] = []
    with Simulation(task.world, seed, settings.noise, meddle_after=meddle_after) as sim:
        before = _positions(sim)
        act = _actor(sim, settings, events)
        started = time.perf_counter()
        crashed = False
        try:
            result = act(task.request)
        except Exception:  # a bug counts as a failure, and does not cost the other episodes
            crashed, result = True, Result("failed", traceback.format_exc())
        seconds = time.perf_counter() - started
        sim.settle()
        after = _positions(sim)
        met = task.met(before, after, sim.touching_robot())
        success = met and result.status == "done" if task.moves else met and result.stage == "ground"
        stage = "crash" if crashed else result.stage or _stage_of_false_claim(task, before, after)
        return Episode(
            family, seed, task.request, result.status, result.reply, success,
            false_claim=result.status == "done" and not success,
            stage=None if success else stage,
            simulated_seconds=round(sim.time, 2), seconds=round(seconds, 2),
            plan=[step["text"] for event in events if event.kind == "plan" for step in event.data["steps"]],
            mishaps=sim.mishaps,
        )  # fmt: skip


def _actor(sim: Simulation, settings: Settings, events: list[Event]) -> Callable[[str], Result]:
    if settings.agent == "idle":  # the judge's own check: it claims everything and moves nothing
        return lambda request: Result("done", "")
    from sayso.agent import Agent

    return Agent(
        sim.robot,
        llm=settings.llm,
        listeners=[events.append],
        affordances=settings.agent != "no-affordances",
        checking=settings.agent != "no-checking",
    ).do


def _positions(sim: Simulation) -> Positions:
    return {name: np.array(position) for name, position in sim.object_positions().items()}


def _stage_of_false_claim(task: Task, before: Positions, after: Positions) -> str:
    """Having moved the wrong things and none of the right ones is a misreading; anything else, a faulty check."""
    moved = {name for name in before if np.linalg.norm(after[name] - before[name]) > BYSTANDER}
    return "ground" if moved and not moved & task.concerns else "check"
