"""Drawing a random table, and a request about it."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from sayso.core.robot import Area
from sayso.envs import judging as judge
from sayso.envs.judging import Positions
from sayso.envs.scenes import COLOURS, Item, painted, scatter, some
from sayso.envs.world import WORK_AREA, World

Made = TypeVar("Made")
CLEAR_LEAD = 0.03  # m: "closest" and "second from the left" are asked only where they are this clear
SMALL_TABLE = 0.15  # m² of work area: on less, there are fewer things
SIDE_WORDS = {"left": ["left"], "right": ["right"], "far": ["back", "top", "far"], "near": ["front", "bottom", "near"]}


@dataclass(frozen=True)
class Task:
    world: World
    request: str
    goal: Callable[[Positions], bool]
    concerns: frozenset[str]  # the objects that may move
    moves: int  # at least this many are needed; with none, the agent must say that it cannot

    def met(self, before: Positions, after: Positions, in_hand: set[str]) -> bool:
        bystanders = before.keys() - self.concerns
        undisturbed = all(np.linalg.norm(after[name] - before[name]) < judge.BYSTANDER for name in bystanders)
        return self.goal(after) and undisturbed and not in_hand


class Unsuitable(Exception):
    """This draw is ambiguous, impossible or already done."""


@cache
def wordings_of(split: str) -> dict[str, list[str]]:
    texts = (
        (files("sayso.envs") / "wordings" / f"{name}.toml").read_text("utf-8")
        for name in (split, f"talk-{split}", f"home-{split}")
    )
    return {kind: wordings for text in texts for kind, wordings in tomllib.loads(text).items()}


class Draw:
    """One random table, and the means to make a task of it."""

    def __init__(self, rng: np.random.Generator, split: str, meshes: Sequence[Path], area: Area) -> None:
        self.rng, self._split, self.meshes, self._area = rng, split, meshes, area

    def lay(self, blocks: tuple[int, int] = (3, 4), bowls: tuple[int, int] = (1, 3), matched: bool = False) -> None:
        if np.prod(self._area.high - self._area.low) < SMALL_TABLE:
            blocks, bowls = (2, 3), (min(bowls[0], 1), 1)
        count = int(self.rng.integers(blocks[0], blocks[1] + 1))
        self.colours = some(self.rng, COLOURS, count)
        rims = self.colours if matched else some(self.rng, COLOURS, int(self.rng.integers(bowls[0], bowls[1] + 1)))
        self.spread(painted("block", self.colours) + painted("bowl", rims))
        self.blocks, self.bowls = [f"{colour} block" for colour in self.colours], [f"{colour} bowl" for colour in rims]
        self.slots = dict(zip("abc", self.colours, strict=False)) | ({"bowl": rims[0]} if rims else {})

    def spread(self, items: list[Item]) -> None:
        self.world, self.slots = scatter(items, self.rng, self._area), {}
        self.start = {item.id: np.array([*item.position, 0.02]) for item in self.world.objects}

    def pick(self, options: Sequence[Any]) -> Any:
        return options[int(self.rng.integers(len(options)))]

    def say(self, wording: str, **slots: str) -> str:
        return str(self.pick(wordings_of(self._split)[wording]).format(**(self.slots | slots)))

    def rest(self, name: str, support: str, offset: tuple[float, float] = (0.0, 0.0)) -> None:
        """Have one object start on or in another."""
        there = {"position": tuple((self.start[support][:2] + offset).tolist())} | ({"yaw": 0.0} if any(offset) else {})
        objects = sorted(self.world.objects, key=lambda item: item.id == name)
        self.world = World(
            objects=tuple(item.model_copy(update=there) if item.id == name else item for item in objects)
        )

    def zone(self) -> str:
        """A corner or side that no bystander stands in."""
        zone: str = self.pick(list(judge.SPOTS))
        self.slots["zone"] = " ".join(self.pick(SIDE_WORDS.get(word, [word])) for word in zone.split())
        self.keep_clear(judge.SPOTS[zone], 0.1)
        return zone

    def keep_clear(self, spot: Sequence[float], radius: float) -> None:
        if any(judge.apart(position, spot) < radius for position in self.start.values()):
            raise Unsuitable

    def ranked(self, names: Sequence[str], measure: Callable[[str], float], rank: int = 0) -> str:
        order = sorted(names, key=measure)
        if any(abs(measure(name) - measure(order[rank])) < CLEAR_LEAD for name in order if name != order[rank]):
            raise Unsuitable
        return order[rank]

    def task(
        self, wording: str, goal: Callable[[Positions], bool], concerns: Sequence[str], moves: int | None = None
    ) -> Task:
        if moves != 0 and goal(self.start):
            raise Unsuitable
        return Task(self.world, self.say(wording), goal, frozenset(concerns), len(concerns) if moves is None else moves)


def drawn(
    make: Callable[[Draw], Made],
    family: str,
    seed: int,
    wordings: str,
    meshes: Sequence[Path] = (),
    area: Area = WORK_AREA,
) -> Made:
    rng = np.random.default_rng([seed, *family.encode(), *wordings.encode()])
    while True:
        try:
            return make(Draw(rng, wordings, meshes, area))
        except Unsuitable:
            continue
