import threading

import numpy as np
import pytest
import yaml
from PIL import Image

from sayso import BadInput, Simulation
from sayso.action.arm import Arm
from sayso.bodies.arrival import located
from sayso.core.geometry import length, to_place, wrapped
from sayso.core.robot import LIDAR
from sayso.envs.floor_plan import Standing
from sayso.envs.homes import draw_home
from sayso.envs.rover import BASE
from sayso.envs.world import World
from sayso.perception.map_files import load_map, save_map
from sayso.perception.scans import add_scan, relocated
from sayso.perception.surveyor import Surveyor

HOME = draw_home(np.random.default_rng(3))


def sensed(world):
    with Simulation(world) as sim:
        return sim.robot.observe([LIDAR])


@pytest.fixture(scope="module")
def surveyor():
    surveyor = Surveyor(BASE)
    surveyor.take_in(sensed(HOME))
    return surveyor


def loaded(folder):
    load_map(fresh := Surveyor(BASE), folder)
    return fresh.bearings.floor


def test_the_grid_is_laid_out_as_ros_reads_it(surveyor, tmp_path):
    save_map(surveyor, tmp_path)
    described = yaml.safe_load((tmp_path / "map.yaml").read_text())
    image = np.asarray(Image.open(tmp_path / described["image"]))
    columns, rows = ((surveyor.bearings.echoes - described["origin"][:2]) / described["resolution"]).astype(int).T
    assert np.mean(image[::-1][rows, columns] == 0) > 0.99  # the origin is the lower left pixel
    assert set(np.unique(image)) == {0, 205, 254}


@pytest.mark.parametrize("grid_alone", [False, True])
def test_it_finds_itself_in_a_loaded_map_and_not_in_another_home(surveyor, tmp_path, grid_alone):
    save_map(surveyor, tmp_path)
    if grid_alone:
        (tmp_path / "semantics.npz").unlink()
    moved = Standing(position=tuple(np.add(HOME.robot.position, (0.15, -0.1)).tolist()), yaw=2.0)
    place = relocated(loaded(tmp_path), sensed(HOME.model_copy(update={"robot": moved})).base.scan)
    assert length(place[:2] - to_place(HOME.robot.place, moved.place[:2])) < 0.04
    assert abs(wrapped(place[2] - moved.yaw + HOME.robot.yaw)) < 0.02
    assert relocated(loaded(tmp_path), sensed(draw_home(np.random.default_rng(4))).base.scan) is None


def test_it_drives_out_of_one_of_two_like_rooms_to_tell_which_it_is():
    rooms = [("hall", [[0, 0], [9, 2]]), ("a", [[0, 2], [3, 6]]), ("b", [[3, 2], [6, 6]])]
    plan = {"rooms": [{"id": id, "corners": corners} for id, corners in rooms]}
    plan["doors"] = [{"position": [0.7, 2]}, {"position": [3.7, 2]}]
    mapper = Surveyor(BASE)
    for spot in [(1, 1), (4, 1), (7, 1), (1.5, 4), (4.5, 4)]:
        scan = sensed(World(layout="home", robot={"position": spot}, **plan)).base.scan
        for _ in range(3):
            add_scan(mapper.bearings.floor, scan, np.append(spot, 0), np.zeros((0, 2)))
    with Simulation(World(layout="home", robot={"position": (5.3, 2.7), "yaw": 1.0}, **plan)) as sim:
        assert relocated(mapper.bearings.floor, sim.robot.observe([LIDAR]).base.scan) is None
        place, _ = located(mapper.bearings.floor, sim.robot, BASE, Arm(sim.robot, threading.Event()))
        assert length(place[:2] - sim.robot_pose()[:2]) < 0.05
        assert not sim.collisions


@pytest.mark.parametrize("name", ["map.yaml", "map.pgm", "semantics.npz"])
@pytest.mark.parametrize("damage", [lambda content: content[: len(content) // 3], lambda _: b"\xff\x00[junk"])
def test_a_corrupt_file_is_refused_by_name(surveyor, tmp_path, name, damage):
    save_map(surveyor, tmp_path)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(BadInput, match=name) as caught:
        loaded(tmp_path)
    assert "\n" not in str(caught.value)
