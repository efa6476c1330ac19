"""The semantic map: rooms, furniture and things, named by the vision-language model, as a `Scene`."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage
from scipy.special import softmax

from sayso.core.floor_map import TALL, widened
from sayso.core.geometry import Array, length, to_place
from sayso.core.grids import distance_from
from sayso.core.robot import Area
from sayso.core.scene import USER, Grip, Scene, Thing, depth_inside
from sayso.models.vision import vision_model
from sayso.perception.belongings import Item
from sayso.perception.furnishings import Piece
from sayso.perception.map_picture import Label
from sayso.perception.rooms import divide
from sayso.perception.surveyor import Surveyor
from sayso.perception.vocabulary import noun_lists, vocabulary

PERSON, WALL, ROOM = "person", "wall", "room"  # among the names of furniture; and a room with none in it
CLEAR, CLOSER = 0.7, 0.65  # a thing that is named less surely is looked at again from this share of the distance
FAINT = -7.0  # logits: so is one that no name fits better than this
LIDDED = 5.0  # logits against the name of something open, for a piece whose top is closed
SURE = 0.9  # furniture that is named this surely is not looked at again
EXPLORED, TELLING = 0.92, -6.5  # a room is named once this much is seen, or a picture fits with this logit


@dataclass(frozen=True, eq=False)
class Room:
    id: int
    heart: Array  # the spot that is furthest from its walls
    name: str


class Atlas:
    def __init__(self, surveyor: Surveyor, work_area: Area) -> None:
        self.surveyor, self._work_area = surveyor, work_area
        self._things, self._low, self._tall, self._rooms = map(vocabulary, ("things", "furniture", "tall", "rooms"))
        self.furniture = self._low.nouns + self._tall.nouns
        self._open = np.isin(self._low.nouns, noun_lists()["open"])
        self.rooms: dict[int, Room] = {}
        self._grid = surveyor.bearings.floor.grid
        self._cells = np.zeros(self._grid.shape, int)  # each cell's room
        self.held: Item | None = None
        self.at: int | None = None
        self.ajar: dict[int, bool] = {}  # the drawers that it has seen open or shut since
        self.cut_off = False  # whether its last search ended with floor that it could not get to
        self.since = 0.0  # what it saw before this may have changed
        self._spoken_at = np.zeros(2)

    def begin(self) -> None:
        """A new request: nothing counts as searched or seen until it has been again."""
        self.since, self._spoken_at = self.surveyor.time, self.surveyor.bearings.place[:2].copy()
        self.surveyor.bearings.floor.searched[:] = False
        self.at, self.ajar, self.cut_off = None, {}, False

    def update(self, all_furniture: bool = True) -> None:
        surveyor = self.surveyor
        if due := surveyor.news(all_furniture):
            pictures = [np.asarray(each.portrait.picture) for each in due]
            for each, embedding in zip(due, vision_model().embed_images(pictures), strict=True):
                each.portrait.add(embedding)
                each.portrait.settled = isinstance(each, Piece) and each.shown_whole and self.kinds(each).max() > SURE
        surveyor.bearings.riddles = [
            (item.centre, CLOSER / item.portrait.embedded)
            for item in surveyor.items.values()
            if item.portrait.looks is not None and self.unclear(item)
        ]
        self._find_rooms()

    @property
    def scene(self) -> Scene:
        """Positions are from the robot, so that the nearest thing comes first."""
        surveyor, user = self.surveyor, self.user
        searched = set(np.unique(surveyor.bearings.floor.owners[surveyor.bearings.floor.searched]).tolist())
        things = [self._thing(room.id, room.name, room.heart, None, fixture=True) for room in self.rooms.values()]
        things += [
            replace(
                self._thing(
                    piece.id, USER if piece.id == user else self.name(piece), piece.xy, self.room_at(piece.xy), True
                ),
                ajar=self.ajar.get(piece.id),
                seen=piece.id in searched,
            )
            for piece in self.pieces
        ]
        known = {thing.id for thing in things}
        for item in surveyor.items.values():
            put_in = item.inside if item.inside in known or item.inside in surveyor.items else None
            piece = self.piece_under(item)
            things.append(
                self._small(item, put_in or (piece.id if piece and piece.id in known else self.room_at(item.centre)))
            )
        grip = Grip(self._small(self.held, None), np.eye(4)) if self.held else None
        by_id = {thing.id: thing for thing in things}
        at = self.at if self.at in by_id else self.room_at(surveyor.bearings.place)
        return Scene(self._work_area, by_id, grip, at, user, described=True, home=True, cut_off=self.cut_off)

    @property
    def pieces(self) -> list[Piece]:
        return [piece for piece in self.surveyor.pieces.values() if self.name(piece) not in ("", WALL)]

    @property
    def user(self) -> int | None:
        """The person who has something to take things on, and stood nearest when the request was made."""
        people = [piece for piece in self.pieces if self.name(piece) == PERSON and piece.level]
        return min(people, key=lambda piece: length(piece.xy - self._spoken_at)).id if people else None

    def name(self, what: Piece | Item) -> str:
        if (looks := what.portrait.looks) is None:
            return ""
        return self.furniture[self.kinds(what).argmax()] if isinstance(what, Piece) else self._things.name(looks)

    def piece_under(self, item: Item) -> Piece | None:
        depths = {piece: depth_inside(piece.outline, item.centre[:2]) for piece in self.surveyor.pieces.values()}
        return max(
            (piece for piece in depths if depths[piece] > -0.2), key=lambda piece: float(depths[piece]), default=None
        )

    def room_at(self, xy: Array) -> int | None:
        return int(self.rooms_at(xy)) or None

    def rooms_at(self, xy: Array) -> Array:
        """0 for none."""
        return np.asarray(self._cells[self._grid.index(xy)])

    def labels(self) -> list[Label]:
        rooms = [("room", room.name, room.heart) for room in self.rooms.values()]
        things = [("thing", self.name(item), item.centre) for item in self.surveyor.items.values()]
        return rooms + things + [("furniture", self.name(piece), piece.xy) for piece in self.pieces]

    def unclear(self, item: Item) -> bool:
        logits = self._things.logits(item.portrait.looks) if item.portrait.looks is not None else np.array([-np.inf])
        return bool(logits.max() < FAINT or softmax(logits).max() < CLEAR)

    def kinds(self, piece: Piece) -> Array:
        """The probability of each name of furniture. Its height and its top say which of them compete."""
        kinds, tall, split = np.zeros(len(self.furniture)), piece.top > TALL, len(self._low.nouns)
        if (looks := piece.portrait.looks) is not None:
            logits = self._tall.logits(looks) if tall else self._low.logits(looks) - LIDDED * self._open * piece.solid
            kinds[slice(split, None) if tall else slice(split)] = softmax(logits)
        return kinds

    def _thing(self, id: int, name: str, xy: Array, inside: int | None, fixture: bool) -> Thing:
        return replace(Thing.called(id, name, inside, fixture), xy=to_place(self.surveyor.bearings.place, xy[:2]))

    def _small(self, item: Item, inside: int | None) -> Thing:
        thing = self._thing(item.id, self.name(item) or Thing.noun, item.centre, inside, fixture=False)
        return replace(thing, palette=item.palette, seen=item.time > self.since, beside=item.beside)

    def _find_rooms(self) -> None:
        """A room keeps its id while its heart stays in it, and is named for the pictures of its furniture."""
        floor = self.surveyor.bearings.floor
        numbers, self._grid = divide(floor), floor.grid
        earlier = {int(numbers[floor.grid.index(room.heart)]): room.id for room in reversed(self.rooms.values())}
        every = range(1, numbers.max() + 1)
        ids = [earlier.get(number) or self.surveyor.new_id() for number in every]
        named = {room.id for room in self.rooms.values() if room.name != ROOM}
        self._cells, self.rooms = np.array([0, *ids])[numbers], {}
        hearts = ndimage.maximum_position(distance_from((numbers == 0) | floor.blocked), numbers, every) if ids else []
        walls = widened(floor.walls, 4)
        for id, heart in zip(ids, hearts, strict=True):
            within = [piece for piece in self.pieces if self.room_at(piece.xy) == id and self.name(piece) != PERSON]
            logits = [self._rooms.logits(np.asarray(piece.portrait.looks)) for piece in within]
            best = np.max(logits, axis=0) if within else np.zeros(1)
            explored = floor.looked[widened(self._cells == id, 4) & (floor.odds <= 0) & ~walls].mean() > EXPLORED
            telling = explored or best.max() > TELLING or id in named
            name = self._rooms.nouns[int(best.argmax())] if within and telling else ROOM
            self.rooms[id] = Room(id, floor.grid.centres(np.array(heart)), name)
