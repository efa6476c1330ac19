import os
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest
from benches.configs import ROOT, SO101, serving, so101_config
from benches.conformance import Conformance, still
from benches.servo_bus import servos
from benches.webcam import streaming

from sayso import Agent, Simulation, connect

PYTHON = ROOT / ".stacks" / "lerobot" / "bin" / "python"
pytestmark = pytest.mark.skipif(not SO101.is_dir(), reason="the SO-101's description is not beside the checkout")


@contextmanager
def bench(folder):
    with Simulation("small", seed=2, config=so101_config(folder)) as sim:
        sim.picture()
        with servos(sim, folder) as bus, streaming(lambda: bus.rig.sensors["front"].latest().rgb) as url:
            port = "/dev/ttyACM0", f'{os.ttyname(bus.slave)}"\ncalibration_dir = ".'
            yield sim, bus, so101_config(folder, port, ("source = 0", f'source = "{url}"'))


def run(*arguments):
    return subprocess.run([PYTHON, "-m", "sayso", *arguments], capture_output=True, text=True)


class TestLeRobot(Conformance):
    @pytest.fixture(scope="class")
    @staticmethod
    def robot(tmp_path_factory):
        with (
            bench(tmp_path_factory.mktemp("arm")) as (_, _, config),
            serving("--config", config, python=PYTHON) as (url, _),
            connect(url) as robot,
        ):
            yield robot


def test_it_picks_and_places_and_a_restarted_server_keeps_its_power_and_grip(tmp_path):
    with bench(tmp_path) as (sim, bus, config):
        with serving("--config", config, python=PYTHON) as (url, _), connect(url) as robot:
            result = Agent(robot).do("put the red block in the bowl")
            assert result.status == "done", result.reply
            at = sim.object_positions()
            assert np.linalg.norm(np.subtract(at["red block"], at["green bowl"])) < 0.06
            robot.send(still(robot, 1.0, 0.0))
        bus.torques.clear()
        with serving("--config", config, python=PYTHON) as (url, _), connect(url) as robot:
            assert not bus.torques and robot.observe().opening < 0.0015


def test_the_doctor_powers_nothing_and_an_uncalibrated_arm_is_named(tmp_path):
    with bench(tmp_path) as (_, bus, config):
        faults = [line for line in run("doctor", "--config", config).stdout.splitlines() if " ok " not in line]
        assert faults == ["FAULT  front calibration: its lens is a guess: run `sayso calibrate`"]
        (tmp_path / "my_arm.json").unlink()
        assert "lerobot-calibrate" in run("serve", "--config", config).stderr
        assert not bus.torques
