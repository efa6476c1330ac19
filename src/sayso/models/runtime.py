"""How the networks are loaded and run on this machine."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import cv2
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from transformers.utils import logging

from sayso.core.errors import BadInput
from sayso.core.geometry import Array
from sayso.models.adapter import Adapter


def best_dtype() -> torch.dtype:
    """bfloat16 where the CPU has instructions for it; elsewhere it is slower than float32."""
    features = torch.cpu.get_capabilities()
    fast = features.get("avx512_bf16") or features.get("amx_bf16")
    return torch.bfloat16 if fast else torch.float32


def pixels_of(rgb: Array, size: int, mean: Sequence[float], spread: Sequence[float]) -> torch.Tensor:
    """A batch of one, stretched to a square."""
    method = cv2.INTER_AREA if min(rgb.shape[:2]) > size else cv2.INTER_CUBIC
    square = torch.from_numpy(cv2.resize(rgb, (size, size), interpolation=method))
    return ((square / 255 - torch.tensor(mean)) / torch.tensor(spread)).permute(2, 0, 1)[None]


def factors(adapter: Adapter) -> dict[str, tuple[torch.Tensor, torch.Tensor]]:
    """By each layer's path, two matrices whose product the adapter adds to its weights."""
    try:
        weights = load_file(adapter.weights)
    except (OSError, SafetensorError) as error:
        raise BadInput(f"{adapter.weights} is missing or damaged: {error}") from error
    return {
        name.removeprefix("base_model.model.").removesuffix(".lora_A.weight"): (
            adapter.scale * weights[name.replace("lora_A", "lora_B")].float(),
            down.float(),
        )
        for name, down in weights.items()
        if name.endswith(".lora_A.weight")
    }


@contextmanager
def quietly() -> Iterator[None]:
    """Without transformers' remarks and bars, which would bury the agent's own account."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
