"""The skill of sliding a thing along the table, a stretch at a time."""

from dataclasses import replace
from functools import partial

import numpy as np

from sayso.action.arm import NO_WAY, OBSTACLE_MARGIN, Arm
from sayso.action.paths import Waypoint
from sayso.action.placements import OVERHANG, footprint
from sayso.action.relief import Relief, grid, hand
from sayso.core.geometry import Array, length, pose, spaced, turn
from sayso.core.scene import Scene, Senses, Thing
from sayso.core.skills import Affordance, Outcome, Region, SkillCall, hindrance

SPEED = 0.1  # m/s
STRETCH = 0.12  # m: a pushed thing strays, so look again after this much
SHOVE = 0.07  # m
RUN_UP = 0.012  # m
HEIGHT = 0.012  # m: of the tool above the table, so that the thing slides rather than tips
LANE_MARGIN = 0.006  # m
STEP = 0.02  # m: of the grid on which a way round other things is found


class Push:
    def __init__(self, arm: Arm, senses: Senses) -> None:
        self._arm, self._senses, self._gripper = arm, senses, arm.spec.gripper

    def affordance(self, call: SkillCall, scene: Scene) -> Affordance:
        thing, destination = scene[call.thing], call.destination
        if destination is None or destination.support is not None or thing.on or thing.inside:
            return Affordance(0, "a push cannot lift it")
        if hindered := hindrance(thing.id, scene):
            return hindered
        if scene.grip:
            return Affordance(0, "it is in the hand")
        if thing.height > 2 * thing.size[1]:
            return Affordance(0, "a push would tip it over")
        others = Relief((other for other in scene if thing.id not in (other.id, other.inside)), LANE_MARGIN)
        underside = footprint(thing) + np.append(thing.xy, 0.001)
        shifts = self._shifts(thing, destination.region, underside, others, scene)
        refusal = None
        for shift in shifts[:8]:
            stroke = self._stroke(thing, shift, others, scene)
            if stroke.run:
                return stroke
            refusal = refusal or stroke
        if destination.rough and (shove := self._shove(thing, scene)):
            return shove
        direct = destination.region.best - thing.xy
        blockers = others.touched(underside + spaced(0, 1, 0.05)[:, None, None] * np.append(direct, 0))
        if refusal and (refusal.blockers or not blockers):
            return refusal
        return Affordance(0, f"the {scene[blockers[0]].name} is in the way of a push" if blockers else NO_WAY, blockers)

    def _shove(self, thing: Thing, scene: Scene) -> Affordance | None:
        """Break up a pack that no finger fits into, by sliding this thing and those ahead of it along its edge."""
        for yaw in thing.yaw + np.arange(4) * np.pi / 2:
            way, across = turn(yaw)[:2, :2].T
            offsets = {other.id: other.xy - thing.xy for other in scene}
            lane = {
                id
                for id, offset in offsets.items()
                if offset @ way > -0.01 and abs(offset @ across) < 0.7 * thing.size[1]
            }
            if (
                scene.work_area.grown(OVERHANG / 2)
                .contains(np.array([scene[id].xy + SHOVE * way for id in lane]))
                .all()
            ):
                stroke = self._stroke(
                    thing, SHOVE * way, Relief(other for other in scene if other.id not in lane), scene, edgewise=True
                )
                if stroke.run:
                    return replace(stroke, probability=0.3)
        return None

    def _shifts(self, thing: Thing, region: Region, underside: Array, others: Relief, scene: Scene) -> list[Array]:
        """Straight, clear pushes that shorten the way left to go round other things; the best first."""
        area = scene.work_area.grown(OVERHANG)
        xs, ys = (np.arange(-60, 61) * STEP + centre for centre in thing.xy)
        xs, ys = xs[(xs > area.x[0]) & (xs < area.x[1])], ys[(ys > area.y[0]) & (ys < area.y[1])]
        spots = grid(xs, ys, 0)[:, :2].reshape(len(ys), len(xs), 2)
        blocked = others.height(spots[:, :, None] - thing.xy + underside[::2, :2]).any(axis=2)
        left = np.where(region.depth(spots) > 0, 2 * np.linalg.norm(spots - region.best, axis=2), np.inf)
        for _ in range(len(xs) + len(ys)):
            padded = np.pad(np.where(blocked, np.inf, left), 1, constant_values=np.inf)
            left = np.min(
                [
                    np.roll(padded, (dy, dx), (0, 1))[1:-1, 1:-1] + STEP * np.hypot(dx, dy)
                    for dx in (-1, 0, 1)
                    for dy in (-1, 0, 1)
                ],
                axis=0,
            )
        shifts, left = (spots - thing.xy)[~blocked], left[~blocked]
        distances = np.linalg.norm(shifts, axis=1)
        now = left[distances.argmin()] if len(left) else 0.0
        useful = np.flatnonzero((distances > 0) & (distances < STRETCH) & (left < now - STEP / 2))
        ranked = [shifts[index] for index in useful[np.argsort(left[useful] + 0.3 * distances[useful])]]
        if STEP / 4 < length(direct := region.best - thing.xy) < STRETCH:
            ranked.insert(0, direct)
        lanes = spaced(0.3, 1, 0.15)[:, None, None]
        return [shift for shift in ranked if not others.height(underside[:, :2] + lanes * shift).any()]

    def _stroke(self, thing: Thing, shift: Array, others: Relief, scene: Scene, edgewise: bool = False) -> Affordance:
        """`edgewise`, the fingers are shut and go one behind the other, to fit a narrow lane."""
        direction = shift / length(shift)
        bearing = np.arctan2(thing.xy[1], thing.xy[0])
        yaw = float(
            (np.arctan2(shift[1], shift[0]) + edgewise * np.pi / 2 - bearing + np.pi / 2) % np.pi - np.pi / 2 + bearing
        )
        # Fingers that are apart touch at two points, which keeps the thing from turning.
        opening = float(
            np.clip(thing.reach(turn(np.pi / 2)[:2, :2] @ direction) - 0.025, 0.002, 0.002 if edgewise else 0.05)
        )
        shape = hand(self._gripper, opening, yaw)
        backs = np.arange(thing.radius + 0.05, 0, -0.001)
        touching = Relief([thing]).lowest_clear(shape, thing.xy - backs[:, None] * direction) > HEIGHT
        if not touching.any():
            return Affordance(0, "it is too flat to push")
        contact = thing.xy - backs[touching.argmax()] * direction
        start, end = (Waypoint(np.append(xy, HEIGHT), yaw) for xy in (contact - RUN_UP * direction, contact + shift))
        if blockers := others.touched(shape + np.linspace(start.position, end.position, 12)[:, None]):
            return Affordance(0, f"the {scene[blockers[0]].name} leaves the hand no room to push", blockers)
        paths = self._arm.paths
        start, end = (paths.about(middle, opening) for middle in (start, end))
        approach = paths.over(self._arm.angles, start, Relief(scene, OBSTACLE_MARGIN), opening)
        if approach is None:
            return Affordance(
                0, NO_WAY if paths.reach([start])[1].all() else "the side to push it from is out of reach"
            )
        stroke = paths.straight(approach[-1], end, SPEED)
        back = Waypoint(end.position - np.append(RUN_UP * direction, 0), yaw)
        retreat = None if stroke is None else paths.straight(stroke[-1], back, SPEED)
        if stroke is None or retreat is None:
            return Affordance(0, "the place for it is out of reach")
        run = partial(self._run, thing, shift, np.vstack([approach, stroke, retreat]), opening)
        return Affordance(0.6, run=run, foresee=partial(scene.foreseen, thing.id, pose(np.append(shift, 0)), None))

    def _run(self, thing: Thing, shift: Array, motion: Array, opening: float) -> Outcome:
        outcome = self._arm.play(motion, opening)
        self._senses.pushed(thing.id, shift)
        return outcome
