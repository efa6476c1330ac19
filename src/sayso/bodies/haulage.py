"""The skill of fetching a thing from one surface and setting it down on another."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from sayso.action.stances import GRASPING, Stance
from sayso.bodies.foresight import carried
from sayso.bodies.trips import Trips
from sayso.core.geometry import Array, from_place, length, to_place
from sayso.core.grids import distance_from
from sayso.core.scene import Scene
from sayso.core.skills import Affordance, Destination, Outcome, SkillCall, hindrance
from sayso.perception.belongings import Item
from sayso.perception.furnishings import Piece

MOST_FAILURES = 3  # to pick one thing up, or to put it down in one place
SMALL = 0.6  # m: furniture that is no longer than this takes things in its middle
ELBOW_ROOM, BESIDE = 0.16, 0.26  # m: between things' centres, at least and at most


class Haulage:
    def __init__(self, trips: Trips) -> None:
        self._trips, self._atlas, self._surveyor = trips, trips.atlas, trips.atlas.surveyor
        self.failures: dict[tuple[int, int | None], list[tuple[Array, str]]] = defaultdict(list)  # where it stood

    def affordance(self, call: SkillCall, scene: Scene) -> Affordance:
        """The chance is that of a grasp and a release from the best places to stand."""
        if hindered := hindrance(call.thing, scene):
            return hindered
        held = self._atlas.held
        item = held if held and held.id == call.thing else self._surveyor.items[call.thing]
        destination = call.destination and self._settled(call.destination)
        routes, chance = self._trips.driver.routes(bold=True, hopeful=True), 1.0
        jobs: list[tuple[int | None, Piece | None, Array, str]]
        jobs = [] if scene.holds(item.id) else [(None, self._atlas.piece_under(item), item.centre[None], "it")]
        if destination:
            piece = self._piece_of(destination.support)
            jobs.append((destination.support, piece, self._spots(piece, destination, item), "the place for it"))
        for support, piece, targets, what in jobs:
            failures = self.failures[item.id, support]
            if len(failures) >= MOST_FAILURES:
                return Affordance(0, failures[-1][1])
            if piece is None or piece.level is None or not len(targets):
                return Affordance(0, f"I know of no surface that I can work at for {what}")
            stance = Stance(targets, GRASPING, [spot for spot, _ in failures])
            if stance(routes) is None or not self._within_lift(piece.level):
                return Affordance(0, f"I can't get within reach of {what}")
            chance *= stance.chance
        foreseen = carried(replace(call, destination=destination), scene)
        if isinstance(foreseen, Affordance):
            return foreseen
        return Affordance(chance, run=partial(self._run, item, destination), foresee=lambda: foreseen[0])

    def _run(self, item: Item, destination: Destination | None) -> Outcome:
        outcome, support = Outcome(True) if self._atlas.held else self._pick_up(item, destination), None
        if outcome.ok and destination and self._atlas.held:
            outcome, support = self._put_down(item, destination), destination.support
        if not outcome.ok:
            self.failures[item.id, support].append((self._trips.driver.bearings.place[:2].copy(), outcome.reason))
        self._trips.bench.pack_up()
        if not self._trips.bench.holding:
            self._atlas.held = None
        return outcome

    def _pick_up(self, item: Item, destination: Destination | None) -> Outcome:
        trips, bearings = self._trips, self._trips.driver.bearings
        stance = Stance(item.centre[None], GRASPING, [spot for spot, _ in self.failures[item.id, None]])
        if not (outcome := trips.take(stance)).ok or not (outcome := trips.confirm(item)).ok:
            return outcome
        if (piece := self._atlas.piece_under(item)) is None or piece.level is None:
            return Outcome(False, "I could not make out what it lies on")
        if destination and destination.support == piece.id:  # it had only to be seen there
            return outcome
        trips.bench.set_up(piece.level)
        if (outcome := trips.bench.pick(to_place(bearings.place, item.centre[:2]))).ok:
            self._atlas.held, self._atlas.at = item, piece.id
            self._surveyor.items.pop(item.id, None)
            item.inside = item.beside = None
            for load in [other.id for other in self._surveyor.items.values() if other.inside == item.id]:
                del self._surveyor.items[load]  # it has gone along, and is found again when it is next seen
        return outcome

    def _put_down(self, item: Item, destination: Destination) -> Outcome:
        trips, bearings, support = self._trips, self._trips.driver.bearings, destination.support
        if (piece := self._piece_of(support)) is None or not len(spots := self._spots(piece, destination, item)):
            return Outcome(False, "I lost track of the place for it")
        stance = Stance(spots, GRASPING, [spot for spot, _ in self.failures[item.id, support]])
        if not (outcome := trips.take(stance)).ok:
            return outcome
        if not trips.bench.holding:
            return Outcome(False, "it slipped from the fingers on the way")
        trips.glance(piece.xy)
        self._atlas.update()
        if piece.id not in self._surveyor.pieces or piece.level is None:
            return Outcome(False, "the place for it was no longer there")
        onto_thing = support != piece.id and not destination.beside
        trips.bench.set_up(piece.level)
        outcome, centre = trips.bench.place(to_place(bearings.place, stance.target[:2]), onto_thing)
        if centre is not None:
            item.centre = np.append(from_place(bearings.place, centre[:2]), piece.level + centre[2])
            item.time, self._surveyor.items[item.id], self._atlas.at = self._surveyor.time, item, piece.id
            item.inside = support if outcome.ok and (onto_thing or centre[2] < 0) else None
            anchor = self._surveyor.items.get(support or 0)
            item.beside = (
                support if anchor and destination.beside and length(anchor.centre - item.centre) < 0.35 else None
            )
        return outcome

    def _settled(self, destination: Destination) -> Destination:
        """With a piece of furniture in place of a room, or of anywhere: the nearest that has a broad top."""
        atlas, here = self._atlas, self._trips.driver.bearings.place[:2]
        if destination.support is not None and destination.support not in atlas.rooms:
            return destination
        broad = [
            piece
            for piece in atlas.pieces
            if piece.level
            and self._within_lift(piece.level)
            and _longest(piece) > SMALL
            and piece.top < piece.level + 0.6
            and piece.id != atlas.user
            and destination.support in (None, atlas.room_at(piece.xy))
        ]
        flattest = min(
            broad, key=lambda piece: length(piece.xy - here) + 10 * (piece.top - (piece.level or 0)), default=None
        )
        return replace(destination, support=flattest.id if flattest else None)

    def _piece_of(self, support: int | None) -> Piece | None:
        item = self._surveyor.items.get(support or 0)
        return self._atlas.piece_under(item) if item else self._surveyor.pieces.get(support or 0)

    def _spots(self, piece: Piece | None, destination: Destination, item: Item) -> Array:
        """Where on the map it might go."""
        anchor, floor = self._surveyor.items.get(destination.support or 0), self._surveyor.bearings.floor
        if anchor and not destination.beside:
            return anchor.centre[None]
        if piece is None:
            return np.zeros((0, 2))
        if _longest(piece) < SMALL and piece.id != self._atlas.user:
            return piece.xy[None]
        inward = distance_from(~((floor.owners == piece.id) & floor.surfaces))
        spots = floor.grid.points((inward > 0) & (inward >= min(0.16, inward.max() - 0.02)))
        if anchor:
            spots = spots[np.linalg.norm(spots - anchor.centre[:2], axis=1) < BESIDE]
        others = np.array([other.centre[:2] for other in self._surveyor.items.values() if other is not item]).reshape(
            -1, 2
        )
        free = np.linalg.norm(spots[:, None] - others, axis=2).min(axis=1, initial=np.inf) > ELBOW_ROOM
        return spots[free] if free.any() else spots

    def _within_lift(self, level: float) -> bool:
        base = self._trips.driver.base
        return bool(base.lower[0] - 0.015 < level < base.upper[0] + 0.015)


def _longest(piece: Piece) -> float:
    return max(length(piece.outline[0] - piece.outline[1]), length(piece.outline[1] - piece.outline[2]))
