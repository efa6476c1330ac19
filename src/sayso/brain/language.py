"""The plan language as data. `docs/language.md` says what each word means."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, Token, Transformer

GRAMMAR = (files("sayso.brain") / "plan.lark").read_text(encoding="utf-8")
ANYTHING = "thing"  # the noun that matches whatever is seen
ANYWHERE = "place"  # the noun that matches every place
ACTS = (
    "put", "push", "stack", "line", "swap", "exchange", "reverse", "take", "give", "go", "open", "close", "undo", "mean"
)  # fmt: skip
METRES = {"mm": 0.001, "cm": 0.01, "m": 1.0, "inch": 0.0254}


@dataclass(frozen=True)
class Clause:
    """A filter or a place: its keywords, the selectors it refers to, and a rank or distance."""

    words: tuple[str, ...]
    anchors: tuple["Selector", ...] = ()
    amount: float | str | None = None

    @property
    def kind(self) -> str:
        return self.words[0]


@dataclass(frozen=True)
class Selector:
    quantity: str | int
    colour: str | None = None
    noun: str = ANYTHING
    filters: tuple[Clause, ...] = ()
    among: tuple[int, ...] = ()  # the things that the conversation has narrowed it to

    @property
    def fewest(self) -> int:
        """How many things it takes to satisfy it."""
        return self.quantity if isinstance(self.quantity, int) else 1

    @property
    def phrase(self) -> str:
        return f"{self.colour} {self.noun}" if self.colour else self.noun


@dataclass(frozen=True)
class Step:
    verb: str
    manner: str | None = None
    things: tuple[Selector, ...] = ()
    place: Clause | None = None
    text: str = ""
    say: float = 1.0  # the probability that the LLM gave it


def selectors_in(steps: Sequence[Step]) -> Iterator[Selector]:
    pending = [selector for step in steps for selector in (*step.things, *(step.place.anchors if step.place else ()))]
    for selector in pending:  # it grows as it goes
        pending += [anchor for clause in selector.filters for anchor in clause.anchors]
        yield selector


def rewritten(steps: Sequence[Step], change: Callable[[Selector], Selector | None]) -> list[Step]:
    """With each selector that `change` gives another for replaced by it, however deep."""

    def selector(old: Selector) -> Selector:
        return change(old) or replace(old, filters=tuple(map(clause, old.filters)))

    def clause(old: Clause) -> Clause:
        return replace(old, anchors=tuple(map(selector, old.anchors)))

    return [
        replace(step, things=tuple(map(selector, step.things)), place=step.place and clause(step.place))
        for step in steps
    ]


def _words(parts: list[Any]) -> tuple[str, ...]:
    return tuple(part.strip() for part in parts if isinstance(part, Token) and part.type != "NUMBER")


def _selectors(parts: list[Any]) -> tuple[Selector, ...]:
    return tuple(selector for part in parts if isinstance(part, tuple) for selector in part)


class _ToSteps(Transformer[Token, list[Step]]):
    def start(self, steps: list[Step]) -> list[Step]:
        return steps

    def step(self, parts: list[Any]) -> Step:
        verb, *manner = _words(parts)
        place = parts[-1] if isinstance(parts[-1], Clause) else None
        return Step(verb, manner[0] if manner else None, _selectors(parts), place)

    def things(self, selectors: list[Selector]) -> tuple[Selector, ...]:
        return tuple(selectors)

    def selector(self, parts: list[Any]) -> Selector:
        if len(parts) == 1:
            return Selector("it")
        quantity, colour, noun, *filters = parts
        return Selector(int(quantity) if quantity.isdigit() else str(quantity), colour, noun.strip(), tuple(filters))

    def colour(self, parts: list[Token]) -> str:
        return parts[0].strip()

    def filter(self, parts: list[Any]) -> Clause:
        return Clause(_words(parts), _selectors(parts), float(parts[0]) if parts[0].type == "NUMBER" else None)

    def place(self, parts: list[Any]) -> Clause:
        return Clause(_words(parts), _selectors(parts), parts[-1] if type(parts[-1]) in (float, str) else None)

    def amount(self, parts: list[Token]) -> float | str:
        return float(parts[0]) * METRES[parts[1].strip()] if len(parts) == 2 else parts[0].strip()


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="earley", lexer="dynamic")


def parse(plan: str) -> list[Step]:
    """Raises `lark.LarkError` if the text is not a plan."""
    return _ToSteps().transform(_parser().parse(plan.lower()))
