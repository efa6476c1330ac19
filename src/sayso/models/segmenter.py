"""Segment Anything, which gives the outline of the thing in a box."""

from functools import cache

import torch
from torch.nn.functional import interpolate
from transformers import SamModel

from sayso.core.geometry import Array
from sayso.models.hub import SEGMENTER, fetch
from sayso.models.runtime import best_dtype, pixels_of, quietly

SIZE = 448  # pixels. It was trained at 1024, which takes eight times as long
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Segmenter:
    @torch.no_grad()
    def __init__(self) -> None:
        with quietly():
            self._model = model = SamModel.from_pretrained(fetch(SEGMENTER), dtype=best_dtype()).eval()
        encoder, side = model.vision_encoder, SIZE // model.config.vision_config.patch_size
        places = interpolate(encoder.pos_embed.float().permute(0, 3, 1, 2), (side, side), mode="bicubic")
        encoder.pos_embed = torch.nn.Parameter(places.permute(0, 2, 3, 1).to(model.dtype))
        encoder.patch_embed.image_size, model.prompt_encoder.input_image_size = (SIZE, SIZE), SIZE
        model.config.prompt_encoder_config.image_embedding_size = side
        model.prompt_encoder.image_embedding_size = side, side

    @torch.inference_mode()
    def masks(self, rgb: Array, boxes: Array) -> Array:
        height, width = rgb.shape[:2]
        scaled = torch.from_numpy(boxes * SIZE / (width, height, width, height))[None].float()
        pixels = pixels_of(rgb, SIZE, _MEAN, _SPREAD).to(self._model.dtype)
        logits = self._model(pixel_values=pixels, input_boxes=scaled, multimask_output=False).pred_masks[0]
        return (interpolate(logits.float(), (height, width), mode="bilinear")[:, 0] > 0).numpy()


@cache
def segmenter() -> Segmenter:
    return Segmenter()
