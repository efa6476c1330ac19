import json
import os
import subprocess
import sys
import time
from itertools import count

import numpy as np
import pytest
from benches.boards import errors, pictures, shots
from benches.configs import ROOT, so101_config
from benches.webcam import streaming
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


def test_a_webcam_is_calibrated_live_beside_a_driver_that_is_plugged_in(so101, tmp_path):
    (package := tmp_path / "mine-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[sayso.drivers]\nmine = benches.ideal:Plugged\n")
    rng, ticks = np.random.default_rng(5), count()
    with Simulation("small", seed=5, config=so101) as sim:
        (*showing, on_table), truth = shots(sim, rng, 40), sim.robot.T_world_camera("front")
    with streaming(
        lambda: showing[next(ticks) // 5 % len(showing)] | rng.integers(2, size=(480, 1, 1), dtype="u1")
    ) as url:
        config = so101_config(tmp_path, ("source = 0", f'source = "{url}"'), ('"lerobot"', '"mine"'))
        command = [sys.executable, "-u", "-m", "sayso", "calibrate", "--config", config]
        paths = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (tmp_path, ROOT / "tests", *sys.path)))}
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=paths) as run:
            assert any("Enter" in line for line in run.stdout)
            showing[:] = [on_table] * len(showing)
            time.sleep(1)
            assert "Saved in" in run.communicate("\n")[0]
    millimetres, degrees = errors(spec_of(read_config(config)).cameras[0].T_link_camera, truth)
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
