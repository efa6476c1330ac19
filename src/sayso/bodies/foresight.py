"""What an errand would change, in a scene of places and the things at them."""

from dataclasses import replace

import numpy as np

from sayso.bodies.cases import plain
from sayso.core.scene import Grip, Scene
from sayso.core.skills import Affordance, SkillCall, hindrance
from sayso.models.knowledge import BIN, knowledge

Change = tuple[Scene, list[int]]  # the scene afterwards, and the places on the way


def gone(call: SkillCall, scene: Scene) -> Change:
    place = scene.place_of(call.thing)
    return replace(scene, at=place), [place]


def carried(call: SkillCall, scene: Scene) -> Change | Affordance:
    if hindered := hindrance(call.thing, scene):
        return hindered
    source, destination = scene.place_of(call.thing), call.destination
    way = [source] if source != scene.at else []
    held = replace(scene.holding(Grip(scene[call.thing], np.eye(4))), at=source)
    if destination is None:
        return held, way
    support = _surface(held) if destination.support is None else destination.support
    if support is None:
        return Affordance(0, "there is nowhere to put it down")
    if call.thing in scene.holders(support):
        return Affordance(0, f"the {scene[support].name} is in it")
    target, thing = held.place_of(support), held[call.thing]
    by = destination.beside and not scene[support].fixture
    thing = replace(thing, inside=target, beside=support) if by else replace(thing, inside=support)
    return replace(held, things={**held.things, thing.id: thing}, grip=None, at=target), way + [target] * (
        target != source
    )


def _surface(scene: Scene) -> int | None:
    """Where to free the hand: here, unless that would give the thing away or bin it."""
    places = [thing for thing in scene if thing.fixture and thing.id != scene.user]
    bins = knowledge().fits(BIN, [plain(place.name) for place in places]) > 0.5
    surfaces = [place.id for place, is_bin in zip(places, bins, strict=True) if not is_bin]
    return scene.at if scene.at in surfaces else next(iter(surfaces), None)
