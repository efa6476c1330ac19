import numpy as np
import pytest
from benches.ideal import Ideal
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sayso.action.timing import timed
from sayso.bridge.governor import Governor, check_workspace
from sayso.bridge.timeline import Timeline
from sayso.core.chain import Chain
from sayso.core.errors import Unsafe
from sayso.envs.rover import ROVER

shares = arrays(float, 7, elements=st.floats(-0.2, 1.2))
orders = st.tuples(st.none() | shares, arrays(float, 2, elements=st.floats(-0.8, 0.8)), st.integers(1, 120))


@given(st.lists(orders, max_size=6))
def test_whatever_it_is_given_it_keeps_to_every_limit_and_can_stop(orders):
    machine = Ideal()
    governor = Governor(ROVER, machine.read())
    for share, drive, ticks in [*orders, (None, None, 40)]:
        for _ in range(ticks):
            if share is None:
                governor.brake()
            else:
                governor.follow(ROVER.lower + share * (ROVER.upper - ROVER.lower), 0.0, drive)
            machine.write(governor.setpoint)
    machine.assert_within_limits()
    assert governor.resting


@given(arrays(float, 7, elements=st.floats(0.02, 0.98)))
def test_a_motion_within_the_limits_passes_unchanged(share):
    governor = Governor(ROVER, Ideal().read())
    for row in timed(ROVER, np.array([ROVER.working, ROVER.lower + share * (ROVER.upper - ROVER.lower)]), np.zeros(1)):
        governor.follow(row, 0.0, None)
        assert governor.joints == pytest.approx(row, abs=1e-9)


def test_the_tool_may_not_leave_its_box_but_may_come_back():
    outside = ROVER.working + 0.75 * np.pi * np.eye(7)[0]
    motion = timed(ROVER, np.array([ROVER.working, outside]), np.zeros(1))
    with pytest.raises(Unsafe, match="workspace, to x"):
        check_workspace(Chain(ROVER), ROVER.working, motion)
    check_workspace(Chain(ROVER), outside, motion[::-1])


@given(st.floats(-1, 5))
def test_a_timeline_interpolates_and_drops_what_comes_late(time):
    timeline = Timeline()
    for at, value in ((0, 1), (2, 5), (1, 99), (4, 3)):
        timeline.add(at, [value])
    assert timeline.at(time)[0] == pytest.approx(np.interp(time, (0, 2, 4), (1, 5, 3)))
