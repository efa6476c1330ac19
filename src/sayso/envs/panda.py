"""A Franka Panda in PyBullet, behind the `Robot` interface."""

import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree

import numpy as np
import pybullet_data

from sayso.core.errors import unknown
from sayso.core.geometry import Array, pose
from sayso.core.robot import CameraSpec, Command, Frame, GripperSpec, Observation, RobotSpec
from sayso.core.urdf import read_urdf
from sayso.envs import cameras
from sayso.envs.bullet import PHYSICS_RATE, Bullet
from sayso.envs.noise import Noise
from sayso.envs.scenery import Light, described_skins, render
from sayso.envs.world import WORK_AREA

GRIP_FORCE = 30.0  # N a finger; a real Panda holds 70 N in all
FINGER_MASS = 0.03  # kg: the description's 0.1 so outweighs a light thing that the solver lets the fingers sink in
TORQUES = (87.0, 87.0, 87.0, 87.0, 12.0, 12.0, 12.0)  # N m
STIFFNESS = 0.3  # the share of a joint's error that its motor takes out in one physics step

PANDA = RobotSpec(
    name="panda",
    description=Path(pybullet_data.getDataPath(), "franka_panda", "panda.urdf"),
    joint_names=tuple(f"panda_joint{number}" for number in range(1, 8)),
    lower=np.array([-2.8973, -1.7628, -2.8973, -3.0718, -2.8973, -0.0175, -2.8973]),
    upper=np.array([2.8973, 1.7628, 2.8973, -0.0698, 2.8973, 3.7525, 2.8973]),
    max_velocity=np.array([2.175, 2.175, 2.175, 2.175, 2.61, 2.61, 2.61]),
    max_acceleration=np.array([15.0, 7.5, 10.0, 12.5, 15.0, 20.0, 20.0]),
    control_rate=50.0,
    rest=np.array([0.0, -1.5, 0.0, -2.9, 0.0, 1.82, np.pi / 4]),
    working=np.array([0.0, 0.1, 0.0, -2.2, 0.0, 2.3, np.pi / 4]),
    gripper=GripperSpec(
        tool_link="panda_grasptarget",
        finger_joints=("panda_finger_joint1", "panda_finger_joint2"),
        max_opening=0.08,
        max_speed=0.1,
        finger_width=0.021,
        finger_thickness=(0.0145, 0.026),
        tip_depth=0.0075,
        palm_depth=0.039,
        palm_size=(0.064, 0.208),
    ),
    cameras=(
        cameras.pinhole("fixed", (640, 480), 58, "panda_link0", cameras.looking_at((0.88, 0, 0.92), (0.56, 0, 0))),
        cameras.pinhole(
            "wrist", (640, 480), 78, "panda_hand", pose((0.06, 0, 0.03), [[0, -1, 0], [1, 0, 0], [0, 0, 1]])
        ),
    ),
    work_area=WORK_AREA,
)
SUBSTEPS = round(PHYSICS_RATE / PANDA.control_rate)


