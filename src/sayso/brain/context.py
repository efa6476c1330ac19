"""What earlier requests have left for a plan to refer to."""

from dataclasses import dataclass

from sayso.brain.caution import CALIBRATED, Caution
from sayso.core.scene import Scene


@dataclass(frozen=True, eq=False)
class Deed:
    """What one request moved, and the scene before it did."""

    before: Scene
    moved: frozenset[int]


@dataclass(frozen=True)
class Context:
    it: tuple[int, ...] = ()
    named: frozenset[int] = frozenset()  # what "the other" is not
    deeds: tuple[Deed, ...] = ()  # those not undone, the latest last
    shunned: frozenset[int] = frozenset()  # not to be chosen where any will do
    caution: Caution = CALIBRATED
