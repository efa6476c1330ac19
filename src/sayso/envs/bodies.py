"""A world's fittings and things as PyBullet bodies, and the truth about where they are."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from sayso.core.geometry import Array
from sayso.envs.bullet import Bullet
from sayso.envs.meshes import Model
from sayso.envs.scenery import Skin
from sayso.envs.world import WorldObject

LIGHTEST = 0.015  # kg: the solver cannot keep the fingers out of anything lighter
MARGIN = 0.0002  # m: the skin that Bullet adds to a convex shape
ROLLING_FRICTION = 0.0015  # m: enough to keep a ball where it is put


@dataclass(frozen=True, eq=False)
class Body:
    bullet: Bullet
    number: int
    centre: Array  # of its bounding box, from its centre of mass, in its own frame
    radius: float

    @property
    def rotation(self) -> Rotation:
        return Rotation.from_quat(self.bullet.getBasePositionAndOrientation(self.number)[1])

    @property
    def position(self) -> Array:
        return np.asarray(self.bullet.getBasePositionAndOrientation(self.number)[0] + self.rotation.apply(self.centre))

    def move_to(self, position: Sequence[float] | Array, rotation: Rotation | None = None) -> None:
        rotation = self.rotation if rotation is None else rotation
        origin = np.asarray(position) - rotation.apply(self.centre)
        self.bullet.resetBasePositionAndOrientation(self.number, origin, rotation.as_quat())

    def gap(self, others: Sequence[int], within: float = 0.05) -> float:
        """The distance to the nearest of these bodies: negative if they overlap, and `within` at most."""
        pairs = (pair for other in others for pair in self.bullet.getClosestPoints(self.number, other, within))
        return float(min((pair[8] for pair in pairs), default=within))

    def lower_onto(self, others: Sequence[int]) -> None:
        for _ in range(400):
            if (gap := self.gap(others)) < MARGIN:
                return
            self.move_to(self.position - (0, 0, gap))


def wake_all(bullet: Bullet) -> None:
    """A body at rest sleeps, to save time. A touch wakes it, but a change made from outside does not."""
    for index in range(bullet.getNumBodies()):
        bullet.changeDynamics(bullet.getBodyUniqueId(index), -1, activationState=bullet.ACTIVATION_STATE_WAKE_UP)


def add_slab(bullet: Bullet, size: ArrayLike, centre: ArrayLike, colour: Sequence[float]) -> int:
    half = np.divide(size, 2)
    solid = bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=half)
    looks = bullet.createVisualShape(bullet.GEOM_BOX, halfExtents=half, rgbaColor=(*colour, 1))
    body: int = bullet.createMultiBody(0, solid, looks, centre)
    bullet.changeDynamics(body, -1, lateralFriction=0.8)
    bullet.dress(body, Skin.box(size, colour))
    return body


def add_floor(bullet: Bullet, height: float) -> int:
    """It cannot be seen."""
    floor: int = bullet.createMultiBody(0, bullet.createCollisionShape(bullet.GEOM_PLANE), basePosition=(0, 0, height))
    bullet.changeVisualShape(floor, -1, rgbaColor=(0, 0, 0, 0))
    return floor


@contextmanager
def shapes_of(bullet: Bullet, model: Model, origin: Array) -> Iterator[tuple[int, int]]:
    """Its collision shape and its visual one, about `origin`. That of a plain box must be its centre.

    PyBullet reads their files again when it makes a body of them, so that must be done inside the block.
    """
    hulls, size = [ConvexHull(points) for points in model.hulls], np.ptp(model.bounds, axis=0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "solid.obj").write_text(hulls_text(hulls, origin))
        if len(hulls) == 1 and hulls[0].volume > 0.999 * size.prod():  # boxes have a steadier contact of their own
            solid = bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=size / 2)
        else:
            solid = bullet.createCollisionShape(bullet.GEOM_MESH, fileName=str(folder / "solid.obj"))
        yield solid, _visual_shape(bullet, folder, model, origin) if bullet.gui else -1


def add_object(bullet: Bullet, item: WorldObject, below: Sequence[int]) -> Body:
    """Lower it onto whichever of the bodies `below` is there."""
    model = item.model()
    hulls = [ConvexHull(points) for points in model.hulls]
    balance = np.average([_centroid(hull) for hull in hulls], axis=0, weights=[hull.volume for hull in hulls])
    with shapes_of(bullet, model, balance) as shapes:
        number = bullet.createMultiBody(
            max(item.mass or model.mass, LIGHTEST), *shapes, flags=bullet.URDF_ENABLE_SLEEPING
        )
    bullet.changeDynamics(
        number, -1, lateralFriction=0.8, rollingFriction=ROLLING_FRICTION, spinningFriction=0.001,
        collisionMargin=MARGIN,
    )  # fmt: skip
    bullet.dress(number, Skin.of(model, balance))
    body = Body(bullet, number, model.bounds.mean(axis=0) - balance, model.radius)
    top = min(max(bullet.getAABB(other)[1][2] for other in below), 2.5)  # a floor's bounds have no top
    body.move_to((*item.position, top + np.ptp(model.bounds[:, 2]) / 2 + 0.005), Rotation.from_euler("z", item.yaw))
    body.lower_onto(below)
    return body


def _centroid(hull: ConvexHull) -> Array:
    inside = hull.points[hull.vertices].mean(axis=0)
    corners = hull.points[hull.simplices] - inside
    return np.asarray(inside + np.average(corners.sum(axis=1) / 4, axis=0, weights=np.abs(np.linalg.det(corners))))


def _rows(form: str, rows: Array) -> str:
    return (form + "\n") * len(rows) % tuple(rows.ravel().tolist())


def _visual_shape(bullet: Bullet, folder: Path, model: Model, origin: Array) -> int:
    model.texture.save(folder / "looks.png", compress_level=0)
    (folder / "looks.mtl").write_text("newmtl looks\nKd 1 1 1\nmap_Kd looks.png\n")
    (folder / "looks.obj").write_text(
        "mtllib looks.mtl\nusemtl looks\n"
        + _rows("v %.6f %.6f %.6f", model.vertices - origin)
        + _rows("vn %.4f %.4f %.4f", model.normals)
        + _rows("vt %.5f %.5f", model.uv)
        + _rows("f %d/%d/%d %d/%d/%d %d/%d/%d", np.repeat(model.faces + 1, 3, axis=1))
    )
    return int(bullet.createVisualShape(bullet.GEOM_MESH, fileName=str(folder / "looks.obj"), rgbaColor=(1, 1, 1, 1)))


def hulls_text(hulls: Sequence[ConvexHull], origin: Array) -> str:
    """PyBullet makes a convex piece of each named object in an OBJ file."""
    text, first = "", 1
    for hull in hulls:
        text += f"o piece{first}\n" + _rows("v %.6f %.6f %.6f", hull.points - origin)
        text += _rows("f %d %d %d", hull.simplices + first)
        first += len(hull.points)
    return text
