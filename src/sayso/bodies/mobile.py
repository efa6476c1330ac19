"""An arm on a wheeled base, in a home that it maps as it goes."""

import threading
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from sayso.action.arm import Arm
from sayso.action.driver import Driver
from sayso.action.exploring import Explorer
from sayso.action.gaze import Glance
from sayso.action.stances import STANDING_BACK, Stance
from sayso.bodies.arrival import located
from sayso.bodies.bench import Bench
from sayso.bodies.drawers import Drawers
from sayso.bodies.haulage import Haulage
from sayso.bodies.trips import Trips
from sayso.core.files import check_writable
from sayso.core.geometry import Array, length
from sayso.core.grids import CELL
from sayso.core.robot import BaseSpec, Robot
from sayso.core.scene import Scene, Thing
from sayso.core.skills import Outcome, Skill
from sayso.models.captions import IMAGE_SIZE, caption_model
from sayso.perception.atlas import Atlas
from sayso.perception.finder import Finder
from sayso.perception.furnishings import Piece
from sayso.perception.map_files import load_map, save_map
from sayso.perception.map_picture import map_picture
from sayso.perception.surveyor import Surveyor

SEARCH_TIME = (150.0, 3.0)  # s for one request's searching, and more for each square metre that it has mapped
UNSEARCHED = 2.0  # m² of floor that it can see and not reach, which a search must own up to
CLOSE = 1.25  # m from the camera: a picture from this near is as good as it will get


