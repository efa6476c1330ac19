"""What each layout builds before its things are set down: the surroundings and the robot."""

import colorsys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from sayso.core.geometry import Array, looking_at, pose
from sayso.core.robot import RobotSpec
from sayso.envs import furniture
from sayso.envs.arm import SimulatedArm
from sayso.envs.bodies import Body, add_floor, add_object, add_slab, shapes_of
from sayso.envs.bullet import Bullet
from sayso.envs.floor_plan import Furniture, Standing
from sayso.envs.meshes import Model
from sayso.envs.noise import Noise
from sayso.envs.rover import SimulatedRover
from sayso.envs.scenery import Light, Skin
from sayso.envs.solids import CM
from sayso.envs.walkers import Walker
from sayso.envs.world import TABLE, World, WorldObject

TABLE_HEIGHT = 0.72  # m above the floor
WALL_HEIGHT = 2.2  # m
DRAWER_DRAG = 6.0  # N


@dataclass(frozen=True)
class Makings:
    bullet: Bullet
    world: World
    spec: RobotSpec  # of the arm on a table
    noise: Noise
    light: Light
    looks: np.random.Generator
    sensors: np.random.Generator
    on_tick: Callable[[], None]


class Tabletop:
    T_world_onlooker = looking_at((0.12, -0.42, 1.15), (0.4, 0, 0.08))

    def __init__(self, m: Makings) -> None:
        wood = m.looks.uniform((0.04, 0.05, 0.4), (0.14, 0.45, 0.85)) if m.noise.varied_light else (0.09, 0.25, 0.75)
        self._bullet, self.robot = m.bullet, SimulatedArm(m.spec, m.bullet, m.noise, m.light, m.sensors, m.on_tick)
        self._table = add_slab(
            m.bullet, (*(TABLE.high - TABLE.low), 0.05), (*TABLE.centre, -0.025), colorsys.hsv_to_rgb(*wood)
        )
        self.floor = add_floor(m.bullet, -TABLE_HEIGHT)

    def add(self, item: WorldObject, earlier: list[int]) -> Body:
        return add_object(self._bullet, item, [self._table, *earlier])


class Home:
    def __init__(self, m: Makings) -> None:
        bullet, world = self._bullet, self._world = m.bullet, m.world
        assert world.robot
        self.floor = add_floor(bullet, 0.0)
        paint = colorsys.hsv_to_rgb(*m.looks.uniform((0, 0.02, 0.85), (1, 0.14, 0.97)))
        for room in world.rooms:  # only to be seen
            area = room.area
            size, colour = (*(area.high - area.low) / 2, 0.01), (*room.color, 1)
            bullet.createMultiBody(
                0,
                -1,
                bullet.createVisualShape(bullet.GEOM_BOX, halfExtents=size, rgbaColor=colour),
                (*area.centre, -0.01),
                useMaximalCoordinates=True,
            )
            bullet.dress(self.floor, Skin.box(np.multiply(size, 2), colour), -1, pose((*area.centre, -0.01)))
        for wall in world.walls():
            add_slab(bullet, (*(wall.high - wall.low), WALL_HEIGHT), (*wall.centre, WALL_HEIGHT / 2), paint)
        self.furniture = {piece.id: self._furnished(piece) for piece in world.furniture}
        self.people = {
            person.id: self._stood(person, furniture.person(person.color, not person.walks)) for person in world.people
        }
        self.robot = SimulatedRover(bullet, m.noise, m.light, m.sensors, m.on_tick, world.robot.place)
        self._walkers = [Walker(bullet, self.people[person.id], person) for person in world.people if person.walks]

    @property
    def T_world_onlooker(self) -> Array:
        return np.asarray(pose((*self.robot.place[:2], 0)) @ looking_at((-1.0, 0, 6.0), (0, 0, 0.5)))

    def add(self, item: WorldObject, earlier: list[int]) -> Body:
        below = [self.floor, *self.furniture.values(), *self.people.values(), *earlier]
        return add_object(self._bullet, item, below)

    def tick(self) -> None:
        for walker in self._walkers:
            walker.step(self.robot.place[:2], 1 / self.robot.spec.control_rate)

    def _furnished(self, piece: Furniture) -> int:
        kind = furniture.KINDS[piece.kind]
        colour, bullet = piece.color or kind.colour, self._bullet
        if piece.kind != "chest":
            return self._stood(piece, kind.model(piece.sides, colour))
        drawer = furniture.drawer(piece.sides, colour)
        with shapes_of(bullet, drawer, np.zeros(3)) as (solid, looks):
            chest = self._stood(
                piece, kind.model(piece.sides, colour),
                linkMasses=[drawer.mass], linkCollisionShapeIndices=[solid], linkVisualShapeIndices=[looks],
                linkPositions=[(0, 0, 0)], linkOrientations=[(0, 0, 0, 1)], linkInertialFramePositions=[(0, 0, 0)],
                linkInertialFrameOrientations=[(0, 0, 0, 1)], linkParentIndices=[0],
                linkJointTypes=[bullet.JOINT_PRISMATIC], linkJointAxis=[(1, 0, 0)],
            )  # fmt: skip
        bullet.dress(chest, Skin.of(drawer), 0)
        travel = min(furniture.DRAWER_TRAVEL * CM, piece.sides[0] - 0.15)
        bullet.changeDynamics(chest, 0, lateralFriction=0.8, jointLowerLimit=0.0, jointUpperLimit=travel)
        bullet.setJointMotorControl2(chest, 0, bullet.VELOCITY_CONTROL, targetVelocity=0, force=DRAWER_DRAG)
        return chest

    def _stood(self, item: Standing, model: Model, **links: object) -> int:
        facing = Rotation.from_euler("z", item.yaw).as_quat()
        with shapes_of(self._bullet, model, np.zeros(3)) as shapes:
            body: int = self._bullet.createMultiBody(0, *shapes, (*item.position, 0), facing, **links)
        self._bullet.changeDynamics(body, -1, lateralFriction=0.8)
        self._bullet.dress(body, Skin.of(model))
        return body
