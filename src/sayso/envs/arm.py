"""An arm in PyBullet, behind the `Robot` interface."""

import tempfile
import threading
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree

import numpy as np

from sayso.core.errors import Interrupted, unknown
from sayso.core.geometry import Array
from sayso.core.limits import BUMPED, check_command
from sayso.core.robot import Command, Frame, Observation, RobotSpec
from sayso.core.urdf import read_urdf
from sayso.envs import cameras
from sayso.envs.bullet import PHYSICS_RATE, Bullet
from sayso.envs.jaws import open_mouthed
from sayso.envs.noise import Noise
from sayso.envs.scenery import Light, described_skins, render

GRIP_FORCE = 30.0  # N a finger; a real Panda holds 70 N in all
FINGER_MASS = 0.03  # kg: the Panda's 0.1 so outweighs a light thing that the solver lets the fingers sink in
TORQUE = 50.0  # N m, of a joint whose description gives none
STIFFNESS = 0.3  # the share of a joint's error that its motor takes out in one physics step


class SimulatedArm:
    """Runs in lockstep: the world's time passes only while a command plays."""

    def __init__(
        self,
        spec: RobotSpec,
        bullet: Bullet,
        noise: Noise,
        light: Light,
        rng: np.random.Generator,
        on_tick: Callable[[], None],
    ) -> None:
        self.spec, self.lock = spec, threading.RLock()
        self._bullet, self._noise, self._light, self._rng, self._on_tick = bullet, noise, light, rng, on_tick
        self._halts = self._ticks = 0
        self._pace(self._full_rate)
        description = self._description()
        with tempfile.TemporaryDirectory() as folder:
            ElementTree(description).write(file := Path(folder, "robot.urdf"))
            self.body = self._load(file, 0 if bullet.gui else bullet.URDF_IGNORE_VISUAL_SHAPES)
        infos = [bullet.getJointInfo(self.body, index) for index in range(bullet.getNumJoints(self.body))]
        self._joints = joints = {info[1].decode(): info[0] for info in infos}
        self._links = {info[12].decode(): info[0] for info in infos}
        for link, skin, T in described_skins(description):
            bullet.dress(self.body, skin, self._links.get(link, -1), T)
        self._mounts = {
            camera.name: (camera, camera.T_link_camera @ cameras.mounting_error(noise, rng))
            for camera in spec.every_camera
        }
        arm, jaws = [joints[name] for name in spec.joint_names], [joints[each.joint] for each in spec.gripper.fingers]
        self.fingers = jaws + [infos[jaws[0]][16]] * spec.gripper.fixed_jaw  # the links that grip
        self._motors = arm + jaws
        self._forces = [infos[joint][10] or TORQUE for joint in arm] + self._rig_gripper(jaws)
        self.angles, self.opening = spec.base.stowed if spec.base else spec.rest, spec.gripper.max_opening  # targets
        self._velocity = np.zeros(len(self._motors))
        for motor, position in zip(self._motors, self._targets, strict=True):
            bullet.resetJointState(self.body, motor, position)
        self._drive(self._targets)

    @property
    def time(self) -> float:
        return self._ticks / self.spec.control_rate

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        with self.lock:
            states = self._bullet.getJointStates(self.body, self._motors[: len(self.angles) + 1])
            positions, velocities, efforts = np.array([(each[0], each[1], each[3]) for each in states]).T
            frames = {name: self.exposure(name)() for name in cameras}
            return Observation(
                self.time, positions[:-1], velocities[:-1], self.spec.gripper.opening_at(positions[-1]), frames,
                efforts=efforts[:-1], squeezing=self.opening == 0,
            )  # fmt: skip

    def send(self, command: Command) -> None:
        check_command(self.spec, command, self.angles)
        halts = self._halts
        for joints, opening in zip(command.joints, command.opening, strict=True):
            with self.lock:
                if self._halts != halts:
                    return
                self.heed(command.drive, command.posture)
                self.tick(joints, opening)
        if np.abs(self.observe().joints - self.angles).max() > self.spec.safeguards.tracking_error:
            self.stop()
            raise Interrupted(BUMPED)

    def stop(self) -> None:
        self._halts += 1
        spec = self.spec
        with self.lock:
            velocity = self._velocity[: len(self.angles)].copy()
            ticks = int(np.ceil(np.max(np.abs(velocity) / spec.max_acceleration) * spec.control_rate))
            for share in np.linspace(1, 0, ticks + 1)[1:]:
                ahead = self.angles + share * velocity / spec.control_rate
                self.tick(np.clip(ahead, spec.lower, spec.upper), self.opening)
            # Hold where it is rather than where it was sent, so as not to lean on whatever it has met.
            self.angles = self.observe().joints.clip(spec.lower, spec.upper)
            self._velocity[:] = 0
            self._drive(self._targets)

    def heed(self, drive: Array | None, posture: Array | None) -> None:
        """Take up what is asked of the rest of the body."""

    def tick(self, joints: Array, opening: float) -> None:
        """Let one tick of the control rate pass, with these targets."""
        gripper, rate, start = self.spec.gripper, self.spec.control_rate, self._targets
        travel, opening = gripper.max_speed / rate, min(max(opening, 0.0), gripper.max_opening)
        if opening > self.opening:
            self._unstick()
        self.angles, self.opening = joints, min(max(opening, self.opening - travel), self.opening + travel)
        self._velocity = (self._targets - start) * rate
        for substep in range(self._substeps):
            self._drive(start + self._velocity * (substep / (self._substeps * rate)))
            self._bullet.stepSimulation()
        self._ticks += 1
        self._on_tick()

    def idle(self, seconds: float) -> None:
        """Let the physics run, off the clock."""
        self._pace(self._full_rate)
        for _ in range(round(seconds * self._substeps * self.spec.control_rate)):
            self._bullet.stepSimulation()

    def exposure(self, name: str) -> Callable[[], Frame]:
        """What a camera has before it now. Drawing that is the slow part, and can wait while the world goes on."""
        if name not in self._mounts:
            raise ValueError(unknown("camera", name, self._mounts))
        time, snapshot, T, camera = self.time, self._bullet.snapshot(), self.T_world_camera(name), self._mounts[name][0]

        def develop() -> Frame:
            rgb, depth = render(snapshot, camera, T, self._light)
            return Frame(time, *cameras.degrade(rgb, depth * camera.depth, self._noise, self._rng))

        return develop

    def T_world_camera(self, name: str) -> Array:
        camera, T_link_camera = self._mounts[name]
        return np.asarray(self.T_world_link(camera.link) @ T_link_camera)

    def T_world_link(self, link: str) -> Array:
        return self._bullet.T_world_link(self.body, self._links.get(link, -1))

    @property
    def _full_rate(self) -> int:
        return max(1, round(PHYSICS_RATE / self.spec.control_rate))

    @property
    def _targets(self) -> Array:
        return np.append(self.angles, list(self.spec.gripper.positions(self.opening).values()))

    def _pace(self, substeps: int) -> None:
        self._substeps = substeps
        self._bullet.setTimeStep(1 / (substeps * self.spec.control_rate))

    def _description(self) -> Element:
        return open_mouthed(read_urdf(self.spec.description), self.spec.gripper)

    def _load(self, file: Path, flags: int) -> int:
        return int(self._bullet.loadURDF(str(file), useFixedBase=True, flags=flags))

    def _rig_gripper(self, jaws: list[int]) -> list[float]:
        """One drive moves every finger of a real hand, so they cannot drift to one side. Gives each one's force."""
        bullet, gripper = self._bullet, self.spec.gripper
        strokes = [finger.open - finger.closed for finger in gripper.fingers]
        for jaw, stroke in zip(jaws[1:], strokes[1:], strict=True):
            gear = bullet.createConstraint(
                self.body, jaws[0], self.body, jaw, bullet.JOINT_GEAR, (1, 0, 0), (0,) * 3, (0,) * 3
            )
            bullet.changeConstraint(gear, gearRatio=-strokes[0] / stroke, erp=0.2, maxForce=200)
        for jaw in jaws:
            bullet.changeDynamics(self.body, jaw, mass=FINGER_MASS)
        for finger in self.fingers:
            bullet.changeDynamics(self.body, finger, lateralFriction=1.5)
        return [GRIP_FORCE * gripper.max_opening / 2 / abs(stroke) for stroke in strokes]

    def _unstick(self) -> None:
        """Bullet keeps old contacts, and two that oppose each other would glue a thing to one finger."""
        for finger in self.fingers:
            contacts = self._bullet.getContactPoints(self.body, linkIndexA=finger)
            for a, b in combinations(contacts, 2):
                if a[2] == b[2] and np.dot(a[7], b[7]) < -0.3:
                    self._bullet.setCollisionFilterPair(self.body, a[2], finger, a[4], True)  # which forgets them

    def _drive(self, positions: Array) -> None:
        self._bullet.setJointMotorControlArray(
            self.body,
            self._motors,
            self._bullet.POSITION_CONTROL,
            targetPositions=positions.tolist(),
            targetVelocities=self._velocity.tolist(),
            forces=self._forces,
            positionGains=(STIFFNESS,) * len(self._motors),
        )
