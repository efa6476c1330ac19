"""A request in a scene that is given in words: one line of a cases file."""

import json
from collections import Counter
from typing import Annotated, Any, Self

from pydantic import BaseModel, StringConstraints, ValidationError, field_validator, model_validator

from sayso.core.errors import BadInput, unknown
from sayso.core.requests import checked
from sayso.core.scene import USER

GRIPPER = "gripper"
LONGEST_LINE = 1_000_000  # bytes
MOST_THINGS = 2000  # places included

Name = Annotated[str, StringConstraints(pattern=r"\S", max_length=300)]


def plain(name: str) -> str:
    """What is left of a name without the differences that do not matter."""
    return " ".join(name.casefold().replace("_", " ").split())


class Case(BaseModel, frozen=True, strict=True):
    request: str
    places: dict[Name, list[Name]]
    at: str = USER

    @field_validator("request")
    @classmethod
    def _usable(cls, request: str) -> str:
        return checked(request)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = [plain(place) for place in self.places]
        _refuse_repeats(names)
        if plain(self.at) not in {*names, USER} - {GRIPPER}:
            raise BadInput(f"at: {unknown('place', self.at, (name for name in self.places if plain(name) != GRIPPER))}")
        if any(len(things) > 1 and plain(place) == GRIPPER for place, things in self.places.items()):
            raise BadInput("the gripper can hold only one thing")
        if (count := len(names) + sum(map(len, self.places.values()))) > MOST_THINGS:
            raise BadInput(f"it has {count} things and places, and the limit is {MOST_THINGS}")
        return self


def read_case(line: bytes) -> Case:
    if len(line) > LONGEST_LINE:
        raise BadInput(f"it is longer than the limit of {LONGEST_LINE} bytes")
    try:
        fields = json.loads(line.decode("utf-8-sig"), object_pairs_hook=_object)
    except UnicodeDecodeError as error:
        raise BadInput("it is not UTF-8: save the file in that encoding") from error
    except json.JSONDecodeError as error:
        raise BadInput(f"it is not JSON ({error.msg} at column {error.colno}); a case takes one whole line") from error
    except (RecursionError, ValueError) as error:
        raise BadInput(str(error)) from error
    if not isinstance(fields, dict):
        raise BadInput('it must be a JSON object with "request" and "places"')
    try:
        return Case.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first.get("ctx", {}).get("error")
        raise BadInput(str(cause or f"{'.'.join(map(str, first['loc']))[:100]}: {first['msg'].lower()}")) from error


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _refuse_repeats([key for key, _ in pairs])
    return dict(pairs)


def _refuse_repeats(names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise BadInput(f"{repeated[0]!r} is given twice")
