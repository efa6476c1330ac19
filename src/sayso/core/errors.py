"""Exceptions. An expected failure of the robot is an `Outcome`, not one of these."""

from collections.abc import Iterable
from difflib import get_close_matches


class BadInput(ValueError):
    """The user gave something unusable. The message names it and is fit to show as it is."""


class NoAnswer(Exception):
    """The language model gave no usable reply. The message says why, and is fit to show as it is."""


class Stopped(Exception):
    """Somebody stopped the agent in mid-task."""


class Unsafe(ValueError):
    """A command would break one of the robot's limits, and none of it was played."""


class Halted(Exception):
    """The robot has stopped, or cannot be used. The message says why. After its `stop`, it may be tried again."""


class Interrupted(Halted):
    """It stopped for a bump or a late message, so there is nothing against going on."""


def unknown(kind: str, value: object, choices: Iterable[str]) -> str:
    """A message that names a bad value, its likely spelling and the valid choices."""
    names = list(choices)
    close = get_close_matches(str(value).lower(), names, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    return f"unknown {kind} {value!r}{hint}; choose from: {', '.join(names)}"
