"""What a robot has touched that it was not handling."""

from sayso.envs.arm import SimulatedArm
from sayso.envs.bullet import Bullet

APART = 1.0  # s: two touches of one thing within this are one collision

Part = tuple[int, int]  # a body and a link of it


class Contacts:
    def __init__(self, bullet: Bullet, robot: SimulatedArm, floor: int) -> None:
        self._bullet, self._robot, self._floor = bullet, robot, floor
        self._touches: list[tuple[float, Part]] = []
        self._last: dict[Part, float] = {}
        self._gripped: set[Part] = set()

    @property
    def collisions(self) -> list[tuple[float, int]]:
        return [(time, part[0]) for time, part in self._touches if part not in self._gripped]

    def tick(self) -> None:
        now = self._robot.time
        links: dict[Part, set[int]] = {}
        for contact in self._bullet.getContactPoints(self._robot.body):
            if contact[2] != self._floor and (contact[9] > 0 or contact[8] < 0):
                links.setdefault((contact[2], contact[4]), set()).add(contact[3])
        for part, touching in links.items():
            if touching == set(self._robot.fingers):
                self._gripped.add(part)
            if now - self._last.get(part, -APART) >= APART:
                self._touches.append((now, part))
            self._last[part] = now
