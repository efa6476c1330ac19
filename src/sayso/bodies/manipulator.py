"""An arm at a table, with its cameras."""

import threading
from collections.abc import Mapping
from typing import Any

from sayso.action.arm import Arm
from sayso.action.carry import Carry
from sayso.action.push import Push
from sayso.core.geometry import Array
from sayso.core.robot import Robot
from sayso.core.scene import Scene, Thing
from sayso.core.skills import Skill
from sayso.models.captions import IMAGE_SIZE, caption_model
from sayso.perception.eyes import Eyes

SLANT = 0.7  # rad from the vertical: a view that shows a thing's side
TIGHT = 0.02  # m: with less than this to spare between the fingers, measure again from close above


class Manipulator:
    abilities = "I am an arm on a table: I can pick things up, place them, stack them and push them."

    def __init__(self, robot: Robot, stopping: threading.Event) -> None:
        self._robot, self._eyes, self._arm = robot, Eyes(robot), Arm(robot, stopping)
        self.skills: dict[str, Skill] = {"carry": Carry(self._arm, self._eyes), "push": Push(self._arm, self._eyes)}
        self.recogniser = self._eyes.namer
        self._measured: set[int] = set()  # from close above, since the last look

    @property
    def scene(self) -> Scene:
        return self._eyes.scene

    @property
    def time(self) -> float:
        return self._robot.observe().time

    def look(self) -> tuple[Mapping[str, Any], Mapping[str, Array]]:
        self.rest()
        self._eyes.look()
        self._measured.clear()
        return self._eyes.account(), {view.camera.name: view.rgb for view in self._eyes.views}

    def study(self, thing: Thing, from_above: bool = False) -> None:
        if from_above:
            self._measured.add(thing.id)
        if self._arm.peer_at(thing, 0.0 if from_above else SLANT, self.scene).ok:
            self._eyes.study(thing)

    def needs_measuring(self, thing: Thing) -> bool:
        spare = self._robot.spec.gripper.max_opening - thing.size[1]
        return 0 < spare < TIGHT and not (thing.simple or thing.id in self._measured or self.scene.grip)

    def opinion(self, question: str, thing: Thing | None) -> str:
        picture = self._eyes.portrait(thing, IMAGE_SIZE)
        self.rest()
        return caption_model().answer(question, picture, self._arm.check_stop)

    def rest(self) -> None:
        self._arm.rest(self.scene)

    def halt(self) -> None:
        self._arm.halt()
