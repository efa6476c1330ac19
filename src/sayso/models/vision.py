"""SigLIP, which scores how well a picture fits a text."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from sayso.core.geometry import Array
from sayso.models.hub import VISION_MODEL, fetch
from sayso.models.runtime import best_dtype, quietly

TEXT_LENGTH = 64  # tokens: it was trained on texts padded to this, and reads the last one


class VisionLanguageModel:
    def __init__(self, name: str) -> None:
        folder = fetch(name)
        self.name = name
        with quietly():
            self._tokenizer = AutoTokenizer.from_pretrained(folder)
            config = AutoConfig.from_pretrained(folder)
            config.vision_config.hidden_act = "gelu"  # a quarter of the time of its approximation, and as good
            self._model = AutoModel.from_pretrained(folder, config=config, dtype=best_dtype()).eval()
        self.image_size: int = self._model.config.vision_config.image_size
        self._scale, self._bias = self._model.logit_scale.float().exp().item(), self._model.logit_bias.item()

    @torch.inference_mode()
    def embed_images(self, images: Sequence[Array]) -> Array:
        """The images are RGB, uint8 and `image_size` square."""
        pixels = torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2) / 127.5 - 1
        return _unit(self._model.vision_model(pixel_values=pixels.to(self._model.dtype)).pooler_output)

    @torch.inference_mode()
    def embed_texts(self, texts: Sequence[str]) -> Array:
        tokens = self._tokenizer(
            list(texts), padding="max_length", max_length=TEXT_LENGTH, truncation=True, return_tensors="pt"
        ).input_ids
        return np.concatenate(
            [_unit(self._model.text_model(input_ids=part).pooler_output) for part in tokens.split(16)]
        )

    def logits(self, images: Array, texts: Array) -> Array:
        return np.asarray(images @ texts.T * self._scale + self._bias)


def _unit(vectors: torch.Tensor) -> Array:
    return torch.nn.functional.normalize(vectors.float(), dim=-1).numpy()


@cache
def vision_model() -> VisionLanguageModel:
    return VisionLanguageModel(VISION_MODEL)
