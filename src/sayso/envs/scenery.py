"""How a world's bodies look, and pictures of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from sayso.core.geometry import Array
from sayso.core.robot import CameraSpec
from sayso.core.urdf import numbers, origin_of
from sayso.envs.meshes import Model, looks_of
from sayso.envs.raster import FAR, NEAR, cover, paint
from sayso.models.body import solid_of

CREASE = np.radians(40)  # faces that meet at a sharper angle are not shaded as one


@dataclass(frozen=True)
class Light:
    direction: tuple[float, ...] = (-0.35, 0.3, 1.0)
    colour: tuple[float, ...] = (1.0, 1.0, 1.0)
    ambient: float = 0.58
    diffuse: float = 0.45

    @staticmethod
    def random(rng: np.random.Generator) -> "Light":
        return Light(
            direction=(*rng.uniform(-0.7, 0.7, 2), 1.0),
            colour=tuple(rng.uniform(0.9, 1.0, 3)),
            ambient=rng.uniform(0.5, 0.62),
            diffuse=rng.uniform(0.38, 0.5),
        )


@dataclass(frozen=True, eq=False)
class Skin:
    vertices: Array
    faces: Array
    normals: Array
    uv: Array
    texture: Array

    @staticmethod
    def of(model: Model, origin: ArrayLike = 0.0) -> "Skin":
        faces = np.array(model.faces, np.int32, order="C")
        return Skin(model.vertices - origin, faces, model.normals, model.uv, np.array(model.texture))

    @staticmethod
    def of_mesh(mesh: trimesh.Trimesh, colour: Sequence[float] | None) -> "Skin":
        """In its own colours, unless one is given."""
        uv, image = looks_of(mesh) if colour is None else (np.zeros((len(mesh.vertices), 2)), None)
        texture = np.array(image) if colour is None else np.rint(255 * np.array([[colour[:3]]])).astype(np.uint8)
        faces = np.array(mesh.faces, np.int32, order="C")
        return Skin(np.array(mesh.vertices), faces, np.array(mesh.vertex_normals), uv, texture)

    @staticmethod
    def box(size: ArrayLike, colour: Sequence[float]) -> "Skin":
        return Skin.of_mesh(trimesh.graph.smooth_shade(trimesh.creation.box(size), CREASE, None), colour)

    @cached_property
    def corners(self) -> Array:
        return np.asarray(trimesh.bounds.corners([self.vertices.min(axis=0), self.vertices.max(axis=0)]))


Snapshot = list[tuple[Skin, Array]]  # each skin, with its pose in the world


def render(snapshot: Snapshot, camera: CameraSpec, T_world_camera: Array, light: Light) -> tuple[Array, Array]:
    """Exact colour, and depth in metres with 0 where nothing is hit."""
    size, (width, height) = (camera.height, camera.width), (camera.width, camera.height)
    nearness, owners = np.full(size, 1 / FAR, np.float32), np.full((*size, 2), -1, np.int32)
    lens, drawn = camera.matrix @ np.linalg.inv(T_world_camera)[:3], []
    sides = np.array([(1, 0, 0), (0, 1, 0), (-1, 0, width), (0, -1, height), (0, 0, 1)])
    for skin, T in snapshot:
        P = lens @ T
        if ((skin.corners @ P[:, :3].T + P[:, 3]) @ sides.T > (0, 0, 0, 0, NEAR)).any(axis=0).all():
            drawn.append((skin, T, vertices := skin.vertices @ P[:, :3].T + P[:, 3]))
            cover(vertices, skin.faces, len(drawn) - 1, nearness, owners)
    rgb, towards = np.full((*size, 3), 255, np.uint8), np.divide(light.direction, np.linalg.norm(light.direction))
    shades = np.array([np.full(3, light.ambient), np.multiply(light.diffuse, light.colour)])
    for part in np.flatnonzero(np.bincount(owners[..., 0].ravel() + 1)[1:]).tolist():
        skin, T, vertices = drawn[part]
        facing = np.column_stack([skin.uv, skin.normals @ (towards @ T[:3, :3])])
        paint(vertices, skin.faces, facing, skin.texture, shades, part, owners, rgb)
    return rgb, (owners[..., 0] >= 0) / nearness


def described_skins(robot: Element) -> Iterator[tuple[str, Skin, Array]]:
    """A URDF's visuals, each with its link's name and its pose in that link. Its meshes have whole paths."""
    colours = {
        each.get("name"): tuple(numbers(each.find("color"), "rgba"))
        for each in robot.iter("material")
        if each.find("color") is not None
    }
    for link in robot.findall("link"):
        for visual in link.findall("visual"):
            material = visual.find("material")
            colour = colours.get("" if material is None else material.get("name"), (0.8, 0.8, 0.8))
            for skin in (skin for shape in visual.iterfind("geometry/*") for skin in _skins(shape, colour)):
                yield link.attrib["name"], skin, origin_of(visual)


def _skins(shape: Element, colour: tuple[float, ...]) -> list[Skin]:
    if shape.tag == "mesh":
        return _from_file(Path(shape.attrib["filename"]), tuple(numbers(shape, "scale", "1 1 1")), colour)
    return [Skin.of_mesh(trimesh.graph.smooth_shade(solid_of(shape), CREASE, None), colour)]


@lru_cache(maxsize=128)
def _from_file(path: Path, scale: tuple[float, ...], colour: tuple[float, ...]) -> list[Skin]:
    meshes = [mesh.apply_scale(scale) for mesh in trimesh.load_scene(path, process=False).dump()]
    images = [getattr(getattr(mesh.visual, "material", None), "image", None) for mesh in meshes]
    return [
        Skin.of_mesh(mesh, None if image and image.width > 2 else colour)  # trimesh makes up a tiny one
        for mesh, image in zip(meshes, images, strict=True)
    ]
