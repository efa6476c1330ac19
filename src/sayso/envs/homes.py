"""Seeded homes: rooms, doorways, furniture, things and people."""

import colorsys
from collections.abc import Iterator
from itertools import combinations
from typing import TypeVar

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from sayso.core.geometry import Array, from_place, length
from sayso.core.robot import Area
from sayso.envs.floor_plan import WALL, Door, FloorPlan, Furniture, Person, Room, Standing, overlap, rectangle
from sayso.envs.floors import Floor
from sayso.envs.furniture import KINDS
from sayso.envs.world import World, WorldObject

NARROWEST = 2.9  # m: a room
GAP = 0.3  # m: between pieces of furniture
ACCESS = 1.0  # m: kept clear before a piece, and on both sides of a doorway
ROOMS = ("living room", "kitchen", "bedroom", "dining room", "office", "bathroom")  # from the largest
FURNISHINGS = {
    "living room": ("sofa", "coffee table", "shelf"),
    "kitchen": ("counter", "bin", "table"),
    "bedroom": ("bed", "chest"),
    "dining room": ("table", "shelf"),
    "office": ("desk", "shelf"),
    "bathroom": ("toilet", "chest"),
}
_FOOD, _TOOLS, _TOYS = ("kitchen", "dining room"), ("office", "living room"), ("bedroom", "living room", "bathroom")
USUAL_ROOMS = {
    **dict.fromkeys(("mug", "banana", "carrot", "pear", "bottle", "doughnut", "mushroom"), _FOOD),
    **dict.fromkeys(("hammer", "screwdriver", "pencil"), _TOOLS),
    **dict.fromkeys(("dice", "duck", "football"), _TOYS),
}
USUAL = 0.7  # the share of things that are in one of their usual rooms
SURFACES = ("table", "counter", "desk", "shelf", "chest")
Item = TypeVar("Item", bound=Standing)


class _Cramped(Exception):
    """This draw has no room for something."""


def draw_home(rng: np.random.Generator, walker: bool = False) -> World:
    """Of 50 to 120 m² and three to six rooms. The speaker and the robot start in one room."""
    while True:
        try:
            return _Builder(rng).home(walker)
        except _Cramped:
            continue


