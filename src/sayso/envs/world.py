"""What a world holds, and the world file that says so. `docs/worlds.md` is the reference."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from sayso.core.errors import BadInput
from sayso.core.robot import Area
from sayso.core.tables import Name, Number, Paint, Position, Table, choice, problem_in, table_of
from sayso.envs import shapes
from sayso.envs.floor_plan import FloorPlan
from sayso.envs.meshes import Model, read_mesh

WORK_AREA = Area(x=(0.30, 0.70), y=(-0.30, 0.30))
TABLE = Area(x=(-0.25, 0.90), y=(-0.50, 0.50))
BASE = Area(x=(-0.25, 0.14), y=(-0.14, 0.14))  # where the robot stands
LAYOUTS = ("tabletop", "home")
FORMAT = 1
MAX_OBJECTS = 100
_ENTRIES = {"objects": "object", "rooms": "room", "doors": "door", "furniture": "furniture", "people": "person"}


class WorldObject(Table):
    id: Name
    shape: str | None = None
    mesh: str | None = None
    color: Paint | None = None
    position: Position
    yaw: Number = 0.0
    mass: Annotated[Number, Field(ge=0.001, le=50)] | None = None
    scale: Annotated[Number, Field(gt=0)] = 1.0
    up: Literal["y", "z"] = "z"

    @field_validator("shape")
    @classmethod
    def _built_in(cls, shape: str | None) -> str | None:
        return None if shape is None else choice("shape", shape, shapes.SHAPES)

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if (self.shape is None) == (self.mesh is None):
            raise ValueError(f"give either a mesh or a shape, one of: {', '.join(shapes.SHAPES)}")
        if self.shape and (self.scale != 1 or self.up != "z"):
            raise ValueError("scale and up are for meshes; a built-in shape takes neither")
        return self

    def model(self) -> Model:
        if self.shape:
            return shapes.build(self.shape, self.color)
        model = read_mesh(Path(str(self.mesh)), self.scale, self.up, needs_looks=self.color is None)
        return model.painted(self.color) if self.color else model


class World(FloorPlan):
    version: int = FORMAT
    layout: str = "tabletop"
    objects: Annotated[tuple[WorldObject, ...], Field(max_length=MAX_OBJECTS)] = ()

    @field_validator("version")
    @classmethod
    def _readable(cls, version: int) -> int:
        if version != FORMAT:
            raise ValueError(f"this sayso reads world files of version {FORMAT}, not {version}")
        return version

    @field_validator("layout")
    @classmethod
    def _built_in(cls, layout: str) -> str:
        return choice("layout", layout, LAYOUTS)

    @model_validator(mode="after")
    def _distinct_ids(self) -> Self:
        for name, count in Counter(
            item.id for group in (self.objects, self.furniture, self.people) for item in group
        ).items():
            if count > 1:
                raise ValueError(f"two objects have the id {name!r}")
        return self

    @model_validator(mode="after")
    def _laid_out(self) -> Self:
        if self.layout == "home":
            self.check()
        elif extra := sorted(self.model_fields_set & set(FloorPlan.model_fields)):
            raise ValueError(f'{extra[0]} is for a home: add layout = "home" at the top')
        for number, item in enumerate(self.objects, 1):
            if problem := (self.misplaced if self.layout == "home" else _off_table)(item.position):
                raise ValueError(f"object {number} ({item.id!r}): position: {list(item.position)} is {problem}")
        return self


def _off_table(position: tuple[float, float]) -> str | None:
    x, y = position
    if not (TABLE.x[0] <= x <= TABLE.x[1] and TABLE.y[0] <= y <= TABLE.y[1]):
        return f"off the table, which spans x {TABLE.x[0]} to {TABLE.x[1]} and y {TABLE.y[0]} to {TABLE.y[1]} metres"
    if x < BASE.x[1] and abs(y) < BASE.y[1]:
        return f"where the robot stands: x must be at least {BASE.x[1]} there"
    return None


def read_world(path: Path) -> World:
    """The file's world, with each mesh found and read."""
    if not (table := table_of(path)):
        raise BadInput(f'{path} is empty: a world file has layout = "tabletop" and its [[objects]]')
    try:
        world = World.model_validate(table)
    except ValidationError as error:
        raise BadInput(f"{path}: {_explain(error.errors()[0], table)}") from error
    objects = tuple(
        item.model_copy(update={"mesh": str(path.resolve().parent / item.mesh.replace("\\", "/"))})
        if item.mesh
        else item
        for item in world.objects
    )
    for item in objects:
        try:
            item.model()
        except BadInput as error:
            raise BadInput(f"{path}: object {item.id!r}: {error}") from error
    return world.model_copy(update={"objects": objects})


def _explain(error: Mapping[str, Any], table: dict[str, Any]) -> str:
    where = list(error["loc"])
    if where and where[0] in _ENTRIES:
        if len(where) == 1:
            most = World.model_fields[where[0]].metadata[0].max_length
            return f"{where[0]} must be [[{where[0]}]] tables, at most {most} of them"
        entry = table[where[0]][where[1]]
        name = f" ({entry['id']!r})" if isinstance(entry, dict) and "id" in entry else ""
        where = [f"{_ENTRIES[where[0]]} {where[1] + 1}{name}", *where[2:3]]
    return ": ".join([*map(str, where), problem_in(error)])
