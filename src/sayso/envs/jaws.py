"""PyBullet collides with a mesh's convex hull, and that of a curved jaw would fill the gripper's mouth."""

import hashlib
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

import numpy as np
import trimesh
from scipy.spatial import ConvexHull

from sayso.core.files import cache_folder, write_whole
from sayso.core.geometry import spaced
from sayso.core.robot import GripperSpec
from sayso.core.urdf import joints_of
from sayso.envs.bodies import hulls_text
from sayso.models.body import solid_of

SLICE = 0.012  # m
_DIRECTIONS = np.array(trimesh.creation.icosphere(2).vertices)  # the points furthest these ways are enough


def open_mouthed(robot: Element, gripper: GripperSpec) -> Element:
    """With the meshes of hinged jaws, and of a fixed one, cut into convex slices."""
    fingers = [joint for joint in joints_of(robot) if joint.name in gripper.positions(0.0)]
    jaws = {joint.child for joint in fingers if joint.kind != "prismatic"}
    jaws |= {fingers[0].parent} if gripper.fixed_jaw else set()
    for link in (link for link in robot.findall("link") if link.get("name") in jaws):
        for mesh in link.iterfind("collision/geometry/mesh"):
            mesh.attrib = {"filename": str(_sliced(mesh))}
    return robot


def _sliced(shape: Element) -> Path:
    key = hashlib.sha256(tostring(shape) + Path(shape.attrib["filename"]).read_bytes()).hexdigest()[:24]
    if not (path := cache_folder("robots") / f"{key}-sliced.obj").exists():
        mesh, hulls = solid_of(shape), []
        along = np.eye(3)[mesh.extents.argmax()]
        first, last = mesh.bounds @ along
        for low, high in pairwise(spaced(first, last, SLICE)):
            ends = [trimesh.intersections.mesh_plane(mesh, along, along * at).reshape(-1, 3) for at in (low, high)]
            points = np.vstack([mesh.vertices[(low <= mesh.vertices @ along) & (mesh.vertices @ along <= high)], *ends])
            if len(points) > 3:
                hulls.append(ConvexHull(points[np.unique((points @ _DIRECTIONS.T).argmax(axis=0))], qhull_options="QJ"))
        write_whole(path, hulls_text(hulls, np.zeros(3)).encode())
    return path
