"""The messages between a client and a server. `docs/protocol.md` is the reference."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

import msgpack
import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from sayso.core.geometry import Array
from sayso.core.robot import Command, Frame

VERSION = 1
PORT = 8750
MAX_REQUEST, MAX_REPLY = 256 * 1024, 256 * 1024**2  # bytes
DEPTH_UNIT = 0.00025  # m
Record = TypeVar("Record")


class Request(BaseModel):
    model_config = ConfigDict(strict=True)
    id: int


class Hello(Request):
    op: Literal["hello"]
    version: int


class Signal(Request):
    op: Literal["beat", "stop", "emergency", "reset"]


class Fetch(Request):
    op: Literal["file"]
    name: str


class Observe(Request):
    op: Literal["observe"]
    sensors: Annotated[list[str], Field(max_length=16)]


class Play(Request):
    op: Literal["command"]
    seq: int
    epoch: int
    basis: float
    joints: list[list[float]]
    opening: list[float]
    drive: list[float] | None = None
    posture: list[float] | None = None
    more: bool = False

    def command(self) -> Command:
        """Raises `ValueError` for rows of unequal length."""
        drive, posture = (None if each is None else np.array(each) for each in (self.drive, self.posture))
        return Command(np.array(self.joints), np.array(self.opening), drive, posture, self.more)


Message = Hello | Signal | Fetch | Observe | Play
_REQUESTS: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="op")])


def request_in(message: bytes | str) -> Message:
    """Raises `ValueError` for anything else."""
    if isinstance(message, str):
        raise ValueError("a message must be binary")
    return _REQUESTS.validate_python(msgpack.unpackb(message))


def packed(message: Mapping[str, Any]) -> bytes:
    return bytes(msgpack.packb(message, default=_plain))


def _plain(value: Any) -> Any:
    if isinstance(value, Frame):
        height, width = value.depth.shape
        steps = value.depth * np.float32(1 / DEPTH_UNIT) + np.float32(0.5)
        steps[~(steps < 2**16)] = 0
        depth = steps.astype("<u2").data if steps.max() >= 1 else None
        rgb = np.ascontiguousarray(value.rgb).data
        return {"time": value.time, "width": width, "height": height, "rgb": rgb, "depth": depth}
    if is_dataclass(value):
        return {part.name: getattr(value, part.name) for part in fields(value)}
    return value.name if isinstance(value, Path) else value.tolist()


def record(kind: type[Record], plain: Any) -> Record:
    """One of this project's dataclasses, from the map that `packed` made of it."""
    if kind is Frame:
        size = plain["height"], plain["width"]
        steps = np.frombuffer(plain["depth"], "<u2") if plain["depth"] else np.zeros(size, np.uint16)
        rgb = np.frombuffer(plain["rgb"], np.uint8).reshape(*size, 3).copy()
        return cast(Record, Frame(plain["time"], rgb, steps.reshape(size) * np.float32(DEPTH_UNIT)))
    return kind(**{name: _value(hint, plain[name]) for name, hint in _hints(kind).items()})  # type: ignore[arg-type]


_hints = cache(get_type_hints)


def _value(hint: Any, plain: Any) -> Any:
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return None if plain is None else _value(next(part for part in parts if part is not NoneType), plain)
    if hint == Array:
        return np.array(plain, float)
    if origin is tuple:
        return tuple(_value(parts[0], each) for each in plain)
    if origin is Mapping:
        return {name: _value(parts[1], each) for name, each in plain.items()}
    return record(hint, plain) if isinstance(hint, type) and is_dataclass(hint) else hint(plain)
