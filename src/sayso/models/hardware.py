"""What this machine computes fastest."""

import torch


def best_dtype() -> torch.dtype:
    """bfloat16 where the CPU has instructions for it; elsewhere it is slower than float32."""
    fast = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return torch.bfloat16 if fast else torch.float32
