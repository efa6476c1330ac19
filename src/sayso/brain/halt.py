"""How any part of the brain ends a request early."""

from collections.abc import Sequence

from sayso.brain.language import Selector, Step
from sayso.core.events import Result, Stage, Status


class Halt(Exception):
    def __init__(self, status: Status, reply: str, stage: Stage) -> None:
        super().__init__(reply)
        self.result = Result(status, reply, stage)


class WhichThing(Halt):
    """A question that the next request may answer by picking among things."""

    def __init__(self, question: str, selector: Selector, choices: Sequence[int]) -> None:
        super().__init__("asked", question, "ground")
        self.selector, self.choices = selector, tuple(choices)
        self.steps: list[Step] = []  # the plan that waits on the answer


class WhichReading(Halt):
    """A question that the next request may answer by picking among plans."""

    def __init__(self, question: str, choices: Sequence[list[Step]]) -> None:
        super().__init__("asked", question, "say")
        self.choices = choices


class WhereTo(Halt):
    """Things were named, and nothing more. The next request may call them "it"."""

    def __init__(self, question: str, things: Sequence[int]) -> None:
        super().__init__("asked", question, "say")
        self.things = tuple(things)


class Lost(Halt):
    """Something that the plan needs is not where it was."""


class Unfounded(Halt):
    """A question about a plan that this kind of scene cannot bear out, and so was probably misread."""


def puzzled() -> Halt:
    return Halt("asked", "I'm not sure what you mean. Can you tell me, in English, what to move and where to?", "say")
