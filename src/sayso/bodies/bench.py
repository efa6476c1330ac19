"""Work at a surface. The lift brings the arm's base level with it, and from there it is a tabletop."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial import KDTree

from sayso.action.arm import SLIPPED, Arm, load_of
from sayso.action.carry import Carry
from sayso.action.driver import Driver
from sayso.action.paths import Waypoint
from sayso.brain.goals import Goal, Inside, OnTop
from sayso.brain.language import Step
from sayso.core.geometry import Array, length
from sayso.core.grids import distance_from
from sayso.core.robot import Robot
from sayso.core.scene import Grip, Scene, Thing
from sayso.core.skills import Destination, Outcome, Region, SkillCall
from sayso.models.body import body_model
from sayso.perception.clouds import View
from sayso.perception.eyes import Eyes

BACK_OFF = 0.14  # m, before the lift goes down
CLEAR = 0.0007  # m: it errs on the high side, so that the fingertips do not scrape
FOUND = 0.07  # m: from where the head saw a thing to the edge of what the wrist sees
_STEP = 0.01  # m
_REACH = np.moveaxis(np.mgrid[0.3:0.86:_STEP, -0.36:0.36:_STEP, 0:1], 0, -1)[:, :, 0]  # points on the surface
OVER_THE_RIM = (0.03, 0.24)  # m back from the middle of a bin and up: from there the camera sees all of its bottom
AT_HAND = 0.1  # m from the tool: the wrist sees nothing this near, if the hand is empty
FINGER_MARGIN = 0.012  # m: but for its own fingertips
ASIDE = 1.3  # rad
UNSEEN, STUCK = "I did not see it there afterwards", "it stuck to the fingers"


class Bench:
    def __init__(self, robot: Robot, arm: Arm, driver: Driver) -> None:
        self.arm, self._driver, self._eyes = arm, driver, Eyes(robot, naming=False)
        self._carry = Carry(arm, self._eyes)
        self._camera_error: float | None = None

    @property
    def scene(self) -> Scene:
        return self._eyes.scene

    @property
    def view(self) -> View:
        return self._eyes.views[0]

    @property
    def holding(self) -> bool:
        if self.scene.grip and not self.arm.holding:
            self._eyes.let_go(None)
        return self.scene.grip is not None

    def set_up(self, level: float, posture: Waypoint | None = None) -> None:
        """The map gives the level to a centimetre or so. The wrist's camera, checked on the floor, does the rest."""
        driver, eyes = self._driver, self._eyes
        eyes.forget()
        self._camera_error = eyes.sag(driver.lift) if self._camera_error is None else self._camera_error
        driver.lift_to(level)
        self.arm.go(posture or self.arm.spec.rest, self.scene)
        driver.lift_to(driver.lift - eyes.sag() + self._camera_error + CLEAR)
        eyes.look()

    def look(self, posture: Waypoint | None = None) -> Scene:
        self.arm.go(posture or self.arm.spec.rest, self.scene)
        return self._eyes.look()

    def pack_up(self) -> bool:
        """Whether the arm is now stowed and low, as it must be for driving."""
        arm, base = self.arm, self._driver.base
        stowed = arm.stowed or arm.go(base.stowed, self.scene).ok
        if not stowed:  # what it remembers may be in the way of an arm that is not
            self._eyes.forget()
            stowed = arm.go(base.stowed, self._eyes.look()).ok
        if stowed and self._driver.lift > base.lower[0] + 0.01:
            self._driver.creep(-BACK_OFF)
            self._driver.lift_to(base.lower[0])
        return bool(stowed)

    def pick(self, xy: Array) -> Outcome:
        if (thing := self._thing_at(xy)) is None:
            return Outcome(False, "I could not make it out from above")
        scene = self.scene
        if parts := [thing.id, *thing.on] * bool(thing.on) or [other.id for other in scene.resting_on(thing.id)]:
            # The head saw one thing here, so these are its top and its body, with the neck hidden from above.
            top = max((scene[id] for id in parts), key=lambda part: part.top)
            thing = replace(top, bottom=0.0, on=())
            scene = replace(scene, things={**scene.without(top.on).things, thing.id: thing})
        can = self._carry.affordance(SkillCall("carry", thing.id, None), scene)
        outcome = can.run() if can.run else Outcome(False, can.reason)
        self.arm.rest(self.scene)
        return Outcome(False, SLIPPED) if outcome.ok and not self.holding else outcome

    def place(self, xy: Array, onto_thing: bool) -> tuple[Outcome, Array | None]:
        """Near a point, or in or on the thing that is there. Also gives where it then saw what it had held."""
        assert self.scene.grip
        grip, held = self.scene.grip, self.scene.grip.thing
        goal: Goal | None = None
        if onto_thing:
            if (support := self._thing_at(xy)) is None:
                return Outcome(False, "I could not make out the place for it from above"), None
            goal = (Inside if support.cavity else OnTop)(thing=held.id, step=Step("put"), anchors=(support.id,))
        elif (middle := self._hollow_at(xy)) is not None:
            return self._drop(middle)
        destination = goal.destination(self.scene, 0) if goal else Destination("there", self._open_space(xy, held))
        if not self.holding:
            return Outcome(False, SLIPPED), None
        can = self._carry.affordance(SkillCall("carry", held.id, destination), self.scene)
        outcome = can.run() if can.run else Outcome(False, can.reason)
        if self.holding:
            return outcome, None
        expected, others = self.scene.get(held.id), set(self.scene.things) - {held.id}
        news = [thing for thing in self.look() if thing.seen and thing.id not in others]
        if self._stuck(grip):
            return Outcome(False, STUCK), None
        there = [new for new in news if new.id == held.id or (expected and length(new.xy - expected.xy) < FOUND)]
        if (thing := max(there, key=lambda new: len(new.points), default=None)) is None:
            return Outcome(False, UNSEEN), None
        met = goal is None or goal.met(self.scene)
        return Outcome(met, "" if met else "it landed elsewhere"), thing.centre

    def _stuck(self, grip: Grip) -> bool:
        """After a release and a look. What has stayed on a finger is gripped again."""
        points = self.view.points[::2, ::2][self.view.depth[::2, ::2] > 0]
        near = points[np.linalg.norm(points - self.arm.T_base_tool[:3, 3], axis=1) < AT_HAND]
        own = body_model(self.arm.spec).covers(near, self.arm.angles, self.arm.opening, FINGER_MARGIN)
        if stuck := bool((~own).sum() > 200):
            self.arm.set_fingers(0.0)
            self._eyes.forget()
            self._eyes.grasped(grip)
        return stuck

    def _thing_at(self, xy: Array) -> Thing | None:
        near = [thing for thing in self.scene.things.values() if length(thing.xy - xy) < min(thing.radius, 0.1) + FOUND]
        return min(near, key=lambda thing: length(thing.xy - xy), default=None)

    def _open_space(self, xy: Array, held: Thing) -> Region:
        """Bare surface, with room for the thing whichever way it is turned."""
        views = self._both_sides(self.arm.paths.where(self.arm.angles))
        bare = np.pad(np.any([np.abs(view.beyond(_REACH)) < 0.006 for view in views], axis=0), 1)
        room = distance_from(~bare, _STEP)[1:-1, 1:-1]
        depths = room - min(held.radius + 0.01, max(0.85 * room.max(), 0.6 * held.radius))

        def depth(points: Array) -> Array:
            cells = np.rint((points - _REACH[0, 0, :2]) / _STEP).astype(int).clip(0, np.subtract(room.shape, 1))
            return np.asarray(depths[cells[..., 0], cells[..., 1]])

        return Region(xy, depth, 0.2)

    def _both_sides(self, posture: Waypoint) -> list[View]:
        """The last view, and one with the hand turned, so that what it holds hides something else."""
        last = self.view
        self.look(replace(posture, yaw=ASIDE, pitch=0.0))
        return [last, self.view]

    def _hollow_at(self, xy: Array) -> Array | None:
        """The middle of the opening, if the point is inside a rim with nothing under it for some way down."""
        points = self.view.points[::3, ::3][self.view.depth[::3, ::3] > 0]
        distances = np.linalg.norm(points[:, :2] - xy, axis=1)
        rim = points[(np.abs(points[:, 2]) < 0.06) & (distances < 0.36), :2]
        walls = points[(points[:, 2] > 0.1) & (points[:, 0] > xy[0] - 0.2) & (distances > 0.15), :2]
        rim = rim[KDTree(walls).query(rim, distance_upper_bound=0.02)[0] > 0.02]
        if len(rim) < 100 or (np.linalg.norm(rim - xy, axis=1) < 0.05).sum() > 20:
            return None
        middle, sides, _ = cv2.minAreaRect(rim)
        within = points[(np.linalg.norm(points[:, :2] - middle, axis=1) < 0.35 * min(sides)) & (points[:, 2] < 0.02), 2]
        deep = (within < -0.06).sum() > len(within) / 2  # and not just hidden by what is in the hand
        return np.array(middle) if deep and min(sides) > 0.2 and length(middle - xy) < 0.16 else None

    def _drop(self, middle: Array) -> tuple[Outcome, Array | None]:
        """It has been seen to go in if the hand is empty, and something lies on the bottom that did not before."""
        assert self.scene.grip
        arm, grip = self.arm, self.scene.grip
        hang = float(load_of(grip)[:, 2].max())
        overhead = Waypoint(np.append(middle - (OVER_THE_RIM[0], 0), max(OVER_THE_RIM[1], hang + 0.05)), 0.0)
        self._eyes.forget()
        before = self._both_sides(overhead)
        rims = [thing.id for thing in self.scene.things.values() if thing.top < 0.03]
        if not (outcome := arm.go(Waypoint(np.append(middle, hang + 0.05), 0.0), self.scene.without(rims))).ok:
            return outcome, None
        if not self.holding:
            return Outcome(False, SLIPPED), None
        arm.set_fingers(arm.spec.gripper.max_opening)
        self._eyes.let_go(None)
        arm.pause(0.8)
        self._eyes.forget()
        self.look(overhead)
        if self._stuck(grip):
            return Outcome(False, STUCK), None
        points = self.view.points[::2, ::2][self.view.depth[::2, ::2] > 0]
        points = points[(np.linalg.norm(points[:, :2] - middle, axis=1) < 0.26) & (points[:, 2] < -0.06)]
        gaps = np.array([view.nearest(7).beyond(points) for view in before])
        below = np.linalg.norm(points[:, :2] - middle, axis=1) < 0.1  # which the thing in the hand may have hidden
        lumps = below & (points[:, 2] > np.percentile(points[below, 2], 10) + 0.008) if below.any() else below
        risen = points[((gaps > 0.008).any(axis=0) | lumps) & ~(np.abs(gaps) < 0.004).any(axis=0)]
        return (Outcome(True), risen.mean(axis=0)) if len(risen) > 20 else (Outcome(False, UNSEEN), None)
