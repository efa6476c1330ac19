"""Train the adapter that says which names a phrase could mean."""

import random
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from sayso.models.hub import LANGUAGE_MODEL, fetch
from sayso.models.knowledge import logits
from sayso.models.runtime import best_dtype, quietly
from sayso.training.facts import Group, groups
from sayso.training.lora import Recipe, fit
from sayso.training.phrasings import WORDS, mistyped

RECIPE = Recipe(LANGUAGE_MODEL, examples=13_500, batch=8, learning_rate=5e-4)
FITTING, UNFITTING = 3, 5  # names shown with a phrase, at most
Lesson = tuple[str, dict[str, float]]  # a phrase, and how well each of some names fits it


def train(recipe: Recipe, out: Path, on_batch: Callable[[float], None], start: Path | None = None) -> None:
    teach(lessons(recipe.seed), recipe, out, on_batch, start)


def teach(
    stream: Iterator[Lesson], recipe: Recipe, out: Path, on_batch: Callable[[float], None], start: Path | None
) -> None:
    folder = fetch(recipe.base)
    with quietly():
        tokenizer = AutoTokenizer.from_pretrained(folder)
        network = AutoModelForCausalLM.from_pretrained(folder, dtype=best_dtype())

    def loss(model: Any, batch: list[Lesson]) -> torch.Tensor:
        said = logits(model, tokenizer, [(phrase, list(fits)) for phrase, fits in batch])
        wanted = torch.tensor([value for _, fits in batch for value in fits.values()])
        return torch.nn.functional.binary_cross_entropy_with_logits(said, wanted)

    chosen = list(islice(stream, recipe.examples))
    batches = [chosen[at : at + recipe.batch] for at in range(0, len(chosen), recipe.batch)]
    fit(network, batches, loss, recipe, out, on_batch, start)


def lessons(seed: int) -> Iterator[Lesson]:
    """An endless stream that goes through every phrase before it repeats one."""
    rng = random.Random(seed)
    pool = [(group, phrase) for group in groups() for phrase in group.phrases]
    while True:
        rng.shuffle(pool)
        for group, phrase in pool:
            fits = group.phrases[phrase]
            others = [name for name in group.names if name not in fits]
            others.sort(key=lambda name: -rng.random() * (1 + _confusable(name, phrase, group)))
            names = rng.sample(list(fits), min(len(fits), FITTING)) + others[:UNFITTING]
            yield _varied(phrase, rng), {name: fits.get(name, 0.0) for name in names}


def _confusable(name: str, phrase: str, group: Group) -> bool:
    """Whether it shares a word with the phrase, or some other phrase with a name that fits."""
    kin = any(name in fits and fits.keys() & group.phrases[phrase].keys() for fits in group.phrases.values())
    return kin or bool(set(name.split()) & set(phrase.split()))


def _varied(phrase: str, rng: random.Random) -> str:
    """A slip of the finger, or detail that a name cannot confirm, changes nothing."""
    draw = rng.random()
    if draw < 0.12 and len(phrase.split()) < 3 and "thing" not in phrase:
        return f"{rng.choice([*WORDS['colours'], 'small', 'large', 'tall', 'round', 'long'])} {phrase}"
    return mistyped(phrase, rng) if draw > 0.94 else phrase