class SimulatedPanda:
    """Runs in lockstep: the world's time passes only while a command plays."""

    spec = PANDA

    def __init__(
        self, bullet: Bullet, noise: Noise, light: Light, rng: np.random.Generator, on_tick: Callable[[], None]
    ) -> None:
        self._bullet, self._noise, self._light, self._rng, self._on_tick = bullet, noise, light, rng, on_tick
        self._lock = threading.RLock()
        self._halts, self._substeps = 0, SUBSTEPS
        self._ticks = 0
        description = self._description()
        with tempfile.TemporaryDirectory() as folder:
            ElementTree(description).write(file := Path(folder, "robot.urdf"))
            self.body = self._load(file, 0 if bullet.gui else bullet.URDF_IGNORE_VISUAL_SHAPES)
        infos = [bullet.getJointInfo(self.body, index) for index in range(bullet.getNumJoints(self.body))]
        self._joints = joints = {info[1].decode(): info[0] for info in infos}
        self._links = {info[12].decode(): info[0] for info in infos}
        for link, skin, T in described_skins(description):
            bullet.dress(self.body, skin, self._links.get(link, -1), T)
        self.fingers = [joints[name] for name in PANDA.gripper.finger_joints]
        self._motors = [joints[name] for name in PANDA.joint_names] + self.fingers
        self._mounts = {
            camera.name: (camera, camera.T_link_camera @ cameras.mounting_error(noise, rng))
            for camera in self._cameras()
        }
        self._target = np.append(
            self.spec.base.stowed if self.spec.base else PANDA.rest, [PANDA.gripper.max_opening / 2] * 2
        )
        self._velocity = np.zeros(len(self._motors))
        for motor, position in zip(self._motors, self._target, strict=True):
            bullet.resetJointState(self.body, motor, position)
        # One drive moves both fingers of the real hand, so they cannot drift to one side.
        left, right = self.fingers
        gear = bullet.createConstraint(
            self.body, left, self.body, right, bullet.JOINT_GEAR, (1, 0, 0), (0,) * 3, (0,) * 3
        )
        bullet.changeConstraint(gear, gearRatio=-1, erp=0.2, maxForce=200)
        for finger in self.fingers:
            bullet.changeDynamics(self.body, finger, mass=FINGER_MASS, lateralFriction=1.5)
        self._drive(self._target)

    @property
    def time(self) -> float:
        return self._ticks / PANDA.control_rate

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        with self._lock:
            states = np.array([state[:2] for state in self._bullet.getJointStates(self.body, self._motors)])
            frames = {name: self._frame(name) for name in cameras}
            return Observation(self.time, states[:-2, 0], states[:-2, 1], float(states[-2:, 0].sum()), frames)

    def send(self, command: Command) -> None:
        self._check(command)
        halts = self._halts
        for joints, opening in zip(command.joints, command.opening, strict=True):
            with self._lock:
                if self._halts != halts:
                    return
                self._heed(command)
                self._tick(joints, opening)

    def stop(self) -> None:
        self._halts += 1
        with self._lock:
            velocity = self._velocity[:-2].copy()
            ticks = int(np.ceil(np.max(np.abs(velocity) / PANDA.max_acceleration) * PANDA.control_rate))
            for share in np.linspace(1, 0, ticks + 1)[1:]:
                ahead = self._target[:-2] + share * velocity / PANDA.control_rate
                self._tick(np.clip(ahead, PANDA.lower, PANDA.upper), 2 * self._target[-1])
            # Hold where it is rather than where it was sent, so as not to lean on whatever it has met.
            self._target[:-2] = self.observe().joints.clip(PANDA.lower, PANDA.upper)
            self._velocity[:] = 0
            self._drive(self._target)

    def T_world_link(self, link: str) -> Array:
        return self._bullet.T_world_link(self.body, self._links.get(link, -1))

    def _description(self) -> Element:
        return read_urdf(self.spec.description)

    def _load(self, file: Path, flags: int) -> int:
        return int(self._bullet.loadURDF(str(file), useFixedBase=True, flags=flags))

    def _cameras(self) -> Sequence[CameraSpec]:
        return self.spec.cameras

    def _heed(self, command: Command) -> None:
        """Take up what a command asks of the rest of the body."""
        if command.drive is not None or command.posture is not None:
            raise ValueError("a command drives a base, and this arm is bolted down")

    def _check(self, command: Command) -> None:
        if command.joints.shape != (len(command.opening), len(PANDA.joint_names)):
            raise ValueError(f"a command's joints are {command.joints.shape}, for {len(command.opening)} openings")
        if not (np.isfinite(command.joints).all() and np.isfinite(command.opening).all()):
            raise ValueError("a command holds a value that is not finite")
        speeds = np.abs(np.diff(command.joints, axis=0, prepend=self._target[None, :-2])) * PANDA.control_rate
        for limit, broken in (
            ("range", (command.joints < PANDA.lower) | (command.joints > PANDA.upper)),
            ("top speed", speeds > PANDA.max_velocity),
        ):
            if broken.any():
                raise ValueError(f"a command takes {PANDA.joint_names[broken.any(axis=0).argmax()]} past its {limit}")

    def _tick(self, joints: Array, opening: float) -> None:
        travel = PANDA.gripper.max_speed / 2 / PANDA.control_rate
        finger = min(max(opening, 0.0), PANDA.gripper.max_opening) / 2
        finger = min(max(finger, self._target[-1] - travel), self._target[-1] + travel)
        start, self._target = self._target, np.append(joints, (finger, finger))
        self._velocity = (self._target - start) * PANDA.control_rate
        for substep in range(self._substeps):
            self._drive(start + self._velocity * (substep / (self._substeps * PANDA.control_rate)))
            self._bullet.stepSimulation()
        self._ticks += 1
        self._on_tick()

    def _drive(self, positions: Array) -> None:
        self._bullet.setJointMotorControlArray(
            self.body,
            self._motors,
            self._bullet.POSITION_CONTROL,
            targetPositions=positions.tolist(),
            targetVelocities=self._velocity.tolist(),
            forces=(*TORQUES, GRIP_FORCE, GRIP_FORCE),
            positionGains=(STIFFNESS,) * len(self._motors),
        )

    def _frame(self, name: str) -> Frame:
        if name not in self._mounts:
            raise ValueError(unknown("camera", name, self._mounts))
        camera, T_link_camera = self._mounts[name]
        exact = render(self._bullet.snapshot(), camera, self.T_world_link(camera.link) @ T_link_camera, self._light)
        return Frame(self.time, *cameras.degrade(*exact, self._noise, self._rng))
