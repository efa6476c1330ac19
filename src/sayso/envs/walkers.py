"""A person who walks to and fro, and does not walk into a robot that is standing in the way."""

import numpy as np
from scipy.spatial.transform import Rotation

from sayso.core.geometry import Array, bearing, length
from sayso.envs.bullet import Bullet
from sayso.envs.floor_plan import ROBOT_RADIUS, Person

BERTH = ROBOT_RADIUS + 0.4  # m between centres: they come no nearer of their own accord
PATIENCE = 1.5  # s of waiting, before they turn back


class Walker:
    def __init__(self, bullet: Bullet, body: int, person: Person) -> None:
        self._bullet, self._body, self._speed = bullet, body, person.speed
        self._way = np.array([person.position, *person.walks])
        self._marks = np.append(0, np.cumsum(np.linalg.norm(np.diff(self._way, axis=0), axis=1)))
        self._along, self._direction, self._waited = 0.0, 1, 0.0

    def step(self, robot: Array, seconds: float) -> None:
        along = self._along + self._direction * self._speed * seconds
        here, there = (
            np.array([np.interp(at, self._marks, axis) for axis in self._way.T]) for at in (self._along, along)
        )
        if length(there - robot) < min(BERTH, length(here - robot)) or not 0 <= along <= self._marks[-1]:
            self._waited += seconds
            if self._waited > PATIENCE:
                self._direction, self._waited = -self._direction, 0.0
            return
        self._along, self._waited = along, 0.0
        facing = Rotation.from_euler("z", bearing(there - here)).as_quat()
        self._bullet.resetBasePositionAndOrientation(self._body, (*there, 0), facing)
