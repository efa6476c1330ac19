"""A home's rooms, doorways, furniture and people, as a world file gives them. `docs/worlds.md` is the reference."""

from collections import defaultdict
from itertools import combinations, pairwise
from typing import Annotated, Self

import cv2
import numpy as np
from pydantic import Field, field_validator, model_validator

from sayso.core.geometry import Array, from_place
from sayso.core.robot import Area
from sayso.core.scene import depth_inside
from sayso.core.tables import Name, Number, Paint, Position, Table, choice
from sayso.envs.furniture import KINDS, TRAY
from sayso.envs.solids import CM

WALL = 0.1  # m thick, centred on a room's edge
ROBOT_RADIUS = 0.32  # m
WIDEST = 60.0  # m: a home, either way
_TOUCH = 0.005  # m: things may be this far into one another


def rectangle(x: tuple[float, float], y: tuple[float, float]) -> Array:
    return np.array([(x[1], y[1]), (x[0], y[1]), (x[0], y[0]), (x[1], y[0])])


def overlap(a: Array, b: Array) -> bool:
    """Of two convex outlines."""
    area, common = cv2.intersectConvexConvex(a.astype(np.float32), b.astype(np.float32))
    return bool(area > 0 and min(cv2.minAreaRect(common)[1]) > _TOUCH)


class Room(Table):
    id: Name
    corners: tuple[Position, Position]
    color: Paint = (0.72, 0.62, 0.5)

    @model_validator(mode="after")
    def _roomy(self) -> Self:
        if min(self.area.high - self.area.low) < 0.8:
            raise ValueError("give two opposite corners, at least 0.8 m apart each way")
        return self

    @property
    def area(self) -> Area:
        xs, ys = zip(*self.corners, strict=True)
        return Area((min(xs), max(xs)), (min(ys), max(ys)))


class Door(Table):
    position: Position
    width: Annotated[Number, Field(ge=0.3, le=WIDEST)] = 0.95


class Standing(Table):
    position: Position
    yaw: Number = 0.0

    @property
    def place(self) -> Array:
        return np.array([*self.position, self.yaw])

    @property
    def outline(self) -> Array:
        angles = np.radians(np.arange(0, 360, 22.5))
        return from_place(self.place, ROBOT_RADIUS * np.column_stack([np.cos(angles), np.sin(angles)]))


class Furniture(Standing):
    id: Name
    kind: str
    size: tuple[Number, Number, Number] | None = None
    color: Paint | None = None

    @field_validator("kind")
    @classmethod
    def _built_in(cls, kind: str) -> str:
        return choice("kind", kind, KINDS)

    @model_validator(mode="after")
    def _plausible(self) -> Self:
        least, most = (np.round(np.multiply(KINDS[self.kind].size, by), 2) for by in (0.45, (4, 4, 2)))
        if np.any(self.sides < least) or np.any(self.sides > most):
            raise ValueError(f"the size of a {self.kind} runs from {least.tolist()} to {most.tolist()} metres")
        return self

    @property
    def sides(self) -> tuple[float, float, float]:
        return self.size or KINDS[self.kind].size

    @property
    def outline(self) -> Array:
        depth, width, _ = self.sides
        return from_place(self.place, rectangle((-depth / 2, depth / 2), (-width / 2, width / 2)))


class Person(Standing):
    id: Name
    color: Paint = (0.75, 0.2, 0.2)
    walks: Annotated[tuple[Position, ...], Field(max_length=100)] = ()
    speed: Annotated[Number, Field(gt=0, le=1.5)] = 0.6

    @property
    def outline(self) -> Array:
        return from_place(self.place, rectangle((-0.12, 0.16 if self.walks else TRAY[0][1] * CM), (-0.29, 0.29)))


