"""A local language model that can only write what a grammar allows."""

import copy
import heapq
import math
import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import llguidance.hf
import numpy as np
import torch
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from sayso.core.errors import BadInput, NoAnswer
from sayso.models.adapter import Adapter
from sayso.models.hub import fetch
from sayso.models.runtime import best_dtype, factors, quietly
from sayso.models.writing import MOST_TOKENS, Chat, Poll, Writing

MOST_WRITINGS = 4
RUNNER_UP = 0.06  # a token that is this likely starts another writing
_GAP = "\0"  # stands for the question while a chat template is filled

Token = tuple[int, float]  # with its probability
Branch = tuple[float, list[Token]]  # the cost of a start that is yet to be finished, and its tokens


class LanguageModel:
    def __init__(self, folder: Path, adapter: Adapter | None = None) -> None:
        try:
            with quietly():
                self.tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
                self.network = AutoModelForCausalLM.from_pretrained(
                    folder, dtype=best_dtype(), use_safetensors=True, trust_remote_code=False
                ).eval()
            self._vocabulary = llguidance.hf.from_tokenizer(self.tokenizer)
        except Exception as error:  # the loaders share no exception
            raise BadInput(f"cannot load {folder} as a language model: {str(error).splitlines()[0]}") from error
        self.network.requires_grad_(False)
        for path, (up, down) in factors(adapter).items() if adapter else ():  # merged, it costs no time
            weight = self.network.get_parameter(f"{path}.weight")
            weight.copy_(torch.addmm(weight.float(), up, down))
        self._lock = threading.Lock()
        self._recall = lru_cache(maxsize=2)(self._read)

    def continuations(self, prompt: str, grammar: str, poll: Poll) -> Iterator[Writing]:
        """As `answers`, for a model that is tuned to this form of prompt."""
        return self._writings((), self._encode(prompt, literal=True), grammar, poll)

    def answers(self, chat: Chat, grammar: str, poll: Poll) -> Iterator[Writing]:
        messages = Chat(chat.rules, chat.examples, _GAP).messages()
        try:
            text = self.tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        except (ValueError, TemplateError):  # it has no template, or one that takes no system message
            text = "".join(f"{turn['role']}:\n{turn['content']}\n\n" for turn in messages) + "assistant:\n"
        before, after = text.split(_GAP)
        prompt = self._encode(chat.question, literal=True) + self._encode(after)
        return self._writings(tuple(self._encode(before)), prompt, grammar, poll)

    def _encode(self, text: str, literal: bool = False) -> list[int]:
        """If `literal`, what looks like a control token is plain text."""
        with self._lock:
            return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=literal))

    @torch.inference_mode()
    def _read(self, preamble: tuple[int, ...]) -> Any:
        past = DynamicCache(config=self.network.config)
        if preamble:
            self.network(torch.tensor([preamble]), cache=past, logits_to_keep=1)
        return past

    def _writings(self, preamble: tuple[int, ...], prompt: list[int], grammar: str, poll: Poll) -> Iterator[Writing]:
        """The greedy text, and then those that leave an earlier one by its likeliest other token."""
        needed = len(preamble) + len(prompt) + MOST_TOKENS
        if needed > (room := getattr(self.network.config, "max_position_embeddings", needed)):
            raise NoAnswer(f"it reads {room} tokens at most, and this takes {needed}")
        branches: list[Branch] = [(0.0, [])]
        for _ in range(MOST_WRITINGS):
            if not branches:
                return
            tokens = heapq.heappop(branches)[1]
            if not self._finish(tokens, self._recall(preamble), prompt, grammar, branches, poll):
                return
            chances = [1.0]
            for token, chance in tokens:
                chances[-1] *= chance
                chances += [1.0] * self._vocabulary.decode_bytes([token]).count(b"\n")
            text = self._vocabulary.decode_str([token for token, _ in tokens if token != self.tokenizer.eos_token_id])
            yield Writing(text.split("\n"), chances, math.prod(chances))

    @torch.inference_mode()
    def _finish(
        self, tokens: list[Token], past: Any, prompt: list[int], grammar: str, branches: list[Branch], poll: Poll
    ) -> bool:
        """Extend `tokens` greedily, noting the roads not taken. False if the text runs past the limit."""
        matcher, past = llguidance.LLMatcher(self._vocabulary, grammar), copy.deepcopy(past)
        written = [token for token, _ in tokens]
        matcher.consume_tokens(written)
        unread = prompt + written
        while len(tokens) < MOST_TOKENS:
            forced = matcher.compute_ff_tokens()  # the grammar leaves no choice of these, so they cost no pass
            matcher.consume_tokens(forced)
            tokens += [(token, 1.0) for token in forced]
            if matcher.is_stopped():
                return not matcher.is_error()
            poll()
            logits = self.network(torch.tensor([unread + forced]), cache=past, logits_to_keep=1).logits[0, -1].float()
            allowed = torch.from_numpy(np.frombuffer(matcher.compute_logit_bias(), np.uint8)[: len(logits)] > 0)
            chances, likeliest = logits[: len(allowed)].masked_fill(~allowed, -torch.inf).softmax(0).topk(3)
            best, *others = zip(likeliest.tolist(), chances.tolist(), strict=True)
            for start in ([*tokens, other] for other in others if other[1] > RUNNER_UP):
                heapq.heappush(branches, (-sum(math.log(chance) for _, chance in start), start))
            tokens.append(best)
            matcher.consume_token(best[0])
            unread = [best[0]]
        return False


@cache
def language_model(source: Adapter | Path) -> LanguageModel:
    return LanguageModel(fetch(source.base), source) if isinstance(source, Adapter) else LanguageModel(source)
