"""Drives the base and turns the head, a fifth of a second at a time, looking all the while."""

from collections import deque
from collections.abc import Callable

import numpy as np

from sayso.action.arm import Arm
from sayso.action.gaze import Gaze, Glance
from sayso.action.routes import Routes
from sayso.action.stances import ARRIVING, GIVING_WAY, Stance
from sayso.action.steering import free_run, obstacles, pursue, turning
from sayso.core.errors import Interrupted
from sayso.core.floor_map import Lookout
from sayso.core.geometry import Array, bearing, length, wrapped
from sayso.core.grids import CELL, distance_from
from sayso.core.robot import LIDAR, BaseSpec, Command, Robot
from sayso.core.skills import Outcome

STEP = 0.2  # s
REPLAN = 2.0  # s
LOOK_AHEAD = 1.5  # s: the longest that it drives without a look where it is going
BROWSING = 0.35  # m/s, while there is more to look at from here
ARRIVED = 0.05  # m
PATIENCE = 6.0  # s of standing still, for somebody to move out of the way
SECOND_THOUGHTS = 3  # times on one trip that it gives way, or goes to see whether an obstacle is still there
NO_ROUTE, STUCK = "there is no way there", "the way stayed blocked"

Aim = Callable[[Routes], Array | None]  # picks where to go, given what can be reached


