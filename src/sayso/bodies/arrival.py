"""Finding where it is in a map that was loaded."""

import numpy as np

from sayso.action.arm import Arm
from sayso.action.driver import Driver
from sayso.action.exploring import Explorer
from sayso.core.floor_map import FloorMap
from sayso.core.geometry import Array, length, seen_from
from sayso.core.robot import LIDAR, BaseSpec, BaseState, Robot
from sayso.perception.scans import relocated
from sayso.perception.surveyor import Surveyor

SCANS, APART = 5, 1.5  # it takes at most this many, this many metres apart
LEG_TIME = 15.0  # s: the longest that it drives between two


def located(saved: FloorMap, robot: Robot, base: BaseSpec, arm: Arm) -> tuple[Array, BaseState] | None:
    """Where one scan leaves it in doubt, it explores as if it had no map, and tries again."""
    surveyor = Surveyor(base)
    driver, bearings = Driver(robot, base, arm, surveyor), surveyor.bearings
    driver.gaze.searching = False
    earlier: list[tuple[Array, Array]] = []

    def odds() -> tuple[Array, Array]:
        return np.ones(bearings.floor.grid.shape), np.zeros(bearings.floor.grid.shape)

    def far_enough() -> bool:
        return length(bearings.place[:2] - earlier[-1][0][:2]) > APART or driver.time > due

    while True:
        state = robot.observe([LIDAR]).base
        assert state and state.scan is not None
        place = relocated(saved, state.scan, [(seen_from(bearings.place, at), scan) for at, scan in earlier])
        earlier.append((bearings.place.copy(), state.scan))
        if place is not None or len(earlier) == SCANS or not arm.stowed:
            return None if place is None else (place, state)
        driver.look_round()
        due, explorer = driver.time + LEG_TIME, Explorer(driver)
        while not far_enough() and explorer.explore(odds, far_enough):
            pass
        driver.brake()
