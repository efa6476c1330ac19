"""Train the adapter that says whether a thing is dangerous in a place."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path

from sayso.models.adapter import KNOWLEDGE, WEIGHTS_FILE
from sayso.models.hub import LANGUAGE_MODEL
from sayso.models.knowledge import UNSAFE
from sayso.training.facts import Hazard, hazards
from sayso.training.knowledge import Lesson, teach
from sayso.training.lora import Recipe

RECIPE = Recipe(LANGUAGE_MODEL, examples=400, batch=4, learning_rate=5e-4)
SHOWN = 14  # things in one lesson


def train(recipe: Recipe, out: Path, on_batch: Callable[[float], None], start: Path | None = None) -> None:
    """It starts from the knowledge adapter, which knows what things are made of."""
    teach(lessons(recipe.seed), recipe, out, on_batch, start or KNOWLEDGE / WEIGHTS_FILE)


def lessons(seed: int) -> Iterator[Lesson]:
    """Most are about places where the verdict depends on the thing."""
    rng = random.Random(seed)
    sites: dict[tuple[str, ...], list[Hazard]] = {}
    for hazard in hazards():
        sites.setdefault(hazard.destinations, []).append(hazard)
    harmful = [sum(hazard.harmful for hazard in site) for site in sites.values()]
    worth = [40 + min(count, len(site) - count) ** 1.6 for count, site in zip(harmful, sites.values(), strict=True)]
    while True:
        site = rng.choices(list(sites.values()), worth)[0]
        verdicts = {hazard.thing: float(hazard.harmful) for hazard in rng.sample(site, min(len(site), SHOWN))}
        yield UNSAFE.format(rng.choice(site[0].destinations)), verdicts
