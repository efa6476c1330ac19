"""What goes wrong under `harsh` noise: slips, bad releases, and somebody who meddles."""

from collections.abc import Sequence

import numpy as np

from sayso.core.geometry import length
from sayso.envs.arm import SimulatedArm
from sayso.envs.bodies import Body, wake_all
from sayso.envs.bullet import Bullet
from sayso.envs.noise import Noise

CARRIED = 0.015  # m: a gripped thing that has come this far is in transit
HAND_CLEAR = 0.1  # m: the meddler waits until the hand is this far away
LOOSE_FOR = 0.7  # s: long enough for a thing to fall clear, or for the fingers to rise


class Mishaps:
    def __init__(
        self,
        bullet: Bullet,
        robot: SimulatedArm,
        bodies: Sequence[Body],
        noise: Noise,
        rng: np.random.Generator,
        meddle_after: int,
    ) -> None:
        self.log: list[str] = []
        self._bullet, self._robot, self._noise, self._rng = bullet, robot, noise, rng
        self._bodies = {body.number: body for body in bodies}
        self._releases_to_meddling = meddle_after if noise.meddling else np.inf
        self._held: Body | None = None
        self._gripped_at = np.zeros(3)
        self._in_transit = False
        self._slips_at = np.inf
        self._loose: dict[Body, float] = {}  # what the fingers pass through, and until when
        self._placed: list[Body] = []

    def tick(self) -> None:
        now = self._robot.time
        for body in [body for body, until in self._loose.items() if now > until and body.gap([self._robot.body]) > 0]:
            self._let_fingers_touch(body, True)
            del self._loose[body]
        touched = [
            {contact[2] for contact in self._bullet.getContactPoints(self._robot.body, linkIndexA=finger) if contact[9]}
            for finger in self._robot.fingers
        ]
        if self._held is None:
            gripped = touched[0] & touched[1] & self._bodies.keys()
            if gripped and self._bodies[min(gripped)] not in self._loose:
                self._held = self._bodies[min(gripped)]
                self._gripped_at, self._in_transit, self._slips_at = self._held.position, False, np.inf
        elif self._held.number not in touched[0] | touched[1]:
            if self._in_transit:
                self._release(self._held)
            self._held = None
        elif not self._in_transit and length(self._held.position - self._gripped_at) > CARRIED:
            self._in_transit = True
            if self._rng.random() < self._noise.slips:
                self._slips_at = now + self._rng.uniform(0.1, 0.9)
        elif now > self._slips_at:
            self.log.append("slip")
            self._loosen(self._held)
            self._held = None
        if self._releases_to_meddling <= 0:
            self._meddle()

    def _release(self, body: Body) -> None:
        self._placed.append(body)
        self._releases_to_meddling -= 1
        if self._rng.random() < self._noise.bad_releases:
            self.log.append("bad release")
            self._loosen(body)
            body.move_to(body.position + np.append(self._rng.normal(0, self._noise.release_error, 2), 0))
            others = [number for number in self._bodies if number != body.number]
            while body.gap(others) < -0.001:
                body.move_to(body.position + np.array([0, 0, 0.002]))

    def _meddle(self) -> None:
        if any(body.gap([self._robot.body], HAND_CLEAR) < HAND_CLEAR for body in self._placed[-1:]):
            return
        free = [body for body in self._placed if body is not self._held and not self._bears_something(body)]
        if not free:
            return
        body = free[self._rng.integers(len(free))]
        others = [other for other in self._bodies.values() if other is not body]
        area = self._robot.spec.work_area.grown(-0.03)
        for spot in self._rng.uniform(area.low, area.high, (500, 2)):
            roomy = all(length(spot - other.position[:2]) > body.radius + other.radius + 0.01 for other in others)
            if roomy and length(spot - body.position[:2]) > 0.12:
                body.move_to((*spot, body.position[2] - self._bullet.getAABB(body.number)[0][2] + 0.001))
                wake_all(self._bullet)
                self.log.append("meddling")
                self._releases_to_meddling = np.inf
                return

    def _bears_something(self, body: Body) -> bool:
        contacts = self._bullet.getContactPoints(body.number)
        return any(contact[2] in self._bodies and contact[7][2] < -0.7 for contact in contacts)

    def _loosen(self, body: Body) -> None:
        self._loose[body] = self._robot.time + LOOSE_FOR
        self._let_fingers_touch(body, False)
        wake_all(self._bullet)

    def _let_fingers_touch(self, body: Body, touch: bool) -> None:
        for finger in self._robot.fingers:
            self._bullet.setCollisionFilterPair(self._robot.body, body.number, finger, -1, touch)
