"""How the networks are loaded and run on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from transformers.utils import logging


def best_dtype() -> torch.dtype:
    """bfloat16 where the CPU has instructions for it; elsewhere it is slower than float32."""
    features = torch.cpu.get_capabilities()
    fast = features.get("avx512_bf16") or features.get("amx_bf16")
    return torch.bfloat16 if fast else torch.float32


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
