"""A travelling robot's senses, joined into a map of the floor, the furniture and the things on it."""

import cv2
import numpy as np

from sayso.core.floor_map import Bearings
from sayso.core.geometry import Array, flat_pose, from_place, length, to_place
from sayso.core.robot import BaseSpec, BaseState, CameraSpec, Observation
from sayso.perception import scans
from sayso.perception.belongings import Item, Sighting, in_plain_view, mark_searched, sightings
from sayso.perception.clouds import View
from sayso.perception.furnishings import Piece, find_pieces, portray
from sayso.perception.heights import RANGE, add_heights
from sayso.perception.portraits import cut_out

SAME_SPOT = 0.11  # m: a sighting this near to a known thing is that thing


class Surveyor:
    def __init__(self, base: BaseSpec) -> None:
        self.bearings = Bearings()
        self.pieces: dict[int, Piece] = {}
        self.items: dict[int, Item] = {}
        self.last_id = 0
        self.trail: list[Array] = []
        self.views: dict[str, View] = {}  # the last from each camera
        self.boxes: dict[int, tuple[Array, Array]] = {}  # of the things in the narrow camera's
        self.time = 0.0
        self._base = base
        self._last: BaseState | None = None

    def news(self, all_furniture: bool) -> list[Piece | Item]:
        """What it has a picture of, and has not named from one as good. Furniture that has a name can often wait."""
        pieces = (piece for piece in self.pieces.values() if all_furniture or piece.portrait.looks is None)
        found: list[Piece | Item] = [*pieces, *self.items.values()]
        return [each for each in found if each.portrait.due]

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def resume(self, place: Array, state: BaseState) -> None:
        """Go on from a place in a map that was loaded."""
        self.bearings.place, self._last, self.trail = place, state, []

    def take_in(self, observation: Observation) -> None:
        assert observation.base
        self.time = observation.time
        self._follow(observation.base)
        if self._base.wide.name in observation.frames:
            view = self._view(self._base.wide, observation, 3)
            add_heights(self.bearings, view, self._base.radius)
            self.pieces = find_pieces(self.bearings.floor, self.pieces, self.new_id)
            for piece in self._nearby():
                portray(piece, view)
            self.bearings.curios = [piece.xy for piece in self._nearby() if not piece.shown_whole]
        if self._base.narrow.name in observation.frames:
            self._search(self._view(self._base.narrow, observation, 5))

    def _follow(self, state: BaseState) -> None:
        """The wheels say how far it went, the gyroscope how far it turned, and the lidar where they were wrong."""
        bearings, last, self._last = self.bearings, self._last or state, state
        step = to_place(last.odometry, state.odometry[:2])
        bearings.place = np.append(from_place(bearings.place, step), bearings.place[2] + state.heading - last.heading)
        if state.scan is not None:
            points = scans.echoes(state.scan)
            bearings.place = scans.matched(bearings.floor, points, bearings.place)
            placed = from_place(bearings.place, points)
            bearings.echoes, bearings.movers = (
                placed[np.isfinite(placed[:, 0])],
                placed[scans.moving(bearings.floor, placed)],
            )
            scans.add_scan(bearings.floor, state.scan, bearings.place, bearings.movers)
        if not self.trail or length(self.trail[-1] - bearings.place[:2]) > 0.1:
            self.trail.append(bearings.place[:2].copy())

    def _view(self, camera: CameraSpec, observation: Observation, smoothing: int) -> View:
        assert observation.base
        frame = observation.frames[camera.name]
        T = flat_pose(self.bearings.place) @ self._base.T_floor_head(observation.base.posture) @ camera.T_link_camera
        self.views[camera.name] = View(camera, T, frame.rgb, cv2.medianBlur(frame.depth, smoothing))
        return self.views[camera.name]

    def _nearby(self) -> list[Piece]:
        return [piece for piece in self.pieces.values() if length(piece.xy - self.bearings.place[:2]) < RANGE + 1]

    def _search(self, view: View) -> None:
        self.boxes = {}
        for sighting in (each for piece in self._nearby() for each in sightings(piece, view)):
            self._note(sighting, view)
        for item in [item for item in self.items.values() if item.id not in self.boxes and item.inside is None]:
            around = item.centre + 0.006 * np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
            crowded = any(length(self.items[id].centre - item.centre) < 2 * SAME_SPOT - 0.06 for id in self.boxes)
            if in_plain_view(around, view, 0.0).all() and not crowded:
                del self.items[item.id]
        mark_searched(self.bearings.floor, view)

    def _note(self, sighting: Sighting, view: View) -> None:
        unseen = (item for item in self.items.values() if item.id not in self.boxes and item.inside is None)
        item = min(unseen, key=lambda item: length(item.centre - sighting.centre), default=None)
        if item is None or length(item.centre - sighting.centre) > SAME_SPOT:
            item = Item(self.new_id(), sighting.centre, sighting.width, sighting.palette, self.time)
        worth = 1 / length(sighting.centre - view.T_base_camera[:3, 3])
        if item.time == -np.inf:  # what stands there now need not be what the saved map holds
            item.portrait.discount(0.0)
        if worth > 0.9 * item.portrait.worth:
            item.centre, item.width, item.palette = sighting.centre, sighting.width, sighting.palette
        item.portrait.offer(worth, lambda: cut_out(view.rgb, *sighting.box, 1.3))
        item.time, self.items[item.id], self.boxes[item.id] = self.time, item, sighting.box
