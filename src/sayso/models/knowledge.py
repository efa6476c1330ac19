"""What the LLM knows of things by their names: that a sponge wipes up a spill, and that a sofa is a couch."""

import copy
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
import torch

from sayso.core.english import says_no_less
from sayso.core.geometry import Array
from sayso.models.adapter import HAZARDS, KNOWLEDGE, PLANNER, Adapter, read_adapter
from sayso.models.llm import language_model
from sayso.models.runtime import factors

AT_ONCE = 48  # names in one pass
BIAS = -0.5  # logits: training shows more names that fit than a scene does
SAME_HEAD = 0.9  # the least fit of "desk" and "wooden desk", either way round
MISSPELT = 0.86  # letters in common, above which two names are one
BIN = "waste bin"  # fits every sort
KEPT = "Q: In which room of a house would you find a {}?\nA: In the"
UNSAFE = "thing that is dangerous {}"  # as in "in the microwave"

Query = tuple[str, Sequence[str]]  # a phrase, and the names that it might mean


def logits(network: Any, tokenizer: Any, queries: Sequence[Query]) -> torch.Tensor:
    """Of "yes" over "no" for each name, in one pass. A name attends to its phrase and to no other name."""
    cells: list[tuple[int, int, int, int]] = []  # token, position, query, name
    ends = []
    for query, (phrase, names) in enumerate(queries):
        stem = tokenizer.encode(f"Wanted: {phrase}. Suitable?\n", split_special_tokens=True)
        cells += [(token, at, query, 0) for at, token in enumerate(stem)]
        for number, name in enumerate(names, 1):
            twig = tokenizer.encode(f" {name}:", split_special_tokens=True)
            cells += [(token, at, query, number) for at, token in enumerate(twig, len(stem))]
            ends.append(len(cells) - 1)
    tokens, positions, stems, twigs = torch.tensor(cells).T
    visible = ((stems[:, None] == stems) & ((twigs[:, None] == twigs) | (twigs == 0))).tril()
    hidden = network.model(
        input_ids=tokens[None], position_ids=positions[None], attention_mask=visible[None, None], use_cache=False
    ).last_hidden_state[0, ends]
    yes, no = network.lm_head.weight[tokenizer.encode(" yes no")].float()
    return torch.mv(hidden.float(), yes - no)


class Knowledge:
    """It shares the default planner's weights, and adds the difference between the two adapters as it runs."""

    def __init__(self, adapter: Adapter | None) -> None:
        """With no adapter, it is the model as its makers trained it."""
        planner = read_adapter(PLANNER)
        model = language_model(planner)
        self._tokenizer = copy.deepcopy(model.tokenizer)
        self._network = copy.deepcopy(model.network, {id(weight): weight for weight in model.network.parameters()})
        unwanted = factors(planner)
        wanted = factors(adapter) if adapter else {path: (up[:, :0], down[:0]) for path, (up, down) in unwanted.items()}
        for path, (up, down) in wanted.items():
            both = torch.cat([up, -unwanted[path][0]], dim=1), torch.cat([down, unwanted[path][1]])
            hook = partial(_adapted, *(factor.T.to(model.network.dtype) for factor in both))
            self._network.get_submodule(path).register_forward_hook(hook)
        self.judged = lru_cache(maxsize=4096)(self._judge)

    def fits(self, phrase: str, names: Sequence[str]) -> Array:
        """For each name, the probability that a person who asks for `phrase` could mean it."""
        unique = sorted(set(names) - {phrase})
        batches = [tuple(unique[at : at + AT_ONCE]) for at in range(0, len(unique), AT_ONCE)]
        known = dict(zip(unique, (fit for batch in batches for fit in self.judged(phrase, batch)), strict=True))
        return np.array([max(known.get(name, 1.0), _by_spelling(phrase, name)) for name in names])

    @torch.inference_mode()
    def follows(self, text: str, endings: Sequence[str]) -> Array:
        """The share of each ending, by its first token, among what might come next."""
        tokens = torch.tensor([self._tokenizer.encode(text, split_special_tokens=True)])
        firsts = [self._tokenizer.encode(f" {ending}")[0] for ending in endings]
        return np.asarray(
            self._network(tokens, logits_to_keep=1, use_cache=False).logits[0, -1, firsts].float().softmax(0)
        )

    @torch.inference_mode()
    def _judge(self, phrase: str, names: tuple[str, ...]) -> list[float]:
        return list((logits(self._network, self._tokenizer, [(phrase, names)]) + BIAS).sigmoid().tolist())


def _adapted(up: torch.Tensor, down: torch.Tensor, _: Any, inputs: Any, output: torch.Tensor) -> torch.Tensor:
    return output.add_(inputs[0] @ down @ up)


def _by_spelling(phrase: str, name: str) -> float:
    """What the letters alone show, which holds for words that the model has never met."""
    if SequenceMatcher(None, phrase.replace(" ", ""), name.replace(" ", "")).ratio() > MISSPELT:
        return SAME_HEAD
    return SAME_HEAD if says_no_less(phrase, name) or says_no_less(name, phrase) else 0.0


@cache
def knowledge() -> Knowledge:
    return Knowledge(read_adapter(KNOWLEDGE))


@cache
def _hazards() -> Knowledge:
    return Knowledge(read_adapter(HAZARDS))


def danger(name: str, where: str) -> float:
    """The probability that it does harm to put a thing there, as in "in the microwave"."""
    return _hazards().judged(UNSAFE.format(where), (name,))[0]


@cache
def _untuned() -> Knowledge:
    return Knowledge(None)


@lru_cache(maxsize=256)
def usual_rooms(noun: str, rooms: tuple[str, ...]) -> dict[str, float]:
    """How likely a thing is to be in each kind of room, against the likeliest."""
    shares, habits = (_untuned().follows(KEPT.format(name), rooms) for name in (noun, "thing"))
    odds = shares / habits  # some rooms are named often, whatever the thing
    return dict(zip(rooms, (odds / odds.max()).tolist(), strict=True))


def load_knowledge() -> None:
    knowledge()
    _hazards()
