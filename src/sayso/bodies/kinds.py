"""The body for each kind of robot."""

import os
import threading
from pathlib import Path

from sayso.bodies.described import Described
from sayso.bodies.manipulator import Manipulator
from sayso.bodies.mobile import Mobile
from sayso.bodies.rehearsal import Rehearsal, Still
from sayso.core.body import Body
from sayso.core.errors import BadInput
from sayso.core.robot import Robot


def body_of(
    robot: Robot | Described, stopping: threading.Event, map: str | os.PathLike[str] | None, dry_run: bool
) -> Body:
    if dry_run and not isinstance(robot, Described):
        still = body_of(Still(robot), stopping, None, dry_run=False)
        return still if robot.spec.base else Rehearsal(still)
    if not isinstance(robot, Described) and robot.spec.base:
        return Mobile(robot, robot.spec.base, stopping, None if map is None else Path(map))
    if map is not None:
        raise BadInput("a map is for a robot with wheels, such as the one in the world 'home'")
    return robot if isinstance(robot, Described) else Manipulator(robot, stopping)
