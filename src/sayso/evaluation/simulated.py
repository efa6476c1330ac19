"""Episodes in a simulation, judged on its truth."""

import numpy as np

from sayso.core.robot_config import read_config
from sayso.core.robot_specs import spec_of
from sayso.envs.dialogues import make_dialogue
from sayso.envs.judging import BYSTANDER, Positions
from sayso.envs.simulation import Simulation
from sayso.envs.tasks import make_task
from sayso.envs.world import WORK_AREA
from sayso.evaluation.episodes import Episode, Settings
from sayso.evaluation.links import candidate_in


def run_task(family: str, seed: int, settings: Settings) -> Episode:
    area = spec_of(read_config(settings.config)).work_area if settings.config else WORK_AREA
    task = make_task(family, seed, settings.wordings, settings.meshes, area)
    meddling = 1 + seed % max(task.moves, 1)
    with (
        Simulation(task.world, seed, settings.noise, config=settings.config, meddle_after=meddling) as sim,
        candidate_in(sim, settings) as candidate,
    ):
        before = _positions(sim)
        result = candidate.do(task.request)
        sim.settle()
        after = _positions(sim)
        met = task.met(before, after, sim.touching_robot())
        success = met and (result.status == "done" if task.moves else result.stage == "ground")
        # Having moved the wrong things and none of the right ones is a misreading; anything else, a faulty check.
        moved = {name for name in before if np.linalg.norm(after[name] - before[name]) > BYSTANDER}
        blame = "ground" if moved and not moved & task.concerns else "check"
        return candidate.episode(family, seed, success, blame, sim.mishaps)


def run_dialogue(family: str, seed: int, settings: Settings) -> Episode:
    dialogue, success = make_dialogue(family, seed, settings.wordings), True
    with Simulation(dialogue.world, seed, settings.noise) as sim, candidate_in(sim, settings) as candidate:
        for exchange in dialogue.exchanges:
            before, started = _positions(sim), sim.time
            result = candidate.do(exchange.request)
            moved_first = result.status == "refused" and sim.time > started
            sim.settle()
            if not (success := exchange.met(result, before, _positions(sim)) and not moved_first):
                break
        return candidate.episode(family, seed, success, "say", sim.mishaps)


def _positions(sim: Simulation) -> Positions:
    return {name: np.array(position) for name, position in sim.object_positions().items()}
