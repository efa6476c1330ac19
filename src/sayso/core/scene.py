"""What the agent believes about the things round it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from sayso.core.colours import name_of
from sayso.core.geometry import Array, transform, turn
from sayso.core.robot import Area

USER = "user"  # the name of the speaker
EMPTY_HAND = 0.0015  # m: fingers this close together hold nothing


@dataclass(frozen=True, eq=False)
class Cavity:
    """The hollow of a container."""

    outline: Array  # the rim's corners, anticlockwise from above
    floor: float
    rim: float

    def depth_inside(self, xy: Array) -> Array:
        return depth_inside(self.outline, xy)


def depth_inside(outline: Array, xy: Array) -> Array:
    """How far inside a convex, anticlockwise outline each point is; negative outside."""
    edges = np.roll(outline, -1, axis=0) - outline
    inward = np.column_stack([-edges[:, 1], edges[:, 0]]) / np.maximum(np.linalg.norm(edges, axis=1), 1e-9)[:, None]
    return np.asarray((xy @ inward.T - (outline * inward).sum(axis=1)).min(axis=-1))


@dataclass(frozen=True, eq=False)
class Thing:
    id: int
    points: Array  # the surface that was seen
    outline: Array  # of its footprint: convex, anticlockwise
    xy: Array  # the centre of the smallest rectangle round its footprint
    yaw: float  # of that rectangle's long side
    size: tuple[float, float]  # that rectangle's long and short sides
    bottom: float
    top: float
    palette: tuple[tuple[Array, float], ...]  # its main colours and their shares, the largest first
    cube: bool = False  # a plain-coloured cube
    cavity: Cavity | None = None
    noun: str = "thing"
    on: tuple[int, ...] = ()  # what it rests on, a container apart
    inside: int | None = None
    seen: bool = True  # whether it has been seen where it is now believed to be
    fixture: bool = False  # a place or a person: the robot goes to it, and never moves it
    beside: int | None = None  # what a described thing was put next to
    ajar: bool | None = None  # whether its drawer is open, if that has been seen

    @staticmethod
    def called(id: int, name: str, inside: int | None = None, fixture: bool = False) -> "Thing":
        """A thing that is known by its name alone. Its colour is unknown, and its shape a placeholder."""
        outline = 0.01 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        shape = np.zeros((0, 3)), outline, np.zeros(2), 0.0, (0.02, 0.02), 0.0, 0.02
        return Thing(id, *shape, palette=(), noun=name, inside=inside, fixture=fixture)

    @property
    def colour(self) -> Array:
        return self.palette[0][0]

    @property
    def name(self) -> str:
        return f"{name_of(self.colour)} {self.noun}" if self.palette and self.palette[0][1] > 0.85 else self.noun

    @property
    def simple(self) -> bool:
        """A cube or a container in one colour: its measurements say all that there is to see."""
        return (self.cube or self.cavity is not None) and self.palette[0][1] > 0.95

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def centre(self) -> Array:
        return np.append(self.xy, (self.bottom + self.top) / 2)

    @property
    def radius(self) -> float:
        return float(np.linalg.norm(self.outline - self.xy, axis=1).max())

    def reach(self, direction: Array) -> float:
        """How far its footprint extends from its centre that way."""
        return float(((self.outline - self.xy) @ direction).max())

    def moved(self, T_new_old: Array) -> "Thing":
        """Where it would be after a turn about z and a shift; not yet seen there."""
        yaw, rise = float(np.arctan2(T_new_old[1, 0], T_new_old[0, 0])), float(T_new_old[2, 3])

        def carry(xy: Array) -> Array:
            return np.asarray(xy @ turn(yaw)[:2, :2].T + T_new_old[:2, 3])

        hollow = self.cavity and Cavity(carry(self.cavity.outline), self.cavity.floor + rise, self.cavity.rim + rise)
        return replace(
            self, points=transform(T_new_old, self.points), outline=carry(self.outline), xy=carry(self.xy),
            yaw=self.yaw + yaw, bottom=self.bottom + rise, top=self.top + rise, cavity=hollow, seen=False,
        )  # fmt: skip


@dataclass(frozen=True, eq=False)
class Grip:
    """A thing in the gripper, as it and the tool stood when the fingers closed."""

    thing: Thing
    T_base_tool: Array


@dataclass(frozen=True, eq=False)
class Scene:
    work_area: Area
    things: Mapping[int, Thing] = field(default_factory=dict)  # on the table: neither held nor lost
    grip: Grip | None = None
    at: int | None = None  # the fixture that the robot stands at; None if it cannot travel
    user: int | None = None  # the fixture that is the speaker
    described: bool = False  # known by names alone, with no colours, sizes or positions
    home: bool = False  # and yet mapped by the robot itself, which must find a thing before it is in the scene
    cut_off: bool = False  # part of that home could not be reached, and so was not searched

    def __iter__(self) -> Iterator[Thing]:
        """Every thing, the held one too."""
        yield from self.things.values()
        if self.grip:
            yield self.grip.thing

    def get(self, id: int) -> Thing | None:
        return self.grip.thing if self.grip and self.holds(id) else self.things.get(id)

    def __getitem__(self, id: int) -> Thing:
        if (thing := self.get(id)) is None:
            raise KeyError(id)
        return thing

    def holds(self, id: int) -> bool:
        return self.grip is not None and self.grip.thing.id == id

    def resting_on(self, id: int) -> list[Thing]:
        return [thing for thing in self.things.values() if id in thing.on]

    def contents(self, id: int) -> list[Thing]:
        return [thing for thing in self.things.values() if thing.inside == id]

    def holders(self, id: int) -> list[int]:
        """The thing, what it is in, what that is in, and so on."""
        container = self[id].inside
        return [id, *(self.holders(container) if container is not None else [])]

    def place_of(self, id: int) -> int:
        """The nearest fixture that a thing is at."""
        holders = self.holders(id)
        outermost = next((id for id in holders if self[id].fixture), holders[-1])
        return self.at if self.at is not None and self.holds(outermost) else outermost

    def without(self, ids: Collection[int]) -> "Scene":
        return replace(self, things={id: thing for id, thing in self.things.items() if id not in ids})

    def foreseen(self, id: int, T_new_old: Array, support: int | None) -> "Scene":
        """What a look should show once a thing, with its contents, has been moved into or onto `support`."""
        moved = {thing.id: replace(thing.moved(T_new_old), seen=True) for thing in (self[id], *self.contents(id))}
        under = None if support is None else self[support]
        hollow = under is not None and under.cavity is not None
        on, inside = ((), support) if under is None or hollow else ((under.id,), under.inside)
        return replace(self, things={**self.things, **moved, id: replace(moved[id], on=on, inside=inside)}, grip=None)

    def holding(self, grip: Grip) -> "Scene":
        held = replace(grip, thing=replace(grip.thing, on=(), inside=None, beside=None))
        return replace(self.without([grip.thing.id]), grip=held)


class Senses(Protocol):
    """How a skill tells perception what the body has felt."""

    def grasped(self, grip: Grip) -> None: ...

    def let_go(self, T_base_tool: Array | None) -> None:
        """The tool's pose at a release, lowered by any fall to come; None if the thing slipped."""

    def pushed(self, id: int, shift: Array) -> None: ...


class Recogniser(Protocol):
    def match(self, noun: str, things: list[Thing], prior: Array) -> Array:
        """For each thing, the probability that it is what a person means by this, given `prior` from other words."""
