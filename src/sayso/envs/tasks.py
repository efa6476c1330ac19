"""The families of tabletop task. A task is a world, a request and a goal test."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sayso.core.errors import BadInput
from sayso.core.robot import Area
from sayso.envs import judging as judge
from sayso.envs.draws import SIDE_WORDS, Draw, Task, Unsuitable, drawn
from sayso.envs.judging import Positions
from sayso.envs.meshes import FORMATS
from sayso.envs.scenes import COLOURS, HOUSEHOLD, Item, named, painted, some
from sayso.envs.world import WORK_AREA

_DIRECTIONS = {"left": "to the left of", "right": "to the right of", "far": "behind", "near": "in front of"}


def _one_block(d: Draw) -> Task:
    d.lay()
    a, b = d.blocks[:2]
    if d.rng.random() < 0.5:
        return d.task("block_on_block", lambda p: judge.on(p[a], p[b]), [a])
    return d.task("block_in_bowl", lambda p: judge.inside(p[a], p[d.bowls[0]]), [a])


def _stack_all(d: Draw) -> Task:
    d.lay(bowls=(0, 3))
    return d.task("stack_all", lambda p: judge.stacked([p[name] for name in d.blocks]), d.blocks, len(d.blocks) - 1)


def _all_to_zone(d: Draw) -> Task:
    d.lay()
    zone = d.zone()
    return d.task("all_to_zone", lambda p: all(judge.at(p[name], zone, several=True) for name in d.blocks), d.blocks)


def _all_in_bowl(d: Draw) -> Task:
    d.lay()
    return d.task("all_in_bowl", lambda p: all(judge.inside(p[name], p[d.bowls[0]]) for name in d.blocks), d.blocks)


def _matching_bowls(d: Draw) -> Task:
    d.lay(matched=True)
    pairs = list(zip(d.blocks, d.bowls, strict=True))
    return d.task("matching_bowls", lambda p: all(judge.inside(p[block], p[bowl]) for block, bowl in pairs), d.blocks)


def _mismatched_bowls(d: Draw) -> Task:
    d.lay(matched=True)
    wrong = {block: set(d.bowls) - {bowl} for block, bowl in zip(d.blocks, d.bowls, strict=True)}
    return d.task(
        "mismatched_bowls",
        lambda p: all(any(judge.inside(p[block], p[bowl]) for bowl in wrong[block]) for block in wrong),
        d.blocks,
    )


def _different_corners(d: Draw) -> Task:
    d.lay(bowls=(0, 2))
    for bowl in d.bowls:
        if min(judge.apart(d.start[bowl], judge.SPOTS[corner]) for corner in judge.CORNERS) < 0.13:
            raise Unsuitable

    def goal(p: Positions) -> bool:
        return len({corner for name in d.blocks for corner in judge.CORNERS if judge.at(p[name], corner)}) == len(
            d.blocks
        )

    return d.task("different_corners", goal, d.blocks, 1)


def _stack_at_zone(d: Draw) -> Task:
    d.lay()
    zone = d.zone()
    return d.task(
        "stack_at_zone",
        lambda p: judge.stacked([p[name] for name in d.blocks]) and all(judge.at(p[name], zone) for name in d.blocks),
        d.blocks,
    )


def _from_bowl(d: Draw, wording: str, distance: float, least: float, most: float) -> Task:
    d.lay()
    way, block, bowl = d.pick(list(judge.AXES)), d.blocks[0], d.bowls[0]
    d.slots["direction"] = _DIRECTIONS[way]
    x, y = d.start[bowl][:2] + distance * np.array(judge.AXES[way])
    if not (0.28 < x < 0.72 and abs(y) < 0.32) or any(
        judge.apart(d.start[other], (x, y)) < 0.11 for other in d.bowls[1:]
    ):
        raise Unsuitable
    if any(judge.apart(d.start[other], (x, y)) < 0.07 for other in d.blocks):
        raise Unsuitable
    return d.task(wording, lambda p: judge.toward(p[block], p[bowl], way, least, most), [block])


def _direction(d: Draw) -> Task:
    return _from_bowl(d, "direction_from_bowl", 0.13, 0.07, 0.4)


def _little_or_lot(d: Draw) -> Task:
    if d.rng.random() < 0.35:  # "a lot" fits on fewer tables, so it is drawn more often
        return _from_bowl(d, "little_from_bowl", 0.115, 0.07, judge.LITTLE)
    return _from_bowl(d, "lot_from_bowl", 0.22, judge.LOT, 0.4)


def _closest_block(d: Draw) -> Task:
    d.lay()
    sign, zone = d.pick([1, -1]), d.zone()
    block = d.ranked(d.blocks, lambda name: sign * judge.apart(d.start[name], d.start[d.bowls[0]]))
    return d.task("closest_block" if sign > 0 else "farthest_block", lambda p: judge.at(p[block], zone), [block])


def _nth_block(d: Draw) -> Task:
    d.lay(blocks=(3, 5), bowls=(0, 2))
    side, rank, zone = d.pick(list(judge.AXES)), int(d.rng.integers(len(d.blocks))), d.zone()
    d.slots |= {"side": SIDE_WORDS[side][0], "nth": ["first", "second", "third", "fourth", "fifth"][rank]}
    block = d.ranked(d.blocks, lambda name: -float(d.start[name][:2] @ judge.AXES[side]), rank)
    return d.task("nth_block", lambda p: judge.at(p[block], zone), [block])


def _closest_corner(d: Draw) -> Task:
    d.lay()
    sign, block = d.pick([1, -1]), d.blocks[0]
    corner = d.ranked(judge.CORNERS, lambda name: sign * judge.apart(judge.SPOTS[name], d.start[d.bowls[0]]))
    d.keep_clear(judge.SPOTS[corner], 0.1)
    return d.task("closest_corner" if sign > 0 else "farthest_corner", lambda p: judge.at(p[block], corner), [block])


def _line(d: Draw) -> Task:
    d.lay(bowls=(0, 2))
    slant = d.pick(["horizontal", "vertical", "diagonal"])
    return d.task(f"{slant}_line", lambda p: judge.in_line([p[name] for name in d.blocks], slant), d.blocks, 1)


def _exception(d: Draw) -> Task:
    d.lay(blocks=(3, 5))
    return d.task(
        "exception", lambda p: all(judge.inside(p[name], p[d.bowls[0]]) for name in d.blocks[1:]), d.blocks[1:]
    )


def _count(d: Draw) -> Task:
    d.lay(blocks=(4, 5))
    count = d.pick([2, 3])
    d.slots["count"] = {2: "two", 3: "three"}[count]

    def goal(p: Positions) -> bool:
        left = [name for name in d.blocks if not judge.inside(p[name], p[d.bowls[0]])]
        return len(d.blocks) - len(left) == count and all(
            judge.apart(p[name], d.start[name]) < judge.BYSTANDER for name in left
        )

    return d.task("count", goal, d.blocks, count)


def _ordered_stack(d: Draw) -> Task:
    d.lay()
    a, b, c = d.blocks[:3]
    return d.task("ordered_stack", lambda p: judge.on(p[b], p[a]) and judge.on(p[c], p[b]), [a, b, c], 2)


def _buried_block(d: Draw) -> Task:
    d.lay(blocks=(4, 4))
    a, b, *covers = d.blocks
    covers = covers[: d.pick([1, 1, 2])]
    for cover in covers:
        d.rest(cover, a)
    if d.rng.random() < 0.5:
        return d.task("block_on_block", lambda p: judge.on(p[a], p[b]), [a, *covers])
    return d.task("block_in_bowl", lambda p: judge.inside(p[a], p[d.bowls[0]]), [a, *covers])


def _by_name(d: Draw, things: list[Item]) -> Task:
    d.spread([*things, *painted("bowl", [colour := d.pick(COLOURS)])])
    name = things[0]["id"]
    d.slots = {"thing": name, "bowl": colour}
    if d.rng.random() < 0.6:
        return d.task("thing_in_bowl", lambda p: judge.inside(p[name], p[f"{colour} bowl"]), [name])
    zone, large = d.zone(), d.world.objects[0].model().radius > 0.05
    return d.task("thing_to_zone", lambda p: judge.at(p[name], zone, several=large), [name])


def _household(d: Draw) -> Task:
    return _by_name(d, named(some(d.rng, HOUSEHOLD, 4)))


def _meshes(d: Draw) -> Task:
    chosen = [d.meshes[index] for index in d.rng.permutation(len(d.meshes))[:4]]
    return _by_name(d, [{"id": path.parent.name.replace("_", " "), "mesh": str(path)} for path in chosen])


def _absent(d: Draw) -> Task:
    if d.rng.random() < 0.5:
        d.lay()
        d.slots["a"] = d.pick([colour for colour in COLOURS if colour not in d.colours])
        return d.task(d.pick(["block_in_bowl", "block_on_block"]), lambda _: True, [], 0)
    missing, *present = some(d.rng, HOUSEHOLD, 5)
    d.spread([*named(present), *painted("bowl", [colour := d.pick(COLOURS)])])
    d.slots = {"thing": missing, "bowl": colour}
    return d.task("thing_in_bowl", lambda _: True, [], 0)


_MAKERS = (
    _one_block, _stack_all, _all_to_zone, _all_in_bowl, _matching_bowls, _mismatched_bowls, _different_corners,
    _stack_at_zone, _direction, _little_or_lot, _closest_block, _nth_block, _closest_corner, _line, _exception, _count,
    _ordered_stack, _buried_block, _household, _absent, _meshes,
)  # fmt: skip
FAMILIES = {maker.__name__.removeprefix("_"): maker for maker in _MAKERS}


def meshes_in(folder: Path) -> list[Path]:
    """One mesh from each subfolder, whose name says what it is."""
    found = {path.parent: path for path in sorted(folder.glob("*/*"), reverse=True) if path.suffix.lower() in FORMATS}
    if not found:
        raise BadInput(
            f"there are no meshes in {str(folder)!r}: it needs a subfolder for each thing, such as apple/model.obj"
        )
    return sorted(path.resolve() for path in found.values())


def make_task(
    family: str, seed: int, wordings: str = "reporting", meshes: Sequence[Path] = (), area: Area = WORK_AREA
) -> Task:
    return drawn(FAMILIES[family], family, seed, wordings, meshes, area)
