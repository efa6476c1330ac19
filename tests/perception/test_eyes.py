import numpy as np
import pytest

from sayso.envs.scenes import COLOURS, HOUSEHOLD
from sayso.perception.eyes import Eyes


def by_truth(scene, positions):
    found = {min(positions, key=lambda name: np.linalg.norm(positions[name] - thing.centre)): thing for thing in scene}
    assert len(found) == len(scene.things) == len(positions)
    return found


@pytest.mark.parametrize("seed", [0, 1])
def test_blocks_of_every_colour_are_found_named_and_placed(table, where, seed):
    sim = table(
        *((f"{name} block", 0.32 + 0.09 * (at % 5), 0.4 * (at // 5) - 0.2, at) for at, name in enumerate(COLOURS)),
        seed=seed,
    )
    for name, thing in by_truth(Eyes(sim.robot).look(), where(sim)).items():
        assert thing.name == name
        assert np.linalg.norm(thing.centre - where(sim)[name]) < 0.006


def test_things_that_touch_stack_and_nest_are_told_apart(table, where):
    sim = table(
        ("red bowl", 0.4, 0.2), ("red block#in", 0.41, 0.22, 0.4),
        ("cyan block#low", 0.55, -0.05), ("cyan block#mid", 0.55, -0.05), ("cyan block#high", 0.55, -0.05),
        ("orange block", 0.35, -0.05), ("brown block", 0.35, -0.05, 0.3),
        ("grey block#a", 0.4, -0.25), ("grey block#b", 0.441, -0.25),
    )  # fmt: skip
    seen = by_truth(Eyes(sim.robot).look(), where(sim))
    assert seen["red block#in"].inside == seen["red bowl"].id
    assert seen["cyan block#high"].on == (seen["cyan block#mid"].id,)
    assert seen["brown block"].on == (seen["orange block"].id,)
    assert [seen[name].name for name in ("orange block", "red bowl")] == ["orange block", "red bowl"]


@pytest.mark.parametrize("names", [HOUSEHOLD[:7], HOUSEHOLD[7:]])
def test_household_things_are_whole_and_each_noun_fits_its_own_best(table, where, names):
    sim = table(*((name, 0.35 + 0.15 * (at % 3), 0.24 * (at // 3) - 0.24, 1.2) for at, name in enumerate(names)))
    eyes = Eyes(sim.robot)
    seen = by_truth(eyes.look(), where(sim))
    things = [seen[name] for name in names]
    assert [names[eyes.namer.match(name, things, np.ones(len(names))).argmax()] for name in names] == list(names)
    assert eyes.namer.match("stapler", things, np.ones(len(names))).max() < 0.2


def test_a_thing_keeps_its_identity_when_moved_and_is_dropped_when_gone(table, where):
    sim = table(("red block", 0.4, 0.2), ("blue block", 0.6, 0.2), ("green bowl", 0.5, -0.15), ("duck", 0.35, 0))
    eyes = Eyes(sim.robot)
    ids = {name: thing.id for name, thing in by_truth(eyes.look(), where(sim)).items()}
    sim.move_object("red block", (0.5, -0.15, 0.03))
    sim.move_object("blue block", (0.4, 0.2, 0.02))
    sim.settle()
    assert {name: thing.id for name, thing in by_truth(eyes.look(), where(sim)).items()} == ids
    sim.move_object("duck", (2, 0, 0))
    assert ids["duck"] not in eyes.look().things
