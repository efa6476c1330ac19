"""Train the planner's adapter on the project's own phrasings."""

import random
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from sayso.brain.prompt import prompt_for
from sayso.models.hub import LANGUAGE_MODEL, fetch
from sayso.models.runtime import best_dtype, quietly
from sayso.training.lora import Recipe, fit
from sayso.training.phrasings import Example, examples

RECIPE = Recipe(LANGUAGE_MODEL, examples=39_480, batch=12, learning_rate=6e-4)
IGNORED = -100  # the label of a token that is not learned
Encoded = tuple[list[int], list[int]]  # a prompt's tokens and its plan's


def train(recipe: Recipe, out: Path, on_batch: Callable[[float], None], start: Path | None = None) -> None:
    folder = fetch(recipe.base)
    with quietly():
        tokenizer = AutoTokenizer.from_pretrained(folder)
        network = AutoModelForCausalLM.from_pretrained(folder, dtype=best_dtype(), attn_implementation="eager")
    batches = _batches(islice(examples(recipe.seed), recipe.examples), recipe, tokenizer)
    fit(network, batches, _loss, recipe, out, on_batch, start)


def _batches(lessons: Iterable[Example], recipe: Recipe, tokenizer: Any) -> list[list[Encoded]]:
    """Batches of similar length, so that little of the work is padding."""
    encoded = [
        (
            tokenizer.encode(prompt_for(lesson.request)),
            [*tokenizer.encode(lesson.plan), tokenizer.eos_token_id],
        )
        for lesson in lessons
    ]
    batches = []
    span = recipe.batch * 10
    for start in range(0, len(encoded), span):
        pool = sorted(encoded[start : start + span], key=lambda pair: len(pair[0]) + len(pair[1]))
        batches += [pool[at : at + recipe.batch] for at in range(0, len(pool), recipe.batch)]
    random.Random(recipe.seed).shuffle(batches)
    return batches


def _loss(model: Any, batch: list[Encoded]) -> torch.Tensor:
    width = max(len(prompt) + len(plan) for prompt, plan in batch)
    tokens = torch.tensor([prompt + plan + [0] * (width - len(prompt) - len(plan)) for prompt, plan in batch])
    labels = torch.full_like(tokens, IGNORED)
    for row, (prompt, plan) in enumerate(batch):
        labels[row, len(prompt) : len(prompt) + len(plan)] = torch.tensor(plan)
    hidden = model.model(input_ids=tokens[:, :-1], use_cache=False).last_hidden_state
    learned = labels[:, 1:] != IGNORED
    logits = model.lm_head(hidden[learned]).float()
    # Summed, so that a token weighs the same in a batch of short plans as in one of long ones.
    return torch.nn.functional.cross_entropy(logits, labels[:, 1:][learned], reduction="sum") / (16 * len(batch))
