"""What the agent's loop needs of eyes and hands."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

from sayso.core.geometry import Array
from sayso.core.scene import Recogniser, Scene, Thing
from sayso.core.skills import Outcome, Skill


class Body(Protocol):
    abilities: str  # as in "I am an arm on a table: I can ..."

    @property
    def skills(self) -> Mapping[str, Skill]: ...

    @property
    def recogniser(self) -> Recogniser: ...

    @property
    def scene(self) -> Scene:
        """What it believes now, without looking."""

    @property
    def time(self) -> float: ...

    def look(self) -> tuple[Mapping[str, Any], Mapping[str, Array]]:
        """Withdraw and bring `scene` up to date. Gives an account for the record, and the pictures by camera."""

    def study(self, thing: Thing, from_above: bool = False) -> None:
        """Look closer at one thing."""

    def needs_measuring(self, thing: Thing) -> bool:
        """Whether it should be studied from above before it is grasped."""

    def opinion(self, question: str, thing: Thing | None) -> str | None:
        """An answer about the looks of a thing, or of the whole scene; None if there is no picture."""

    def rest(self) -> None: ...

    def halt(self) -> None: ...


@runtime_checkable
class Traveller(Protocol):
    """What a body adds if it gets about a home, and has to find things."""

    def begin(self) -> bool:
        """Make ready for a request. False if it cannot tell where it is in the map that it was given."""

    def end(self) -> None:
        """Keep what it has learned."""

    def explore(self, noun: str, within: tuple[int, ...]) -> bool:
        """Search, only these rooms or surfaces if any are given, until there is news. False if nowhere is left."""

    def go_to(self, point: Array) -> Outcome: ...
