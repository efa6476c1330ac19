from pathlib import Path

import numpy as np
import pytest

from sayso import Agent, BadInput, Simulation
from sayso.envs.floor_plan import Standing
from sayso.envs.world import read_world

HOME = read_world(Path(__file__).parents[1] / "examples" / "home.toml")


def near(sim, name, xy, within):
    return np.linalg.norm(np.subtract(sim.object_positions()[name][:2], xy)) < within


def test_errands_with_no_map_and_then_with_the_saved_one_after_a_thing_has_moved(tmp_path):
    with Simulation(HOME) as sim:
        agent = Agent(sim.robot, map=tmp_path)
        assert agent.do("throw the mug at the cat").status == "refused"
        assert sim.time == 0
        assert agent.do("bring me the banana from the kitchen").status == "done"
        assert near(sim, "banana", (0.85, 1.0), 0.25)
        assert "kitchen" in agent.do("where did you last see the mug?").reply
        assert not sim.collisions

    with Simulation(HOME.model_copy(update={"robot": Standing(position=(5.0, 1.2), yaw=-2.0)}), seed=1) as sim:
        sim.move_object("mug", (3.0, 3.2, 0.85))
        sim.settle()
        assert Agent(sim.robot, map=tmp_path).do("throw the mug away").status == "done"
        assert near(sim, "mug", (6.74, 0.8), 0.2) and sim.object_positions()["mug"][2] < 0.2
        assert not sim.collisions


def test_a_drawer_a_question_and_a_thing_that_is_nowhere():
    with Simulation(HOME, seed=2) as sim:
        agent = Agent(sim.robot)
        assert agent.do("open the drawer").status == "done"
        assert sim.drawers()["chest"] > 0.2
        assert agent.do("undo that").status == "done"
        assert sim.drawers()["chest"] < 0.02
        assert agent.do("is there a cup in the kitchen?").reply.startswith("Yes")
        result = agent.do("bring me the hammer")
        assert result.status == "failed"
        assert all(words in result.reply for words in ("could not find", "kitchen counter", "living room"))
        assert not sim.collisions


def test_only_a_robot_with_wheels_takes_a_map_or_a_point(table, tmp_path):
    robot = table(("red block", 0.5, 0)).robot
    with pytest.raises(BadInput, match="wheels"):
        Agent(robot, map=tmp_path)
    with pytest.raises(BadInput, match="wheels"):
        Agent(robot).go_to(1, 1)
