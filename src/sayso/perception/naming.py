"""The vision-language model names what geometry proposed."""

import hashlib
import io
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np

from sayso.core.files import cache_folder, write_whole
from sayso.core.geometry import Array
from sayso.core.scene import Scene, Thing
from sayso.models.knowledge import knowledge
from sayso.models.vision import vision_model
from sayso.perception.clouds import View
from sayso.perception.crops import best_view, crop, shown, sketch

TOLERANCE = 2.0  # logits: a noun that fits this much worse than the best other name is as likely wrong as right
TWINS_EMBEDDED = 3  # of simple things of one shape; more would only repeat them
CAPTION = "a photo of a {}."
NAMES_ASKED = 3  # of a thing's best everyday nouns, the LLM is asked whether this many are what is wanted
KNOWN = 0.6  # and is believed above this
NOUNS: list[str] = tomllib.loads((files("sayso.perception") / "nouns.toml").read_text(encoding="utf-8"))["nouns"]


@lru_cache(maxsize=1024)
def _relatives(noun: str) -> tuple[Array, Array]:
    """Which everyday nouns are kinds of this one, and which are its rivals. "Can" is neither for "soup can"."""
    words = noun.split()
    kinds = np.array([set(words) <= set(other.split()) for other in NOUNS])
    broader = np.array([set(other.split()) <= set(words) for other in NOUNS])
    return kinds, ~kinds & ~broader


@cache
def _everyday() -> Array:
    captions = [CAPTION.format(noun) for noun in NOUNS]
    key = hashlib.sha256("\n".join([vision_model().name, *captions]).encode()).hexdigest()[:16]
    path = cache_folder("nouns") / f"{key}.npy"
    if not path.exists():
        np.save(buffer := io.BytesIO(), vision_model().embed_texts(captions))
        write_whole(path, buffer.getvalue())
    return np.asarray(np.load(path))


@lru_cache(maxsize=1024)
def _text(noun: str) -> Array:
    return np.asarray(
        _everyday()[NOUNS.index(noun)] if noun in NOUNS else vision_model().embed_texts([CAPTION.format(noun)])[0]
    )


class Namer:
    def __init__(self) -> None:
        self._model = vision_model()
        self._everyday = _everyday()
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
        return NOUNS[int(self._model.logits(looks, self._everyday).argmax())]

    def match(self, noun: str, things: list[Thing], prior: Array) -> Array:
        appearances = [self._appearance(thing, things) for thing in things]
        kinds = self._known_kinds(noun, [looks for looks in appearances if looks is not None])
        margins = np.array([-30.0 if looks is None else self._margin(noun, looks, kinds) for looks in appearances])
        fits = prior / (1 + np.exp(-(margins + TOLERANCE) / 0.6))
        # Of the things that could be meant, one that the noun fits less well than it fits another is not.
        best = np.max(margins.clip(max=0.5)[prior > 0.2], initial=-np.inf)
        return np.asarray(fits * np.exp(np.minimum(margins - best + 0.3, 0)))

    def _known_kinds(self, noun: str, appearances: list[Array]) -> Array:
        """Which everyday nouns the LLM takes for kinds of this one: a mug for "cup", a pear for "fruit"."""
        asked = np.zeros(len(NOUNS), bool)
        for logits in (self._model.logits(looks, self._everyday) for looks in appearances):
            asked |= (logits > logits.max() - TOLERANCE) & (logits >= np.sort(logits)[-NAMES_ASKED])
        rivals = np.flatnonzero(asked & _relatives(noun)[1])
        return rivals[knowledge().fits(noun, [NOUNS[index] for index in rivals]) > KNOWN]

    def _margin(self, noun: str, looks: Array, known_kinds: Array) -> float:
        """How much better the noun fits than the best other name."""
        kinds, rivals = (mask.copy() for mask in _relatives(noun))
        kinds[known_kinds], rivals[known_kinds] = True, False
        logits = self._model.logits(looks, self._everyday)
        own = np.max(logits[kinds], initial=float(self._model.logits(looks, _text(noun))))
        return float(own - logits[rivals].max())

    def _appearance(self, thing: Thing, among: Sequence[Thing]) -> Array | None:
        """Simple things of one shape and size differ only in colour, so each is named by the looks of them all."""
        twins = [other for other in among if other is thing or _same_shape(thing, other)]
        looks = [look for twin in twins for look in self._looks.get(twin.id, [])]
        return np.mean(looks, axis=0) if looks else None


def _same_shape(a: Thing, b: Thing) -> bool:
    if not (a.simple and b.simple) or a.cube != b.cube:
        return False
    return a.cube or np.allclose((*a.size, a.height), (*b.size, b.height), atol=0.008)
