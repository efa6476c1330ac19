"""The families of the errands suite. An errand is a home, and requests that each have a test on the truth."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sayso.core.geometry import Array, length
from sayso.core.scene import depth_inside
from sayso.envs.draws import Made, Unsuitable, wordings_of
from sayso.envs.floor_plan import Furniture
from sayso.envs.floors import Floor
from sayso.envs.furniture import TRAY
from sayso.envs.homes import draw_home
from sayso.envs.simulation import Simulation
from sayso.envs.solids import CM

FAR_OFF = 4.0  # m: the least shortest way to a target
MINUTES = 5  # for each object
WELL_OPEN, SHUT = 0.15, 0.03  # m
_CALLED = {"sofa": "sofa", "bed": "bed", "desk": "desk", "counter": "kitchen counter"}  # one of each in a home
_KINDS = {
    "fruit": ("banana", "pear"),
    "tool": ("hammer", "screwdriver"),
    "writing": ("pencil",),
    "drinking": ("mug", "bottle"),
    "vegetable": ("carrot", "mushroom"),
}

Test = Callable[[Simulation, str], bool]  # of the world afterwards, and the reply


@dataclass(frozen=True)
class Order:
    request: str
    met: Test
    concerns: tuple[str, ...] = ()  # the objects that may move
    objects: int = 1


class HomeDraw:
    """One random home, and the means to make an errand in it."""

    def __init__(self, rng: np.random.Generator, split: str, walker: bool) -> None:
        self.rng, self._split = rng, split
        self.world = draw_home(rng, walker=walker)
        assert self.world.robot
        self.start = self.world.robot.place
        self.floor = Floor(self.world, self.start)

    def far_things(self, count: int) -> list[str]:
        """Behind a wall from the start, and a good way off."""
        far = [
            item.id
            for item in self.world.objects
            if self.floor.distance(np.array(item.position), 1.0) >= FAR_OFF
            and not self.floor.in_sight(self.start[None, :2], np.array(item.position))[0]
        ]
        if len(far) < count:
            raise Unsuitable
        return [str(name) for name in self.rng.choice(far, count, replace=False)]

    def room_of(self, name: str) -> str:
        room = self.world.room_at(next(item.position for item in self.world.objects if item.id == name))
        return room.id if room else ""

    def place(self, not_under: str) -> tuple[str, str]:
        """A piece of furniture's id, and what a person would call it."""
        xy = np.array(next(item.position for item in self.world.objects if item.id == not_under))
        pieces = [
            piece for piece in self.world.furniture if piece.kind in _CALLED and depth_inside(piece.outline, xy) < 0
        ]
        piece = pieces[int(self.rng.integers(len(pieces)))]
        return piece.id, _CALLED[piece.kind]

    def say(self, wording: str, **slots: str) -> str:
        return str(self.rng.choice(wordings_of(self._split)[wording])).format(**slots)


def _at(sim: Simulation, name: str, support: str) -> bool:
    """Released, and on a piece of furniture, in a bin, or on the tray that a person holds."""
    centre: Array = np.array(sim.object_positions()[name])
    item = sim.world.standing[support]
    height = item.sides[2] if isinstance(item, Furniture) else TRAY[2] * CM
    level = (
        0.03 < centre[2] < height
        if isinstance(item, Furniture) and item.kind == "bin"
        else height - 0.01 < centre[2] < height + 0.3
    )
    return bool(level and depth_inside(item.outline, centre[:2]) > 0 and name not in sim.touching_robot())


def _moves(request: str, ends: dict[str, str]) -> Order:
    return Order(request, lambda sim, _: all(_at(sim, *end) for end in ends.items()), tuple(ends), len(ends))


def _pick_up(d: HomeDraw) -> list[Order]:
    (a,) = d.far_things(1)

    def held(sim: Simulation, _: str) -> bool:
        return a in sim.touching_robot() and length(np.subtract(sim.object_positions()[a], sim.robot_pose())[:2]) < 0.4

    return [Order(d.say("pick_up", a=a), held, (a,))]


def _fetch(d: HomeDraw) -> list[Order]:
    (a,) = d.far_things(1)
    return [_moves(d.say("fetch", a=a), {a: "user"})]


def _fetch_from(d: HomeDraw) -> list[Order]:
    (a,) = d.far_things(1)
    return [_moves(d.say("fetch_from", a=a, room=d.room_of(a)), {a: "user"})]


def _by_kind(d: HomeDraw) -> list[Order]:
    kind = str(d.rng.choice(list(_KINDS)))
    if not (fitting := tuple(item.id for item in d.world.objects if item.id in _KINDS[kind])):
        raise Unsuitable
    return [Order(d.say(f"want_{kind}"), lambda sim, _: sum(_at(sim, a, "user") for a in fitting) == 1, fitting)]


def _throw_away(d: HomeDraw) -> list[Order]:
    (a,) = d.far_things(1)
    return [_moves(d.say("bin", a=a), {a: "kitchen bin"})]


def _move(d: HomeDraw) -> list[Order]:
    (a,) = d.far_things(1)
    support, called = d.place(a)
    return [_moves(d.say("move_to", a=a, place=called), {a: support})]


def _in_hand(d: HomeDraw) -> list[Order]:
    (first,) = _pick_up(d)
    return [first, _moves(d.say("held_to_me"), {first.concerns[0]: "user"})]


def _drawer(d: HomeDraw) -> list[Order]:
    return [
        Order(d.say("open_drawer", room="bedroom"), lambda sim, _: sim.drawers()["bedroom chest"] > WELL_OPEN),
        Order(d.say("close_drawer"), lambda sim, _: sim.drawers()["bedroom chest"] < SHUT),
    ]


def _question(d: HomeDraw) -> list[Order]:
    (a,) = d.far_things(1)
    room = d.room_of(a) if d.rng.random() < 0.5 else d.world.rooms[int(d.rng.integers(len(d.world.rooms)))].id
    answer = "yes" if room == d.room_of(a) else "no"
    return [Order(d.say("is_in_room", a=a, room=room), lambda _, reply: reply.lower().startswith(answer))]


def _fetch_three(d: HomeDraw) -> list[Order]:
    a, b, c = d.far_things(3)
    return [_moves(d.say("fetch_three", a=a, b=b, c=c), dict.fromkeys((a, b, c), "user"))]


def _bin_three(d: HomeDraw) -> list[Order]:
    a, b, c = d.far_things(3)
    return [_moves(d.say("bin_three", a=a, b=b, c=c), dict.fromkeys((a, b, c), "kitchen bin"))]


def _mixed_three(d: HomeDraw) -> list[Order]:
    a, b, c = d.far_things(3)
    support, called = d.place(c)
    return [_moves(d.say("mixed_three", a=a, b=b, c=c, place=called), {a: "user", b: "kitchen bin", c: support})]


_MAKERS = (
    _fetch, _throw_away, _move, _fetch_three, _fetch_from, _by_kind, _drawer, _bin_three, _pick_up, _in_hand, _question,
    _mixed_three,
)  # fmt: skip
FAMILIES = {maker.__name__.removeprefix("_"): maker for maker in _MAKERS}


def home_drawn(
    make: Callable[[HomeDraw], Made], family: str, seed: int, wordings: str, walker: bool
) -> tuple[HomeDraw, Made]:
    rng = np.random.default_rng([seed, *family.encode(), *wordings.encode()])
    while True:
        try:
            draw = HomeDraw(rng, wordings, walker)
            return draw, make(draw)
        except Unsuitable:
            continue
