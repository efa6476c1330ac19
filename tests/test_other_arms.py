import numpy as np

from sayso import Agent, Simulation
from sayso.action.timing import timed
from sayso.core.robot import Command
from sayso.envs.panda import PANDA

SEVEN = f"""
urdf = "{PANDA.description}"
work_area = {{ x = [0.35, 0.65], y = [-0.25, 0.25] }}
tool = {{ link = "panda_grasptarget" }}
gripper = {{ joint = "panda_finger_joint1", closed = 0.0, open = 0.04, max_opening = 0.08 }}
cameras = [{{ name = "above", kind = "realsense", position = [0.9, 0, 0.8] }}]
"""


def test_five_joints_and_one_colour_camera_unfold_stack_and_fill_a_bowl(so101, where):
    with Simulation("small", seed=4, config=so101) as sim:
        folded = timed(sim.robot.spec, np.array([sim.robot.spec.rest, (0.6, -1.7, 1.2, 0.2, -1.5)]), np.ones(1))
        sim.robot.send(Command(folded, np.zeros(len(folded))))
        agent = Agent(sim.robot)
        assert agent.do("put the red block on the blue block").status == "done"
        assert np.allclose(where(sim)["red block"] - where(sim)["blue block"], (0, 0, 0.04), atol=0.015)
        assert agent.do("put the red block in the bowl").status == "done"
        assert np.linalg.norm(where(sim)["red block"] - where(sim)["green bowl"]) < 0.06


def test_seven_joints_work_from_a_five_line_config(tmp_path, where):
    (config := tmp_path / "arm.toml").write_text(SEVEN)
    with Simulation("small", seed=1, config=config) as sim:
        assert Agent(sim.robot).do("put the blue block in the bowl").status == "done"
        assert np.linalg.norm(where(sim)["blue block"] - where(sim)["green bowl"]) < 0.06
