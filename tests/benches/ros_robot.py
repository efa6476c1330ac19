"""The simulated rover as a ROS 2 node, whose messages are legal and as awkward as real ones come."""

import array
import random
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, Image, Imu, JointState, LaserScan
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from benches.configs import rover_config, serving
from benches.loops import repeating
from sayso.core.geometry import moved_on
from sayso.core.hardware import Setpoint
from sayso.core.robot import LIDAR

POSTURE = ("lift", "head_pan", "head_tilt")
ODOMETRY_ORIGIN = np.array([3.0, -2.0, 3.0])
TIMEOUT = 0.5  # s without a velocity command, as diff_drive_controller has it


class RosRobot:
    def __init__(self, sim, node, stamped, depth_scale):
        self.rig, self.node, self.depth_scale = sim.rig(), node, depth_scale
        self.spec, now = self.rig.spec, self.rig.driver.read()
        self.names = (*self.spec.joint_names, *POSTURE)
        self.targets = dict(zip(self.names, [*self.spec.base.stowed, *now.base.posture], strict=True))
        self.opening, self.twist, self.driven, self.ticks, self.publishers = None, np.zeros(2), 0.0, 0, {}
        self.offset = time.time() - time.monotonic()
        for name in ("joint_trajectory", "posture"):
            node.create_subscription(JointTrajectory, f"/{name}_controller/joint_trajectory", self.follow, 5)
        node.create_subscription(Float64MultiArray, "/gripper_controller/joint_trajectory", self.grip, 5)
        node.create_subscription(TwistStamped if stamped else Twist, "/cmd_vel", self.drive, 5)

    def follow(self, trajectory):
        self.targets.update(zip(trajectory.joint_names, trajectory.points[-1].positions, strict=True))

    def grip(self, message):
        self.opening = 2 * message.data[0]

    def drive(self, message):
        twist = getattr(message, "twist", message)
        self.twist, self.driven = np.array([twist.linear.x, twist.angular.z]), time.monotonic()

    def publish(self, topic, message, at, reliable=False):
        if topic not in self.publishers:
            self.publishers[topic] = self.node.create_publisher(
                type(message), topic, 5 if reliable else qos_profile_sensor_data
            )
        message.header.stamp = Time(nanoseconds=int((at + self.offset) * 1e9)).to_msg()
        self.publishers[topic].publish(message)

    def tick(self):
        targets = np.array([self.targets[name] for name in self.names])
        twist = self.twist * (time.monotonic() < self.driven + TIMEOUT)
        self.rig.driver.write(Setpoint(targets[:-3], self.opening, twist, targets[-3:]))
        now, self.ticks = self.rig.driver.read(), self.ticks + 1
        pairs = [*zip(self.names, [*now.joints, *now.base.posture], strict=True), ("left_wheel", 1e4)]
        names, positions = zip(*random.sample(pairs, len(pairs)), strict=True)
        self.publish("/joint_states", JointState(name=names, position=list(map(float, positions))), now.time, True)
        if self.ticks % 2:  # the gripper has a publisher of its own
            finger = JointState(name=["panda_finger_joint1"], position=[now.opening / 2], effort=[float("nan")])
            self.publish("/joint_states", finger, now.time, True)
        odometry, imu, (x, y, yaw) = Odometry(), Imu(), moved_on(ODOMETRY_ORIGIN, now.base.odometry).tolist()
        odometry.pose.pose.position.x, odometry.pose.pose.position.y = x, y
        for quaternion, angle in ((odometry.pose.pose.orientation, yaw), (imu.orientation, now.base.heading - 3)):
            quaternion.z, quaternion.w = float(np.sin(angle / 2)), float(np.cos(angle / 2))
        self.publish("/odom", odometry, now.time)
        self.publish("/imu", imu, now.time)

    def scan(self):
        """Clockwise from behind, with a few beams that failed."""
        taken = self.rig.sensors[LIDAR].latest()
        ranges = np.roll(taken.ranges[::-1], 181).astype(np.float32)
        ranges[np.random.randint(0, 360, 4)] = np.nan, np.nan, 0, -np.inf
        step = -2 * np.pi / 360
        angles = {"angle_min": np.pi, "angle_max": np.pi + 359 * step, "angle_increment": step}
        message = LaserScan(**angles, range_min=0.1, range_max=10.0, ranges=array.array("f", ranges.tobytes()))
        self.publish("/scan", message, taken.time)

    def photograph(self, camera):
        frame, size = self.rig.sensors[camera.name].latest(), {"height": camera.height, "width": camera.width}

        def image(encoding, pixels, big=False):
            rows = np.pad(np.ascontiguousarray(pixels).reshape(camera.height, -1).view(np.uint8), ((0, 0), (0, 12)))
            data = array.array("B", rows.tobytes())
            return Image(**size, encoding=encoding, is_bigendian=big, step=rows.shape[1], data=data)

        depth = frame.depth * self.depth_scale
        if camera.name == "wrist":
            depth = image("32FC1", np.where(depth > 0, depth, np.nan).astype(">f4"), big=True)
        else:
            depth = image("16UC1", np.rint(1000 * depth).astype("<u2"))
        info = CameraInfo(**size, k=camera.matrix.ravel(), distortion_model="plumb_bob", d=[0.0] * 5)
        self.publish(f"/{camera.name}/depth", depth, frame.time, camera.name != "head")
        self.publish(f"/{camera.name}/color", image("bgr8", frame.rgb[..., ::-1]), frame.time, camera.name != "head")
        self.publish(f"/{camera.name}/camera_info", info, frame.time, True)


@contextmanager
def published(sim, stamped=True, depth_scale=1.0):
    sim.picture()
    rclpy.init(context=(context := rclpy.Context()), signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node, executor = rclpy.create_node("rover", context=context), SingleThreadedExecutor(context=context)
    robot = RosRobot(sim, node, stamped, depth_scale)
    executor.add_node(node)
    threading.Thread(target=executor.spin, daemon=True).start()
    cameras = [(partial(robot.photograph, each), 4 if each.name == "wrist" else 6) for each in robot.spec.every_camera]
    try:
        with repeating((robot.tick, robot.spec.control_rate), (robot.scan, 10), *cameras):
            yield robot
    finally:
        executor.shutdown()
        node.destroy_node()
        context.shutdown()


@contextmanager
def through_ros(sim, stamped=True):
    with (
        tempfile.TemporaryDirectory() as folder,
        published(sim, stamped),
        serving("--config", rover_config(Path(folder))) as (url, _),
    ):
        yield url
