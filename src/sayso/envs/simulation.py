"""A world with a robot in it. The agent gets `robot`; everything else here is for judges and onlookers."""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from sayso.core.errors import BadInput
from sayso.core.geometry import Array
from sayso.core.hardware import Rig
from sayso.core.robot import Robot
from sayso.core.robot_config import read_config
from sayso.core.robot_specs import spec_of
from sayso.envs import cameras
from sayso.envs.bodies import Body, wake_all
from sayso.envs.bullet import Bullet
from sayso.envs.contacts import Contacts
from sayso.envs.live import rig_of
from sayso.envs.mishaps import Mishaps
from sayso.envs.noise import noise_level
from sayso.envs.panda import PANDA
from sayso.envs.scenery import Light, render
from sayso.envs.scenes import load_world
from sayso.envs.stages import Home, Makings, Tabletop
from sayso.envs.world import World

SETTLE_TIME = 0.6  # s: things that were set down have stopped rocking by then
_ONLOOKER = cameras.pinhole("onlooker", (480, 400), 52, "", np.eye(4))


class Simulation:
    """`world` is a built-in world's name or a world file's path. The seed sets its layout and its noise."""

    def __init__(
        self,
        world: str | os.PathLike[str] | World = "tabletop",
        seed: int = 0,
        noise: str = "realistic",
        *,
        config: str | os.PathLike[str] | None = None,
        gui: bool = False,
        meddle_after: int = 1,
    ) -> None:
        """`config` is a robot config file, whose arm then stands at the table in place of the Panda.

        Under `harsh` noise, a placed thing is moved away after the robot's release number `meddle_after`.
        """
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise BadInput(f"the seed must be a whole number, 0 or more, not {seed!r}")
        level = noise_level(noise)
        spec = PANDA if config is None else spec_of(read_config(Path(config)))
        self.world = world if isinstance(world, World) else load_world(world, seed, spec.work_area)
        if config is not None and (spec.base or self.world.layout == "home"):
            raise BadInput("only an arm at a table can be simulated from its config; a home has its own robot")
        looks, sensors, luck = np.random.default_rng(seed).spawn(3)
        self._light = Light.random(looks) if level.varied_light else Light()
        self._bullet = Bullet(gui)
        self._watchers: list[Callable[[], None]] = [self._keep_pace] if gui else []
        self._due = 0.0
        makings = Makings(self._bullet, self.world, spec, level, self._light, looks, sensors, self._tick)
        self._stage = Home(makings) if self.world.layout == "home" else Tabletop(makings)
        self._arm = self._stage.robot
        self._bodies: dict[str, Body] = {}
        for item in self.world.objects:
            self._bodies[item.id] = self._stage.add(item, [body.number for body in self._bodies.values()])
        self.settle()
        self._contacts = Contacts(self._bullet, self._arm, self._stage.floor)
        if isinstance(self._stage, Home):
            self._watchers += [self._stage.tick, self._contacts.tick]
            level = replace(level, meddling=False)
        self._mishaps = Mishaps(self._bullet, self._arm, list(self._bodies.values()), level, luck, meddle_after)
        if level.slips or level.bad_releases or level.meddling:
            self._watchers.append(self._mishaps.tick)

    @property
    def robot(self) -> Robot:
        return self._arm

    def rig(self) -> Rig:
        """The robot as hardware, for the bridge to run in real time. Use this or `robot`, not both."""
        return rig_of(self._arm)

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        return self._arm.time

    @property
    def mishaps(self) -> list[str]:
        """What `harsh` noise has done so far."""
        return list(self._mishaps.log)

    def object_positions(self) -> dict[str, tuple[float, float, float]]:
        """The true centre of each object's bounding box."""
        return {name: tuple(body.position.tolist()) for name, body in self._bodies.items()}

    def robot_pose(self) -> tuple[float, float, float]:
        """The true x, y and yaw of the base, in a home."""
        return tuple(self._home.robot.place.tolist())

    @property
    def distance_driven(self) -> float:
        return self._home.robot.distance_driven

    @property
    def collisions(self) -> list[tuple[float, str]]:
        """When the robot began to touch something that it has never gripped, and that thing's id, or "wall"."""
        numbers = {
            **self._home.furniture,
            **self._home.people,
            **{id: body.number for id, body in self._bodies.items()},
        }
        names = {number: name for name, number in numbers.items()}
        return [(time, names.get(number, "wall")) for time, number in self._contacts.collisions]

    def in_view(self, name: str) -> bool:
        """Whether an object is within the picture of the head's wide camera, with nothing in between."""
        body = self._bodies[name]
        return self._home.robot.faces(body.position, body.number)

    def drawers(self) -> dict[str, float]:
        """How many metres each chest's drawer stands out."""
        chests = [piece.id for piece in self.world.furniture if piece.kind == "chest"]
        return {name: self._bullet.getJointState(self._home.furniture[name], 0)[0] for name in chests}

    def touching_robot(self) -> set[str]:
        return {name for name, body in self._bodies.items() if body.gap([self._arm.body]) < 0.001}

    def move_object(self, name: str, position: tuple[float, float, float]) -> None:
        """Reach in, as a person might, and let go of an object with its centre there."""
        self._bodies[name].move_to(position)
        wake_all(self._bullet)

    def settle(self) -> None:
        """Let things come to rest, off the clock. The robot must be at rest."""
        with self._arm.lock:
            wake_all(self._bullet)
            self._arm.idle(SETTLE_TIME)

    def picture(self) -> Array:
        """What somebody beside the robot would see."""
        return render(self._bullet.snapshot(), _ONLOOKER, self._stage.T_world_onlooker, self._light)[0]

    def watch(self, watcher: Callable[[], None]) -> None:
        """Call `watcher` after every control tick."""
        self._watchers.append(watcher)

    def close(self) -> None:
        self._bullet.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _home(self) -> Home:
        if not isinstance(self._stage, Home):
            raise BadInput("this world is a tabletop, and only a home has that")
        return self._stage

    def _tick(self) -> None:
        for watcher in self._watchers:
            watcher()

    def _keep_pace(self) -> None:
        time.sleep(max(0.0, self._due - time.monotonic()))
        self._due = time.monotonic() + 1 / self._arm.spec.control_rate
