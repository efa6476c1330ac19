"""A robot's description."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, parse

from sayso.core.errors import BadInput


def read_urdf(path: Path) -> Element:
    """With each mesh's whole path in place of the name that the file gives it."""
    try:
        robot = parse(path).getroot()
    except (OSError, ParseError) as error:
        raise BadInput(f"{path} cannot be read as a URDF: {error}") from error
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
