"""From a robot's config and its URDF to what the agent and the bridge know of it."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, tostring

import numpy as np

from sayso.core.chain import Chain
from sayso.core.errors import BadInput, unknown
from sayso.core.files import cache_folder, write_whole
from sayso.core.geometry import Array, looking_at, pointing_down, pose, rolled
from sayso.core.lens import Lens, read_lens
from sayso.core.robot import Area, BaseSpec, CameraSpec, Finger, GripperSpec, RobotSpec, Safeguards
from sayso.core.robot_config import Camera, JointLimits, RobotConfig
from sayso.core.urdf import Joint, joints_of, numbers, read_urdf

TABLE, TOOL = "sayso_table", "sayso_tool"  # links that are added to the description
ROAMING = 0.35  # m: how far beyond the work area the tool may go, unless the config says
_WEIGHTLESS = (
    '<inertial><mass value="0.001"/><inertia ixx="1e-6" ixy="0" ixz="0" iyy="1e-6" iyz="0" izz="1e-6"/></inertial>'
)


def spec_of(config: RobotConfig, lenses: Mapping[str, Lens] | None = None) -> RobotSpec:
    """`lenses` are those that the cameras report of themselves."""
    try:
        return _spec(config, lenses or {})
    except BadInput as error:
        raise BadInput(f"{config.path}: {error}") from error


def lens_of(config: RobotConfig, camera: Camera, reported: Lens | None = None) -> Lens:
    """As calibrated, or as reported, or else as the config guesses. One that was not measured is always as reported."""
    if camera.name == config.uncalibrated or not (file := config.calibration_of(camera.name)).exists():
        return reported or Lens.spanning(camera.width, camera.height, camera.degrees_across)
    saved = read_lens(file)
    return (
        reported.model_copy(update={"T_link_camera": saved.T_link_camera})
        if reported and not saved.distortion
        else saved
    )


def _spec(config: RobotConfig, lenses: Mapping[str, Lens]) -> RobotSpec:
    robot = read_urdf(Path(config.urdf))
    try:
        joints = {joint.name: joint for joint in joints_of(robot)}
    except (ValueError, KeyError, IndexError) as error:
        raise BadInput(f"{config.urdf} does not describe one tree of links and joints") from error
    links = [link.get("name", "") for link in robot.findall("link")]
    arm = _arm(config, joints, links)
    _known("joint", config.limits.joints, [joint.name for joint in arm])
    lower, upper, speeds, accelerations, efforts = np.array([_limits(config, joint) for joint in arm]).T
    cameras = {each.name: _camera(config, each, links, lenses.get(each.name)) for each in config.cameras}
    if len(cameras) < len(config.cameras):
        raise BadInput("two cameras have one name")
    area, base, limits = Area(config.work_area.x, config.work_area.y), _base(config, cameras), config.limits
    roaming, floor = area.grown(ROAMING), -0.25 if base else -0.005
    box = limits.workspace and (limits.workspace.x, limits.workspace.y, limits.workspace.z)
    workspace = np.array(box or (roaming.x, roaming.y, (floor, 2.0))).T
    spec = RobotSpec(
        robot.get("name", "robot"), _described(config, robot, next(iter(joints.values())).parent),
        tuple(joint.name for joint in arm), lower, upper, speeds, accelerations, config.rate,
        rest=lower, working=lower, gripper=_gripper(config, joints), cameras=tuple(cameras.values()), work_area=area,
        safeguards=Safeguards(workspace, limits.tracking_error, limits.lag, efforts), base=base,
    )  # fmt: skip
    if base:
        _within(spec, "stowed", tuple(base.stowed))
    chain, (near, far) = Chain(spec), area.x
    working = _posture(chain, np.array([(near + far) / 2, 0, 0.1 * far]), 0.3, (lower + upper) / 2, explore=True)
    if config.rest is None:
        return replace(spec, working=working, rest=_posture(chain, np.array([0.8 * near, 0, far / 2]), 0.03, working))
    return replace(spec, working=working, rest=_within(spec, "rest", config.rest))


def _known(kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    if stray := [name for name in names if name not in known]:
        raise BadInput(unknown(kind, stray[0], known))


def _arm(config: RobotConfig, joints: Mapping[str, Joint], links: list[str]) -> list[Joint]:
    """Those between the root and the tool."""
    _known("link", [config.tool.link], links)
    _known("joint", [*(config.joints or ()), config.gripper.joint], joints)
    above, link, arm = {joint.child: joint for joint in joints.values()}, config.tool.link, []
    while link in above:
        arm.append(above[link])
        link = above[link].parent
    arm = [joint for joint in reversed(arm) if joint.kind != "fixed"]
    names = [joint.name for joint in arm]
    if config.joints is not None and sorted(config.joints) != sorted(names):
        raise BadInput(f"joints must be those that carry {config.tool.link!r}: {', '.join(names)}")
    if len(arm) < 5 or config.gripper.joint in names or any(j.kind not in ("revolute", "continuous") for j in arm):
        raise BadInput(f"the tool must be carried by five or more revolute joints, and no finger; here: {names}")
    return arm


def _limits(config: RobotConfig, joint: Joint) -> tuple[float, float, float, float, float]:
    """The config may narrow what the description allows."""
    own, limits = config.limits.joints.get(joint.name, JointLimits()), config.limits
    low, high = (-np.pi, np.pi) if joint.kind == "continuous" else (joint.limit("lower", 0), joint.limit("upper", 0))
    if max(-low, high) > 7:
        raise BadInput(f"{config.urdf} gives {joint.name} the limits {low:g} to {high:g}, which look like degrees")
    low, high = max(low, -7 if own.lower is None else own.lower), min(high, 7 if own.upper is None else own.upper)
    if high - low < 0.05:
        raise BadInput(f"the limits of {joint.name}, {low:g} to {high:g}, leave it no room")
    speed = min(own.speed or limits.speed, joint.limit("velocity", 0) or np.inf)
    return low, high, speed, own.acceleration or limits.acceleration, own.effort or np.inf


def _gripper(config: RobotConfig, joints: Mapping[str, Joint]) -> GripperSpec:
    g = config.gripper
    joint, ends = joints[g.joint], np.array([g.closed, g.open])
    low, high = joint.limit("lower", -np.inf), joint.limit("upper", np.inf)
    if g.closed == g.open or ends.min() < low - 1e-3 or ends.max() > high + 1e-3:
        raise BadInput(f"gripper: closed and open must be two positions of {g.joint}, from {low:g} to {high:g}")
    fingers = [Finger(g.joint, g.closed, g.open)] + [
        Finger(other.name, *(numbers(mimic, "multiplier", "1") * ends + numbers(mimic, "offset", "0")).tolist())
        for other in joints.values()
        for mimic in other.element.findall("mimic")
        if mimic.get("joint") == g.joint
    ]
    return GripperSpec(
        TOOL, tuple(fingers), g.max_opening, g.speed, g.finger_width, g.finger_thickness, g.tip_depth, g.palm_depth,
        g.palm_size, g.fixed_jaw,
    )  # fmt: skip


def _camera(config: RobotConfig, camera: Camera, links: list[str], reported: Lens | None) -> CameraSpec:
    _known("link", [camera.link] if camera.link else [], [*links, *["head"] * bool(config.base)])
    lens, position = lens_of(config, camera, reported), camera.position
    middle = (sum(config.work_area.x) / 2, sum(config.work_area.y) / 2, 0.0)
    if lens.T_link_camera:
        T = np.array(lens.T_link_camera)
    elif camera.rpy or (camera.link and not camera.look_at):
        T = pose(position, rolled(*camera.rpy or (0, 0, 0)))
    elif not np.isfinite(T := looking_at(position, camera.look_at or middle)).all():
        raise BadInput(f"the camera {camera.name!r} needs a position above the table, or an rpy")
    return lens.mounted(camera.name, camera.link or TABLE, T, camera.has_depth)


def _base(config: RobotConfig, cameras: dict[str, CameraSpec]) -> BaseSpec | None:
    """It takes the head's cameras out of `cameras`."""
    if (b := config.base) is None:
        return None
    _known("camera", (b.wide, b.narrow), cameras)
    if len(cameras) < 3 or b.wide == b.narrow or not all(camera.depth for camera in cameras.values()):
        raise BadInput("a robot with wheels needs three cameras with depth: wide, narrow, and one on the wrist")
    return BaseSpec(
        b.radius, np.array(b.speed), np.array(b.acceleration), np.array(b.stowed), np.array(b.lower), np.array(b.upper),
        np.array(b.posture_speed), np.array(b.head), cameras.pop(b.wide), cameras.pop(b.narrow), lidar_range=10.0,
    )  # fmt: skip