class _Builder:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        count = int(rng.integers(3, 7))
        area = float(np.clip(count * rng.uniform(16, 21), 50, 119))
        width = round(float(np.sqrt(area * rng.uniform(1, 1.6))), 1)
        areas = [Area((0.0, width), (0.0, float(np.ceil(10 * area / width)) / 10))]
        while len(areas) < count:
            areas += self._halves(areas.pop(0))
            areas.sort(key=lambda part: -np.prod(part.high - part.low))
        others = sorted(3 + rng.permutation(3)[: count - 3])
        self._kinds = [ROOMS[index] for index in (0, 1, 2, *others)]
        self._rooms = [
            Room(
                id=kind,
                corners=(tuple(part.low), tuple(part.high)),
                color=self._paint(0.12, 0.4, 0.6),
            )
            for kind, part in zip(self._kinds, areas, strict=True)
        ]
        self._doors = list(self._doorways())
        self._taken: list[Array] = []
        self._kept_clear = [rectangle(*((at - ACCESS, at + ACCESS) for at in door.position)) for door in self._doors]

    def home(self, walker: bool) -> World:
        rng, furniture = self._rng, []
        for kind, room in zip(self._kinds, self._rooms, strict=True):
            furniture += [self._furnished(name, room) for name in FURNISHINGS[kind]]
        room = self._rooms[int(rng.integers(len(self._rooms)))]
        user = self._fitted(Person(id="user", position=(0, 0), color=self._paint(1, 0.7, 0.7)), room, 0.45, 0.52)
        plan = FloorPlan(rooms=tuple(self._rooms), doors=tuple(self._doors), furniture=tuple(furniture), people=(user,))
        floor = Floor(plan, from_place(user.place, np.array([1.05, 0.0])), radius=0.4)
        fronts = [from_place(piece.place, np.array([piece.sides[0] / 2 + 0.5, 0.0])) for piece in furniture]
        if not np.isfinite(floor.ways.costs[floor.grid.index(np.array(fronts))]).all():
            raise _Cramped
        spots = floor.grid.points(np.isfinite(floor.ways.costs) & (floor.clearance > 0.55))
        start = self._one_of(spots[room.area.contains(spots)])
        return World(
            layout="home", rooms=plan.rooms, doors=plan.doors, furniture=plan.furniture,
            people=(user, self._walker(plan, spots, start)) if walker else (user,),
            robot=Standing(position=tuple(start.tolist()), yaw=rng.uniform(-np.pi, np.pi)),
            objects=tuple(self._things(plan)),
        )  # fmt: skip

    def _halves(self, area: Area) -> list[Area]:
        axis = int((area.high - area.low).argmax())
        low, high = area.low[axis], area.high[axis]
        if high - low < 2 * NARROWEST:
            raise _Cramped
        cut = np.clip(low + (high - low) * self._rng.uniform(0.35, 0.65), low + NARROWEST, high - NARROWEST).round(1)
        return [Area(span, area.y) if axis == 0 else Area(area.x, span) for span in ((low, cut), (cut, high))]

    def _doorways(self) -> Iterator[Door]:
        """Enough to join every room, and a few more."""
        pairs, joined = list(combinations(self._rooms, 2)), DisjointSet(self._rooms)
        for a, b in (pairs[index] for index in self._rng.permutation(len(pairs))):
            low, high = np.maximum(a.area.low, b.area.low), np.minimum(a.area.high, b.area.high)
            if min(high - low) == 0 and max(high - low) > 1.7 and (joined.merge(a, b) or self._rng.random() < 0.3):
                inset = 0.8 * (high > low)
                position = self._rng.uniform(low + inset, high - inset).round(2)
                yield Door(position=tuple(position.tolist()), width=round(self._rng.uniform(0.9, 1.1), 2))
        if joined.n_subsets > 1:
            raise _Cramped

    def _furnished(self, name: str, room: Room) -> Furniture:
        rng, kind = self._rng, name.split()[-1]
        usual = (0.55, 1.0, 0.43) if name == "coffee table" else KINDS[kind].size
        size = np.multiply(usual, rng.uniform((0.95, 0.88, 0.93), (1.05, 1.12, 1.05))).round(2).tolist()
        paint = {"sofa": (1, 0.5, 0.6), "bed": (1, 0.5, 0.7), "counter": (1, 0.12, 0.85), "bin": (1, 0.5, 0.45)}
        colour = None if kind == "toilet" else self._paint(*paint.get(kind, (0.12, 0.55, 0.6)))
        piece = Furniture(id=f"{room.id} {name}", kind=kind, position=(0, 0), size=tuple(size), color=colour)
        free = kind == "table" and rng.random() < 0.6
        return self._fitted(piece, room, size[0] / 2 + (rng.uniform(1.0, 1.4) if free else 0.01), size[0] / 2)

    def _fitted(self, item: Item, room: Room, from_wall: float, front: float) -> Item:
        """With its back to a wall, and room to stand before it."""
        inner = room.area.grown(-WALL / 2)
        for _ in range(60):
            side, spot = int(self._rng.integers(4)), self._rng.uniform(inner.low, inner.high)
            spot[side % 2] = inner.low[side] + from_wall if side < 2 else inner.high[side % 2] - from_wall
            item = item.model_copy(update={"position": tuple(spot.round(3).tolist()), "yaw": side * np.pi / 2})
            outline, access = item.outline, from_place(item.place, rectangle((front, front + ACCESS), (-0.5, 0.5)))
            wider = outline + GAP * np.sign(outline - outline.mean(axis=0))
            if (
                inner.contains(np.vstack([outline, access])).all()
                and not any(overlap(wider, other) or overlap(access, other) for other in self._taken)
                and not any(overlap(outline, clear) for clear in self._kept_clear)
            ):
                self._taken.append(outline)
                self._kept_clear.append(access)
                return item
        raise _Cramped

    def _things(self, plan: FloorPlan) -> Iterator[WorldObject]:
        """One of each of ten kinds, near the front of a surface. The mug is always in a kitchen."""
        rng = self._rng
        spots: list[Array] = []
        surfaces = [piece for piece in plan.furniture if piece.kind in SURFACES]
        for shape in ["mug", *rng.permutation([shape for shape in USUAL_ROOMS if shape != "mug"])[:9].tolist()]:
            rooms = ("kitchen",) if shape == "mug" else USUAL_ROOMS[shape] if rng.random() < USUAL else ROOMS
            choices = [piece for piece in surfaces if piece.id.startswith(rooms)]
            for _ in range(30):
                piece = choices[int(rng.integers(len(choices)))]
                depth, width, _ = piece.sides
                inset = rng.uniform(0.11, min(0.25, depth - 0.2)) + 0.08 * (piece.kind == "chest")
                across = rng.uniform(
                    0.12 - width / 2, width / 2 - (0.62 if piece.kind in ("counter", "desk") else 0.12)
                )
                spot = from_place(piece.place, np.array([depth / 2 - inset, across]))
                if all(length(spot - other) > 0.24 for other in spots):
                    spots.append(spot)
                    yield WorldObject(
                        id=shape, shape=shape, position=tuple(spot.round(3).tolist()), yaw=rng.uniform(-np.pi, np.pi)
                    )
                    break

    def _walker(self, plan: FloorPlan, spots: Array, robot: Array) -> Person:
        first = self._one_of(spots[np.linalg.norm(spots - robot, axis=1) > 2])
        last = self._one_of(spots[np.linalg.norm(spots - first, axis=1) > 3])
        way = Floor(plan, first, radius=0.4).ways.to(last)[::-4][::-1][:100].round(2).tolist()
        return Person(id="walker", position=tuple(first.tolist()), color=self._paint(1, 0.7, 0.7), walks=way)

    def _one_of(self, spots: Array) -> Array:
        if not len(spots):
            raise _Cramped
        return np.asarray(self._rng.choice(spots).round(3))

    def _paint(self, hues: float, saturation: float, value: float) -> tuple[float, float, float]:
        """`hues` is the share of the colour wheel to draw from, starting at red."""
        rng = self._rng
        hsv = rng.uniform(0.04, hues), saturation * rng.uniform(0.6, 1.2), min(value * rng.uniform(0.8, 1.3), 1)
        return colorsys.hsv_to_rgb(*hsv)
