"""What the agent tells its listeners, and its caller. `docs/records.md` lists the events."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from sayso.core.geometry import Array

Status = Literal["done", "failed", "asked", "refused"]
Stage = Literal["say", "ground", "can", "do", "check", "stop", "halt"]


@dataclass(frozen=True)
class Result:
    status: Status
    reply: str
    stage: Stage | None = None  # where a request that is not done ended


@dataclass(frozen=True, eq=False)
class Event:
    kind: str
    time: float  # on the robot's clock
    data: Mapping[str, Any]  # plain JSON values
    pictures: Mapping[str, Array] = field(default_factory=dict)  # by camera


Listener = Callable[[Event], None]
