"""The skill of picking a thing up and setting it down."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from sayso.action import grasps
from sayso.action.arm import NO_WAY, OBSTACLE_MARGIN, Arm, load_of
from sayso.action.grasps import Grasp
from sayso.action.paths import Waypoint
from sayso.action.placements import RELEASE_SLACK, Placement, Site
from sayso.action.relief import Relief, hand
from sayso.core.geometry import Array, length, pose
from sayso.core.scene import Grip, Scene, Senses, Thing
from sayso.core.skills import Affordance, Outcome, SkillCall, hindrance

GRASPS_TRIED = 5
RETRIED = 0.75  # what is left of a grasp's chance each time that one like it has been used on the thing


@dataclass(frozen=True, eq=False)
class _Plan:
    thing: Thing
    grasp: Grasp
    approach: Array | None  # None if it is in the hand already
    delivery: Array | None  # None to keep hold of it
    drop: float


class Carry:
    def __init__(self, arm: Arm, senses: Senses) -> None:
        self._arm, self._senses, self._gripper = arm, senses, arm.spec.gripper
        self._failed: dict[int, list[tuple[float, Grasp]]] = defaultdict(list)  # with the thing's yaw at the time
        self._in_hand: Grasp | None = None

    def affordance(self, call: SkillCall, scene: Scene) -> Affordance:
        thing = scene[call.thing]
        if hindered := hindrance(thing.id, scene):
            return hindered
        usable = [self._in_hand] if scene.grip and self._in_hand else self._grasps(thing, scene)
        if isinstance(usable, Affordance):
            return usable
        options: list[tuple[Grasp, Placement | None]] = [(grasp, None) for grasp in usable]
        if call.destination:
            site = Site(thing, call.destination, scene, self._gripper, self._arm.paths.span)
            if not site.reachable:
                return Affordance(0, "that is beyond the table or out of reach")
            options = list(islice(self._pairs(usable, site), 12))
            if not options:
                blockers = site.blockers(usable[0])
                reason = f": the {scene[blockers[0]].name} is in the way" if blockers else ""
                return Affordance(0, f"there is no room {call.destination.words}{reason}", blockers)
        reason = ""
        for grasp, placement in options:
            plan = self._plan(thing, grasp, placement, scene)
            if isinstance(plan, _Plan):
                chance = grasp.quality * (placement.quality if placement else 1.0)
                return Affordance(
                    float(chance), run=partial(self._run, plan), foresee=partial(_after, call, plan, placement, scene)
                )
            reason = reason or plan
        tall = [other.id for other in scene.things.values() if other is not thing and _looms(other, thing)]
        return Affordance(0, reason, tuple(tall) if reason == NO_WAY else ())

    def _grasps(self, thing: Thing, scene: Scene) -> list[Grasp] | Affordance:
        """A few unlike grasps that have room, the best first; or why there is none."""
        alone = grasps.holds(thing, self._gripper)
        if not alone and thing.size[1] > self._gripper.max_opening - 0.01:
            across, most = 100 * thing.size[1], 100 * self._gripper.max_opening
            widths = f"{across:.0f} cm across, and the gripper opens to {most:.0f} cm"
            return Affordance(0, f"it is too wide to grasp: {widths}")
        if not alone:
            return Affordance(0, "it offers the fingers nothing to hold")
        others = Relief((other for other in scene.things.values() if other is not thing), margin=0.002)
        fitted = [grasp for held in alone[:60] if (grasp := grasps.fitted(held, thing, others, self._gripper))]
        fitted = [replace(grasp, quality=grasp.quality * RETRIED ** self._failures(thing, grasp)) for grasp in fitted]
        chosen: list[Grasp] = []
        for grasp in sorted(fitted, key=lambda grasp: -grasp.quality):
            if len(chosen) < GRASPS_TRIED and grasp.quality > 0.1 and not any(map(grasp.resembles, chosen)):
                chosen.append(grasp)
        if chosen:
            return chosen
        fixed = {thing.inside, *thing.on}
        hands = [
            hand(self._gripper, grasp.width + grasps.SLACKS[1], grasp.yaw) + grasp.position for grasp in alone[:12]
        ]
        crowds = sorted(
            (others.touched(points) for points in hands), key=lambda ids: (bool(fixed & set(ids)), len(ids))
        )
        blockers = tuple(dict.fromkeys(id for ids in crowds for id in ids if id not in fixed))
        crowding = f" between it and the {scene[blockers[0]].name}" if blockers else " round it"
        return Affordance(0, f"the fingers have no room{crowding}", (thing.id, *blockers))

    def _failures(self, thing: Thing, grasp: Grasp) -> int:
        turned = grasp.yaw - thing.yaw
        return sum(abs(np.sin(turned - (old.yaw - yaw))) < 0.3 for yaw, old in self._failed[thing.id])

    def _pairs(self, usable: list[Grasp], site: Site) -> Iterator[tuple[Grasp, Placement]]:
        for grasp in usable:
            yield from ((grasp, placement) for placement in site.placements(grasp)[:3])

    def _plan(self, thing: Thing, grasp: Grasp, placement: Placement | None, scene: Scene) -> _Plan | str:
        """The motions, or what rules them out."""
        paths, start = self._arm.paths, self._arm.angles
        others = [other for other in scene.things.values() if other is not thing]
        reason = "it is out of reach"
        for yaw in [grasp.yaw] if scene.grip else self._windings(grasp, placement):
            pick = paths.about(Waypoint(grasp.position, yaw), grasp.opening)
            ends = [pick]
            ends += [paths.about(Waypoint(placement.position, yaw + placement.turn), grasp.width)] if placement else []
            reached = paths.reach(ends)[1]
            if not reached.all():
                reason = "the place for it is out of reach" if reached[0] else reason
                continue
            reason, approach, delivery = NO_WAY, None, None
            if not scene.grip:
                approach = paths.over(start, pick, Relief([*others, thing], OBSTACLE_MARGIN), grasp.opening)
                if approach is None:
                    continue
            if placement:
                load = load_of(Grip(thing, pick.T_base_tool))
                lift = start if approach is None else approach[-1]
                delivery = paths.over(lift, ends[1], Relief(others, OBSTACLE_MARGIN), grasp.width, load)
                if delivery is None:
                    continue
            return _Plan(thing, replace(grasp, yaw=yaw), approach, delivery, placement.drop if placement else 0.0)
        return reason

    def _windings(self, grasp: Grasp, placement: Placement | None) -> list[float]:
        """The hand is the same after a half turn: the yaws that wind the wrist least, at either end."""
        ends = [(grasp.position, 0.0), *([(placement.position, placement.turn)] if placement else [])]

        def winding(yaw: float) -> float:
            return max(abs(float(np.arctan2(position[1], position[0])) - yaw - by) for position, by in ends)

        return sorted((grasp.yaw % np.pi + turns * np.pi for turns in (-2, -1, 0, 1)), key=winding)[:2]

    def _run(self, plan: _Plan) -> Outcome:
        arm, grasp = self._arm, plan.grasp
        if plan.approach is not None:
            if not (outcome := arm.play(plan.approach, grasp.opening)).ok:
                return self._note(plan, outcome)
            arm.set_fingers(0.0)
            if not arm.holding:
                arm.set_fingers(grasp.opening)
                return self._note(plan, Outcome(False, "the fingers closed on nothing"))
            self._in_hand = grasp
            drawn = pose((0, (grasp.opening - grasp.width) / 2 * self._gripper.fixed_jaw, 0))  # towards a fixed jaw
            self._senses.grasped(Grip(plan.thing, arm.T_base_tool @ drawn))
        if plan.delivery is None:
            return Outcome(True)
        if not (outcome := arm.play(plan.delivery)).ok:
            if not arm.holding:
                self._senses.let_go(None)
            return self._note(plan, outcome)
        self._senses.let_go(pose((0, 0, -plan.drop)) @ arm.T_base_tool)
        arm.release(grasp.width, RELEASE_SLACK)
        return outcome

    def _note(self, plan: _Plan, outcome: Outcome) -> Outcome:
        self._failed[plan.thing.id].append((plan.thing.yaw, plan.grasp))
        return outcome


def _after(call: SkillCall, plan: _Plan, placement: Placement | None, scene: Scene) -> Scene:
    T_base_pick = Waypoint(plan.grasp.position, plan.grasp.yaw).T_base_tool
    if placement is None or call.destination is None:
        return scene.holding(Grip(plan.thing, T_base_pick))
    release = Waypoint(placement.position - np.array([0, 0, placement.drop]), plan.grasp.yaw + placement.turn)
    return scene.foreseen(call.thing, release.T_base_tool @ np.linalg.inv(T_base_pick), call.destination.support)


def _looms(other: Thing, thing: Thing) -> bool:
    """Near enough, and tall enough, to meet the wrist."""
    return other.top > thing.top + 0.06 and length(other.xy - thing.xy) < other.radius + 0.12
