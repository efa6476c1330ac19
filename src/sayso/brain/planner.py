"""Say: an LLM writes a request's subgoals."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from lark import LarkError

from sayso.brain.language import Step, parse
from sayso.core.scene import Scene
from sayso.models.writing import Poll, Writing


@dataclass(frozen=True)
class Turn:
    request: str
    reply: str


@dataclass(frozen=True)
class Situation:
    """What a planner may know besides the request."""

    abilities: str
    turns: Sequence[Turn]
    look: Callable[[], Scene]
    poll: Poll


@dataclass(frozen=True)
class Reading:
    steps: list[Step]
    chance: float


class Planner(Protocol):
    def readings(self, request: str, situation: Situation) -> Iterator[Reading]:
        """A few, the likeliest first, each worked out only when it is asked for."""

    def objects(self, act: str, poll: Poll) -> bool:
        """Whether it finds harm in a grounded act, put in plain words."""

    def deliberate(self, observation: str, actions: Sequence[str], poll: Poll) -> tuple[str, int]:
        """A thought, and which to do next of some feasible actions, which come ranked by say × ground × can."""


def readings_of(writings: Iterable[Writing]) -> Iterator[Reading]:
    for writing in writings:
        try:
            lines = zip(writing.lines, writing.chances, strict=True)
            steps = [replace(parse(text)[0], text=text, say=say) for text, say in lines]
        except (LarkError, RecursionError):  # the decoder and the parser differ on which rare characters are spaces
            steps = [Step("unclear", text="unclear")]
        yield Reading(steps, writing.chance)
