"""What the planner needs of a language model, wherever it runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

Poll = Callable[[], None]  # called often while a model works; it may raise to end the work
MOST_TOKENS = 600  # about thirty steps


@dataclass(frozen=True)
class Writing:
    lines: list[str]
    chances: list[float]  # of each line, given those before it
    chance: float  # of the whole


@dataclass(frozen=True)
class Chat:
    """A question for a model that has not been tuned to the task."""

    rules: str
    examples: Sequence[tuple[str, str]]  # questions and their answers
    question: str

    def messages(self, shown: Callable[[str], str] = str) -> list[dict[str, str]]:
        """`shown` gives an example's answer the form that the model should use."""
        turns = [turn for asked, answer in self.examples for turn in (("user", asked), ("assistant", shown(answer)))]
        turns = [("system", self.rules), *turns, ("user", self.question)]
        return [{"role": role, "content": content} for role, content in turns]


class ChatModel(Protocol):
    def answers(self, chat: Chat, grammar: str, poll: Poll) -> Iterator[Writing]:
        """A few texts that the Lark grammar allows, the likeliest first, each worked out only when it is asked for."""
