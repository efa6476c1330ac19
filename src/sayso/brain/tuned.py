"""The planner for a small model that is tuned to the plan language. It reads the request and nothing else."""

from collections.abc import Iterator, Sequence

from sayso.brain.language import GRAMMAR, parse
from sayso.brain.planner import Reading, Situation, readings_of
from sayso.brain.prompt import prompt_for
from sayso.models.llm import LanguageModel
from sayso.models.writing import Poll


class Tuned:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        parse("wait")  # builds the parser now rather than while somebody waits

    def readings(self, request: str, situation: Situation) -> Iterator[Reading]:
        return readings_of(self._model.continuations(prompt_for(request), GRAMMAR, situation.poll))

    def objects(self, act: str, poll: Poll) -> bool:
        """The hazards adapter has judged the act already."""
        return False

    def deliberate(self, observation: str, actions: Sequence[str], poll: Poll) -> tuple[str, int]:
        return f"{observation} So I will {actions[0]}.", 0
