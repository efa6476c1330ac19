"""A robot's description."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, parse

import numpy as np

from sayso.core.errors import BadInput
from sayso.core.geometry import Array, pose, rolled


def read_urdf(path: Path) -> Element:
    """With each mesh's whole path in place of the name that the file gives it."""
    try:
        robot = parse(path).getroot()
    except (OSError, ParseError) as error:
        raise BadInput(f"{path} cannot be read as a URDF: {error}") from error
    if "xacro" in "".join(each.tag for each in robot.iter()):
        raise BadInput(f"{path} is a xacro file: expand it first, with `xacro {path.name} > robot.urdf`")
    for mesh in robot.iter("mesh"):
        mesh.set("filename", str(_found(mesh.get("filename", ""), path)))
    return robot


def _found(name: str, urdf: Path) -> Path:
    """A `package://` name starts with its package, which is a folder above the file or has been left out."""
    tail = Path(name.removeprefix("package://").removeprefix("file://"))
    tails = (tail, Path(*tail.parts[1:])) if name.startswith("package://") else (tail,)
    for path in (folder / each for folder in urdf.resolve().parents[:4] for each in tails):
        if path.is_file():
            return path
    raise BadInput(f"{urdf} names the mesh {name!r}, which is missing")


@dataclass(frozen=True, eq=False)
class Joint:
    name: str
    kind: str  # revolute, continuous, prismatic or fixed
    parent: str
    child: str
    T_parent_joint: Array
    axis: Array
    element: Element

    def limit(self, key: str, default: float) -> float:
        return float(numbers(self.element.find("limit"), key, str(default))[0])


def numbers(element: Element | None, key: str, default: str = "0 0 0") -> Array:
    return np.array((default if element is None else element.get(key, default)).split(), float)


def origin_of(element: Element) -> Array:
    origin = element.find("origin")
    return pose(numbers(origin, "xyz"), rolled(*numbers(origin, "rpy")))


def joints_of(robot: Element) -> list[Joint]:
    """Parents come before their children."""
    pending = [
        Joint(
            each.attrib["name"], each.attrib["type"],
            each.findall("parent")[0].attrib["link"], each.findall("child")[0].attrib["link"],
            origin_of(each), numbers(each.find("axis"), "xyz", "1 0 0"), each,
        )
        for each in robot.findall("joint")
    ]  # fmt: skip
    (root,) = {joint.parent for joint in pending} - {joint.child for joint in pending}
    ordered, reached = [], [root]
    for link in reached:  # it grows as it goes
        children = [joint for joint in pending if joint.parent == link and joint.child not in reached]
        ordered += children
        reached += [joint.child for joint in children]
    return ordered
