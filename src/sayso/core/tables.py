"""The files of tables that users write, and the kinds of value in them."""

import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from sayso.core.colours import PAINTS
from sayso.core.errors import BadInput, unknown

MAX_BYTES = 1_000_000
Model = TypeVar("Model", bound=BaseModel)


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


def text_of(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path} is over the limit of {MAX_BYTES // 10**6} MB")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text (at byte {error.start}): save it as UTF-8") from error
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error


def table_of(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text_of(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path}: {error}") from error


def validated(model: type[Model], table: object, source: Path | str, context: object = None) -> Model:
    try:
        return model.model_validate(table, context=context)
    except ValidationError as error:
        first = error.errors()[0]
        where = [f"entry {part + 1}" if isinstance(part, int) else part for part in first["loc"]]
        raise BadInput(": ".join([str(source), *where, problem_in(first)])) from error


def problem_in(error: Mapping[str, Any]) -> str:
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    return "is missing" if error["type"] == "missing" else f"{error['msg'].lower()}, not {error['input']!r:.80}"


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
