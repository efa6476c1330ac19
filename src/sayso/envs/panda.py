"""The built-in arm: a Franka Panda, with a camera over its table and one on its wrist."""

from pathlib import Path

import numpy as np
import pybullet_data

from sayso.core.geometry import looking_at, pose
from sayso.core.robot import Finger, GripperSpec, RobotSpec, Safeguards
from sayso.envs import cameras
from sayso.envs.world import WORK_AREA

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
        fingers=(Finger("panda_finger_joint1", 0.0, 0.04), Finger("panda_finger_joint2", 0.0, 0.04)),
        max_opening=0.08,
        max_speed=0.1,
        finger_width=0.021,
        finger_thickness=(0.0145, 0.026),
        tip_depth=0.0075,
        palm_depth=0.039,
        palm_size=(0.064, 0.208),
    ),
    cameras=(
        cameras.pinhole("fixed", (640, 480), 58, "panda_link0", looking_at((0.88, 0, 0.92), (0.56, 0, 0))),
        cameras.pinhole(
            "wrist", (640, 480), 78, "panda_hand", pose((0.06, 0, 0.03), [[0, -1, 0], [1, 0, 0], [0, 0, 1]])
        ),
    ),
    work_area=WORK_AREA,
    safeguards=Safeguards(np.array([(-0.05, -0.65, -0.005), (1.05, 0.65, 2.0)]), 0.03, 0.06, np.full(7, np.inf)),
)
