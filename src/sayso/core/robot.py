"""The one interface between the agent and any robot. SI units; positions are in the arm's base frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np

from sayso.core.geometry import Array, pose, turn

LIDAR = "lidar"  # its name among the sensors
DEPTHS = (0.03, 30.0)  # m: where the middle one of a frame's readings can lie, if they are in the right unit


@dataclass(frozen=True, eq=False)
class CameraSpec:
    """A pinhole camera. Its optical frame has x right, y down and z forward."""

    name: str
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    link: str  # the link of the description that it is fixed to
    T_link_camera: Array  # as calibrated, so a little wrong
    depth: bool = True  # without it, its frames have no readings

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])


@dataclass(frozen=True)
class Finger:
    joint: str
    closed: float  # the joint's positions
    open: float


@dataclass(frozen=True)
class GripperSpec:
    """Two jaws. The tool frame lies between the pads: z points out of the hand, and they close along y."""

    tool_link: str
    fingers: tuple[Finger, ...]  # the first is driven, and the others follow it
    max_opening: float
    max_speed: float  # of the opening
    finger_width: float  # along the tool's x
    finger_thickness: tuple[float, float]  # along the tool's y, at the tip and at the palm
    tip_depth: float  # from the tool frame out to the fingertips
    palm_depth: float  # from the tool frame back to the palm
    palm_size: tuple[float, float]  # along the tool's x and y
    fixed_jaw: bool = False  # one jaw stays at the tool frame, and the other opens towards +y

    def positions(self, opening: float) -> dict[str, float]:
        share = opening / self.max_opening
        return {finger.joint: finger.closed + share * (finger.open - finger.closed) for finger in self.fingers}

    def opening_at(self, position: float) -> float:
        """From the driven finger's joint."""
        finger = self.fingers[0]
        return float(self.max_opening * (position - finger.closed) / (finger.open - finger.closed))


@dataclass(frozen=True)
class Area:
    """A rectangle on the table, whose top is z = 0."""

    x: tuple[float, float]
    y: tuple[float, float]

    @property
    def low(self) -> Array:
        return np.array([self.x[0], self.y[0]])

    @property
    def high(self) -> Array:
        return np.array([self.x[1], self.y[1]])

    @property
    def centre(self) -> Array:
        return np.asarray((self.low + self.high) / 2)

    def grown(self, margin: float) -> "Area":
        return Area((self.x[0] - margin, self.x[1] + margin), (self.y[0] - margin, self.y[1] + margin))

    def contains(self, points: Array) -> Array:
        x, y = points[..., 0], points[..., 1]
        return np.asarray((x >= self.x[0]) & (x <= self.x[1]) & (y >= self.y[0]) & (y <= self.y[1]))


@dataclass(frozen=True, eq=False)
class BaseSpec:
    """A round base on two wheels. Its frame is on the floor between them, with x forward.

    A posture is the height of the arm's base on its lift, and the head's pan to the left and tilt downward.
    """

    radius: float  # of all that it drives about, the stowed arm too
    max_velocity: Array  # forward, and turning
    max_acceleration: Array
    stowed: Array  # the arm's joint angles for driving
    lower: Array  # postures
    upper: Array
    posture_speed: Array
    head: Array  # where the head's axes cross
    wide: CameraSpec  # in the head, for finding the way
    narrow: CameraSpec  # and for small things
    lidar_range: float

    def T_floor_head(self, posture: Array) -> Array:
        c, s = np.cos(posture[2]), np.sin(posture[2])
        return pose(self.head, turn(posture[1]) @ np.array([[c, 0, s], [0, 1, 0], [-s, 0, c]]))


@dataclass(frozen=True, eq=False)
class Safeguards:
    workspace: Array  # the lowest and the highest corner of the box that the tool keeps to
    tracking_error: float  # rad: a joint this far from its targets has met something
    lag: float  # s: how far behind them it may run
    efforts: Array  # and so has one that works harder than this


@dataclass(frozen=True, eq=False)
class RobotSpec:
    name: str
    description: Path  # a URDF file
    joint_names: tuple[str, ...]
    lower: Array
    upper: Array
    max_velocity: Array
    max_acceleration: Array
    control_rate: float  # Hz
    rest: Array  # joint angles at which every camera has a clear view of the work area
    working: Array  # joint angles with the tool pointing down, straight ahead, its x forward
    gripper: GripperSpec
    cameras: tuple[CameraSpec, ...]
    work_area: Area
    safeguards: Safeguards
    base: BaseSpec | None = None  # None for an arm that is bolted down

    @property
    def every_camera(self) -> tuple[CameraSpec, ...]:
        return (*self.cameras, self.base.wide, self.base.narrow) if self.base else self.cameras

    @property
    def sensors(self) -> list[str]:
        """The names that `observe` takes."""
        return [camera.name for camera in self.every_camera] + [LIDAR] * bool(self.base)


@dataclass(frozen=True, eq=False)
class Frame:
    time: float
    rgb: Array  # height × width × 3, uint8
    depth: Array  # height × width, float32 metres along z; 0 where there is no reading


@dataclass(frozen=True, eq=False)
class BaseState:
    odometry: Array  # x, y and yaw since the start, by the wheels alone
    heading: float  # since the start, by the IMU's gyroscope alone
    velocity: Array  # forward, and turning
    posture: Array
    scan: Array | None = (
        None  # the lidar's ranges, evenly spaced anticlockwise from ahead; inf: no echo, NaN: no reading
    )


@dataclass(frozen=True, eq=False)
class Observation:
    time: float
    joints: Array  # in the order of the spec's `joint_names`
    velocities: Array
    opening: float
    frames: Mapping[str, Frame] = field(default_factory=dict)
    base: BaseState | None = None
    efforts: Array | None = None
    squeezing: bool = False  # the gripper was last told to shut
    taken: bool = False  # somebody else is commanding it


@dataclass(frozen=True, eq=False)
class Command:
    """A short chunk of targets, one row for each tick of the control rate."""

    joints: Array  # ticks × joints
    opening: Array  # ticks; a target narrower than what is held squeezes it
    drive: Array | None = None  # forward and turning speeds for the whole chunk; without them the base brakes
    posture: Array | None = None  # a target, which the lift and the head approach at their own speeds
    more: bool = False  # the next chunk follows at once, and `send` may return early to have it in time


class Robot(Protocol):
    @property
    def spec(self) -> RobotSpec: ...

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        """The body's state now, with a frame from each camera named, and a scan if the lidar is."""

    def send(self, command: Command) -> None:
        """Play a chunk. Raises `Unsafe` for one that breaks a limit, and `Halted` if the robot has been stopped."""

    def stop(self) -> None:
        """Brake to rest and hold, keeping hold of what is in the gripper. Any thread may call it."""
