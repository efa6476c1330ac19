"""Where to point the head: along the way, at surfaces that it has not searched, and into what it has not seen."""

from dataclasses import dataclass

import numpy as np

from sayso.core.floor_map import Bearings, FloorMap, widened
from sayso.core.geometry import Array, bearing, from_place, length, wrapped
from sayso.core.robot import BaseSpec, CameraSpec

LEVEL = 0.5  # rad: the wide camera's tilt, which keeps the horizon in its picture
SIGHT, CLOSE_SIGHT = 3.0, 2.5  # m along the floor, for furniture and for small things
RAYS = np.array([(np.cos(angle), np.sin(angle)) for angle in np.radians(np.arange(0, 360, 6))])
STRIDES = np.arange(0.45, SIGHT, 0.1)
PATCHES = STRIDES * 0.1 * 2 * np.pi / len(RAYS)  # m² that each point of a ray stands for
WORTH_A_GLANCE = 0.35  # m² of floor
SHY = 0.4  # m: a surface that it failed to see is tried again from this far away


@dataclass(frozen=True, eq=False)
class Glance:
    camera: CameraSpec
    point: Array  # x, y and, for the narrow camera, z

    def angles(self, base: BaseSpec, place: Array) -> Array:
        """The head's pan and tilt."""
        offset = self.point[:2] - from_place(place, base.head[:2])
        tilt = np.arctan2(base.head[2] - self.point[2], length(offset)) if len(self.point) > 2 else LEVEL
        return np.array([wrapped(bearing(offset) - place[2]), np.clip(tilt, base.lower[2], base.upper[2])])


def unseen(floor: FloorMap, walls: Array) -> Array:
    """What a sight of each cell is worth. The floor before a solid that only the lidar has met counts for more."""
    unmeasured = (floor.odds > 0) & ~widened(floor.heights > 0, 2)
    return np.asarray(
        (~floor.looked * np.where(floor.odds < 0, np.float32(0.5), 1) + np.float32(3) * widened(unmeasured, 4)) * ~walls
    )


def in_sight(floor: FloorMap, spots: Array, walls: Array) -> tuple[tuple[Array, Array], Array]:
    """The cells along each ray from each spot, and which of them no wall hides."""
    cells = floor.grid.index(
        spots[:, None, None].astype(np.float32) + (RAYS[:, None] * STRIDES[:, None]).astype(np.float32)
    )
    return cells, ~np.logical_or.accumulate(walls[cells], axis=2)


class Gaze:
    def __init__(self, base: BaseSpec, bearings: Bearings) -> None:
        self._base, self._bearings = base, bearings
        self._tried: list[tuple[Glance, Array]] = []  # with where it stood
        self.searching = True

    def along(self, way: Array) -> Glance | None:
        """At the first stretch of the way that it has not seen."""
        floor, ahead = self._bearings.floor, way[:45]
        ahead = ahead[np.linalg.norm(ahead - self._bearings.place[:2], axis=1) > 0.75]
        unseen = ahead[~floor.seen[floor.grid.index(ahead)]]
        glance = Glance(self._base.wide, unseen[0]) if len(unseen) else None
        return glance if glance and self._fresh(glance, 0.25) else None

    def around(self, pan: float) -> Glance | None:
        """The best glance from here, if any is worth taking. `pan` is where the head points now."""
        floor, place = self._bearings.floor, self._bearings.place
        eye = from_place(place, self._base.head[:2])
        nearby = floor.part(eye, SIGHT + 0.1)
        opaque = nearby.walls
        cells, visible = in_sight(nearby, eye[None], walls := widened(opaque, 1))
        unlooked = (visible * unseen(nearby, walls)[cells])[0] @ PATCHES
        gains = np.sum([np.roll(unlooked, by) for by in range(-5, 6)], axis=0)
        turns = np.abs((np.arctan2(RAYS[:, 1], RAYS[:, 0]) - place[2] + np.pi) % (2 * np.pi) - np.pi - pan)
        for ray in np.argsort(-gains / (2 + turns))[:20]:
            glance = Glance(self._base.wide, eye + SIGHT * RAYS[ray])
            if gains[ray] > WORTH_A_GLANCE and self._fresh(glance, SHY):
                return glance
        if not self.searching:
            return None
        for glance in (Glance(self._base.wide, xy) for xy in self._bearings.curios):
            hidden = opaque[nearby.grid.index(np.linspace(eye, glance.point, 60)[:45])].any()
            if 1.2 < length(glance.point - eye) < SIGHT and not hidden and self._fresh(glance, 2 * SHY):
                return glance
        for point, within in self._bearings.riddles:
            glance = Glance(self._base.narrow, point)
            if length(point - np.append(eye, self._base.head[2])) < within and self._fresh(glance, 2 * SHY):
                return glance
        return self._at_surface(eye, pan)

    def taken(self, glance: Glance) -> None:
        self._tried = [*self._tried[-40:], (glance, self._bearings.place[:2].copy())]

    def _at_surface(self, eye: Array, pan: float) -> Glance | None:
        floor, place = self._bearings.floor.part(eye, CLOSE_SIGHT), self._bearings.place
        wanted = floor.surfaces & ~floor.searched
        points = np.column_stack([floor.grid.points(wanted), floor.heights[wanted]])
        points = points[np.linalg.norm(points[:, :2] - eye, axis=1) < CLOSE_SIGHT]
        lines = np.linspace(np.broadcast_to(eye, points[:, :2].shape), points[:, :2], 40)[:-3]
        points = points[~floor.walls[floor.grid.index(lines)].any(axis=0)]
        if len(points) < 4:
            return None
        offsets = points[:, :2] - eye
        pans = (np.arctan2(offsets[:, 1], offsets[:, 0]) - place[2] + np.pi) % (2 * np.pi) - np.pi
        tilts = np.arctan2(self._base.head[2] - points[:, 2], np.linalg.norm(offsets, axis=1))
        camera, step = self._base.narrow, 1 + len(points) // 150
        framed = (np.abs(pans[::step, None] - pans) < 0.8 * camera.cx / camera.fx) & (
            np.abs(tilts[::step, None] - tilts) < 0.7 * camera.cy / camera.fy
        )
        counts = framed.sum(axis=1)
        for index in np.argsort(-counts / (3 + np.abs(pans[::step] - pan)))[:30]:
            glance = Glance(camera, points[index * step] + (0, 0, 0.03))
            if counts[index] >= 4 and self._fresh(glance, SHY):
                return glance
        return None

    def _fresh(self, glance: Glance, moved: float) -> bool:
        here, alike = self._bearings.place[:2], 0.5 if glance.camera is self._base.wide else 0.15
        return not any(
            old.camera is glance.camera and length(stood - here) < moved and length(old.point - glance.point) < alike
            for old, stood in self._tried
        )
