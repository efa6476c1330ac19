"""Plays motions on the robot, feeling all the while for a bump, a slip or a stop."""

import threading

import numpy as np

from sayso.action.paths import Paths, Waypoint
from sayso.action.relief import Relief
from sayso.core.errors import Interrupted, Stopped, Unsafe
from sayso.core.geometry import Array, thinned, transform
from sayso.core.limits import BUMPED
from sayso.core.robot import Command, Robot
from sayso.core.scene import EMPTY_HAND, Grip, Scene, Thing
from sayso.core.skills import Outcome
from sayso.models.body import body_model

CHUNK = 0.1  # s
SEAM = 0.002  # rad: a motion must start this near to where the last one ended
SLIPPED = "it slipped from the fingers"
SQUEEZE_TIME = 0.15  # s: the grip has reached its force by then
OBSTACLE_MARGIN = 0.004  # m
NO_WAY = "the arm has no clear way there"
STUDY_DISTANCE = 0.24  # m: from the camera to the thing


class Arm:
    def __init__(self, robot: Robot, stop: threading.Event) -> None:
        self.spec = robot.spec
        self.paths = Paths(body_model(robot.spec))
        self._robot, self._stop = robot, stop
        felt = robot.observe()
        self.opening = 0.0 if felt.squeezing else felt.opening  # as last commanded
        self.angles = self._measured()  # where the last command left it, which is where the next must start

    @property
    def T_base_tool(self) -> Array:
        return np.asarray(body_model(self.spec).tool(self._measured()[None])[0])

    @property
    def holding(self) -> bool:
        return self.opening == 0 and self._robot.observe().opening > EMPTY_HAND

    @property
    def stowed(self) -> bool:
        return self.spec.base is not None and bool(np.abs(self.angles - self.spec.base.stowed).max() < 0.01)

    def halt(self) -> None:
        """Brake, and take up from wherever that leaves the arm. Somebody else's work is not for it to stop."""
        if not self._robot.observe().taken:
            self._robot.stop()
        self.angles = self._measured()

    def check_stop(self) -> None:
        if self._stop.is_set():
            raise Stopped

    def play(self, motion: Array, opening: float | None = None) -> Outcome:
        """`opening` is set on the way; without it the fingers stay as they are."""
        if np.abs(motion[0] - self.angles).max() > SEAM:  # a bump has shifted it since this was planned
            return Outcome(False, BUMPED)
        carrying = opening is None and self.holding
        self.opening = self.opening if opening is None else opening
        ticks = round(CHUNK * self.spec.control_rate)
        for start in range(0, len(motion), ticks):
            self.check_stop()
            chunk = motion[start : start + ticks]
            try:
                self._robot.send(Command(chunk, np.full(len(chunk), self.opening), more=start + ticks < len(motion)))
            except (Interrupted, Unsafe) as error:
                self.halt()
                return Outcome(False, str(error))
            self.angles = chunk[-1]
            if carrying and self._robot.observe().opening < EMPTY_HAND:
                self.halt()
                return Outcome(False, SLIPPED)
        return Outcome(True)

    def set_fingers(self, opening: float) -> None:
        """Hold still for as long as they need."""
        travel = max(abs(now - opening) for now in (self.opening, self._robot.observe().opening))
        self.pause(travel / self.spec.gripper.max_speed + SQUEEZE_TIME, opening)

    def pause(self, seconds: float, opening: float | None = None) -> None:
        self.play(np.tile(self.angles, (round(seconds * self.spec.control_rate), 1)), opening)

    def release(self, width: float, slack: float) -> None:
        """`width` is the thing's before it was squeezed."""
        self.set_fingers(min(max(self._robot.observe().opening, width) + slack, self.spec.gripper.max_opening))

    def rest(self, scene: Scene) -> Outcome:
        """Go to where the cameras see everything."""
        if np.abs(self.angles - self.spec.rest).max() < 0.01:
            return Outcome(True)
        outcome = self.go(self.spec.rest, scene)
        return outcome if outcome.ok else self.go(self.spec.rest, scene)  # a brush on the way out need not strand it

    def peer_at(self, thing: Thing, slant: float, scene: Scene) -> Outcome:
        """Bring the wrist's camera near a thing, looking down on it from `slant` radians off the vertical."""
        body = body_model(self.spec)
        links = body.links(self.spec.rest[None])
        bearing = float(np.arctan2(thing.xy[1], thing.xy[0]))
        distance = STUDY_DISTANCE + max(thing.height, thing.size[0]) / 2
        for camera in (camera for camera in self.spec.cameras if camera.depth and body.moves(camera.link)):
            T_tool_camera = (
                np.linalg.inv(links[self.spec.gripper.tool_link][0]) @ links[camera.link][0] @ camera.T_link_camera
            )
            for yaw, tilt in ((0.0, slant), (np.pi / 2, slant), (-np.pi / 2, slant), (0.0, slant / 2)):
                facing = Waypoint(np.zeros(3), bearing + yaw, tilt)
                aim = transform(facing.T_base_tool @ T_tool_camera, np.array([0.0, 0.0, distance]))
                if (outcome := self.go(Waypoint(thing.centre - aim, facing.yaw, tilt), scene)).reason != NO_WAY:
                    return outcome
        return Outcome(False, NO_WAY)

    def _measured(self) -> Array:
        return self._robot.observe().joints.clip(self.spec.lower, self.spec.upper)

    def go(self, goal: Waypoint | Array, scene: Scene) -> Outcome:
        load = None if scene.grip is None else load_of(scene.grip)
        opening = self._robot.observe().opening
        motion = self.paths.over(
            self.angles, goal, Relief(scene.things.values(), OBSTACLE_MARGIN), opening, load, fitted=False
        )
        return Outcome(False, NO_WAY) if motion is None else self.play(motion)


def load_of(grip: Grip) -> Array:
    """Points that bound a held thing, in the tool's frame."""
    thing = grip.thing
    ring = np.vstack([thinned(thing.outline, 16), thing.xy])
    corners = np.vstack([np.column_stack([ring, np.full(len(ring), z)]) for z in (thing.bottom, thing.top)])
    return transform(np.linalg.inv(grip.T_base_tool), corners)
