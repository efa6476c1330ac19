"""A local language model that can only write what a grammar allows."""

import threading
from collections.abc import Callable
from functools import cache

import llguidance.hf
import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from sayso.core.errors import BadInput
from sayso.models.adapter import Adapter
from sayso.models.hub import fetch
from sayso.models.runtime import best_dtype, quietly


class LanguageModel:
    def __init__(self, adapter: Adapter) -> None:
        try:
            weights = load_file(adapter.weights)
        except SafetensorError as error:
            raise BadInput(f"{adapter.weights} is damaged: {error}") from error
        folder = fetch(adapter.base)
        with quietly():
            self._tokenizer = AutoTokenizer.from_pretrained(folder)
            self._model = AutoModelForCausalLM.from_pretrained(folder, dtype=best_dtype()).eval().requires_grad_(False)
        for name, down in weights.items():
            if name.endswith(".lora_A.weight"):
                layer = self._model.get_submodule(name.removeprefix("base_model.model.").removesuffix(".lora_A.weight"))
                up = weights[name.replace("lora_A", "lora_B")]
                layer.weight.copy_(torch.addmm(layer.weight.float(), up.float(), down.float(), alpha=adapter.scale))
        self._vocabulary = llguidance.hf.from_tokenizer(self._tokenizer)
        self._lock = threading.Lock()

    @torch.inference_mode()
    def write(self, prompt: str, grammar: str, most: int, poll: Callable[[], None]) -> list[tuple[str, float]] | None:
        """The likeliest text, as lines with their probabilities; None if it runs past `most` tokens.

        `poll` is called before each pass of the network, and may raise to end the writing.
        """
        matcher = llguidance.LLMatcher(self._vocabulary, grammar)
        past = DynamicCache(config=self._model.config)
        with self._lock:
            unread: list[int] = self._tokenizer.encode(prompt, split_special_tokens=True)
        written: list[int] = []
        chances = [1.0]
        while len(written) < most:
            poll()
            logits = self._model(torch.tensor([unread]), cache=past, logits_to_keep=1).logits[0, -1].float()
            allowed = torch.from_numpy(np.frombuffer(matcher.compute_logit_bias(), np.uint8)[: len(logits)] > 0)
            chance, token = logits.masked_fill(~allowed, -torch.inf).softmax(0).max(0)
            chances[-1] *= chance.item()
            if token == self._tokenizer.eos_token_id:
                return list(zip(self._vocabulary.decode_str(written).split("\n"), chances, strict=True))
            matcher.consume_token(int(token))
            forced = matcher.compute_ff_tokens()  # the grammar leaves no choice of these, so they cost no pass
            matcher.consume_tokens(forced)
            unread = [int(token), *forced]
            written += unread
            chances += [1.0] * self._vocabulary.decode_bytes(unread).count(b"\n")
        return None


@cache
def language_model(adapter: Adapter) -> LanguageModel:
    return LanguageModel(adapter)
