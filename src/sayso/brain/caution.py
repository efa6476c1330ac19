"""When to ask rather than act. `sayso eval asking` measures each choice; docs/results.md gives its table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Caution:
    share: float = 0.6  # readings that lead to one act need this much of the probability between them
    rival: float = 0.4  # in a described scene, a thing with this share of the best fit is a rival for "the"


CALIBRATED = Caution()
