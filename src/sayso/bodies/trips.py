"""The skill of going somewhere, and of looking at a thing on arrival."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sayso.action.driver import NO_ROUTE, SECOND_THOUGHTS, Driver
from sayso.action.gaze import Glance
from sayso.action.stances import ARRIVING, GIVING_WAY, LOOKING, VISITING, Stance
from sayso.bodies.bench import Bench
from sayso.core.geometry import Array, length
from sayso.core.scene import Scene
from sayso.core.skills import Affordance, Outcome, SkillCall
from sayso.perception.atlas import Atlas
from sayso.perception.belongings import Item

THERE = 0.15  # m: from a point that it was sent to
_ENTERING = ((0.0, 0.6, 1.5), (1.0, 1.0, 0.0))


@dataclass(frozen=True, eq=False)
class Trips:
    driver: Driver
    bench: Bench
    atlas: Atlas

    def affordance(self, call: SkillCall, scene: Scene) -> Affordance:
        stance = self._by(call.thing)
        if stance(self.driver.routes(bold=True, hopeful=True)) is None:
            return Affordance(0, NO_ROUTE)
        return Affordance(
            stance.chance, run=partial(self.visit, call.thing), foresee=lambda: replace(scene, at=call.thing)
        )

    def visit(self, id: int) -> Outcome:
        """It is `at` a thing only once it has seen it from there."""
        atlas, item = self.atlas, self.atlas.surveyor.items.get(id)
        if not (outcome := self.take(self._by(id))).ok or (item and not (outcome := self.confirm(item)).ok):
            return outcome
        if piece := atlas.surveyor.pieces.get(id):
            self.glance(piece.xy)
        atlas.update()
        if id in atlas.rooms and atlas.room_at(self.driver.bearings.place) != id:
            return Outcome(False, "I could not get into it")
        atlas.at = id
        return outcome

    def take(self, stance: Stance, facing: Array | None = None) -> Outcome:
        if (outcome := self._go(stance)).ok:
            self.driver.face(stance.target if facing is None else facing)
        return outcome

    def reach(self, point: Array) -> Outcome:
        """Somebody may be standing on the point, or have stood there when it last looked."""
        bearings = self.driver.bearings
        bearings.floor.cover(np.array([point - 1, point + 1]))
        for tries_left in range(SECOND_THOUGHTS, -1, -1):
            outcome = self._go(Stance(point[None], ARRIVING))
            if length(bearings.place[:2] - point) < THERE:
                return outcome
            if not tries_left or not self._go(Stance(point[None], GIVING_WAY)).ok:
                break
            self.driver.give_way(point)
            self.glance(point)
        return Outcome(False, "something stands too near to that point") if outcome.ok else outcome

    def glance(self, xy: Array) -> None:
        self.driver.take(Glance(self.driver.base.wide, xy[:2]))

    def confirm(self, item: Item) -> Outcome:
        """Look from close by. If that changes its name, it is taken for a new thing, and the old one for gone."""
        surveyor, called = self.atlas.surveyor, self.atlas.name(item)
        self.driver.take(Glance(self.driver.base.narrow, item.centre))
        self.atlas.update()
        if item.inside is None and item.id not in surveyor.boxes:
            surveyor.items.pop(item.id, None)
            return Outcome(False, "it was not where I had seen it")
        if (name := self.atlas.name(item)) != called:
            renamed = replace(surveyor.items.pop(item.id), id=surveyor.new_id())
            surveyor.items[renamed.id] = renamed
            return Outcome(False, f"from close by it looked more like a {name}")
        return Outcome(True)

    def _go(self, stance: Stance) -> Outcome:
        if not self.bench.pack_up():
            return Outcome(False, "I could not stow my arm")
        self.atlas.at = None
        return self.driver.travel(stance, bold=True)

    def _by(self, id: int) -> Stance:
        surveyor = self.atlas.surveyor
        if id in surveyor.items:
            return Stance(surveyor.items[id].centre[None], LOOKING)
        if id in surveyor.pieces:
            outline = surveyor.pieces[id].outline
            return Stance(np.linspace(outline, np.roll(outline, 1, axis=0), 12).reshape(-1, 2), VISITING)
        here = self.driver.bearings.place[:2]
        return Stance((self.atlas.rooms[id].heart if id in self.atlas.rooms else here)[None], _ENTERING)
