"""A robot's URDF and collision meshes, as they travel to a client. Each file is named for its content."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import fromstring, tostring

from sayso.core.files import cache_folder, write_whole
from sayso.core.urdf import read_urdf

_NAME = re.compile(r"[0-9a-f]{32}\.(urdf|obj|stl|ply|glb|dae)")


def offered(description: Path) -> dict[str, bytes]:
    """The URDF comes last."""
    robot, files = read_urdf(description), {}
    for link in robot.findall("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
    for mesh in robot.iter("mesh"):
        content = (path := Path(mesh.attrib["filename"])).read_bytes()
        mesh.set("filename", name := _named(content, path.suffix.lower()))
        files[name] = content
    return files | {_named(text := tostring(robot), ".urdf"): text}


def fetched(name: str, fetch: Callable[[str], bytes]) -> Path:
    """From the cache, if it is there. A server cannot name any other file on this machine."""
    if not _NAME.fullmatch(name):
        raise ValueError(f"{name!r} is not the name of a description or a mesh")
    if not (path := cache_folder("robots") / name).exists():
        if _named(content := fetch(name), path.suffix) != name:
            raise ValueError(f"{name} arrived damaged")
        for mesh in fromstring(content).iter("mesh") if path.suffix == ".urdf" else ():
            fetched(mesh.get("filename", ""), fetch)
        write_whole(path, content)
    return path


def _named(content: bytes, suffix: str) -> str:
    return hashlib.sha256(content).hexdigest()[:32] + suffix
