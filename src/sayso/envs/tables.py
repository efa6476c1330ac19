"""The kinds of value in a world file's tables."""

from collections.abc import Collection
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from sayso.core.colours import PAINTS
from sayso.core.errors import unknown


class Table(BaseModel):
    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return table


def choice(kind: str, value: str, choices: Collection[str]) -> str:
    if value.strip().lower() not in choices:
        raise ValueError(unknown(kind, value, choices))
    return value.strip().lower()


def _paint(color: Any) -> Any:
    if isinstance(color, str):
        return PAINTS[choice("colour", color, PAINTS)]
    listed = isinstance(color, list | tuple) and len(color) == 3
    if listed and all(isinstance(part, int | float) and 0 <= part <= 1 for part in color):
        return color
    raise ValueError(f"{color!r} is not a colour: give [red, green, blue], each from 0 to 1, or a name")


def _two_numbers(position: Any) -> Any:
    if not isinstance(position, list | tuple) or len(position) != 2:
        raise ValueError(f"{position!r} is not a position: give [x, y] in metres")
    return position


Name = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
Number = Annotated[float, Field(allow_inf_nan=False, strict=True)]
Paint = Annotated[tuple[Number, Number, Number], BeforeValidator(_paint)]
Position = Annotated[tuple[Number, Number], BeforeValidator(_two_numbers)]
