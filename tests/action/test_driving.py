import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso import Simulation
from sayso.action.arm import Arm
from sayso.action.driver import NO_ROUTE, Driver
from sayso.action.stances import ARRIVING, Stance
from sayso.action.steering import GUARD, pursue
from sayso.core.floor_map import Bearings
from sayso.core.geometry import from_place, length, to_place
from sayso.core.grids import CELL, Grid, Ways
from sayso.envs.rover import BASE
from sayso.envs.world import World
from sayso.perception.surveyor import Surveyor

ROOMS = [{"id": "a", "corners": [[0, 0], [3, 5]]}, {"id": "b", "corners": [[3, 0], [6, 5]]}]
CRATE = {"id": "crate", "kind": "crate", "position": [3.35, 1]}
coordinates = st.floats(-1.5, 1.5)


def journey(goal, start=(1, 1), remembered=None, **plan):
    world = World(layout="home", rooms=ROOMS, robot={"position": start, "yaw": 1.0}, **plan)
    with Simulation(world, seed=1) as sim:
        start, surveyor = world.robot.place, Surveyor(BASE)
        driver = Driver(sim.robot, BASE, Arm(sim.robot, threading.Event()), surveyor)
        driver.gaze.searching = False
        point = to_place(start, np.array(goal, float))
        surveyor.bearings.floor.cover(point[None])
        if remembered is not None:
            floor = surveyor.bearings.floor
            floor.cover(to_place(start, remembered))
            floor.heights[floor.grid.index(to_place(start, remembered))] = 1.0
        outcome = driver.travel(Stance(point[None], ARRIVING), bold=True)
        assert not sim.collisions
        assert length(from_place(start, surveyor.bearings.place[:2]) - sim.robot_pose()[:2]) < 0.03
        assert outcome.ok == (length(np.subtract(goal, sim.robot_pose()[:2])) < 0.15)
        return outcome, sim.distance_driven


def test_it_goes_round_by_another_door_when_one_is_blocked():
    doors = [{"position": [3, 1]}, {"position": [3, 4], "width": 0.8}]
    outcome, driven = journey((5, 1), doors=doors, furniture=[CRATE])
    assert outcome.ok
    assert 7 < driven < 12


def test_with_no_way_it_says_so():
    outcome, _ = journey((5, 1), doors=[{"position": [3, 1]}], furniture=[CRATE])
    assert outcome.reason == NO_ROUTE


def test_it_goes_round_a_table_whose_legs_it_could_pass_between():
    table = {"id": "table", "kind": "table", "position": [1, 2.6], "yaw": np.pi / 2, "size": [0.8, 1.6, 0.74]}
    assert journey((1, 4.2), furniture=[table])[0].ok


def test_it_gives_way_to_somebody_who_walks_at_it_through_the_door():
    walker = {"id": "walker", "position": [5, 1], "walks": [[1.5, 1]]}
    assert journey((5, 3), doors=[{"position": [3, 1]}], people=[walker])[0].ok


def test_it_goes_to_see_whether_a_doorway_is_still_blocked():
    gone = np.linspace((2.9, 0.6), (2.9, 1.4), 20)
    assert journey((5, 1), remembered=gone, start=(1, 4.4), doors=[{"position": [3, 1]}])[0].ok


def test_it_gets_past_somebody_who_lingers_in_a_doorway():
    walker = {"id": "walker", "position": [3.2, 1], "walks": [[2.2, 1], [3.6, 1]], "speed": 0.3}
    assert journey((5, 1), doors=[{"position": [3, 1]}, {"position": [3, 4]}], people=[walker])[0].ok


@given(st.lists(st.tuples(coordinates, coordinates), min_size=1, max_size=6), coordinates, coordinates)
def test_no_speed_that_it_chooses_takes_it_into_an_obstacle_before_it_can_stop(points, x, y):
    echoes = np.array([point for point in points if length(point) > BASE.radius + GUARD]).reshape(-1, 2)
    speed, spin = pursue(Bearings(echoes=echoes), BASE, np.linspace((0, 0), (x, y), 40), np.inf)
    assert 0 <= speed <= BASE.max_velocity[0] and abs(spin) <= BASE.max_velocity[1]
    times = np.linspace(0, 0.2 + speed / BASE.max_acceleration[0] / 2, 30)
    arc = np.cumsum(speed * times[1] * np.column_stack([np.cos(spin * times), np.sin(spin * times)]), axis=0)
    assert np.linalg.norm(arc[:, None] - echoes, axis=2).min(initial=np.inf) > BASE.radius - 0.005


@given(coordinates, coordinates)
def test_a_way_over_open_floor_is_nearly_straight(x, y):
    grid, goal = Grid(np.array([-35, -35]), (70, 70)), np.array([x, y])
    ways = Ways(grid, np.ones(grid.shape), np.zeros(2))
    assert ways.costs[grid.index(goal)] == pytest.approx(length(goal), rel=0.03, abs=2 * CELL)
    assert length(ways.to(goal)[-1] - goal) < CELL
