import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sayso.core.geometry import looking_at, pose
from sayso.envs.bodies import add_slab
from sayso.envs.bullet import Bullet
from sayso.envs.cameras import pinhole
from sayso.envs.scenery import Light, render

CAMERA = pinhole("test", (32, 24), 80, "", np.eye(4))


@given(st.floats(-2, 2), st.floats(-2, 2), st.floats(0.7, 2))
def test_depths_agree_with_the_rays_of_the_physics_even_where_a_face_runs_behind_the_camera(x, y, z):
    bullet = Bullet(gui=False)
    add_slab(bullet, (9, 9, 0.1), (0, 0, -0.05), (1, 0, 0))
    add_slab(bullet, (0.6, 0.4, 0.5), (0.1, 0.2, 0.25), (0, 0, 1))
    T = looking_at((x, y, z), (0, 0.01, 0))
    rgb, depth = render(bullet.snapshot(), CAMERA, T, Light())
    rows, columns = np.indices(depth.shape).reshape(2, -1)
    rays = np.linalg.solve(CAMERA.matrix, [columns, rows, np.ones(len(rows))]).T @ T[:3, :3].T
    hits = bullet.rayTestBatch([(x, y, z)] * len(rays), (T[:3, 3] + 16 * rays).tolist())
    bodies, shares = np.array([(hit[0], hit[2]) for hit in hits]).T
    assert np.mean(np.abs(depth.ravel() - 16 * shares * (bodies >= 0)) < 0.01) > 0.99
    assert np.mean((rgb[..., 2] > rgb[..., 0]).ravel() == (bodies == 1)) > 0.99
    bullet.close()


def test_a_face_is_as_bright_as_its_angle_to_the_light_allows():
    bullet = Bullet(gui=False)
    add_slab(bullet, (9, 9, 0.1), (0, 0, 0), (0.8, 0.4, 0))
    light = Light(direction=(np.sqrt(3), 0, 1), ambient=0.5, diffuse=0.4)
    rgb, _ = render(bullet.snapshot(), CAMERA, pose((0, 0, 1), np.diag([1, -1, -1])), light)
    assert np.abs(rgb - 255 * 0.7 * np.array([0.8, 0.4, 0])).max() < 1
