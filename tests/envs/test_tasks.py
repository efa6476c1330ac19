import numpy as np
import pytest

from sayso.envs import judging as judge
from sayso.envs.tasks import FAMILIES, make_task


@pytest.mark.parametrize("family", [family for family in FAMILIES if family not in ("meshes", "absent")])
def test_no_task_is_met_by_doing_nothing(table, where, family):
    for seed in range(2):
        task = make_task(family, seed)
        start = where(table(*task.world.objects))
        assert not task.met(start, start, set())


def test_a_task_fails_if_a_bystander_moves_or_the_thing_is_still_held():
    task = make_task("all_in_bowl", 0)
    before = {item.id: np.array([*item.position, 0.02]) for item in task.world.objects}
    bowl = next(name for name in before if name.endswith("bowl"))
    after = before | dict.fromkeys(task.concerns, before[bowl])
    assert task.met(before, after, set())
    assert not task.met(before, after, set(task.concerns))
    assert not task.met(before, {name: position + 0.03 for name, position in after.items()}, set())


def test_the_judge_keeps_to_its_tolerances():
    base = np.array([0.5, 0, 0.02])
    assert judge.on(base + np.array([0.024, 0, 0.04]), base)
    assert not judge.on(base + np.array([0.026, 0, 0.04]), base)
    assert not judge.on(base, base + np.array([0, 0, 0.04]))
    assert judge.inside(base + np.array([0.059, 0, 0]), base)
    assert not judge.inside(base + np.array([0.061, 0, 0]), base)
    row = [base + np.array([0, y, 0]) for y in (-0.1, 0, 0.1)]
    assert judge.in_line(row, "horizontal")
    assert not judge.in_line(row, "vertical")
