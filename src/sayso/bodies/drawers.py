"""The skills of opening and closing a drawer by its handle."""

from dataclasses import replace
from functools import partial

import numpy as np

from sayso.action.arm import NO_WAY
from sayso.action.paths import TOUCH_SPEED, Waypoint
from sayso.action.stances import Stance
from sayso.bodies.trips import Trips
from sayso.core.geometry import Array, bearing, length
from sayso.core.scene import Scene
from sayso.core.skills import Affordance, Outcome, SkillCall, hindrance
from sayso.perception.clouds import View
from sayso.perception.furnishings import Piece

STAND_OFF, HANDLE_AT = 0.7, 0.68  # m: from the base to the furniture's outline on the map, and to a shut handle's tip
PULL = 0.24  # m
HANDLE = 0.08  # m: how far one stands out from a shut drawer's top, at most
BITE = 0.022  # m: from a handle's tip to the fingers' middle
SURVEY = Waypoint(np.array([0.46, 0.0, 0.36]), 0.0, 0.22)
_SQUARELY = ((0.0, 0.05, 0.25), (1.0, 0.9, 0.0))


class Drawers:
    def __init__(self, trips: Trips, opening: bool, edges: dict[int, tuple[Array, Array]]) -> None:
        """`edges` keeps the middle of each front and the way that it faces, since an open drawer hides them."""
        self._trips, self._opening, self._edges = trips, opening, edges
        self.failures: dict[int, list[str]] = {}

    def affordance(self, call: SkillCall, scene: Scene) -> Affordance:
        piece = self._trips.atlas.surveyor.pieces.get(call.thing)
        if piece is None or piece.level is None:
            return Affordance(0, "it has no drawer")
        if hindered := hindrance(call.thing, scene):
            return hindered
        if len(failures := self.failures.get(piece.id, [])) > 1:
            return Affordance(0, failures[-1])
        after = replace(scene, things={**scene.things, piece.id: replace(scene[piece.id], ajar=self._opening)})
        return Affordance(0.9 * 0.7 ** len(failures), run=partial(self._run, piece), foresee=lambda: after)

    def _run(self, piece: Piece) -> Outcome:
        outcome = self._work(piece)
        self._trips.bench.pack_up()
        self._trips.glance(piece.xy)
        if not outcome.ok:
            self.failures.setdefault(piece.id, []).append(outcome.reason)
        return outcome

    def _work(self, piece: Piece) -> Outcome:
        trips, bench = self._trips, self._trips.bench
        if piece.id not in self._edges and not (outcome := trips.visit(piece.id)).ok:
            return outcome
        middle, outward = self._edges.get(piece.id) or self._front(piece)
        if not (outcome := trips.take(Stance((middle + STAND_OFF * outward)[None], _SQUARELY), facing=middle)).ok:
            return outcome
        trips.driver.creep(length(middle - trips.driver.bearings.place[:2]) - STAND_OFF)
        bench.set_up(piece.level or 0.0, SURVEY)
        if (found := _handle(bench.view)) is None:
            return Outcome(False, "I could see no handle")
        if abs(off := found[0][0] + found[2] - HANDLE_AT) > 0.015:
            trips.driver.creep(off)
            bench.look(SURVEY)
            found = _handle(bench.view) or found
        tip, inward, out = found
        if (out > PULL / 2) != self._opening or PULL / 8 < out < PULL / 2:
            self._edges[piece.id] = middle, outward
            if not (outcome := self._slide(tip, inward, (out - PULL) if self._opening else out + 0.002)).ok:
                return outcome
            bench.look(SURVEY)
            found = _handle(bench.view)
        if found is None or not (found[2] > 0.75 * PULL if self._opening else found[2] < PULL / 8):
            return Outcome(False, "the drawer did not go all the way")
        trips.atlas.ajar[piece.id] = self._opening
        return Outcome(True)

    def _front(self, piece: Piece) -> tuple[Array, Array]:
        """The middle of the side that is furthest from a wall, and the way out from it."""
        floor = self._trips.driver.bearings.floor
        window, grid = floor.near(piece.xy, 2.0)
        walls = grid.points(floor.walls[window] & (floor.owners[window] == 0))
        middles = (piece.outline + np.roll(piece.outline, 1, axis=0)) / 2
        gaps = np.linalg.norm(middles[:, None] - walls, axis=2).min(axis=1, initial=9.0)
        middle = middles[(np.roll(gaps, 2) - 0.1 * gaps).argmin()]
        return middle, (middle - piece.xy) / length(middle - piece.xy)

    def _slide(self, tip: Array, inward: Array, by: float) -> Outcome:
        arm, yaw, along = self._trips.bench.arm, bearing(inward), np.append(inward, 0)
        grip = Waypoint(tip + BITE * along - (0, 0, 0.012), yaw)
        slid = Waypoint(grip.position + by * along, yaw)
        outcome = arm.go(grip.at_height(0.12), self._trips.bench.scene)
        for fingers, goal in ((0.07, grip), (0.0, slid)) if outcome.ok else ():
            arm.set_fingers(fingers)
            motion = arm.paths.straight(arm.angles, goal, 1.3 * TOUCH_SPEED)
            if not (outcome := Outcome(False, NO_WAY) if motion is None else arm.play(motion)).ok:
                break
        arm.set_fingers(0.07)
        if (motion := arm.paths.straight(arm.angles, arm.paths.where(arm.angles).at_height(0.12), 0.25)) is not None:
            arm.play(motion)
        return outcome


def _handle(view: View) -> tuple[Array, Array, float] | None:
    """The top of its tip, the way into the furniture, and how far the drawer stands out."""
    points = view.points[view.depth > 0]
    points = points[(np.abs(points[:, 1]) < 0.22) & (points[:, 0] > 0.34)]
    top = points[np.abs(points[:, 2]) < 0.008]
    strips = [top[np.abs(top[:, 1] - y) < 0.01] for y in np.arange(-0.2, 0.21, 0.04)]
    edge = np.array([(np.percentile(strip[:, 0], 0.5), strip[:, 1].mean()) for strip in strips if len(strip) > 30])
    if len(edge) < 5:
        return None
    slope, start = np.polyfit(edge[:, 1], edge[:, 0], 1)
    inward = np.array([1, -slope]) / np.hypot(1, slope)
    below = points[(points[:, 2] < -0.03) & (points[:, 2] > -0.15)]
    outs = (np.array([start, 0]) - below[:, :2]) @ inward
    if len(below) < 100 or (furthest := float(np.sort(outs)[-40])) < 0.04:
        return None
    end = below[(outs > furthest - 0.02) & (outs < furthest + 0.004)]
    low, high = np.percentile(end[:, :2] @ (-inward[1], inward[0]), (3, 97))
    if high - low > 0.06:
        return None
    tip = np.array([start, 0]) @ inward - furthest, (low + high) / 2
    xy = tip[0] * inward + tip[1] * np.array([-inward[1], inward[0]])
    return np.append(xy, np.percentile(end[:, 2], 80)), inward, max(furthest - HANDLE, 0.0)
