"""How the brain asks the body for something, and what the body answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from sayso.core.geometry import Array
from sayso.core.scene import Scene


@dataclass(frozen=True, eq=False)
class Region:
    """Where a thing's centre may be, seen from above."""

    best: Array
    depth: Callable[[Array], Array]  # how far inside the region each point is; negative outside
    extent: float  # all of it lies within this of `best`


@dataclass(frozen=True, eq=False)
class Destination:
    words: str  # "in the green bowl"
    region: Region
    support: int | None = None  # the thing to put it in or on; None is the table
    company: int = 0  # how many more things must fit there afterwards
    rough: bool = False  # anywhere else will do, and its neighbours may go with it
    beside: bool = False  # next to `support`, in a described scene


@dataclass(frozen=True, eq=False)
class SkillCall:
    skill: str
    thing: int
    destination: Destination | None  # None: keep hold of it


@dataclass(frozen=True)
class Outcome:
    """What the body felt. Whether the step worked is for the next look to say."""

    ok: bool
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Affordance:
    """The chance that a call works now. If it has any, `run` does it as planned."""

    probability: float
    reason: str = ""
    blockers: tuple[int, ...] = ()  # things whose removal would help: the thing itself, if it is hemmed in
    run: Callable[[], Outcome] | None = None
    foresee: Callable[[], Scene] | None = None  # the scene as it would be afterwards


def hindrance(thing: int, scene: Scene) -> Affordance | None:
    """What stops any skill from moving a thing: a cover, or a hand that is full of something else."""
    if covers := scene.resting_on(thing):
        return Affordance(0, f"the {covers[0].name} is on top of it", tuple(cover.id for cover in covers))
    if scene.grip and not scene.holds(thing):
        return Affordance(0, f"the hand holds the {scene.grip.thing.name}", (scene.grip.thing.id,))
    return None


class Skill(Protocol):
    """Something the body can do, and how likely it is to work."""

    def affordance(self, call: SkillCall, scene: Scene) -> Affordance: ...
