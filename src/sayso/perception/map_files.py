"""A map's folder: the grid as ROS's map server keeps it, and all else beside it. `docs/homes.md` gives the format."""

import io
import zipfile
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import yaml
from PIL import Image
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from sayso.core.errors import BadInput
from sayso.core.files import write_whole
from sayso.core.floor_map import LAYERS, FloorMap
from sayso.core.geometry import Array
from sayso.core.grids import CELL, Grid
from sayso.perception.belongings import Item
from sayso.perception.furnishings import Piece
from sayso.perception.portraits import Portrait
from sayso.perception.scans import SETTLED, SURE
from sayso.perception.surveyor import Surveyor

GRID, IMAGE, SEMANTICS = "map.yaml", "map.pgm", "semantics.npz"
WIDEST = 100.0  # m
MOST_BYTES = 400_000_000  # unpacked
_OCCUPIED, _UNKNOWN, _FREE = 0, 205, 254

Point = tuple[FiniteFloat, FiniteFloat]
Triple = tuple[FiniteFloat, FiniteFloat, FiniteFloat]
Id = Annotated[int, Field(gt=0, lt=10**7)]


class _RosMap(BaseModel):
    image: str
    resolution: Annotated[float, Field(ge=0.005, le=0.25)]
    origin: Triple
    negate: bool = False
    occupied_thresh: FiniteFloat = 0.65
    free_thresh: FiniteFloat = 0.196


class _Seen(BaseModel):
    id: Id
    looks: Annotated[list[FiniteFloat], Field(min_length=768, max_length=768)]
    worth: FiniteFloat

    def portrait(self) -> Portrait:
        return Portrait(None, self.worth, np.array(self.looks, np.float32), self.worth)


class _Piece(_Seen):
    outline: tuple[Point, Point, Point, Point]
    top: FiniteFloat
    level: FiniteFloat | None
    portrayed: FiniteFloat


class _Item(_Seen):
    centre: Triple
    width: FiniteFloat
    palette: list[tuple[Triple, FiniteFloat]]
    inside: Id | None


class _Index(BaseModel):
    format: Literal[1]
    first: tuple[int, int]
    last_id: Annotated[int, Field(ge=0, lt=10**7)]
    pieces: list[_Piece]
    items: list[_Item]


def save_map(surveyor: Surveyor, folder: Path) -> None:
    """The first file holds everything, so a kill before the others loses nothing."""
    floor = surveyor.bearings.floor

    def named(each: Piece | Item) -> dict[str, object]:
        return vars(each) | {"looks": np.asarray(each.portrait.looks).round(5), "worth": each.portrait.embedded}

    pieces, items = (
        [named(each) for each in group.values() if each.portrait.looks is not None]
        for group in (surveyor.pieces, surveyor.items)
    )
    index = _Index.model_validate(
        {"format": 1, "first": floor.grid.first.tolist(), "last_id": surveyor.last_id, "pieces": pieces, "items": items}
    )
    layers = {name: getattr(floor, name) for name in LAYERS}
    np.savez_compressed(
        packed := io.BytesIO(), index=np.frombuffer(index.model_dump_json().encode(), np.uint8), **layers
    )
    write_whole(folder / SEMANTICS, packed.getvalue())
    greys = np.select([floor.blocked, floor.known], [_OCCUPIED, _FREE], _UNKNOWN).astype(np.uint8)
    Image.fromarray(np.rot90(greys)).save(image := io.BytesIO(), "PPM")
    write_whole(folder / IMAGE, image.getvalue())
    x, y = (floor.grid.first * CELL).round(3).tolist()
    ros = _RosMap(image=IMAGE, resolution=CELL, origin=(x, y, 0.0))
    write_whole(folder / GRID, yaml.safe_dump(ros.model_dump(mode="json") | {"negate": 0, "mode": "trinary"}).encode())


def load_map(surveyor: Surveyor, folder: Path) -> bool:
    """False if the folder holds no map yet."""
    for name, read in ((GRID, _read_grid), (SEMANTICS, _read_semantics)):
        try:
            if (folder / name).exists():
                read(surveyor, folder / name)
        except ValidationError as error:
            problem = error.errors()[0]
            raise BadInput(
                f"{folder / name} is not a usable map: {' '.join(map(str, problem['loc']))} {problem['msg'].lower()}"
            ) from error
        except Exception as error:  # the readers of YAML, images and archives share no exception
            raise BadInput(f"{folder / name} is not a usable map: {' '.join(str(error).split())}") from error
    return any((folder / name).exists() for name in (GRID, SEMANTICS))


def _read_grid(surveyor: Surveyor, path: Path) -> None:
    if path.stat().st_size > 100_000:
        raise ValueError("it is too long for a map's description")
    ros = _RosMap.model_validate(yaml.safe_load(path.read_text(encoding="utf-8-sig")))
    try:
        with Image.open(path.parent / ros.image) as image:
            size = np.ceil(np.multiply(image.size, ros.resolution / CELL) - 1e-6).astype(int)
            if max(size) * CELL > WIDEST:
                raise ValueError(f"it spans over {WIDEST:.0f} m")
            greys = np.rot90(np.asarray(image.convert("L")), -1) / np.float32(255)
    except (OSError, ValueError) as error:
        raise ValueError(f"its image {ros.image}: {error}") from error
    darkness = greys if ros.negate else 1 - greys
    floor = FloorMap(Grid(np.rint(np.divide(ros.origin[:2], CELL)).astype(int), tuple(size.tolist())))

    def cells(mask: Array) -> tuple[Array, ...]:
        return tuple(((np.argwhere(mask) + 0.5) * ros.resolution / CELL).astype(int).clip(0, size - 1).T)

    floor.odds[cells(darkness < ros.free_thresh)] = -SURE / 4
    floor.odds[cells(darkness > ros.occupied_thresh)] = SURE
    floor.echoes[floor.odds > 0] = np.pad(
        floor.grid.points(floor.odds > 0), ((0, 0), (0, 1)), constant_values=SETTLED / 2
    )
    surveyor.bearings.floor = floor


def _read_semantics(surveyor: Surveyor, path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
            raise ValueError(f"it unpacks to over {MOST_BYTES // 10**6} MB")
    with np.load(path, allow_pickle=False) as arrays:
        index = _Index.model_validate_json(arrays["index"].tobytes())
        floor = FloorMap(Grid(np.array(index.first), arrays["odds"].shape))
        for name in LAYERS:
            getattr(floor, name)[...] = arrays[name]
    surveyor.bearings.floor, surveyor.last_id = floor, index.last_id
    surveyor.pieces = {
        p.id: Piece(p.id, np.array(p.outline), p.top, p.level, p.portrait(), p.portrayed) for p in index.pieces
    }
    surveyor.items = {
        i.id: Item(
            i.id,
            np.array(i.centre),
            i.width,
            tuple((np.array(rgb), share) for rgb, share in i.palette),
            -np.inf,
            i.portrait(),
            i.inside,
        )
        for i in index.items
    }
