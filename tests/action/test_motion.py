import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sayso.action.paths import Paths, Waypoint
from sayso.action.timing import timed
from sayso.envs.bullet import Bullet
from sayso.envs.panda import PANDA
from sayso.models.body import body_model

BODY = body_model(PANDA)
PATHS = Paths(BODY)


def postures(count):
    shares = arrays(float, (count, 7), elements=st.floats(0, 1))
    return shares.map(lambda share: (PANDA.lower + share * (PANDA.upper - PANDA.lower)).clip(PANDA.lower, PANDA.upper))


@pytest.fixture(scope="module")
def bullet_tool():
    bullet = Bullet(gui=False)
    arm = bullet.loadURDF(str(PANDA.description), useFixedBase=True)

    def tool(angles):
        for joint, angle in enumerate(angles):
            bullet.resetJointState(arm, joint, angle)
        return bullet.getLinkState(arm, 11, computeForwardKinematics=True)[4]

    return tool


@given(postures(1))
def test_forward_kinematics_agrees_with_pybullet(bullet_tool, angles):
    assert np.allclose(BODY.tool(angles)[0, :3, 3], bullet_tool(angles[0]), atol=1e-5)


@given(st.floats(0.3, 0.7), st.floats(-0.3, 0.3), st.floats(0.01, 0.25), st.floats(-1.5, 1.5))
def test_the_whole_work_area_is_reached_within_limits(bullet_tool, x, y, z, yaw):
    (angles,), (reached,) = PATHS.reach([Waypoint(np.array([x, y, z]), yaw)])
    assert reached
    assert (angles > PANDA.lower).all() and (angles < PANDA.upper).all()
    assert np.allclose(bullet_tool(angles), (x, y, z), atol=0.001)


def test_a_pose_out_of_reach_is_reported_as_such():
    assert not PATHS.reach([Waypoint(np.array([0.85, 0.4, 0.02]), 0.0)])[1][0]


@given(postures(4), arrays(float, 3, elements=st.floats(0, 1)))
def test_any_path_is_timed_within_every_limit(knots, least_times):
    motion = timed(PANDA, knots, least_times)
    padded = np.vstack([knots[0], knots[0], motion, knots[-1]])
    assert np.allclose(motion[-1], knots[-1])
    assert (motion >= PANDA.lower).all() and (motion <= PANDA.upper).all()
    assert (np.abs(np.diff(padded, axis=0)) * PANDA.control_rate <= PANDA.max_velocity).all()
    assert (np.abs(np.diff(padded, 2, axis=0)) * PANDA.control_rate**2 <= PANDA.max_acceleration).all()
