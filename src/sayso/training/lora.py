"""Fitting a LoRA adapter to a frozen network."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from safetensors.torch import load_file, save

from sayso.core.files import write_whole
from sayso.models.adapter import FORMAT, RECIPE_FILE, WEIGHTS_FILE

Batch = TypeVar("Batch")


@dataclass(frozen=True)
class Recipe:
    base: str
    examples: int
    batch: int
    learning_rate: float
    rank: int = 16
    alpha: int = 32
    seed: int = 0


def fit(
    network: Any,
    batches: Sequence[Batch],
    loss_of: Callable[[Any, Batch], torch.Tensor],
    recipe: Recipe,
    out: Path,
    on_batch: Callable[[float], None],
    start: Path | None = None,
) -> None:
    """Write an adapter to the folder `out`, going on from the weights in `start`. `on_batch` hears each loss."""
    torch.manual_seed(recipe.seed)
    lora = LoraConfig(r=recipe.rank, lora_alpha=recipe.alpha, target_modules="all-linear")
    model = get_peft_model(network, lora, autocast_adapter_dtype=False)
    if start:
        set_peft_model_state_dict(model, load_file(start))
    # The optimiser keeps float32 copies: bfloat16 would round small updates away.
    live = [weight for weight in model.parameters() if weight.requires_grad]
    exact = [weight.detach().float().clone() for weight in live]
    optimiser = torch.optim.AdamW(exact, lr=recipe.learning_rate, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    warm_up = max(1, len(batches) // 30)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm_up, 1 - step / len(batches))
    )
    for batch in batches:
        loss = loss_of(network, batch)
        for copy, gradient in zip(exact, torch.autograd.grad(loss, live), strict=True):
            copy.grad = gradient.float()
        torch.nn.utils.clip_grad_norm_(exact, 1.0)
        optimiser.step()
        schedule.step()
        with torch.no_grad():
            for weight, copy in zip(live, exact, strict=True):
                weight.copy_(copy)
        on_batch(loss.item())

    weights = {name: weight.to(torch.bfloat16) for name, weight in get_peft_model_state_dict(model).items()}
    out.mkdir(parents=True, exist_ok=True)
    write_whole(out / WEIGHTS_FILE, save(weights))
    write_whole(out / RECIPE_FILE, json.dumps({"format": FORMAT, **asdict(recipe)}, indent=2).encode())