class FloorPlan(Table):
    rooms: Annotated[tuple[Room, ...], Field(max_length=100)] = ()
    doors: Annotated[tuple[Door, ...], Field(max_length=200)] = ()
    furniture: Annotated[tuple[Furniture, ...], Field(max_length=400)] = ()
    people: Annotated[tuple[Person, ...], Field(max_length=20)] = ()
    robot: Standing | None = None

    @property
    def extent(self) -> Area:
        corners = np.array([room.corners for room in self.rooms]).reshape(-1, 2)
        return Area(*zip(corners.min(axis=0).tolist(), corners.max(axis=0).tolist(), strict=True))

    @property
    def standing(self) -> dict[str, Furniture | Person]:
        return {piece.id: piece for piece in self.furniture} | {person.id: person for person in self.people}

    def walls(self) -> list[Area]:
        lines: dict[tuple[int, float], list[tuple[float, float]]] = defaultdict(list)
        for area in (room.area for room in self.rooms):
            for axis, (along, across) in enumerate(((area.x, area.y), (area.y, area.x))):
                for at in across:
                    lines[axis, round(at, 3)].append((along[0] - WALL / 2, along[1] + WALL / 2))
        walls = []
        for (axis, at), spans in lines.items():
            gaps = [
                (door.position[axis] - door.width / 2, door.position[axis] + door.width / 2)
                for door in self.doors
                if abs(door.position[1 - axis] - at) <= WALL
            ]
            across = (at - WALL / 2, at + WALL / 2)
            walls += [Area(span, across) if axis == 0 else Area(across, span) for span in _remaining(spans, gaps)]
        return walls

    def room_at(self, position: tuple[float, ...] | Array) -> Room | None:
        return next((room for room in self.rooms if room.area.contains(np.array(position))), None)

    def misplaced(self, position: tuple[float, float]) -> str | None:
        if self.room_at(position) is None:
            return "in no room"
        return "inside a wall" if any(wall.contains(np.array(position)) for wall in self.walls()) else None

    def check(self) -> None:
        """Raises `ValueError`, naming what cannot be built."""
        if not self.rooms or self.robot is None:
            raise ValueError("a home needs its [[rooms]], and a [robot] with a position")
        if max(self.extent.high - self.extent.low) > WIDEST:
            raise ValueError(f"the rooms span over {WIDEST:.0f} m: give their corners in metres")
        floors = {room: rectangle(room.area.x, room.area.y) for room in self.rooms}
        for a, b in combinations(self.rooms, 2):
            if overlap(floors[a], floors[b]):
                raise ValueError(f"the rooms {a.id!r} and {b.id!r} overlap")
        for number, door in enumerate(self.doors, 1):
            if all(abs(depth_inside(floor, np.array(door.position))) > WALL for floor in floors.values()):
                raise ValueError(f"door {number} at {list(door.position)} is in no wall")
        named: list[tuple[str, Standing]] = [("the robot", self.robot)]
        named += [(f"the {piece.kind} {piece.id!r}", piece) for piece in self.furniture]
        named += [(f"the person {person.id!r}", person) for person in self.people]
        walls, outlines = [rectangle(wall.x, wall.y) for wall in self.walls()], [item.outline for _, item in named]
        for index, (name, item) in enumerate(named):
            if self.room_at(item.position) is None:
                raise ValueError(f"{name} at {list(item.position)} is in no room")
            if any(overlap(outlines[index], wall) for wall in walls):
                raise ValueError(f"{name} at {list(item.position)} is inside a wall")
            for (other, _), outline in zip(named[:index], outlines, strict=False):
                if overlap(outlines[index], outline):
                    raise ValueError(f"{name} overlaps {other}")


def _remaining(spans: list[tuple[float, float]], gaps: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """The stretches of a line that some span covers and no gap does."""
    marks = sorted({end for span in spans + gaps for end in span})
    kept: list[tuple[float, float]] = []
    for low, high in pairwise(marks):
        covered, cut = (any(a < (low + high) / 2 < b for a, b in group) for group in (spans, gaps))
        if covered and not cut:
            kept.append((kept.pop()[0] if kept and kept[-1][1] == low else low, high))
    return kept
