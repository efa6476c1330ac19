import numpy as np
import pytest
from benches.configs import rover_config
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from sayso import BadInput
from sayso.core.chain import Chain
from sayso.core.geometry import pointing_down, rolled
from sayso.core.robot_config import read_config
from sayso.core.robot_specs import spec_of
from sayso.envs.rover import ROVER


@given(st.tuples(*[st.floats(-3, 3)] * 3))
def test_roll_pitch_and_yaw_are_about_fixed_axes(angles):
    assert rolled(*angles) == pytest.approx(Rotation.from_euler("xyz", angles).as_matrix())


def test_the_example_describes_the_built_in_rover_however_it_is_saved(tmp_path):
    config = rover_config(tmp_path)
    config.write_bytes(b"\xef\xbb\xbf" + config.read_bytes().replace(b"\n", b"\r\n\r\n"))
    spec = spec_of(read_config(config))
    assert (spec.joint_names, spec.gripper.fingers) == (ROVER.joint_names, ROVER.gripper.fingers)
    assert Chain(spec).tool(ROVER.rest[None]) == pytest.approx(Chain(ROVER).tool(ROVER.rest[None]))
    assert Chain(spec).tool(spec.working[None])[0, :3, :3] == pytest.approx(pointing_down(0), abs=0.05)
    for ours, theirs in zip(spec.every_camera, ROVER.every_camera, strict=True):
        assert np.allclose(ours.T_link_camera, theirs.T_link_camera, atol=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("panda_finger_joint1", "panda_finger_jiont1", "did you mean 'panda_finger_joint1'"),
        ("panda_grasptarget", "tool0", "unknown link 'tool0'"),
        ("tracking_error = 0.04", "joints = { panda_joint2 = { upper = 90 } }", "90 looks like degrees"),
        ("tracking_error = 0.04", "joints = { elbow = { upper = 1 } }", "unknown joint 'elbow'"),
        ("speed = 2.1", "speed = 120", "degrees"),
        ("x = [0.4, 0.72]", "x = [400, 720]", "millimetres"),
        ("x = [0.4, 0.72]", "x = [0.72, 0.4]", "low to high"),
        ("open = 0.04", "open = 0.08", "two positions"),
        ("rest = [0.0, ", "rest = [", "rest must give"),
        ("work_area", "workarea", "did you mean 'work_area'"),
        ("panda.urdf", "panda.xml", "cannot be read as a URDF"),
        ("urdf =", "version = 2\nurdf =", "version"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, named):
    with pytest.raises(BadInput, match=named) as caught:
        spec_of(read_config(rover_config(tmp_path, (old, new))))
    assert "rover.toml" in str(caught.value) and "\n" not in str(caught.value)
