"""Checks of a set-up that move nothing."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from sayso.bridge.control import SILENT
from sayso.bridge.rigs import check_frame, check_joints, first_frame
from sayso.core.chain import Chain
from sayso.core.errors import BadInput
from sayso.core.geometry import Array, transform
from sayso.core.hardware import Rig, Sensor
from sayso.core.robot import LIDAR, CameraSpec, Frame, Observation, RobotSpec

SAMPLING = 1.0  # s
SLOWEST_JOINTS, SLOWEST_SENSOR = 20.0, 2.0  # Hz
OLDEST = 0.5  # s: of a frame on arrival
DEPTH_ERROR = 0.05  # the share by which the table may be nearer or further than its calibration says


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    detail: str


def finding(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, True, check())
    except (BadInput, OSError) as error:
        return Finding(subject, False, str(error))


def examine(rig: Rig) -> Iterator[Finding]:
    spec, read = rig.spec, rig.driver.read
    yield finding("joints", lambda: joints_seen(spec, read()))
    yield finding("joint readings", lambda: _flow(lambda: read().time, SLOWEST_JOINTS, SILENT / 2))
    for camera in spec.every_camera:
        yield (seen := finding(camera.name, partial(_view, rig, camera)))
        if seen.ok:
            yield finding(f"{camera.name} frames", partial(_sensor, rig.sensors[camera.name]))
    if spec.base:
        yield finding(LIDAR, partial(_sensor, rig.sensors[LIDAR]))


def joints_seen(spec: RobotSpec, reading: Observation) -> str:
    check_joints(spec, reading)
    angles = ", ".join(
        f"{name} {np.degrees(at):.0f}°" for name, at in zip(spec.joint_names, reading.joints, strict=True)
    )
    x, y, z = 100 * Chain(spec).tool(reading.joints[None])[0, :3, 3]
    return f"{angles}. So the tool is at x {x:.1f}, y {y:.1f}, z {z:.1f} cm, and {100 * reading.opening:.1f} cm open"


def table_seen(spec: RobotSpec, camera: CameraSpec, frame: Frame, reading: Observation) -> str:
    """A camera that stands still must show the work area, at the depth that its pose implies."""
    check_frame(camera, frame)
    size, chain = f"{camera.width}×{camera.height}, {'with' if camera.depth else 'no'} depth", Chain(spec)
    if spec.base:
        return size
    T_camera_base = np.linalg.inv(chain.links(reading.joints[None])[camera.link][0] @ camera.T_link_camera)
    x, y = np.meshgrid(np.linspace(*spec.work_area.x, 20), np.linspace(*spec.work_area.y, 20))
    rays: Array = transform(T_camera_base, np.column_stack([x.ravel(), y.ravel(), np.zeros(x.size)])) @ camera.matrix.T
    pixels = np.rint(rays[:, :2] / rays[:, 2:].clip(1e-3)).astype(int)
    framed = (rays[:, 2] > 0) & ((pixels >= 0) & (pixels < (camera.width, camera.height))).all(axis=1)
    if framed.mean() < 0.9 and not chain.moves(camera.link):
        raise BadInput(f"it shows only {framed.mean():.0%} of the work area, if its pose is right")
    ratios = frame.depth[pixels[framed, 1], pixels[framed, 0]] / rays[framed, 2]
    if not camera.depth or framed.mean() < 0.2:
        return size
    if not (ratios > 0).any() or abs((scale := float(np.percentile(ratios[ratios > 0], 70))) - 1) > DEPTH_ERROR:
        found = f"{scale:.2f} times as far as its pose implies" if (ratios > 0).any() else "no depth"
        raise BadInput(f"at the table it reads {found}: check the depth's unit, and calibrate it")
    return f"{size}, to a scale of {scale:.3f}"


def _view(rig: Rig, camera: CameraSpec) -> str:
    return table_seen(rig.spec, camera, first_frame(rig, camera), rig.driver.read())


def _sensor(sensor: Sensor) -> str:
    return _flow(lambda: taken.time if (taken := sensor.latest()) else -np.inf, SLOWEST_SENSOR, OLDEST)


def _flow(stamp: Callable[[], float], slowest: float, oldest: float) -> str:
    ages: dict[float, float] = {}
    started = time.monotonic()
    while time.monotonic() < started + SAMPLING:
        ages.setdefault(latest := stamp(), time.monotonic() - latest)
        time.sleep(0.004)
    rate, age = (len(ages) - 1) / SAMPLING, float(np.median(list(ages.values())))
    account = f"{rate:.0f} a second, {1000 * age:.0f} ms old"
    if rate < slowest or not -0.02 < age < oldest:
        raise BadInput(f"{account}: it needs {slowest:.0f} a second, under {1000 * oldest:.0f} ms old, on this clock")
    return account