class Mobile:
    abilities = "I can drive from room to room, find, fetch, deliver and throw away small things, and work drawers."

    def __init__(self, robot: Robot, base: BaseSpec, stopping: threading.Event, folder: Path | None) -> None:
        self._robot, self._folder, self._arm = robot, folder, Arm(robot, stopping)
        self._surveyor = Surveyor(base)
        self._adrift = folder is not None and load_map(self._surveyor, folder)
        if folder:
            check_writable(folder)
        self._driver = Driver(robot, base, self._arm, self._surveyor)
        self._atlas = Atlas(self._surveyor, robot.spec.work_area)
        self.recogniser = Finder(self._atlas)
        self._trips = Trips(self._driver, Bench(robot, self._arm, self._driver), self._atlas)
        self._explorer, self._haulage = Explorer(self._driver), Haulage(self._trips)
        edges: dict[int, tuple[Array, Array]] = {}
        self._drawers = {"open": Drawers(self._trips, True, edges), "close": Drawers(self._trips, False, edges)}
        self.skills: dict[str, Skill] = {"go": self._trips, "carry": self._haulage, **self._drawers}
        self._searched_for, self._looked_round = 0.0, False
        self._stood_back: set[int] = set()

    @property
    def scene(self) -> Scene:
        return self._atlas.scene

    @property
    def time(self) -> float:
        return self._robot.observe().time

    def begin(self) -> bool:
        if self._adrift:
            if (found := located(self._surveyor.bearings.floor, self._robot, self._driver.base, self._arm)) is None:
                return False
            self._surveyor.resume(*found)
            self._adrift = False
        self._driver.brake()
        self._atlas.begin()
        self._explorer.restart()
        self._haulage.failures.clear()
        for skill in self._drawers.values():
            skill.failures.clear()
        self._stood_back.clear()
        self._searched_for, self._looked_round = 0.0, False
        return True

    def end(self) -> None:
        if self._folder and not self._adrift and self._surveyor.bearings.floor.known.any():
            save_map(self._surveyor, self._folder)

    def look(self) -> tuple[Mapping[str, Any], Mapping[str, Array]]:
        """Each skill ends with a look of its own, so only a request's first needs the head to turn."""
        if not self._looked_round and self._trips.bench.pack_up():
            self._driver.look_round()
            self._looked_round = True
        self._atlas.update()
        surveyor, scene, narrow = self._surveyor, self.scene, self._driver.base.narrow.name
        pictures = {"map": map_picture(surveyor.bearings, surveyor.trail, self._atlas.labels())}
        pictures |= {narrow: surveyor.views[narrow].rgb} if surveyor.boxes else {}
        boxes = {id: np.concatenate(box).tolist() for id, box in surveyor.boxes.items()}
        places = {id: each.centre for id, each in surveyor.items.items()} | {
            id: each.xy for id, each in surveyor.pieces.items()
        }
        things = [
            {
                "id": thing.id,
                "name": thing.name,
                "position": (places[thing.id] if thing.id in places else self._atlas.rooms[thing.id].heart)
                .round(3)
                .tolist(),
                "inside": thing.inside,
                "boxes": {"map": None, narrow: boxes.get(thing.id)},
            }
            for thing in scene.things.values()
        ]
        held = scene.grip.thing.name if scene.grip else None
        return {"things": things, "held": held, "pose": surveyor.bearings.place.round(4).tolist()}, pictures

    def explore(self, noun: str, within: tuple[int, ...]) -> bool:
        started, area = self.time, self._surveyor.bearings.floor.known.sum() * CELL**2
        allowed = SEARCH_TIME[0] + SEARCH_TIME[1] * area - self._searched_for
        if allowed <= 0 or not self._trips.bench.pack_up():
            return False
        self._atlas.at, for_furniture = None, self.recogniser.is_place(noun)
        found = self._explorer.explore(
            partial(self.recogniser.odds, noun, within),
            lambda: bool(self._surveyor.news(for_furniture)) or self._driver.time > started + allowed,
        )
        here = self._surveyor.bearings.place[:2]
        unclear = [
            piece
            for piece in self._surveyor.pieces.values()
            if not piece.shown_whole and piece.id not in self._stood_back and for_furniture and not within
        ]
        if not found and (found := bool(unclear)):
            self._stand_back(
                min(unclear, key=lambda piece: (piece.portrait.looks is not None, length(piece.xy - here)))
            )
        self._searched_for += self.time - started
        self._atlas.cut_off = not found and self._driver.routes(bold=True).cut_off > UNSEARCHED
        self._atlas.update(for_furniture or not found)
        return found

    def go_to(self, point: Array) -> Outcome:
        self._driver.gaze.searching = False
        try:
            return self._trips.reach(point)
        finally:
            self._driver.gaze.searching = True

    def study(self, thing: Thing, from_above: bool = False) -> None:
        item = self._surveyor.items.get(thing.id)
        if item and not (thing.seen and item.portrait.embedded > 1 / CLOSE):
            self._trips.visit(thing.id)
        elif (piece := self._surveyor.pieces.get(thing.id)) and not piece.shown_whole:
            self._stand_back(piece)

    def needs_measuring(self, thing: Thing) -> bool:
        return False

    def opinion(self, question: str, thing: Thing | None) -> str:
        surveyor, base = self._surveyor, self._driver.base
        seen = thing and (surveyor.items.get(thing.id) or surveyor.pieces.get(thing.id))
        if seen and seen.portrait.picture is not None:
            picture = seen.portrait.picture
        else:
            place = surveyor.bearings.place
            self._driver.take(Glance(base.wide, place[:2] + 3 * np.array([np.cos(place[2]), np.sin(place[2])])))
            picture = surveyor.views[base.wide.name].rgb
        picture = cv2.resize(picture, (IMAGE_SIZE, IMAGE_SIZE), interpolation=cv2.INTER_CUBIC)
        return caption_model().answer(question, picture, self._arm.check_stop)

    def rest(self) -> None:
        self._driver.brake()
        self._trips.bench.pack_up()

    def halt(self) -> None:
        self._arm.halt()

    def _stand_back(self, piece: Piece) -> None:
        """For a picture of the whole of it."""
        self._stood_back.add(piece.id)
        self._trips.take(Stance(piece.xy[None], STANDING_BACK))
        self._trips.glance(piece.xy)
        self._atlas.update()
