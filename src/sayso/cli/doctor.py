"""`sayso doctor`."""

import json
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

from sayso.bridge.client import ServedRobot, connect
from sayso.bridge.doctor import Finding, examine, finding, joints_seen, table_seen
from sayso.bridge.rigs import opened
from sayso.core.errors import BadInput, Halted
from sayso.core.robot import CameraSpec
from sayso.core.robot_config import read_config

SLOWEST_LINK = 0.3  # s there and back


def main(options: Namespace) -> int:
    findings = []
    for found in _served(options) if options.robot else _local(options):
        findings.append(found)
        line = f"{'ok' if found.ok else 'FAULT':>5}  {found.subject}: {found.detail}"
        print(line, file=sys.stderr if options.json else sys.stdout, flush=True)
    if options.json:
        print(json.dumps({"ok": all(each.ok for each in findings), "findings": list(map(asdict, findings))}))
    return 0 if all(each.ok for each in findings) else 1


def _local(options: Namespace) -> Iterator[Finding]:
    config = read_config(options.config)
    with opened(config) as rig:
        yield Finding("config", True, f"{rig.spec.name}, with {len(rig.spec.joint_names)} joints")
        yield from examine(rig)
    for camera in config.cameras:
        if camera.kind == "opencv" and not config.calibration_of(camera.name).exists():
            yield Finding(f"{camera.name} calibration", False, "its lens is a guess: run `sayso calibrate`")


def _served(options: Namespace) -> Iterator[Finding]:
    with connect(options.robot) as robot:
        time.sleep(1)
        yield Finding("link", robot.round_trip < SLOWEST_LINK, f"{1000 * robot.round_trip:.1f} ms there and back")
        yield Finding("emergency stop", not robot.latched, "on" if robot.latched else "off")
        yield finding("joints", lambda: joints_seen(robot.spec, robot.observe()))
        for camera in robot.spec.every_camera:
            yield finding(camera.name, partial(_view, robot, camera))


def _view(robot: ServedRobot, camera: CameraSpec) -> str:
    try:
        seen = robot.observe([camera.name])
    except Halted as error:
        raise BadInput(str(error)) from error
    return table_seen(robot.spec, camera, seen.frames[camera.name], seen)
