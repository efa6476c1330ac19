"""A rigid thing's looks and collision shape, read from a user's mesh file."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import trimesh
import vhacdx
from PIL import Image

from sayso.core.errors import BadInput, unknown
from sayso.core.geometry import Array

FORMATS = (".obj", ".stl", ".ply", ".glb", ".gltf")
MAX_BYTES = 100_000_000
SIZES = (0.005, 0.6)  # m: the longest side of something that belongs on a table
DENSITY = 400.0  # kg/m³ of its convex pieces, when no mass is given
CONVEX_ENOUGH = 0.004  # m: a mesh that lies mostly within this of its hull collides as its hull


@dataclass(frozen=True, eq=False)
class Model:
    vertices: Array
    faces: Array
    normals: Array
    uv: Array
    texture: Image.Image
    hulls: tuple[Array, ...]
    mass: float

    @property
    def bounds(self) -> Array:
        return np.array([self.vertices.min(axis=0), self.vertices.max(axis=0)])

    @property
    def radius(self) -> float:
        """Of its footprint, about the centre of its bounding box."""
        return float(np.linalg.norm((self.vertices - self.bounds.mean(axis=0))[:, :2], axis=1).max())

    def painted(self, colour: Sequence[float]) -> "Model":
        return replace(self, texture=Image.new("RGB", (4, 4), tuple(round(255 * value) for value in colour)))


class _Beside(trimesh.resolvers.FilePathResolver):  # type: ignore[misc]
    """Notes the files that a mesh names and lacks, which trimesh would pass over in silence."""

    missing: str | None = None

    def get(self, name: str) -> bytes:
        try:
            return bytes(super().get(name.replace("\\", "/")))
        except (OSError, ValueError):
            self.missing = name
            raise


def read_mesh(path: Path, scale: float = 1.0, up: str = "z", needs_looks: bool = True) -> Model:
    if not path.is_file():
        raise BadInput(f"there is no mesh file {str(path)!r}")
    if path.suffix.lower() not in FORMATS:
        raise BadInput(f"{path}: {unknown('mesh format', path.suffix, FORMATS)}")
    if path.stat().st_size > MAX_BYTES:
        raise BadInput(f"{path} is over the limit of {MAX_BYTES // 10**6} MB for a mesh")
    return _read(path, path.stat().st_mtime_ns, scale, up, needs_looks)


@lru_cache(maxsize=32)
def _read(path: Path, _changed: int, scale: float, up: str, needs_looks: bool) -> Model:
    beside = _Beside(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            mesh = trimesh.load_scene(path, resolver=beside, process=False).to_mesh()
    except Exception as error:  # its many parsers share no exception
        raise BadInput(f"{path} cannot be read as a mesh: {error}") from error
    if len(mesh.faces) < 4 or not np.isfinite(mesh.vertices).all() or mesh.extents.min() <= 0:
        raise BadInput(f"{path} holds no solid: a mesh needs faces, finite vertices and some thickness")
    if beside.missing and needs_looks:
        raise BadInput(f"{path} names {beside.missing!r}, which is missing: put it beside the mesh, or give a color")
    mesh.apply_transform(trimesh.transformations.rotation_matrix(np.pi / 2 * (up == "y"), (1, 0, 0))).apply_scale(scale)
    if not SIZES[0] <= mesh.extents.max() <= SIZES[1]:
        raise BadInput(
            f"{path} is {mesh.extents.max():g} m long, outside {SIZES[0]} to {SIZES[1]} m: "
            "if it is in millimetres, add scale = 0.001"
        )
    uv, texture = looks_of(mesh)
    hulls = _convex_pieces(mesh)
    mass = float(np.clip(DENSITY * sum(trimesh.convex.convex_hull(hull).volume for hull in hulls), 0.02, 0.5))
    return Model(np.array(mesh.vertices), np.array(mesh.faces), np.array(mesh.vertex_normals), uv, texture, hulls, mass)


def looks_of(mesh: trimesh.Trimesh) -> tuple[Array, Image.Image]:
    visual = mesh.visual if mesh.visual.kind == "texture" else mesh.visual.to_texture()
    material = visual.material.to_simple() if hasattr(visual.material, "to_simple") else visual.material
    if visual.uv is not None and material.image is not None:
        return np.array(visual.uv), material.image.convert("RGB")
    return np.full((len(mesh.vertices), 2), 0.5), Image.new("RGB", (4, 4), tuple(material.main_color[:3]))


def _convex_pieces(mesh: trimesh.Trimesh) -> tuple[Array, ...]:
    hull = mesh.convex_hull
    samples = trimesh.sample.sample_surface(mesh, 400, seed=0)[0]
    offsets = np.einsum("ij,ij->i", hull.face_normals, hull.triangles[:, 0])
    if np.percentile((offsets - samples @ hull.face_normals.T).min(axis=1), 85) < CONVEX_ENOUGH:
        # The extreme points in evenly spread directions: few enough to collide quickly.
        directions = trimesh.creation.icosphere(3).vertices
        return (np.array(hull.vertices[np.unique((hull.vertices @ directions.T).argmax(axis=0))]),)
    faces = np.column_stack([np.full(len(mesh.faces), 3), mesh.faces]).astype(np.uint32).ravel()
    pieces = vhacdx.compute_vhacd(
        np.array(mesh.vertices), faces, maxConvexHulls=16, resolution=60_000, minimumVolumePercentErrorAllowed=4.0,
        maxRecursionDepth=6, maxNumVerticesPerCH=40, asyncACD=False,
    )  # fmt: skip
    return tuple(np.clip(vertices, *mesh.bounds) for vertices, _ in pieces)
