"""Collision-checked motions of a hand that points down: up, over whatever is between, and down."""

from dataclasses import dataclass

import numpy as np

from sayso.action.kinematics import solve
from sayso.action.relief import Relief
from sayso.action.timing import timed
from sayso.core.errors import BadInput
from sayso.core.geometry import Array, length, pointing_down, pose, spaced, transform
from sayso.models.body import BodyModel

TRAVEL_SPEED, VERTICAL_SPEED, TOUCH_SPEED = 0.55, 0.3, 0.1  # m/s, of the tool
UNFOLDING = 0.5  # rad/s
TOUCH = 0.015  # m: the last of a descent and the first of a rise, which are slow
HEADROOM = 0.05  # m: above what is crossed; rounding a corner uses about half
HAND = (0.12, 0.1)  # m: the radius and height, from the tool frame, within which the body is the hand
PLUMB = (0.012, 0.002)  # m that a rise may stray sideways: with five joints, which must lean, and with more
BODY_MARGIN = 0.006  # m


@dataclass(frozen=True, eq=False)
class Waypoint:
    position: Array
    yaw: float
    pitch: float = 0.0

    @property
    def T_base_tool(self) -> Array:
        return pose(self.position, pointing_down(self.yaw, self.pitch))

    def at_height(self, z: float) -> "Waypoint":
        return Waypoint(np.append(self.position[:2], z), self.yaw, self.pitch)


