"""Scoring pictures against any noun, with a list of everyday nouns as its rivals."""

import hashlib
import io
import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np

from sayso.core.files import cache_folder, write_whole
from sayso.core.geometry import Array
from sayso.models.knowledge import knowledge
from sayso.models.vision import vision_model

TOLERANCE = 2.0  # logits: a noun that fits this much worse than the best other name is as likely wrong as right
CAPTION = "a photo of a {}."
NAMES_ASKED = 3  # of a thing's best everyday nouns, the LLM is asked whether this many are what is wanted
KNOWN = 0.7  # and is believed above this


class Vocabulary:
    def __init__(self, entries: list[str]) -> None:
        groups, self._model = [entry.split("|") for entry in entries], vision_model()
        self.nouns = [group[0] for group in groups]
        self._firsts = np.cumsum([0, *map(len, groups[:-1])])
        captions = [CAPTION.format(noun) for group in groups for noun in group]
        key = hashlib.sha256("\n".join([self._model.name, *captions]).encode()).hexdigest()[:16]
        path = cache_folder("nouns") / f"{key}.npy"
        if not path.exists():
            np.save(buffer := io.BytesIO(), self._model.embed_texts(captions))
            write_whole(path, buffer.getvalue())
        self._texts = np.load(path)
        self._relatives = lru_cache(maxsize=1024)(self._related)

    def logits(self, looks: Array) -> Array:
        return np.asarray(np.maximum.reduceat(self._model.logits(looks, self._texts), self._firsts))

    def fits(self, noun: str, looks: Array) -> Array:
        """Logits."""
        text = self._texts[self._firsts[self.nouns.index(noun)]] if noun in self.nouns else _text(noun)
        return self._model.logits(looks, text)

    def name(self, looks: Array) -> str:
        return self.nouns[int(self.logits(looks).argmax())]

    def match(self, noun: str, appearances: Sequence[Array | None], prior: Array) -> Array:
        """For each embedded picture, the probability that it is what a person means by the noun."""
        kinds = self._known_kinds(noun, [looks for looks in appearances if looks is not None])
        margins = np.array([-30.0 if looks is None else self._margin(noun, looks, kinds) for looks in appearances])
        fits = prior / (1 + np.exp(-(margins + TOLERANCE) / 0.6))
        # Of the things that could be meant, one that the noun fits less well than it fits another is not.
        best = np.max(margins.clip(max=0.5)[prior > 0.2], initial=-np.inf)
        return np.asarray(fits * np.exp(np.minimum(margins - best + 0.3, 0)))

    def _related(self, noun: str) -> tuple[Array, Array]:
        """Which everyday nouns are kinds of this one, and which are its rivals. "Can" is neither for "soup can"."""
        words = noun.split()
        kinds = np.array([set(words) <= set(other.split()) for other in self.nouns])
        broader = np.array([set(other.split()) <= set(words) for other in self.nouns])
        return kinds, ~kinds & ~broader

    def _known_kinds(self, noun: str, appearances: list[Array]) -> Array:
        """Which everyday nouns the LLM takes for kinds of this one: a mug for "cup", a pear for "fruit"."""
        asked = np.zeros(len(self.nouns), bool)
        for logits in map(self.logits, appearances):
            asked |= (logits > logits.max() - TOLERANCE) & (logits >= np.sort(logits)[-NAMES_ASKED])
        rivals = np.flatnonzero(asked & self._relatives(noun)[1])
        return rivals[knowledge().fits(noun, [self.nouns[index] for index in rivals]) > KNOWN]

    def _margin(self, noun: str, looks: Array, known_kinds: Array) -> float:
        """How much better the noun fits than the best other name."""
        kinds, rivals = (mask.copy() for mask in self._relatives(noun))
        kinds[known_kinds], rivals[known_kinds] = True, False
        logits = self.logits(looks)
        own = np.max(logits[kinds], initial=float(self.fits(noun, looks)))
        return float(own - logits[rivals].max())


@lru_cache(maxsize=1024)
def _text(noun: str) -> Array:
    return np.asarray(vision_model().embed_texts([CAPTION.format(noun)])[0])


@cache
def vocabulary(kind: str) -> Vocabulary:
    return Vocabulary(noun_lists()[kind])


@cache
def noun_lists() -> dict[str, list[str]]:
    return tomllib.loads((files("sayso.perception") / "nouns.toml").read_text(encoding="utf-8"))
