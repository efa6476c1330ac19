import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from sayso.core.geometry import pointing_down, pose, spaced, thinned, transform, turn
from sayso.core.scene import depth_inside

angles, lengths = st.floats(-7, 7), st.floats(-1, 1)


@given(angles, st.floats(-1.5, 1.5))
def test_pointing_down_agrees_with_euler_angles(yaw, pitch):
    assert np.allclose(pointing_down(yaw, pitch), Rotation.from_euler("ZYX", [yaw, -pitch, np.pi]).as_matrix())


@given(angles, st.tuples(lengths, lengths, lengths), st.tuples(lengths, lengths, lengths))
def test_a_transform_turns_and_then_shifts(yaw, shift, point):
    expected = Rotation.from_euler("z", yaw).apply(point) + shift
    assert np.allclose(transform(pose(shift, turn(yaw)), np.array(point)), expected)


@given(lengths, lengths)
def test_depth_inside_a_square_is_the_distance_to_its_nearest_side(x, y):
    square = np.array([(0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)])
    assert np.isclose(depth_inside(square, np.array([x, y])), 0.5 - max(abs(x), abs(y)))


@given(st.floats(0.001, 3), st.floats(0.01, 1))
def test_spaced_spans_its_range_in_short_steps(high, step):
    values = spaced(0, high, step)
    assert (values[0], values[-1]) == (0, high)
    assert np.diff(values).max() <= step + 1e-9


@given(st.integers(0, 500), st.integers(1, 50))
def test_thinning_keeps_at_most_the_number_asked_for(count, most):
    assert min(count, most) / 2 <= len(thinned(np.arange(count), most)) <= most
