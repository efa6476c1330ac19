"""A printed board before a simulated camera: python -m benches.boards TRIALS"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from benches.configs import so101_config
from sayso import Simulation
from sayso.bridge.calibration import SQUARE, SQUARES, board_picture
from sayso.cli.main import main
from sayso.core.geometry import pose
from sayso.core.robot_config import read_config
from sayso.core.robot_specs import spec_of
from sayso.envs.cameras import degrade
from sayso.envs.noise import LEVELS
from sayso.envs.scenery import Light, Skin, render

UV = np.array([(0.0, 0.0), (1, 0), (1, 1), (0, 1)])
BOARD = Skin(
    np.pad((UV - 0.5) * SQUARE * np.add(SQUARES, 1), ((0, 0), (0, 1))), np.array([(0, 1, 2), (0, 2, 3)], np.int32),
    np.tile((0.0, 0, 1), (4, 1)), UV, np.dstack([board_picture(80)] * 3),
)  # fmt: skip


def shots(sim, rng, count=20):
    """Of the board in the hand, and last on the table. The lens is not quite what the config guesses."""
    spec, T = sim.robot.spec, sim.robot.T_world_camera("front")
    focal, (cx, cy) = 502 * rng.uniform(0.95, 1.05), rng.normal((320, 240), 5)
    fine = replace(spec.cameras[0], width=1280, height=960, fx=2 * focal, fy=2 * focal, cx=2 * cx, cy=2 * cy)
    held = [
        T @ pose(
            np.append(rng.uniform((-0.3, -0.2), (0.3, 0.2)), 1) * rng.uniform(0.28, 0.45),
            Rotation.from_euler("xyz", np.add((np.pi, 0, 0), rng.uniform(-0.6, 0.6, 3))).as_matrix(),
        )
        for _ in range(count)
    ]  # fmt: skip
    for T_world_board in [*held, pose((*spec.work_area.centre, 0), [[0, 1, 0], [-1, 0, 0], [0, 0, 1]])]:
        rgb, depth = render([(BOARD, T_world_board)], fine, T, Light(ambient=0.45))
        yield degrade(cv2.resize(rgb, (640, 480), interpolation=cv2.INTER_AREA), depth, LEVELS["realistic"], rng)[0]


def pictures(sim, folder, rng):
    """Gives the camera's true pose."""
    folder.mkdir()
    for number, rgb in enumerate(shots(sim, rng)):
        cv2.imwrite(str(folder / f"{number:02}.png"), rgb)
    return sim.robot.T_world_camera("front")


def errors(found, truth):
    turn = Rotation.from_matrix(found[:3, :3].T @ truth[:3, :3])
    return 1000 * np.linalg.norm((found - truth)[:3, 3]), np.degrees(turn.magnitude())


if __name__ == "__main__":
    results = []
    for seed in range(100, 100 + int(sys.argv[1])):
        with (
            tempfile.TemporaryDirectory() as name,
            Simulation("small", seed, config=(config := so101_config(Path(name)))) as sim,
        ):
            truth = pictures(sim, Path(name, "views"), np.random.default_rng(seed))
            main(["calibrate", "--config", str(config), "--images", f"{name}/views"])
            results.append(errors(spec_of(read_config(config)).cameras[0].T_link_camera, truth))
    print(
        "mean: {:.2f} mm, {:.3f}°; worst: {:.2f} mm, {:.3f}°".format(
            *np.mean(results, axis=0), *np.max(results, axis=0)
        )
    )