class Paths:
    def __init__(self, body: BodyModel) -> None:
        self._body = body
        self.span = self._span()

    def _span(self) -> tuple[float, float]:
        """The least and greatest distance from the base at which the hand can come down to the table."""
        near, far = self._body.spec.work_area.x
        distances, high = np.arange(0.6 * near, 1.5, 0.01), 0.15 if len(self._body.spec.lower) > 5 else 0.2 * far
        tries = [self.reach([Waypoint(np.array([x, 0, z]), 0.0) for x in distances])[1] for z in (0.02, high)]
        if not len(reached := distances[tries[0] & tries[1]]):
            raise BadInput("the arm cannot point its tool down at the table anywhere: check the config's tool frame")
        return float(reached.min()) + 0.02, float(reached.max())

    def about(self, middle: Waypoint, opening: float) -> Waypoint:
        """Where the tool frame goes, for jaws that are this far open to lie evenly round a point."""
        aside = middle.T_base_tool[:3, 1] * opening / 2 * self._body.spec.gripper.fixed_jaw
        return Waypoint(middle.position - aside, middle.yaw, middle.pitch)

    def where(self, angles: Array) -> Waypoint:
        T = self._body.tool(angles[None])[0]
        yaw = float(np.arctan2(T[0, 1], -T[1, 1]))
        wound = self._body.turns @ (angles - self._body.spec.working)[[0, -1]]  # roughly the yaw, with its whole turns
        return Waypoint(
            T[:3, 3], yaw + 2 * np.pi * round((wound - yaw) / (2 * np.pi)), float(np.arctan2(T[2, 0], -T[2, 2]))
        )

    def reach(self, waypoints: list[Waypoint]) -> tuple[Array, Array]:
        poses, yaws = np.array([point.T_base_tool for point in waypoints]), np.array([point.yaw for point in waypoints])
        return solve(self._body, poses, yaws)

    def straight(self, start: Array, goal: Waypoint, speed: float) -> Array | None:
        """A line of the tool, unchecked: for touching things."""
        return self._through(start, self._line(self.where(start), goal, 0.02, speed), exact=True)

    def over(
        self,
        start: Array,
        goal: Waypoint | Array,
        obstacles: Relief,
        opening: float,
        load: Array | None = None,
        *,
        fitted: bool = True,
    ) -> Array | None:
        """A motion to a waypoint or to joint angles, if one is clear.

        `load` is held points, in the tool's frame. A `fitted` goal is one among things, as a grasp is, where the
        hand's own clearance was settled more finely when it was chosen.
        """
        here, there = self.where(start), goal if isinstance(goal, Waypoint) else self.where(goal)
        hang = self._body.spec.gripper.tip_depth if load is None else max(float(load[:, 2].max()), 0.0)
        track = np.array([point.position[:2] for point, _ in self._line(here, there, 0.02, 1.0)])
        around = np.mgrid[-0.11:0.111:0.01, -0.11:0.111:0.01].reshape(2, -1).T
        crossed = float(obstacles.height(track[:, None] + around[np.linalg.norm(around, axis=1) < 0.11]).max())
        for extra in (0.0, 0.04, -0.025, 0.1):
            cruise = crossed + hang + HEADROOM + extra
            up, down = (
                end.at_height(max(cruise, end.position[2] + TOUCH * 2)) if end.position[2] < cruise + 0.05 else end
                for end in (here, there)
            )
            legs = self._vertical(here, up) + self._line(up, down, 0.06, TRAVEL_SPEED) + self._vertical(down, there)
            motion = self._through(start, legs, None if isinstance(goal, Waypoint) else goal)
            if motion is not None and not self._collides(motion, obstacles, opening, load, fitted):
                return motion
        if isinstance(goal, Waypoint) or abs(self._body.tool(start[None])[0, 2, 2]) > np.cos(0.5):
            return None
        # An arm that was left folded, or anyhow, has no line of the tool to start on.
        motion = timed(self._body.spec, np.array([start, goal]), np.abs(goal - start).max(keepdims=True) / UNFOLDING)
        return None if self._collides(motion, obstacles, opening, load, False) else motion

    def _vertical(self, a: Waypoint, b: Waypoint) -> list[tuple[Waypoint, float]]:
        if a is b:
            return []
        touch = a.at_height(min(a.position[2], b.position[2]) + TOUCH)
        speeds = (TOUCH_SPEED, VERTICAL_SPEED)[:: 1 if a.position[2] < b.position[2] else -1]
        return self._line(a, touch, 0.03, speeds[0]) + self._line(touch, b, 0.03, speeds[1])

    def _line(self, a: Waypoint, b: Waypoint, step: float, speed: float) -> list[tuple[Waypoint, float]]:
        """Waypoints after `a`, each with the least time to get there. A long line bows out round the robot's base."""
        distance = length(b.position - a.position)
        shares = spaced(0, 1, step / max(distance, 0.1 * abs(b.yaw - a.yaw), 1e-6))[1:]
        nearest = min(length(a.position[:2]), length(b.position[:2]))
        points = []
        for share in shares:
            position = a.position + share * (b.position - a.position)
            position[:2] *= max(1.0, min(nearest, 0.3) / max(length(position[:2]), 1e-6))
            point = Waypoint(position, a.yaw + share * (b.yaw - a.yaw), a.pitch + share * (b.pitch - a.pitch))
            points.append((point, distance / len(shares) / speed))
        return points

    def _through(
        self, start: Array, legs: list[tuple[Waypoint, float]], end: Array | None = None, exact: bool = False
    ) -> Array | None:
        """Unless `exact`, a waypoint on the way that is out of reach is passed as nearly as the arm can."""
        angles, reached = self.reach([point for point, _ in legs])
        if end is not None:
            angles[-1], reached[-1] = end, True
        knots = np.vstack([start, angles])
        if not (reached.all() if exact else reached[-1]) or np.abs(np.diff(knots, axis=0)).max() > 1.0:
            return None
        return timed(self._body.spec, knots, np.array([time for _, time in legs]))

    def _collides(self, motion: Array, obstacles: Relief, opening: float, load: Array | None, fitted: bool) -> bool:
        samples = motion[::3]
        skin, tools = self._body.skin(samples, opening), self._body.tool(samples)
        if load is not None:
            skin = np.concatenate([skin, np.array([transform(T, load) for T in tools])], axis=1)
        tips = tools[:, :3, 3]
        ends = tips[[0, -1] if fitted else [0], :2]
        vertical = np.linalg.norm(tips[:, None, :2] - ends, axis=2).min(axis=1) < PLUMB[len(motion[0]) > 5]
        offsets = skin - tips[:, None]
        settled = vertical[:, None] & (offsets[..., 2] < HAND[1]) & (np.linalg.norm(offsets[..., :2], axis=2) < HAND[0])
        settled[:, skin.shape[1] - (0 if load is None else len(load)) :] = vertical[:, None]
        return bool(((skin[..., 2] < obstacles.height(skin) + BODY_MARGIN) & ~settled).any())