def _described(config: RobotConfig, robot: Element, root: str) -> Path:
    """The URDF, with a link at the table under its root and one between its fingers."""
    tool = config.tool
    for link, parent, child, xyz, rpy in (
        (TABLE, TABLE, root, (0, 0, config.height), (0, 0, 0)),
        (TOOL, tool.link, TOOL, tool.position, tool.rpy),
    ):
        robot.append(fromstring(f'<link name="{link}">{_WEIGHTLESS}</link>'))
        robot.append(joint := Element("joint", name=link, type="fixed"))
        origin = Element("origin", xyz=" ".join(map(str, xyz)), rpy=" ".join(map(str, rpy)))
        joint.extend([Element("parent", link=parent), Element("child", link=child), origin])
    text = tostring(robot)
    write_whole(path := cache_folder("robots") / f"{hashlib.sha256(text).hexdigest()[:24]}.urdf", text)
    return path


def _within(spec: RobotSpec, name: str, angles: tuple[float, ...]) -> Array:
    if len(angles) != len(spec.joint_names) or not ((spec.lower <= angles) & (angles <= spec.upper)).all():
        raise BadInput(f"{name} must give an angle within its limits for each of: {', '.join(spec.joint_names)}")
    return np.array(angles)


def _posture(chain: Chain, position: Array, upright: float, near: Array, explore: bool = False) -> Array:
    """With the tool there, by sampling, and the elbow up. Pointing down is worth `upright` metres a radian."""
    rng, best, spec = np.random.default_rng(0), near, chain.spec
    lower, upper = spec.lower + 0.1, spec.upper - 0.1
    for spread in np.geomspace(1.5 if explore else 0.4, 0.005, 30):
        tries = np.vstack([best, rng.normal(best, spread, (3000 if spread > 1 else 300, len(best)))]).clip(lower, upper)
        links = chain.links(tries)
        T, height = links[TOOL], np.mean([each[:, 2, 3] for each in links.values()], axis=0)
        costs = np.linalg.norm(T[:, :3, 3] - position, axis=1) + 0.005 * np.square(tries - near).sum(axis=1)
        costs += upright * np.linalg.norm(T[:, :3, :3] - pointing_down(0), axis=(1, 2)) - 0.3 * height * explore
        best = tries[costs.argmin()]
    return np.asarray(best)
