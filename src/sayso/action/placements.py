"""Where, and turned how, to set down a grasped thing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sayso.action.grasps import Grasp
from sayso.action.relief import Relief, grid, hand
from sayso.core.geometry import Array, spaced, turn
from sayso.core.robot import GripperSpec
from sayso.core.scene import Scene, Thing, depth_inside
from sayso.core.skills import Destination

LET_GO = 0.002  # m: a thing is released this far above where it will rest
RELEASE_SLACK = 0.008  # m: how much wider than the thing the fingers open to let go
ELBOW_ROOM = (0.02, 0.006)  # m: liked and needed between things on the table
FINGER_ROOM = 0.008  # m: more than the cameras err, or an opening finger could wedge in a bowl and carry it off
LONGEST_DROP = 0.04  # m: into a container that has no room for the fingers
OVERHANG = 0.125  # m: how far outside the work area a thing's centre may be put


@dataclass(frozen=True, eq=False)
class Placement:
    position: Array  # of the tool frame
    turn: float  # about z, from the grasp's yaw
    quality: float
    drop: float  # how far the thing will fall


def footprint(thing: Thing) -> Array:
    """Points that cover its underside, from its centre."""
    outline = thing.outline - thing.xy
    step = max(0.004, thing.size[0] / 24)
    low, high = outline.min(axis=0), outline.max(axis=0)
    cells = grid(spaced(low[0], high[0], step), spaced(low[1], high[1], step), 0)
    if thing.cube or thing.cavity:
        edge = [np.linspace(a, b, 8) for a, b in zip(outline, np.roll(outline, -1, axis=0), strict=True)]
        rim = np.concatenate(edge) if len(outline) < 8 else outline
        return np.concatenate([cells[depth_inside(outline, cells[:, :2]) > 0], np.pad(rim, ((0, 0), (0, 1)))])
    covered = cells[Relief([thing]).height(cells[:, :2] + thing.xy) > 0]
    return np.concatenate([covered, np.pad(outline, ((0, 0), (0, 1)))])


class Site:
    """A destination as it now stands, ready to be tried with one grasp after another."""

    def __init__(
        self, thing: Thing, destination: Destination, scene: Scene, gripper: GripperSpec, span: tuple[float, float]
    ) -> None:
        """`span` is the least and greatest distance from the base at which the hand can work."""
        self._thing, self._gripper, self._span = thing, gripper, span
        self._support = None if destination.support is None else scene[destination.support]
        self._others = [other for other in scene.things.values() if other.id != thing.id]
        self._relief = Relief(self._others, margin=0.002)
        self._finger_relief = Relief(self._others, FINGER_ROOM)
        self._footprint = footprint(thing)
        self._table = scene.work_area
        self._spots, self._costs = self._candidates(destination)
        self._turns = self._worth_trying()

    @property
    def reachable(self) -> bool:
        return len(self._spots) > 0

    def placements(self, grasp: Grasp) -> list[Placement]:
        """The best for each way of turning the thing, and the best of those first."""
        found = sorted((pair for by in self._turns for pair in self._best(grasp, by)), key=lambda pair: pair[0])
        return [placement for _, placement in found]

    def blockers(self, grasp: Grasp) -> tuple[int, ...]:
        """The things to move so as to make room, at the spot where they are fewest and smallest."""
        level = self._support.top if self._support and not self._support.cavity else 0.0
        obstacles = [other for other in self._others if other is not self._support]
        bulk = {other.id: 1 + other.size[0] / 0.04 for other in obstacles}
        relief = Relief(obstacles, margin=ELBOW_ROOM[1])
        fingers = hand(self._gripper, grasp.width + RELEASE_SLACK, grasp.yaw) + grasp.position
        shape = np.concatenate([self._footprint, fingers - np.append(self._thing.xy, self._thing.bottom)])
        options = [
            relief.touched(shape + np.append(spot, level + LET_GO))
            for spot in self._spots[:: 1 + len(self._spots) // 60]
        ]
        return min(filter(None, options), key=lambda ids: sum(bulk[id] for id in ids), default=())

    def _candidates(self, destination: Destination) -> tuple[Array, Array]:
        """Spots for the thing's centre, and what each costs, in metres from the ideal; the cheapest first."""
        region, support = destination.region, self._support
        step = float(np.clip(region.extent / 14, 0.003, 0.015))
        offsets = np.arange(-int(region.extent / step), int(region.extent / step) + 1) * step
        spots = region.best + grid(offsets, offsets, 0)[:, :2]
        distances = np.linalg.norm(spots, axis=1)
        reachable = (
            self._table.grown(OVERHANG).contains(spots) & (distances > self._span[0]) & (distances < self._span[1])
        )
        spots = spots[reachable | (support is not None)]
        margin = min(0.012, float(region.depth(spots).max(initial=0)) / 2)
        spots = spots[region.depth(spots) > margin]
        costs = np.linalg.norm(spots - region.best, axis=1)
        if support is None:
            outside = np.linalg.norm(spots - spots.clip(self._table.low, self._table.high), axis=1)
            near = Relief(self._others, margin=ELBOW_ROOM[0]).height(spots[:, None] + self._footprint[::3, :2])
            costs += 2 * outside + 0.025 * near.any(axis=1)
        elif support.cavity and destination.company:
            # Keep to the wall, to leave the middle and the other side for what comes next.
            costs = -0.3 * costs - 0.1 * (spots - support.xy)[:, 0]
        costs += (self._span[0] - np.linalg.norm(spots, axis=1)).clip(0)  # the side nearest the base is cramped
        order = np.argsort(costs, kind="stable")
        return spots[order], costs[order]

    def _worth_trying(self) -> list[float]:
        """Turns of the thing: as it is, squared up with a cube beneath, and all round."""
        quarter = np.pi / 2
        reference = self._support.yaw if self._support and not self._support.cavity else 0.0
        square = (reference - self._thing.yaw + quarter / 2) % quarter - quarter / 2
        turns = square + np.radians([0, 90, -90, 30, -30, 60, -60] if self._thing.cube else np.arange(-90, 91, 22.5))
        return [*turns.tolist(), *([] if self._support and self._support.cube else [0.0])]

    def _best(self, grasp: Grasp, by: float) -> Iterator[tuple[float, Placement]]:
        thing, support = self._thing, self._support
        underside = self._footprint @ turn(by).T
        to_tool = turn(by)[:2, :2] @ (grasp.position[:2] - thing.xy)
        hang = grasp.position[2] - thing.bottom
        fingers = hand(self._gripper, min(grasp.width + RELEASE_SLACK, self._gripper.max_opening), grasp.yaw + by)
        batch = len(self._spots) if support and support.cavity else 40
        for start in range(0, len(self._spots), batch):
            spots, costs = self._spots[start : start + batch], self._costs[start : start + batch]
            rests, quality = self._rests(spots, underside)
            fits = np.flatnonzero(quality > 0)
            fits = fits[np.argsort(costs[fits] + rests[fits] + 0.2 * (1 - quality[fits]), kind="stable")[:60]]
            drops = (self._finger_relief.lowest_clear(fingers, spots[fits] + to_tool) - hang - rests[fits]).clip(LET_GO)
            allowed = LONGEST_DROP if support and support.cavity else 0.006
            total = (
                costs[fits]
                + rests[fits]
                + 0.2 * (1 - quality[fits])
                + 0.7 * drops
                + np.where(drops > allowed, np.inf, 0)
            )
            if np.isfinite(total).any():
                pick, at = int(total.argmin()), fits[total.argmin()]
                position = np.append(spots[at] + to_tool, rests[at] + hang + drops[pick])
                squared = support is not None and support.cube and abs(np.sin(2 * (thing.yaw + by - support.yaw))) < 0.1
                preference = 0.002 * abs(by) - 0.005 * squared
                yield (
                    total[pick] + preference,
                    Placement(position, by, float(quality[at] * (1 - 4 * drops[pick])), float(drops[pick])),
                )
                return

    def _rests(self, spots: Array, underside: Array) -> tuple[Array, Array]:
        """At each spot, the height at which the thing would rest, and the chance that it stays; 0 rules it out."""
        support = self._support
        if support is None:
            widened = underside[:, :2] * (
                1 + ELBOW_ROOM[1] / np.maximum(np.linalg.norm(underside, axis=1, keepdims=True), 0.01)
            )
            return np.zeros(len(spots)), np.where(self._relief.height(spots[:, None] + widened).any(axis=1), 0.0, 1.0)
        heights = self._relief.height(spots[:, None] + underside[:, :2])
        rests = heights.max(axis=1)
        bearing = heights > rests[:, None] - 0.005
        # It balances if there is something under it on every side of its centre.
        ways = np.array([(np.cos(angle), np.sin(angle)) for angle in np.arange(8) * np.pi / 4])
        beyond = (underside[:, :2] @ ways.T > 0.004).astype(np.float32)
        steady = (bearing.astype(np.float32) @ beyond > 0).all(axis=1)
        if support.cavity is None:
            return rests, np.where(rests < support.top + 0.006, np.where(steady, 1.0, 0.3), 0.0)
        sunk = rests < support.cavity.floor + (support.cavity.rim - support.cavity.floor) / 3
        within = support.cavity.depth_inside(spots) > self._thing.size[1] / 2 + 0.004
        firm = np.where(sunk, 1.0, 0.75 + 0.25 * bearing.mean(axis=1))  # on a heap, the more beneath it the better
        return rests, np.where(within | (len(spots) < 3), np.where(steady, firm, np.where(sunk, 0.92, 0.5)), 0.05)
