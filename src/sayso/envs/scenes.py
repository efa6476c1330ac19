"""The built-in worlds, and the scattering of things that they and the tasks share."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sayso.core.errors import BadInput, unknown
from sayso.core.geometry import length
from sayso.core.robot import Area
from sayso.envs.homes import draw_home
from sayso.envs.world import WORK_AREA, World, WorldObject, read_world

COLOURS = ("red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink", "brown", "grey")
HOUSEHOLD = (
    "mug", "banana", "carrot", "pear", "bottle", "hammer", "screwdriver", "pencil", "dice", "doughnut", "mushroom",
    "duck", "football",
)  # fmt: skip
GAP = 0.015  # m: between the footprints of scattered things

Item = dict[str, Any]  # the keys of a world file's object, but for its position and yaw


def painted(shape: str, colours: Sequence[str]) -> list[Item]:
    return [{"id": f"{colour} {shape}", "shape": shape, "color": colour} for colour in colours]


def named(shapes: Sequence[str]) -> list[Item]:
    return [{"id": shape, "shape": shape} for shape in shapes]


def some(rng: np.random.Generator, options: Sequence[str], count: int) -> list[str]:
    return [options[index] for index in rng.permutation(len(options))[:count]]


def scatter(items: Sequence[Item], rng: np.random.Generator, work_area: Area = WORK_AREA) -> World:
    """Lay things out over the work area at random, with none touching."""
    objects = [WorldObject(**item, position=(0.5, 0.0)) for item in items]
    radii = np.array([item.model().radius for item in objects])
    for _ in range(200):
        spots: dict[int, np.ndarray] = {}
        for index in np.argsort(-radii, kind="stable"):
            area = work_area.grown(-min(radii[index], 0.05))
            for spot in rng.uniform(area.low, area.high, (100, 2)):
                if all(length(spot - there) > radii[index] + radii[other] + GAP for other, there in spots.items()):
                    spots[index] = spot
                    break
        if len(spots) == len(objects):
            placed = [
                item.model_copy(update={"position": tuple(spots[index].tolist()), "yaw": rng.uniform(-np.pi, np.pi)})
                for index, item in enumerate(objects)
            ]
            return World(objects=tuple(placed))
    names = ", ".join(item.id for item in objects)
    raise BadInput(f"these do not fit in the work area together: {names}. The world 'small' has fewer things")


WORLDS: dict[str, Callable[[np.random.Generator], list[Item]]] = {
    "tabletop": lambda rng: painted("block", ("red", "green", "blue")) + painted("bowl", ("red", "green", "blue")),
    "small": lambda rng: painted("block", ("red", "blue")) + painted("bowl", ("green",)),
    "blocks": lambda rng: painted("block", COLOURS),
    "household": lambda rng: named(some(rng, HOUSEHOLD, 5)) + painted("bowl", some(rng, COLOURS, 1)),
}


def load_world(world: str | os.PathLike[str], seed: int, work_area: Area = WORK_AREA) -> World:
    """A built-in world by name, or a world file."""
    if world == "home":
        return draw_home(np.random.default_rng(seed))
    if isinstance(world, str) and world in WORLDS:
        rng = np.random.default_rng(seed)
        return scatter(WORLDS[world](rng), rng, work_area)
    if not os.path.isfile(world):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        raise BadInput(
            f"{unknown('world', str(world), [*WORLDS, 'home'])}, or give the path of a world file that exists"
        )
    return read_world(Path(world))
