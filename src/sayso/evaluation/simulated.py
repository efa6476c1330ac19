"""Episodes in a simulation, judged on its truth."""

import numpy as np

from sayso.envs.dialogues import make_dialogue
from sayso.envs.judging import BYSTANDER, Positions
from sayso.envs.simulation import Simulation
from sayso.envs.tasks import make_task
from sayso.evaluation.episodes import Candidate, Episode, Settings


def run_task(family: str, seed: int, settings: Settings) -> Episode:
    task = make_task(family, seed, settings.wordings, settings.meshes)
    with Simulation(task.world, seed, settings.noise, meddle_after=1 + seed % max(task.moves, 1)) as sim:
        before, candidate = _positions(sim), Candidate(sim.robot, settings)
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
    with Simulation(dialogue.world, seed, settings.noise) as sim:
        candidate = Candidate(sim.robot, settings)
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
