from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso import BadInput, Simulation
from sayso.core.robot import Command
from sayso.envs.errands import FAMILIES, home_drawn
from sayso.envs.floors import Floor
from sayso.envs.homes import draw_home
from sayso.envs.world import read_world

EXAMPLE = Path(__file__).parents[2] / "examples" / "home.toml"


def drive(sim, speeds, seconds):
    ticks = round(50 * seconds)
    sim.robot.send(Command(np.tile(sim.robot.spec.base.stowed, (ticks, 1)), np.full(ticks, 0.08), np.array(speeds)))


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_a_seeded_home_has_the_stated_size_and_every_thing_can_be_reached(seed):
    world = draw_home(np.random.default_rng(seed), walker=True)
    assert 3 <= len(world.rooms) <= 6
    assert 50 <= np.prod(world.extent.high - world.extent.low) <= 121
    floor = Floor(world, world.robot.place)
    assert all(np.isfinite(floor.distance(np.array(item.position), 0.75)) for item in world.objects)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("[2.0, 1.2]", "[3.5, 2.5]", ["the robot", "inside a wall"]),
        ("[2.0, 1.2]", "[12, 1.2]", ["the robot", "in no room"]),
        ("[2.0, 1.2]", "[1.3, 2.6]", ["'sofa'", "overlaps the robot"]),
        ("[3.0, 3.26]", "[2.3, 3.26]", ["'chest'", "overlaps the sofa 'sofa'"]),
        ("[[3.6, 0], [7", "[[3, 0], [7", ["'living room'", "'kitchen'", "overlap"]),
        ("[7, 3.6]", "[700, 360]", ["metres"]),
        ("[3.6, 1.4]", "[2, 2]", ["door 1", "no wall"]),
        ('kind = "sofa"', 'kind = "soffa"', ["furniture 1", "did you mean 'sofa'"]),
        ('kind = "bin"', 'kind = "bin"\nsize = [40, 40, 50]', ["'bin'", "metres"]),
        ("[4.9, 3.1]", "[3.6, 3]", ["'banana'", "inside a wall"]),
        ('layout = "home"', "", ['layout = "home"']),
        ('id = "mug"', 'id = "bin"', ["'bin'"]),
    ],
)
def test_a_floor_plan_that_cannot_be_built_is_refused_by_name(tmp_path, old, new, named):
    (path := tmp_path / "home.toml").write_text(EXAMPLE.read_text().replace(old, new))
    with pytest.raises(BadInput) as caught:
        read_world(path)
    assert all(words in str(caught.value) for words in named), caught.value


def test_it_moves_by_its_wheels_whose_odometry_drifts_and_a_collision_is_recorded():
    with Simulation(EXAMPLE) as sim:
        drive(sim, (0.4, 0), 2)
        counted = sim.robot.observe().base.odometry[0]
        assert abs(counted / sim.distance_driven - 1) == pytest.approx(0.02, abs=0.008)
        assert not sim.collisions
        drive(sim, (0.4, 0), 3)
        assert {name for _, name in sim.collisions} == {"wall"}
        with pytest.raises(ValueError, match="speed"):
            drive(sim, (np.nan, 0), 0.1)


def test_a_stop_brakes_the_base():
    with Simulation(EXAMPLE) as sim:
        drive(sim, (0.6, 0), 1)
        rolling = sim.distance_driven
        sim.robot.stop()
        assert not sim.robot.observe().base.velocity.any()
        assert sim.distance_driven - rolling < 0.2


@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "question"])
def test_no_errand_is_met_at_its_start(family):
    draw, orders = home_drawn(FAMILIES[family], family, 0, "tuning", walker=False)
    with Simulation(draw.world) as sim:
        assert not orders[0].met(sim, "")
