"""From a config to its hardware, opened and checked but not yet moved."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from importlib.metadata import entry_points
from typing import Protocol

import numpy as np

from sayso.bridge.drivers.cameras import KINDS
from sayso.bridge.senses import fresh
from sayso.core.errors import BadInput, Halted, unknown
from sayso.core.hardware import Driver, Rig, Sensor
from sayso.core.lens import Lens
from sayso.core.robot import DEPTHS, CameraSpec, Frame, Observation, RobotSpec
from sayso.core.robot_config import RobotConfig
from sayso.core.robot_specs import spec_of

GROUP = "sayso.drivers"  # of entry points
WARM_UP = 5.0  # s


class Plugin(Driver, Protocol):
    """What an entry point makes, from the config and the spec."""

    sensors: Mapping[str, Sensor]  # the cameras of the kind "driver", and the lidar
    lenses: Mapping[str, Lens]  # as those cameras report them


@contextmanager
def opened(config: RobotConfig) -> Iterator[Rig]:
    spec, known = spec_of(config), entry_points(group=GROUP)
    if (name := config.driver.get("name")) not in known.names:
        raise BadInput(f"{config.path}: [driver]: {unknown('name', name, sorted(known.names))}")
    with ExitStack() as stack:
        with _needing(str(name)):
            driver: Plugin = stack.enter_context(closing(known[name].load()(config, spec)))
        sensors, lenses = dict(driver.sensors), dict(driver.lenses)
        for camera in (camera for camera in config.cameras if camera.kind != "driver"):
            with _needing(camera.kind):
                device = stack.enter_context(closing(KINDS[camera.kind](config, camera)))
            sensors[camera.name], lenses[camera.name] = device, device.lens
        if lacking := [camera.name for camera in config.cameras if camera.name not in sensors]:
            raise BadInput(f'{config.path}: the driver has no camera {lacking[0]!r}: give it a kind, such as "opencv"')
        yield Rig(spec_of(config, lenses), driver, sensors)


def check_rig(rig: Rig) -> None:
    """What must hold before anything is powered."""
    with _needing("the driver"):
        check_joints(rig.spec, rig.driver.read())
    for camera in rig.spec.every_camera:
        check_frame(camera, first_frame(rig, camera))


def first_frame(rig: Rig, camera: CameraSpec) -> Frame:
    try:
        frame = fresh(camera.name, rig.sensors[camera.name], time.monotonic(), WARM_UP)
    except Halted as error:
        raise BadInput(f"the robot is not ready: {error}") from error
    assert isinstance(frame, Frame)
    return frame


def check_joints(spec: RobotSpec, reading: Observation) -> None:
    for name, angle, low, high in zip(spec.joint_names, reading.joints, spec.lower, spec.upper, strict=True):
        if not low - spec.safeguards.tracking_error < angle < high + spec.safeguards.tracking_error:
            hint = "it looks like degrees" if abs(angle) > 7 else "check its zero and its direction"
            raise BadInput(f"{name} reads {angle:.2f}, outside its limits of {low:.2f} to {high:.2f} rad: {hint}")
    if not -0.25 < reading.opening / spec.gripper.max_opening < 3:
        raise BadInput(f"the gripper reads {reading.opening:.3f} m open: check its closed and open, and their unit")


def check_frame(camera: CameraSpec, frame: Frame) -> None:
    sizes = ["×".join(map(str, each.shape[1::-1])) for each in (frame.rgb, frame.depth)]
    if sizes != [expected := f"{camera.width}×{camera.height}"] * 2:
        raise BadInput(
            f"the camera {camera.name!r} gives colour of {sizes[0]} and depth of {sizes[1]}, and its lens is for "
            f"{expected}: all must be one size, with the depth aligned to the colour"
        )
    readings = frame.depth[frame.depth > 0]
    if camera.depth and len(readings) and not DEPTHS[0] < (middle := np.median(readings)) < DEPTHS[1]:
        raise BadInput(f"the camera {camera.name!r} sees things {middle:.4g} m away: its depth is in the wrong unit")


@contextmanager
def _needing(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise BadInput(f"{name} needs {error.name}, which this Python lacks: see docs/robots.md") from error
    except OSError as error:
        raise BadInput(f"{name}: {error}") from error