class Driver:
    def __init__(self, robot: Robot, base: BaseSpec, arm: Arm, lookout: Lookout) -> None:
        self.base, self.bearings = base, lookout.bearings
        self.gaze = Gaze(base, self.bearings)
        self._robot, self._arm, self._lookout = robot, arm, lookout
        self._feel()
        self._posture = self._state.posture.clip(base.lower, base.upper)
        self._glance: Glance | None = None
        self._looked_ahead = -np.inf
        self._trodden: deque[Array] = deque(maxlen=400)  # where it, and anybody else, has lately gone

    def routes(self, bold: bool = False, hopeful: bool = False) -> Routes:
        return Routes(self.bearings, self.base.radius, bold, hopeful)

    def travel(self, aim: Aim, bold: bool = False, until: Callable[[], bool] = lambda: False) -> Outcome:
        """Until it arrives, or `until` says so; and then it may still be rolling."""
        doubted: list[Array] = []
        for _ in range(SECOND_THOUGHTS):
            if (outcome := self._follow(aim, bold, until)).ok:
                return outcome
            if outcome.reason == STUCK:
                self.give_way(self.bearings.place[:2].copy(), until)
                continue
            routes = self.routes(bold, hopeful=True)
            pinch = None if (goal := aim(routes)) is None or not routes.reaches(goal) else routes.pinch(goal)
            if pinch is None or (times := sum(length(pinch[0] - old) < 0.7 for old in doubted)) > 1:
                return outcome
            if times:
                self.give_way(pinch[0], until)
            doubted.append(pinch[0])
            self._follow(Stance(pinch[1][None], ARRIVING), bold, until)
            self.take(Glance(self.base.wide, pinch[0]))
        return self._follow(aim, bold, until)

    def give_way(self, point: Array, until: Callable[[], bool] = lambda: False) -> None:
        """Whoever is there may have nowhere to go until it steps aside, off the beaten track, and lets them by."""
        self._follow(Stance(point[None], GIVING_WAY, shunned=np.array([point, *self._trodden])), False, until)
        for step in range(round(2 * PATIENCE / STEP)):
            coming = (
                np.linalg.norm(self.bearings.movers - point, axis=1) < length(self.bearings.place[:2] - point) + 0.5
            )
            if until() or (step * STEP > PATIENCE / 2 and not coming.any()):
                break
            self._step(np.zeros(2))

    def _follow(self, aim: Aim, bold: bool, until: Callable[[], bool]) -> Outcome:
        way, planned, progressed, started, furthest = None, -np.inf, self.time, self.time, 0.0
        self._feel(LIDAR)
        mark = self.bearings.place[:2].copy()
        while not until():
            here = self.bearings.place[:2]
            if self.time - planned > (REPLAN if way is not None and self._clear(way) else 0.7):
                routes, planned = self.routes(bold), self.time
                goal = aim(routes)
                way = None if goal is None or not routes.reaches(goal) else routes.to(goal)
                furthest = max(furthest, 0 if way is None else len(way) * CELL)
            if length(here - mark) > 0.3:
                mark, progressed = here.copy(), self.time
            if (
                self.time - progressed > PATIENCE * (1 if way is None else 3)
                or self.time - started > 120 + 30 * furthest
            ):
                self.brake()
                return Outcome(False, NO_ROUTE if way is None else STUCK)
            if way is None:
                self._glance = self._glance or self.gaze.around(self._posture[1])
                self._step(np.zeros(2))
            elif length(way[-1] - here) < ARRIVED:
                self.brake()
                break
            else:
                way = way[np.linalg.norm(way[:20] - here, axis=1).argmin() :]
                self._step(pursue(self.bearings, self.base, way, self._watch(way)))
        return Outcome(True)

    def look_round(self) -> None:
        """Standing still, until nothing more is worth a glance."""
        self.brake()
        self._feel(LIDAR)
        while glance := self.gaze.around(self._posture[1]):
            self.take(glance)

    def take(self, glance: Glance) -> None:
        self._glance = glance
        while self._glance:
            self._step(np.zeros(2))

    def face(self, point: Array) -> None:
        for _ in range(round(8 / STEP)):
            place = self.bearings.place
            if abs(error := wrapped(bearing(point[:2] - place[:2]) - place[2])) < 0.02:
                break
            self._step(np.array([0.0, turning(self.base, error)]))
        self.brake()

    def creep(self, distance: float) -> None:
        """Straight on or back, as far as there is room."""
        start = self.bearings.place[:2].copy()
        for _ in range(round(6 / STEP)):
            run = free_run(self.bearings, obstacles(self.bearings), self.base.radius, 0.0, distance < 0)
            if (left := min(abs(distance) - length(self.bearings.place[:2] - start), run)) < 0.012:
                break
            self._step(np.array([np.copysign(min(0.25, 2.5 * left), distance), 0.0]))
        self.brake()

    def lift_to(self, height: float) -> None:
        self._posture[0] = np.clip(height, self.base.lower[0], self.base.upper[0])
        for _ in range(round(8 / STEP)):
            if abs(self._state.posture[0] - self._posture[0]) < 0.0004:
                break
            self._step(np.zeros(2))

    @property
    def lift(self) -> float:
        return float(self._state.posture[0])

    def brake(self) -> None:
        self._feel()
        while self._state.velocity.any():
            self._step(np.zeros(2))

    def _watch(self, way: Array) -> float:
        """Choose the next glance, and give the speed that is safe on what has been seen."""
        floor, here = self.bearings.floor, self.bearings.place[:2]
        ahead = self.gaze.along(way)
        if self._glance is None:
            overdue = self.time - self._looked_ahead > LOOK_AHEAD and length(way[-1] - here) > 0.5
            self._glance = ahead or (Glance(self.base.wide, way[:35][-1]) if overdue else None)
            self._looked_ahead = self.time if self._glance else self._looked_ahead
            self._glance = self._glance or self.gaze.around(self._posture[1])
        if ahead and length(ahead.point - here) < 1.0:
            return 0.0
        unsearched = self._glance is not None and self._glance.camera is self.base.narrow
        return BROWSING if unsearched or not floor.seen[floor.grid.index(way[:25][-1])] else np.inf

    def _clear(self, way: Array) -> bool:
        nearby = self.bearings.floor.part(self.bearings.place[:2], 3.5)
        gaps = distance_from(nearby.blocked)[nearby.grid.index(way[8:60])]
        return bool(gaps.min(initial=np.inf) > self.base.radius - 0.01)

    def _step(self, speeds: Array) -> None:
        self._arm.check_stop()
        glance, base = self._glance, self.base
        if glance:
            place = self.bearings.place
            foreseen = place + STEP * np.array([*speeds[0] * np.array([np.cos(place[2]), np.sin(place[2])]), speeds[1]])
            self._posture[1:] = glance.angles(base, foreseen)
        ticks = round(STEP * self._arm.spec.control_rate)
        held = np.tile(self._arm.angles, (ticks, 1)), np.full(ticks, self._arm.opening)
        speeds = speeds.clip(-base.max_velocity, base.max_velocity)
        try:
            self._robot.send(Command(*held, speeds, self._posture.copy(), more=bool(speeds.any())))
        except Interrupted:
            self._arm.halt()
        self._feel(LIDAR)
        self._trodden.extend([*self.bearings.movers[:1], *[self.bearings.place[:2].copy()] * bool(speeds[0])])
        if glance:
            pan, tilt = glance.angles(base, self.bearings.place) - self._state.posture[1:]
            if abs(wrapped(pan)) < (0.3 if glance.camera is base.wide else 0.05) and abs(tilt) < 0.05:
                self._feel(glance.camera.name)
                self.gaze.taken(glance)
                self._glance = None

    def _feel(self, *sensors: str) -> None:
        observation = self._robot.observe(sensors)
        assert observation.base
        self.time, self._state = observation.time, observation.base
        self._lookout.take_in(observation)
