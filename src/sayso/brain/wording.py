"""Putting replies into words."""

from collections import Counter
from collections.abc import Iterable

from sayso.core.english import plural


def listed(names: list[str], last: str = "and") -> str:
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def tallied(names: Iterable[str], last: str = "and") -> str:
    """As in "the blue bowl and 2 red blocks"."""
    counts = Counter(names).items()
    return listed([f"the {name}" if count == 1 else f"{count} {plural(name)}" for name, count in counts], last)


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."
