"""What in the semantic map a noun means, and where to search for it."""

from functools import lru_cache

import numpy as np

from sayso.core.geometry import Array
from sayso.core.scene import USER, Thing
from sayso.models.knowledge import knowledge, usual_rooms
from sayso.perception.atlas import ROOM, Atlas
from sayso.perception.vocabulary import vocabulary

A_PLACE = 0.6  # a noun that fits some name of furniture or of a room this well is not that of a small thing
LIKELIEST = 0.6  # furniture is at least this likely to be what its best name says
DOUBT = 0.85  # the most that a thing whose name is unclear fits any noun
SEAT, LUMPY, UNUSUAL = 0.62, 0.25, 0.15  # a flat part this low, with a back this much higher, seldom has things on it
UNLIKELY, UNNAMED = 0.25, 0.6  # the worth of searching the least likely place, and a room that has no name yet


class Finder:
    def __init__(self, atlas: Atlas) -> None:
        self._atlas, self._things, self._rooms = atlas, vocabulary("things"), vocabulary("rooms")
        self._as_places = lru_cache(256)(self._places_for)

    def match(self, noun: str, things: list[Thing], prior: Array) -> Array:
        """A place fits as its likely names do. A small thing is scored against the noun itself."""
        if noun == USER:
            return np.array([thing.noun == USER for thing in things], float)
        as_room, as_furniture = self._as_places(noun)
        fits, surveyor = np.zeros(len(things)), self._atlas.surveyor
        for index, thing in enumerate(things):
            if thing.id in self._atlas.rooms:
                name = self._atlas.rooms[thing.id].name
                fits[index] = noun == ROOM or (name != ROOM and as_room[self._rooms.nouns.index(name)])
            elif thing.id in surveyor.pieces:
                kinds = self._atlas.kinds(surveyor.pieces[thing.id])
                fits[index] = max(kinds @ as_furniture, LIKELIEST * as_furniture[kinds.argmax()] * kinds.any())
        items = {**surveyor.items, **({self._atlas.held.id: self._atlas.held} if self._atlas.held else {})}
        if not self.is_place(noun) and (small := [index for index, thing in enumerate(things) if thing.id in items]):
            looks = [items[things[index].id].portrait.looks for index in small]
            fits[small] = self._things.match(noun, looks, prior[small])
            fits[small] *= [DOUBT if self._atlas.unclear(items[things[index].id]) else 1 for index in small]
        return fits

    def is_place(self, noun: str) -> bool:
        return noun == USER or any(map(np.any, self._as_places(noun)))

    def odds(self, noun: str, within: tuple[int, ...]) -> tuple[Array, Array]:
        """For each cell, the worth of looking over its floor and its surface. The LLM knows where things are kept."""
        floor = self._atlas.surveyor.bearings.floor
        by_room, by_piece = (
            np.full(self._atlas.surveyor.last_id + 1, 0.0 if within else UNNAMED),
            np.zeros(self._atlas.surveyor.last_id + 1),
        )
        usual = {} if within or noun == USER else usual_rooms(noun, tuple(self._rooms.nouns))
        for room in self._atlas.rooms.values():
            likelihood = UNLIKELY + (1 - UNLIKELY) * usual[room.name] if room.name in usual else UNNAMED
            by_room[room.id] = room.id in within if within else likelihood
        of_floor = by_room[self._atlas.rooms_at(floor.grid.points(np.ones(floor.grid.shape, bool)))]
        for piece in () if self.is_place(noun) else self._atlas.surveyor.pieces.values():
            seat = piece.level is not None and piece.level < SEAT and piece.top > piece.level + LUMPY
            by_piece[piece.id] = max(
                piece.id in within, by_room[self._atlas.room_at(piece.xy) or 0] * (UNUSUAL if seat else 1)
            )
        return of_floor.reshape(floor.grid.shape), by_piece[floor.owners]

    def _places_for(self, noun: str) -> tuple[Array, Array]:
        """How well the noun fits each name of a room and of furniture. It is taken for one, the other or neither."""
        small = noun in self._things.nouns or Thing.noun in noun.split()
        fits = knowledge().fits(noun, self._rooms.nouns + self._atlas.furniture) * (not small)
        rooms, furniture = np.split(
            fits / max(fits.max(), A_PLACE) * (fits > max(A_PLACE, 0.8 * fits.max())), [len(self._rooms.nouns)]
        )
        return (rooms, 0 * furniture) if rooms.max() > furniture.max() else (0 * rooms, furniture)
