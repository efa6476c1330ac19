import json

import numpy as np
import pytest
from PIL import Image

from sayso.cli.main import main
from sayso.core.geometry import transform

YAML = """image_width: 640
image_height: 480
camera_matrix: {{rows: 3, cols: 3, data: [{0.fx}, 0, {0.cx}, 0, {0.fy}, {0.cy}, 0, 0, 1]}}
distortion_model: plumb_bob
distortion_coefficients: {{rows: 1, cols: 5, data: [0, 0, 0, 0, 0]}}
"""


@pytest.fixture
def look(table, tmp_path, monkeypatch):
    sim = table(("banana", 0.55, 0.15), ("duck", 0.45, -0.12), ("blue bowl", 0.65, -0.1))
    camera, frame = sim.robot.spec.cameras[0], sim.robot.observe(["fixed"]).frames["fixed"]
    monkeypatch.chdir(tmp_path)
    Image.fromarray(frame.rgb).save("rgb.png")
    Image.fromarray(np.uint16(1000 * frame.depth)).save("depth.png")
    Image.fromarray(np.uint16(1000 * frame.depth[::2, ::2])).save("half.png")
    Image.fromarray(np.uint8(100 * frame.depth)).save("bytes.png")
    np.save("millimetres.npy", 1000 * frame.depth)
    np.save("pickled.npy", np.array([{}]))
    (tmp_path / "camera.yaml").write_text(YAML.format(camera))
    (tmp_path / "short.json").write_text('{"width": 640, "height": 480, "fx": 500}')
    truth = transform(np.linalg.inv(camera.T_link_camera), np.array(sim.object_positions()["banana"]))
    return ["look", "--rgb", "rgb.png", "--depth", "depth.png", "--camera", "camera.yaml", "--find", "banana"], truth


def test_it_finds_what_is_there_and_not_what_is_not(look, sayso, tmp_path):
    found = json.loads(sayso(*look[0], "blue bowl", "scissors", "--json", "--out", "marked.png").stdout)["found"]
    assert found["scissors"] is None and found["blue bowl"]
    assert np.linalg.norm(found["banana"]["position"] - look[1]) < 0.03
    assert Image.open(tmp_path / "marked.png").size == (640, 480)


def test_bad_files_are_named(look, capsys):
    for option, file, named in (
        ("--depth", "half.png", "half.png is 320×240"),
        ("--depth", "bytes.png", "16-bit"),
        ("--depth", "millimetres.npy", "wrong unit"),
        ("--depth", "pickled.npy", "cannot be read"),
        ("--rgb", "depth.png", "like a depth image"),
        ("--camera", "short.json", "fy: is missing"),
        ("--out", "rgb.png", "overwrite"),
    ):
        assert main([*look[0], option, file]) == 2
        assert named in capsys.readouterr().err
