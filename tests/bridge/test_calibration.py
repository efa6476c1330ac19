import json

import numpy as np
import pytest
from benches.boards import errors, pictures
from scipy.spatial.transform import Rotation

from sayso import BadInput, Simulation
from sayso.bridge import calibration
from sayso.core.robot_config import read_config
from sayso.core.robot_specs import spec_of


def test_it_finds_the_simulations_true_pose_and_the_config_then_has_it(so101, sayso, tmp_path):
    with Simulation("small", seed=3, config=so101) as sim:
        truth = pictures(sim, tmp_path / "my pictures", np.random.default_rng(3))
    run = sayso("calibrate", "--config", so101, "--images", "my pictures", "--json")
    assert json.loads(run.stdout)["lens_error"] < 0.5, run.stderr
    millimetres, degrees = errors(spec_of(read_config(so101)).cameras[0].T_link_camera, truth)
    assert millimetres < 3 and degrees < 0.3


def test_views_that_all_face_one_way_are_refused():
    corners = np.mgrid[-4:5, -2:3, 0:1].reshape(3, -1).T.astype(np.float32)
    turned = [Rotation.from_euler("z", angle).apply(corners)[:, :2] for angle in np.linspace(0, 1, 9)]
    with pytest.raises(BadInput, match="tilt it"):
        calibration.lens_from([calibration.Sighting(corners, np.float32(30 * each + 240)) for each in turned], 640, 480)


def test_the_board_is_a_pdf_of_the_right_size(sayso, tmp_path):
    assert sayso("calibrate", "--board", "board.pdf").returncode == 0
    width = float((tmp_path / "board.pdf").read_bytes().split(b"/MediaBox [")[1].split()[2])
    assert width / 72 * 25.4 == pytest.approx(275, abs=0.1)
