"""A robot that ros2_control, or anything with its topics, drives."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from pydantic import Field
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import ReliabilityPolicy, qos_profile_sensor_data
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from sayso.bridge.drivers.ros_messages import lens_in, yaw_of
from sayso.bridge.drivers.ros_sensors import RosCamera, RosLidar
from sayso.bridge.timeline import Timeline
from sayso.core.errors import BadInput, unknown
from sayso.core.geometry import wrapped
from sayso.core.hardware import Sensor, Setpoint
from sayso.core.lens import Lens
from sayso.core.robot import LIDAR, BaseState, Observation, RobotSpec
from sayso.core.robot_config import RobotConfig
from sayso.core.robot_specs import lens_of
from sayso.core.tables import Name, Table, validated

DISCOVERY = 10.0  # s
REPEATS = 5  # times that a command is sent once it has stopped changing


def _soon(found: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + DISCOVERY
    while not (answer := found()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return answer


class CameraTopics(Table):
    colour: Name
    depth: Name | None = None
    info: Name


class Options(Table):
    name: str
    joint_states: Name = "/joint_states"
    arm: Name = "/joint_trajectory_controller/joint_trajectory"
    gripper: Name = "/gripper_controller/joint_trajectory"
    posture: Name = "/posture_controller/joint_trajectory"
    cmd_vel: Name = "/cmd_vel"
    odom: Name = "/odom"
    imu: Name | None = None
    scan: Name = "/scan"
    use_sim_time: bool = False
    cameras: dict[str, CameraTopics] = Field(default_factory=dict)


class Ros2:
    def __init__(self, config: RobotConfig, spec: RobotSpec) -> None:
        self._options = options = validated(Options, config.driver, f"{config.path}: driver")
        self._spec, self._jaw = spec, spec.gripper.fingers[0].joint
        self._posture = config.base.posture_joints if config.base else ()
        self._joints: dict[str, Timeline] = defaultdict(Timeline)  # position, velocity and effort
        self._odometry, self._heading = Timeline(), Timeline()
        self._sent: dict[str, tuple[list[float], int]] = {}
        rclpy.init(context=(context := rclpy.Context()), signal_handler_options=rclpy.SignalHandlerOptions.NO)
        overrides = [Parameter("use_sim_time", value=options.use_sim_time)]
        self._node = rclpy.create_node("sayso", context=context, parameter_overrides=overrides)
        self.sensors: dict[str, Sensor] = {}
        self.lenses: dict[str, Lens] = {}
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self._node)
        self._thread = threading.Thread(target=self._executor.spin, name="ros", daemon=True)
        self._thread.start()
        try:
            self._subscribe(config)
        except BaseException:
            self.close()
            raise

    def read(self) -> Observation:
        """All as at the last instant that each stream has reached. The gripper's may be slower."""
        arm, posture = ([self._joints[name] for name in names] for names in (self._spec.joint_names, self._posture))
        heading = self._heading if self._options.imu else self._odometry
        stamp = min(each.latest for each in [*arm, *posture, *[self._odometry, heading] * bool(posture)])
        positions, velocities, efforts = np.array([joint.at(stamp) for joint in arm]).T
        opening, base = self._spec.gripper.opening_at(self._joints[self._jaw].at(np.inf)[0]), None
        if posture:
            held, place = np.array([joint.at(stamp)[0] for joint in posture]), self._odometry.at(stamp)
            base = BaseState(place, float(heading.at(stamp)[-1]), np.zeros(2), held)
        return Observation(stamp, positions, velocities, opening, base=base, efforts=efforts)

    def engage(self) -> None:
        """Its controllers hold it already."""

    def write(self, setpoint: Setpoint) -> None:
        options = self._options
        self._command(options.arm, self._spec.joint_names, setpoint.joints.tolist())
        if setpoint.opening is not None:
            self._command(options.gripper, [self._jaw], [self._spec.gripper.positions(setpoint.opening)[self._jaw]])
        if setpoint.posture is not None:
            self._command(options.posture, self._posture, setpoint.posture.tolist())
            if self._due(options.cmd_vel, speeds := setpoint.twist.tolist()) or any(speeds):
                message = (publisher := self._publishers[options.cmd_vel]).msg_type()
                twist = getattr(message, "twist", message)
                twist.linear.x, twist.angular.z = speeds
                if twist is not message:
                    message.header.stamp = self._node.get_clock().now().to_msg()
                publisher.publish(message)

    def close(self) -> None:
        self._executor.shutdown()
        self._thread.join(2)
        self._node.destroy_node()
        self._node.context.shutdown()

    def _subscribe(self, config: RobotConfig) -> None:
        options = self._options
        self._listen(JointState, options.joint_states, self._hear_joints)
        wanted = (*self._spec.joint_names, self._jaw, *self._posture)
        if not _soon(lambda: all(name in self._joints for name in wanted)):
            missing = next(name for name in wanted if name not in self._joints)
            raise BadInput(f"{config.path}: {options.joint_states}: {unknown('joint', missing, list(self._joints))}")
        topics = [options.arm, options.gripper, *[options.posture] * bool(config.base)]
        self._publishers = {topic: self._publisher(topic, JointTrajectory, Float64MultiArray) for topic in topics}
        if config.base:
            self._publishers[options.cmd_vel] = self._publisher(options.cmd_vel, TwistStamped, Twist)
            self._listen(Odometry, options.odom, self._hear_odometry)
            self.sensors[LIDAR] = RosLidar(self._listen, options.scan, np.array(config.base.lidar))
            if options.imu:
                self._listen(Imu, options.imu, self._hear_imu)
        for each in (each for each in config.cameras if each.name in options.cameras):
            self.sensors[each.name] = camera = RosCamera(self._listen, **dict(options.cameras[each.name]))
            self.lenses[each.name] = camera.lens = lens_of(config, each, lens_in(camera.info))

    def _publisher(self, topic: str, *kinds: Any) -> Any:
        """Of the type that whoever listens there takes."""

        def taken() -> list[Any]:
            names = {each.topic_type.split("/")[-1] for each in self._node.get_subscriptions_info_by_topic(topic)}
            return [kind for kind in kinds if kind.__name__ in names]

        if not _soon(taken):
            raise BadInput(f"nothing takes a {' or a '.join(kind.__name__ for kind in kinds)} on {topic}")
        return self._node.create_publisher(taken()[0], topic, 1)

    def _listen(self, kind: Any, topic: str, hear: Callable[[float, Any], None]) -> None:
        """Returns once it has heard something. A message with no stamp is taken to be new.

        A reliable subscriber hears nothing from a best-effort publisher, and a best-effort one loses large images.
        """
        heard = threading.Event()

        def stamped(message: Any) -> None:
            stamp = message.header.stamp.sec * 10**9 + message.header.stamp.nanosec
            age = (self._node.get_clock().now().nanoseconds - stamp) / 1e9 if stamp else 0.0
            hear(time.monotonic() - age, message)
            heard.set()

        if publishers := _soon(lambda: self._node.get_publishers_info_by_topic(topic)):
            reliable = all(each.qos_profile.reliability == ReliabilityPolicy.RELIABLE for each in publishers)
            self._node.create_subscription(kind, topic, stamped, 5 if reliable else qos_profile_sensor_data)
        if not (publishers and heard.wait(DISCOVERY)):
            raise BadInput(f"no {kind.__name__} is published on {topic}")

    def _hear_joints(self, stamp: float, state: Any) -> None:
        """A message may hold any of the joints, in any order, and leave out velocities and efforts."""
        extras = [
            each if len(each) == len(state.name) else [0.0] * len(state.name) for each in (state.velocity, state.effort)
        ]
        for name, position, *rest in zip(state.name, state.position, *extras, strict=False):
            self._joints[name].add(stamp, [position, *np.nan_to_num(rest)])

    def _hear_odometry(self, stamp: float, odometry: Any) -> None:
        pose = odometry.pose.pose
        last = self._odometry.at(np.inf)[2] if self._odometry.latest > -np.inf else 0.0
        self._odometry.add(stamp, [pose.position.x, pose.position.y, last + wrapped(yaw_of(pose.orientation) - last)])

    def _hear_imu(self, stamp: float, imu: Any) -> None:
        """From its orientation; or, where it says that it has none, by summing its rate of turn."""
        heading, started = self._heading, self._heading.latest > -np.inf
        last, turned = heading.at(np.inf)[0] if started else 0.0, stamp - heading.latest if started else 0.0
        oriented = imu.orientation_covariance[0] >= 0
        heading.add(
            stamp, [last + (wrapped(yaw_of(imu.orientation) - last) if oriented else imu.angular_velocity.z * turned)]
        )

    def _due(self, topic: str, values: list[float]) -> bool:
        last, times = self._sent.get(topic, ([], 0))
        self._sent[topic] = values, times + 1 if values == last else 0
        return self._sent[topic][1] < REPEATS

    def _command(self, topic: str, names: Sequence[str], positions: list[float]) -> None:
        """A trajectory is one point, a tick ahead, with no velocity: if none follows, the controller stops there."""
        if not self._due(topic, positions):
            return
        if (publisher := self._publishers[topic]).msg_type is Float64MultiArray:
            publisher.publish(Float64MultiArray(data=positions))
        else:
            ahead = Duration(seconds=1 / self._spec.control_rate).to_msg()
            point = JointTrajectoryPoint(positions=positions, time_from_start=ahead)
            publisher.publish(JointTrajectory(joint_names=list(names), points=[point]))
