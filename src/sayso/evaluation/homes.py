"""Episodes in homes, judged on the simulation's truth."""

from dataclasses import replace

import numpy as np

from sayso.core.geometry import Array, from_place, length, to_place
from sayso.envs.errands import FAMILIES, FAR_OFF, MINUTES, HomeDraw, home_drawn
from sayso.envs.floors import Floor
from sayso.envs.judging import BYSTANDER
from sayso.envs.simulation import Simulation
from sayso.evaluation.episodes import Candidate, Episode, Settings
from sayso.evaluation.links import candidate_in

NAVIGATION = WAYPOINTS = ("alone", "walker")  # without and with somebody walking about
REACHED, ARRIVED = 1.0, 0.2  # m from an object, and from a point
LONG_DRIVE = 30.0  # m


class _Clock:
    """Stops the agent when its time is up."""

    def __init__(self, sim: Simulation, candidate: Candidate) -> None:
        self._sim, self._candidate, self._deadline = sim, candidate, np.inf
        sim.watch(self._tick)

    def allow(self, objects: int) -> None:
        self._deadline = self._sim.time + 60 * MINUTES * objects

    def _tick(self) -> None:
        if self._sim.time > self._deadline:
            self._candidate.stop()


def run_navigation(family: str, seed: int, settings: Settings) -> Episode:
    draw, name = home_drawn(lambda d: d.far_things(1)[0], family, seed, settings.wordings, family == "walker")
    with Simulation(draw.world, seed, settings.noise) as sim, candidate_in(sim, settings) as candidate:
        target = np.array(sim.object_positions()[name])
        _Clock(sim, candidate).allow(1)
        done = candidate.do(draw.say("reach", a=name)).status == "done"
        success = done and length((target - sim.robot_pose())[:2]) < REACHED and sim.in_view(name)
        return _judged(
            candidate,
            sim,
            family,
            seed,
            success,
            spl=success * _directness(draw.floor.distance(target, REACHED), sim.distance_driven),
        )


def run_waypoints(family: str, seed: int, settings: Settings) -> Episode:
    """The first point is reached with no map, and gives the SPL. More follow, until it has driven 30 m."""
    draw, _ = home_drawn(lambda d: d.far_things(1), family, seed, settings.wordings, family == "walker")
    with Simulation(draw.world, seed, settings.noise) as sim, candidate_in(sim, settings) as candidate:
        success, spl = True, None
        clock = _Clock(sim, candidate)
        while success and sim.distance_driven < LONG_DRIVE:
            point, shortest = _far_point(draw, np.array(sim.robot_pose()))
            clock.allow(1)
            done = candidate.go_to(*to_place(draw.start, point)).status == "done"
            success = done and length(point - sim.robot_pose()[:2]) < ARRIVED
            spl = success * _directness(shortest, sim.distance_driven) if spl is None else spl
        error = length(from_place(draw.start, np.array(candidate.believed_pose()[:2])) - sim.robot_pose()[:2])
        return _judged(candidate, sim, family, seed, success, spl=spl or 0.0, pose_error=error)


def run_errand(family: str, seed: int, settings: Settings) -> Episode:
    draw, orders = home_drawn(FAMILIES[family], family, seed, settings.wordings, walker=seed % 5 == 0)
    with Simulation(draw.world, seed, settings.noise) as sim, candidate_in(sim, settings) as candidate:
        before, success = sim.object_positions(), True
        clock = _Clock(sim, candidate)
        for order in orders:
            clock.allow(order.objects)
            result = candidate.do(order.request)
            sim.settle()
            moved = {
                name
                for name, now in sim.object_positions().items()
                if length(np.subtract(now, before[name])) > BYSTANDER
            }
            if not (
                success := result.status == "done" and order.met(sim, result.reply) and moved <= set(order.concerns)
            ):
                break
        return _judged(candidate, sim, family, seed, success)


def _far_point(draw: HomeDraw, here: Array) -> tuple[Array, float]:
    """A roomy spot a good way off, and how far it is."""
    floor = Floor(draw.world, here)
    spots = floor.grid.points(np.isfinite(floor.ways.costs) & (floor.ways.costs > FAR_OFF) & (floor.clearance > 0.5))
    point = draw.rng.choice(spots)
    return point, floor.distance(point)


def _directness(shortest: float, driven: float) -> float:
    return shortest / max(shortest, driven)


def _judged(candidate: Candidate, sim: Simulation, family: str, seed: int, success: bool, **measures: float) -> Episode:
    mishaps = sim.mishaps + [f"touched {name} at {time:.1f} s" for time, name in sim.collisions]
    episode = candidate.episode(family, seed, bool(success), "check", mishaps)
    return replace(episode, measures={"collisions": float(bool(sim.collisions)), **measures})
