"""A Panda on a lift, on a round base with two driven wheels, a lidar, an IMU and a head."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from sayso.core.geometry import Array, bearing, pose, transform, wrapped
from sayso.core.limits import towards
from sayso.core.robot import LIDAR, Area, BaseSpec, BaseState, Observation
from sayso.core.urdf import read_urdf
from sayso.envs import cameras
from sayso.envs.arm import SimulatedArm
from sayso.envs.bullet import Bullet
from sayso.envs.floor_plan import ROBOT_RADIUS
from sayso.envs.noise import Noise
from sayso.envs.panda import PANDA
from sayso.envs.scenery import Light

WHEEL_RADIUS, TRACK = 0.08, 0.44  # m, as in rover.urdf
WHEEL_TORQUE, LIFT_FORCE = 30.0, 2000.0
IDLE_SUBSTEPS = 1
DOZING = 3.0  # s: things at rest are asleep by then, and so cannot jitter under coarse steps
BEAMS, LIDAR_HEIGHT = 360, 0.18
_T_HEAD_CAMERA = pose((0, 0, 0), [[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
_SPINS = np.array([[1, -TRACK / 2], [1, TRACK / 2]]) / WHEEL_RADIUS  # the wheels' speeds, from the base's
_BEAMS = np.array([(np.cos(angle), np.sin(angle), 0) for angle in np.arange(BEAMS) * 2 * np.pi / BEAMS])

BASE = BaseSpec(
    radius=ROBOT_RADIUS,
    max_velocity=np.array([0.8, 1.6]),
    max_acceleration=np.array([1.2, 3.5]),
    stowed=np.array([0.0, -1.08, 0.0, -3.04, 0.0, 1.96, np.pi / 4]),
    lower=np.array([0.35, -np.pi, -0.3]),
    upper=np.array([1.1, np.pi, 1.4]),
    posture_speed=np.array([0.25, 4.0, 3.0]),
    head=np.array([0.0, -0.26, 1.45]),
    wide=cameras.pinhole("head", (320, 240), 87, "head", _T_HEAD_CAMERA),
    narrow=cameras.pinhole("head_narrow", (560, 360), 30, "head", _T_HEAD_CAMERA),
    lidar_range=10.0,
)
ROVER = replace(
    PANDA,
    name="rover",
    rest=np.array([0.0, -0.2, 0.0, -2.02, 0.0, 1.86, np.pi / 4]),
    cameras=PANDA.cameras[1:],
    work_area=Area((0.4, 0.72), (-0.25, 0.25)),
    safeguards=replace(PANDA.safeguards, workspace=np.array([(-0.05, -0.6, -0.25), (1.05, 0.6, 2.0)])),
    base=BASE,
)


class SimulatedRover(SimulatedArm):
    def __init__(
        self,
        bullet: Bullet,
        noise: Noise,
        light: Light,
        rng: np.random.Generator,
        on_tick: Callable[[], None],
        start: Array,
    ) -> None:
        self._start, self._busy_until = start, DOZING
        super().__init__(ROVER, bullet, noise, light, rng, on_tick)
        self._wheels, self._lift = [self._joints[f"{side}_wheel"] for side in ("left", "right")], self._joints["lift"]
        self._wanted, self._twist = np.zeros(2), np.zeros(2)
        self._posture = self._wanted_posture = np.array([BASE.lower[0], 0.0, 0.5])
        self._odometry, self._turned, self._heading = np.zeros(3), np.zeros(2), 0.0
        self._slips = 1 + noise.odometry * rng.choice([-1, 1], 2)
        self._gyro_bias = rng.normal(0, noise.gyro_bias)
        self._parked_at: Array | None = None
        self.place, self.distance_driven = start, 0.0
        bullet.resetJointState(self.body, self._lift, self._posture[0])
        bullet.changeDynamics(self.body, self._links["casters"], lateralFriction=0.0)
        for wheel in self._wheels:
            bullet.changeDynamics(self.body, wheel, lateralFriction=3.0)
        self._power()

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        with self.lock:
            posture = np.array([self._bullet.getJointState(self.body, self._lift)[0], *self._posture[1:]])
            scan = self._scan() if LIDAR in cameras else None
            state = BaseState(self._odometry.copy(), self._heading, self._twist.copy(), posture, scan)
            return replace(super().observe([name for name in cameras if name != LIDAR]), base=state)

    def stop(self) -> None:
        self._wanted, self._wanted_posture = np.zeros(2), self._posture
        super().stop()
        with self.lock:
            self._wanted, self._wanted_posture = np.zeros(2), self._posture
            while self._twist.any():
                self.tick(self.angles, self.opening)

    def T_world_link(self, link: str) -> Array:
        T = super().T_world_link(link)
        return T @ BASE.T_floor_head(self._posture) if link == "head" else T

    def faces(self, point: Array, body: int) -> bool:
        """Whether a point of a body is in the wide camera's picture, and no other body hides it."""
        T, camera = self.T_world_link("head") @ BASE.wide.T_link_camera, BASE.wide
        x, y, z = transform(np.linalg.inv(T), point)
        framed = abs(x) * camera.fx < z * camera.cx and abs(y) * camera.fy < z * camera.cy
        hit, _, _, where, _ = self._bullet.rayTest(T[:3, 3] + 0.1 * T[:3, 2], point)[0]
        return bool(framed and (hit in (body, -1) or np.linalg.norm(where - point) < 0.03))

    def _description(self) -> Element:
        robot = read_urdf(Path(__file__).with_name("rover.urdf"))
        robot.extend(super()._description())
        for mesh in robot.iter("mesh"):  # the collision meshes draw many times faster than the fine ones
            path = Path(mesh.attrib["filename"])
            mesh.set("filename", str(path.parents[1] / "collision" / path.name))
        return robot

    def _load(self, file: Path, flags: int) -> int:
        facing = Rotation.from_euler("z", self._start[2]).as_quat()
        return int(self._bullet.loadURDF(str(file), (*self._start[:2], 0), facing, flags=flags))

    def heed(self, drive: Array | None, posture: Array | None) -> None:
        self._wanted = np.zeros(2) if drive is None else drive
        self._wanted_posture = self._wanted_posture if posture is None else posture

    def tick(self, joints: Array, opening: float) -> None:
        self._twist = towards(self._twist, self._wanted, BASE.max_acceleration / ROVER.control_rate)
        self._posture = towards(self._posture, self._wanted_posture, BASE.posture_speed / ROVER.control_rate)
        self._power()
        # Only grasps need the full rate of physics, which is most of what driving about would cost.
        idle = opening > 0 and np.abs(joints - BASE.stowed).max() < 0.01
        self._busy_until = self._busy_until if idle else self.time + DOZING
        if self._substeps != (substeps := self._full_rate if self.time < self._busy_until else IDLE_SUBSTEPS):
            self._pace(substeps)
        super().tick(joints, opening)
        turned = np.array([state[0] for state in self._bullet.getJointStates(self.body, self._wheels)])
        left, right = (turned - self._turned) * WHEEL_RADIUS
        ahead, turn = self._slips * ((left + right) / 2, (right - left) / TRACK)
        midway = self._odometry[2] + turn / 2
        self._odometry += (ahead * np.cos(midway), ahead * np.sin(midway), turn)
        T = self.T_world_link("floor")
        place = np.array([T[0, 3], T[1, 3], bearing(T[:2, 0])])
        self._heading += wrapped(place[2] - self.place[2]) + self._gyro_bias / ROVER.control_rate
        self.distance_driven += float(np.hypot(*(place - self.place)[:2]))
        self._turned, self.place = turned, place

    def _power(self) -> None:
        """At rest the wheels are braked where they stand, so that the arm's work does not shift the base."""
        bullet, forces = self._bullet, [WHEEL_TORQUE] * 2
        if self._twist.any():
            self._parked_at = None
            spins = (_SPINS @ self._twist).tolist()
            bullet.setJointMotorControlArray(
                self.body, self._wheels, bullet.VELOCITY_CONTROL, targetVelocities=spins, forces=forces
            )
        elif self._parked_at is None:
            self._parked_at = self._turned
            bullet.setJointMotorControlArray(
                self.body, self._wheels, bullet.POSITION_CONTROL, self._turned.tolist(), forces=forces
            )
        bullet.setJointMotorControl2(self.body, self._lift, bullet.POSITION_CONTROL, self._posture[0], force=LIFT_FORCE)

    def _scan(self) -> Array:
        """Each beam starts at the base's rim."""
        T = self.T_world_link("floor") @ pose((0, 0, LIDAR_HEIGHT))
        starts, ends = (transform(T, _BEAMS * reach).tolist() for reach in (BASE.radius, BASE.lidar_range))
        shares = np.array([hit[2] for hit in self._bullet.rayTestBatch(starts, ends)])
        ranges = BASE.radius + shares * (BASE.lidar_range - BASE.radius) + self._rng.normal(0, self._noise.lidar, BEAMS)
        return np.where(shares < 1, ranges, np.inf)
