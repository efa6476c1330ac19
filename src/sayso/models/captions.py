"""SmolVLM, which answers an open question about a picture."""

from collections.abc import Callable
from functools import cache

import torch
from transformers import AutoModelForImageTextToText, AutoTokenizer

from sayso.core.geometry import Array
from sayso.models.hub import CAPTION_MODEL, fetch
from sayso.models.runtime import best_dtype, quietly

IMAGE_SIZE = 512
MOST_TOKENS = 48
# Its chat format, for one picture that is not split into tiles.
_BEFORE = f"<|im_start|>User:<fake_token_around_image><global-img>{'<image>' * 64}<fake_token_around_image>"
_AFTER = "<end_of_utterance>\nAssistant:"


class CaptionModel:
    def __init__(self) -> None:
        folder = fetch(CAPTION_MODEL)
        with quietly():
            self._tokenizer = AutoTokenizer.from_pretrained(folder)
            self._model = AutoModelForImageTextToText.from_pretrained(folder, dtype=best_dtype()).eval()

    @torch.inference_mode()
    def answer(self, question: str, picture: Array, poll: Callable[[], None]) -> str:
        """The picture is RGB, uint8 and `IMAGE_SIZE` square. `poll` is called for each token, and may raise."""
        encode = self._tokenizer.encode
        tokens = encode(_BEFORE) + encode(question, split_special_tokens=True) + encode(_AFTER)
        pixels = torch.from_numpy(picture).permute(2, 0, 1)[None, None] / 127.5 - 1

        def polled(*_: object, **__: object) -> bool:
            poll()
            return False

        with quietly():
            written = self._model.generate(
                input_ids=torch.tensor([tokens]),
                pixel_values=pixels.to(self._model.dtype),
                max_new_tokens=MOST_TOKENS,
                do_sample=False,
                eos_token_id=self._tokenizer.convert_tokens_to_ids("<end_of_utterance>"),
                stopping_criteria=[polled],
            )
        return " ".join(self._tokenizer.decode(written[0, len(tokens) :], skip_special_tokens=True).split())


@cache
def caption_model() -> CaptionModel:
    return CaptionModel()
