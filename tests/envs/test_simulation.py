import numpy as np
import pytest

from sayso import BadInput, Simulation
from sayso.core.robot import Command
from sayso.envs.shapes import SHAPES


def hold_still(sim, seconds):
    ticks = round(seconds * sim.robot.spec.control_rate)
    sim.robot.send(Command(np.tile(sim.robot.spec.rest, (ticks, 1)), np.full(ticks, 0.08)))


def test_a_seed_repeats_exactly_and_another_differs():
    def sample(seed):
        with Simulation("household", seed) as sim:
            return sim.object_positions(), sim.robot.observe(["wrist"]).frames["wrist"].depth

    (first, depth), (again, same_depth) = sample(3), sample(3)
    assert first == again != sample(4)[0]
    assert np.array_equal(depth, same_depth)


def test_every_shape_stays_where_it_is_put(table, where):
    sim = table(*((shape, 0.25 + 0.18 * (at % 4), -0.4 + 0.2 * (at // 4)) for at, shape in enumerate(SHAPES)))
    before = where(sim)
    hold_still(sim, 5)
    for item in sim.world.objects:
        assert np.linalg.norm(before[item.id][:2] - item.position) < 0.006, item.id
        assert np.linalg.norm(where(sim)[item.id] - before[item.id]) < 0.001, item.id


def test_a_later_object_rests_on_or_in_an_earlier_one(table, where):
    at = where(table(("red block", 0.4, 0.2), ("blue block", 0.4, 0.2), ("bowl", 0.5, -0.1), ("pink block", 0.5, -0.1)))
    heights = [at[name][2] for name in ("red block", "blue block", "bowl", "pink block")]
    assert np.allclose(heights, [0.02, 0.06, 0.0225, 0.0235], atol=0.001)


def test_exact_depth_puts_the_table_at_zero_and_realistic_depth_scatters_by_2_mm_at_a_metre(table):
    exact = table(noise="none").robot.observe(["fixed"]).frames["fixed"]
    camera = table().robot.spec.cameras[0]
    for row, column in ((100, 200), (300, 450)):
        ray = np.array([(column - camera.cx) / camera.fx, (row - camera.cy) / camera.fy, 1])
        assert (camera.T_link_camera @ [*ray * exact.depth[row, column], 1])[2] == pytest.approx(0, abs=1e-4)
    robot, patch = table().robot, np.s_[200:280, 200:440]
    frames = [robot.observe(["fixed"]).frames["fixed"] for _ in range(2)]
    assert np.std((frames[1].depth - frames[0].depth)[patch] / frames[0].depth[patch] ** 2) == pytest.approx(
        0.002 * 2**0.5, rel=0.05
    )


@pytest.mark.parametrize(("change", "named"), [(np.nan, "finite"), (0.5, "top speed"), (9, "range")])
def test_a_command_past_a_limit_is_refused_before_any_motion(table, change, named):
    sim = table()
    with pytest.raises(ValueError, match=named):
        sim.robot.send(Command(sim.robot.spec.rest[None] + change, np.array([0.08])))
    assert sim.time == 0


def test_stop_brakes_to_rest(table):
    robot = table().robot
    robot.send(Command(robot.spec.rest + np.arange(1, 21)[:, None] * np.eye(7)[0] * 0.02, np.full(20, 0.08)))
    assert robot.observe().velocities[0] > 0.9
    robot.stop()
    assert np.abs(robot.observe().velocities).max() < 0.02


@pytest.mark.parametrize(
    ("options", "named"), [({"world": "tabeltop"}, "household"), ({"noise": "loud"}, "harsh"), ({"seed": -1}, "-1")]
)
def test_a_bad_argument_is_named(options, named):
    with pytest.raises(BadInput, match=named):
        Simulation(**options)


def test_a_closed_simulation_cannot_reach_into_the_next(table):
    (first := table(("block", 0.5, 0))).close()
    table(("block", 0.4, 0))
    with pytest.raises(RuntimeError, match="closed"):
        first.object_positions()
