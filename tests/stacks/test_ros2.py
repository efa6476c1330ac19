import time

import numpy as np
import pytest
from benches.configs import ROOT, rover_config, serving
from benches.conformance import Conformance, still
from benches.ros_robot import published, through_ros

from sayso import Simulation, connect
from sayso.core.robot import LIDAR

HOME = ROOT / "examples" / "home.toml"


class TestRos2(Conformance):
    @pytest.fixture(scope="class", params=[True, False], ids=["TwistStamped", "Twist"])
    @staticmethod
    def robot(request):
        with Simulation(HOME) as sim, through_ros(sim, request.param) as url, connect(url) as robot:
            yield robot


def test_pictures_and_scans_mean_what_they_do_in_the_simulation_and_the_base_stops_with_its_client(tmp_path):
    with Simulation(HOME, noise="none") as sim:
        names = [LIDAR, *(camera.name for camera in sim.robot.spec.every_camera)]
        truth = sim.robot.observe(names)
        with published(sim) as node, serving("--config", rover_config(tmp_path)) as (url, _), connect(url) as robot:
            seen = robot.observe(names)
            assert np.nanpercentile(np.abs(seen.base.scan - truth.base.scan), 98) < 0.01
            for name, frame in seen.frames.items():
                assert np.mean(frame.rgb == truth.frames[name].rgb) > 0.99
                assert np.median(np.abs(frame.depth - truth.frames[name].depth)) < 0.001
            robot.send(still(robot, 0.1, drive=np.array([0.0, 1.0]), more=True))
            robot.close()
            time.sleep(0.3)
            assert not node.twist.any()


@pytest.mark.parametrize(
    ("change", "depth_scale", "named"),
    [
        (('"head_pan"', '"head_yaw"'), 1, "unknown joint 'head_yaw'"),
        (('depth = "/wrist/depth"', 'depth = "/head/depth"'), 1, "the camera 'wrist'"),
        (("imu = ", "imu = "), 1000, "wrong unit"),
    ],
)
def test_a_wrong_set_up_is_named_before_anything_moves(sayso, tmp_path, change, depth_scale, named):
    with Simulation(HOME) as sim, published(sim, depth_scale=depth_scale) as node:
        run = sayso("serve", "--config", rover_config(tmp_path, change))
        assert run.returncode == 2 and named.replace("the camera", "camera") in run.stderr
        assert not node.driven


def test_the_doctor_finds_it_well_and_moves_nothing(sayso, tmp_path):
    with Simulation(HOME) as sim, published(sim) as node:
        run = sayso("doctor", "--config", rover_config(tmp_path))
        assert run.returncode == 0, run.stdout + run.stderr
        assert not node.driven
