"""The vision-language model names what geometry proposed."""

from collections.abc import Mapping, Sequence

import numpy as np

from sayso.core.geometry import Array
from sayso.core.scene import Scene, Thing
from sayso.models.vision import vision_model
from sayso.perception.clouds import View
from sayso.perception.crops import best_view, crop, shown, sketch
from sayso.perception.vocabulary import vocabulary

TWINS_EMBEDDED = 3  # of simple things of one shape; more would only repeat them


class Namer:
    def __init__(self) -> None:
        self._model = vision_model()
        self._vocabulary = vocabulary("things")
        self._looks: dict[int, list[Array]] = {}

    def meet(self, scene: Scene, views: Sequence[View]) -> None:
        """Embed each thing that is new, once; tracking carries the embedding from then on."""
        new = [thing for thing in scene.things.values() if thing.id not in self._looks]
        models = {thing: [other for other in new[:at] if _same_shape(thing, other)] for at, thing in enumerate(new)}
        unique = [thing for thing in new if len(models[thing]) < TWINS_EMBEDDED]
        self._embed({thing.id: self._portrait(thing, best_view(thing, views), scene) for thing in unique})
        for thing in new:
            if thing not in unique and (looks := self._appearance(thing, models[thing])) is not None:
                self._looks[thing.id] = [looks]

    def study(self, thing: Thing, view: View, scene: Scene) -> None:
        known = len(self._looks.get(thing.id, []))
        self._embed({thing.id: self._portrait(thing, view, scene)})
        if closer := self._looks.get(thing.id, [])[known:]:
            self._looks[thing.id] += closer  # a near view counts twice

    def _portrait(self, thing: Thing, view: View, scene: Scene) -> Array | None:
        """A picture of a partly hidden thing would be named for what hides it, so a simple shape is drawn instead."""
        hidden = scene.contents(thing.id) or scene.resting_on(thing.id) or thing.inside or shown(thing, view) < 0.5
        if hidden and (thing.cube or thing.cavity):
            return sketch(thing, self._model.image_size)
        return crop(thing, view, self._model.image_size)

    def _embed(self, portraits: Mapping[int, Array | None]) -> None:
        pictures = {id: picture for id, picture in portraits.items() if picture is not None}
        if pictures:
            for id, embedding in zip(pictures, self._model.embed_images(list(pictures.values())), strict=True):
                self._looks.setdefault(id, []).append(embedding)

    def noun(self, thing: Thing, among: Sequence[Thing]) -> str:
        if (looks := self._appearance(thing, among)) is None:
            return "thing"
        return self._vocabulary.name(looks)

    def match(self, noun: str, things: list[Thing], prior: Array) -> Array:
        return self._vocabulary.match(noun, [self._appearance(thing, things) for thing in things], prior)

    def _appearance(self, thing: Thing, among: Sequence[Thing]) -> Array | None:
        """Simple things of one shape and size differ only in colour, so each is named by the looks of them all."""
        twins = [other for other in among if other is thing or _same_shape(thing, other)]
        looks = [look for twin in twins for look in self._looks.get(twin.id, [])]
        return np.mean(looks, axis=0) if looks else None


def _same_shape(a: Thing, b: Thing) -> bool:
    if not (a.simple and b.simple) or a.cube != b.cube:
        return False
    return a.cube or np.allclose((*a.size, a.height), (*b.size, b.height), atol=0.008)
