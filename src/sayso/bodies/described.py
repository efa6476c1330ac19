"""A mobile robot whose eyes and hands are replaced by a description of the scene."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from sayso.bodies.cases import GRIPPER, Case, plain
from sayso.bodies.foresight import Change, carried, gone
from sayso.core.geometry import Array
from sayso.core.robot import Area
from sayso.core.scene import USER, Grip, Scene, Thing
from sayso.core.skills import Affordance, Outcome, Skill, SkillCall
from sayso.models.knowledge import knowledge

_NO_AREA = Area((0.0, 1.0), (0.0, 1.0))


class Described:
    abilities = "I can go from place to place, and fetch, deliver and throw away things that I can lift."
    time = 0.0

    def __init__(self, case: Case) -> None:
        self.scene = self._start = _scene_of(case)
        self._gripper = next((place for place in case.places if plain(place) == GRIPPER), GRIPPER)
        self.skills: dict[str, Skill] = {"carry": _Errand(carried, self._enact), "go": _Errand(gone, self._enact)}
        self.recogniser = _ByName()
        self.visits: list[str] = []

    @property
    def moves(self) -> list[list[str]]:
        """Each thing that is now somewhere else, and where."""
        ends = [(thing, self._where(thing.id, self.scene)) for thing in self.scene if not thing.fixture]
        return [
            [thing.name, self._gripper if end is None else self.scene[end].name]
            for thing, end in ends
            if end != self._where(thing.id, self._start)
        ]

    def look(self) -> tuple[Mapping[str, Any], Mapping[str, Array]]:
        things = [{"id": thing.id, "name": thing.name} for thing in self.scene.things.values()]
        return {"things": things, "held": self.scene.grip.thing.name if self.scene.grip else None}, {}

    def study(self, thing: Thing, from_above: bool = False) -> None:
        """A name shows no more from close by."""

    def needs_measuring(self, thing: Thing) -> bool:
        return False

    def opinion(self, question: str, thing: Thing | None) -> None:
        return None

    def rest(self) -> None:
        """Its steps take no time, so it is always at rest."""

    halt = rest

    def _enact(self, scene: Scene, way: list[int]) -> Outcome:
        self.visits += [scene[place].name for place in way]
        self.scene = scene
        return Outcome(True)

    @staticmethod
    def _where(id: int, scene: Scene) -> int | None:
        return scene[id].beside or scene[id].inside


class _ByName:
    def match(self, noun: str, things: list[Thing], prior: Array) -> Array:
        return np.asarray(prior * knowledge().fits(noun, [plain(thing.name) for thing in things]))


class _Errand:
    """A skill that cannot miss."""

    def __init__(
        self, change: Callable[[SkillCall, Scene], Change | Affordance], enact: Callable[[Scene, list[int]], Outcome]
    ) -> None:
        self._change, self._enact = change, enact

    def affordance(self, call: SkillCall, scene: Scene) -> Affordance:
        change = self._change(call, scene)
        if isinstance(change, Affordance):
            return change
        return Affordance(1.0, run=partial(self._enact, *change), foresee=lambda: change[0])


def _scene_of(case: Case) -> Scene:
    listed = case.places if USER in map(plain, case.places) else {**case.places, USER: []}
    ids = {plain(place): id for id, place in enumerate(listed, 1)}
    things = {
        id: Thing.called(id, place, fixture=True) for id, place in enumerate(listed, 1) if plain(place) != GRIPPER
    }
    contents = [(name, ids[plain(place)]) for place, names in listed.items() for name in names]
    things |= {id: Thing.called(id, *entry) for id, entry in enumerate(contents, len(listed) + 1)}
    scene = Scene(_NO_AREA, things, at=ids[plain(case.at)], user=ids[USER], described=True)
    held = scene.contents(ids[GRIPPER]) if GRIPPER in ids else []
    return scene.holding(Grip(held[0], np.eye(4))) if held else scene
