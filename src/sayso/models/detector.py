"""OWL-ViT, which proposes boxes for things, and scores each against a text."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
import torch
from transformers import AutoTokenizer, OwlViTForObjectDetection

from sayso.core.geometry import Array
from sayso.models.hub import DETECTOR, fetch
from sayso.models.runtime import best_dtype, pixels_of, quietly

ANYTHING = ("object", "thing", "package", "toy", "tool", "container")  # the best of these says that a box holds a thing
TEXT_LENGTH = 16  # tokens
_MEAN, _SPREAD = (0.4815, 0.4578, 0.4082), (0.2686, 0.2613, 0.2758)


class Detector:
    def __init__(self) -> None:
        folder = fetch(DETECTOR)
        with quietly():
            self._tokenizer = AutoTokenizer.from_pretrained(folder)
            self._model = OwlViTForObjectDetection.from_pretrained(folder, dtype=best_dtype()).eval()
        self._text = lru_cache(maxsize=256)(self._embed)

    @torch.inference_mode()
    def detect(self, rgb: Array, phrases: Sequence[str] = ()) -> tuple[Array, Array, Array]:
        """Hundreds of boxes, as x0, y0, x1, y1; each one's logit for holding anything; and those for each phrase."""
        model = self._model
        pixels = pixels_of(rgb, model.config.vision_config.image_size, _MEAN, _SPREAD).to(model.dtype)
        features = (grid := model.image_embedder(pixel_values=pixels)[0]).flatten(1, 2)
        texts = torch.cat([self._text(phrase) for phrase in (*ANYTHING, *phrases)])[None]
        logits = model.class_predictor(features, texts)[0][0].float().numpy()
        centres, sizes = np.split(model.box_predictor(features, grid)[0].float().numpy(), 2, axis=1)
        boxes = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1) * np.tile(rgb.shape[1::-1], 2)
        return boxes, logits[:, : len(ANYTHING)].max(axis=1), logits[:, len(ANYTHING) :]

    def _embed(self, phrase: str) -> torch.Tensor:
        tokens = self._tokenizer(f"a photo of a {phrase}", max_length=TEXT_LENGTH, truncation=True, return_tensors="pt")
        owl = self._model.owlvit
        return torch.as_tensor(owl.text_projection(owl.text_model(**tokens).pooler_output))


@cache
def detector() -> Detector:
    return Detector()
