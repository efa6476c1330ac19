"""Train the planner's LoRA adapter on the project's own phrasings."""

import json
import random
from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from safetensors.torch import save
from transformers import AutoModelForCausalLM, AutoTokenizer

from sayso.brain.prompt import prompt_for
from sayso.core.files import write_whole
from sayso.models.adapter import FORMAT, RECIPE_FILE, WEIGHTS_FILE
from sayso.models.hub import LANGUAGE_MODEL, fetch
from sayso.models.runtime import best_dtype, quietly
from sayso.training.phrasings import examples

IGNORED = -100  # the label of a token that is not learned
Encoded = tuple[list[int], list[int]]  # a prompt's tokens and its plan's


@dataclass(frozen=True)
class Recipe:
    """The defaults are those of the shipped adapter."""

    base: str = LANGUAGE_MODEL
    examples: int = 15_000
    batch: int = 12
    rank: int = 16
    alpha: int = 32
    learning_rate: float = 6e-4
    seed: int = 0


def train(recipe: Recipe, out: Path, on_batch: Callable[[int, float], None]) -> None:
    """Write an adapter to the folder `out`. `on_batch` hears how many examples each batch had, and its loss."""
    torch.manual_seed(recipe.seed)
    folder = fetch(recipe.base)
    with quietly():
        tokenizer = AutoTokenizer.from_pretrained(folder)
        base = AutoModelForCausalLM.from_pretrained(folder, dtype=best_dtype())
    lora = LoraConfig(r=recipe.rank, lora_alpha=recipe.alpha, target_modules="all-linear", task_type="CAUSAL_LM")
    model = get_peft_model(base, lora, autocast_adapter_dtype=False)
    # The optimiser keeps float32 copies: bfloat16 would round small updates away.
    live = [weight for weight in model.parameters() if weight.requires_grad]
    exact = [weight.detach().float().clone() for weight in live]
    optimiser = torch.optim.AdamW(exact, lr=recipe.learning_rate, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    batches = _batches(recipe, tokenizer)
    warm_up = max(1, len(batches) // 30)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm_up, 1 - step / len(batches))
    )
    for batch in batches:
        loss = _loss(base, batch)
        for copy, gradient in zip(exact, torch.autograd.grad(loss, live), strict=True):
            copy.grad = gradient.float()
        torch.nn.utils.clip_grad_norm_(exact, 1.0)
        optimiser.step()
        schedule.step()
        with torch.no_grad():
            for weight, copy in zip(live, exact, strict=True):
                weight.copy_(copy)
        on_batch(len(batch), loss.item())

    weights = {name: weight.to(torch.bfloat16) for name, weight in get_peft_model_state_dict(model).items()}
    out.mkdir(parents=True, exist_ok=True)
    write_whole(out / WEIGHTS_FILE, save(weights))
    write_whole(out / RECIPE_FILE, json.dumps({"format": FORMAT, **asdict(recipe)}, indent=2).encode())


def _batches(recipe: Recipe, tokenizer: Any) -> list[list[Encoded]]:
    """Batches of similar length, so that little of the work is padding."""
    encoded = [
        (tokenizer.encode(prompt_for(example.request)), [*tokenizer.encode(example.plan), tokenizer.eos_token_id])
        for example in islice(examples(recipe.seed), recipe.examples)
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
    return torch.nn.functional.cross_entropy(model.lm_head(hidden[learned]).float(), labels[:, 1:][learned])
