"""The file that describes a user's robot. `docs/robots.md` is the reference."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationInfo

from sayso.core.tables import Name, Number, Table, table_of, validated


def _beside(path: str, info: ValidationInfo) -> str:
    return str(info.context / Path(path.replace("\\", "/")).expanduser()) if info.context else path


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] >= span[1]:
        raise ValueError(f"{list(span)} must run from low to high")
    return span


def _metres(length: float) -> float:
    if abs(length) > 5:
        raise ValueError(f"{length:g} is too long for metres: is it in millimetres or centimetres?")
    return length


def _radians(angle: float) -> float:
    if abs(angle) > 7:
        raise ValueError(f"{angle:g} looks like degrees: give radians, here {angle * 3.14159265 / 180:.3f}")
    return angle


File = Annotated[str, AfterValidator(_beside)]
Metres = Annotated[Number, AfterValidator(_metres)]
Radians = Annotated[Number, AfterValidator(_radians)]
Size = Annotated[Metres, Field(gt=0, le=0.5)]
Rate = Annotated[Radians, Field(gt=0)]
Span = Annotated[tuple[Metres, Metres], AfterValidator(_rising)]
Point = tuple[Metres, Metres, Metres]
Turn = tuple[Radians, Radians, Radians]


class WorkArea(Table):
    x: Span
    y: Span


class Workspace(WorkArea):
    z: Span


class Tool(Table):
    link: Name
    position: Point = (0, 0, 0)
    rpy: Turn = (0, 0, 0)


class Gripper(Table):
    joint: Name
    closed: Radians
    open: Radians
    max_opening: Size
    fixed_jaw: bool = False
    speed: Size = 0.1
    finger_width: Size = 0.021
    finger_thickness: tuple[Size, Size] = (0.0145, 0.026)
    tip_depth: Size = 0.0075
    palm_depth: Size = 0.039
    palm_size: tuple[Size, Size] = (0.064, 0.208)


class JointLimits(Table):
    lower: Radians | None = None
    upper: Radians | None = None
    speed: Rate | None = None
    acceleration: Annotated[Number, Field(gt=0, le=50)] | None = None
    effort: Annotated[Number, Field(gt=0)] | None = None


class Limits(Table):
    speed: Rate = 1.0
    acceleration: Annotated[Number, Field(gt=0, le=50)] = 5.0
    tracking_error: Annotated[Number, Field(gt=0, le=0.5)] = 0.08
    lag: Annotated[Number, Field(gt=0, le=1)] = 0.2
    workspace: Workspace | None = None
    joints: dict[str, JointLimits] = Field(default_factory=dict)


class Camera(Table):
    name: Annotated[str, Field(pattern=r"^[\w -]{1,40}$")]  # it goes into the names of files
    kind: Literal["opencv", "realsense", "driver"] = "driver"
    source: int | str = 0
    width: Annotated[int, Field(ge=16, le=4096)] = 640
    height: Annotated[int, Field(ge=16, le=4096)] = 480
    depth: bool | None = None
    degrees_across: Annotated[Number, Field(ge=10, le=150)] = 65.0
    link: Name | None = None
    position: Point = (0, 0, 0)
    rpy: Turn | None = None
    look_at: Point | None = None

    @property
    def has_depth(self) -> bool:
        return self.kind != "opencv" if self.depth is None else self.depth


class Base(Table):
    radius: Annotated[Metres, Field(gt=0)]
    speed: tuple[Rate, Rate]
    acceleration: tuple[Rate, Rate]
    stowed: tuple[Radians, ...]
    posture_joints: tuple[Name, Name, Name]
    lower: Turn
    upper: Turn
    posture_speed: tuple[Rate, Rate, Rate]
    head: Point
    wide: Name
    narrow: Name
    lidar: tuple[Metres, Metres, Radians] = (0, 0, 0)


class RobotConfig(Table):
    version: Literal[1] = 1
    urdf: File
    height: Metres = 0.0
    rate: Annotated[Number, Field(ge=20, le=250)] = 50.0
    joints: tuple[Name, ...] | None = None
    rest: tuple[Radians, ...] | None = None
    work_area: WorkArea
    tool: Tool
    gripper: Gripper
    limits: Limits = Limits()
    cameras: Annotated[tuple[Camera, ...], Field(min_length=1, max_length=8)]
    base: Base | None = None
    driver: dict[str, Any] = Field(default_factory=dict)  # its `name`, and whatever that driver takes
    path: Path = Field(default=Path(), exclude=True)
    uncalibrated: str | None = None  # a camera whose calibration is being made afresh

    def calibration_of(self, camera: str) -> Path:
        return self.path.with_name(f"{self.path.stem}.{camera}.json")


def read_config(path: Path) -> RobotConfig:
    return validated(
        RobotConfig, table_of(path) | {"path": path, "uncalibrated": None}, path, context=path.resolve().parent
    )
