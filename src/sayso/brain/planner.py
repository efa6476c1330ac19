"""Say: the LLM writes a request's subgoals."""

from collections.abc import Callable
from dataclasses import replace

from lark import LarkError

from sayso.brain.language import GRAMMAR, Step, parse
from sayso.brain.prompt import prompt_for
from sayso.models.llm import LanguageModel

MOST_TOKENS = 600  # about thirty steps


class Planner:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        parse("wait")  # builds the parser now rather than while somebody waits

    def plan(self, request: str, poll: Callable[[], None] = lambda: None) -> list[Step]:
        lines = self._model.write(prompt_for(request), GRAMMAR, MOST_TOKENS, poll)
        try:
            return [replace(parse(text)[0], text=text, say=say) for text, say in lines or [("unclear", 1.0)]]
        except LarkError:  # the decoder and the parser differ on which rare characters are spaces
            return [Step("unclear", text="unclear")]
