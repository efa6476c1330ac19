"""The map as a picture: the floor, the way driven, and what was found where."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sayso.core.floor_map import Bearings
from sayso.core.geometry import Array, from_place
from sayso.core.grids import CELL

SIDE = 760  # pixels, the longer way
_UNKNOWN, _GLIMPSED, _FLOOR = (208, 212, 220), (232, 235, 240), (255, 255, 255)
_FURNITURE, _SEARCHED, _WALL = (214, 190, 156), (172, 208, 170), (52, 58, 72)
_INKS = {"room": (120, 128, 146), "furniture": (92, 66, 30), "thing": (194, 54, 43), "robot": (59, 111, 212)}

Label = tuple[str, str, Array]  # its kind, its words and where


def map_picture(bearings: Bearings, trail: Sequence[Array], labels: Sequence[Label]) -> Array:
    """With x to the right and y up, as ROS shows a map."""
    floor = bearings.floor
    layers = [
        floor.walls & (floor.owners == 0),
        floor.surfaces & floor.searched,
        floor.blocked | (floor.owners > 0),
        floor.looked,
        floor.known,
    ]
    colours = np.array([_WALL, _SEARCHED, _FURNITURE, _FLOOR, _GLIMPSED, _UNKNOWN], np.uint8)
    row, column, rows, columns = cv2.boundingRect(np.argwhere(floor.known | (floor.owners > 0)).astype(np.int32))
    low, high = (
        np.maximum((row - 8, column - 8), 0),
        np.minimum((row + rows + 8, column + columns + 8), floor.grid.shape),
    )
    cells = colours[np.select(layers, range(len(layers)), len(layers))][low[0] : high[0], low[1] : high[1]]
    scale = SIDE / max(high - low)
    picture = Image.fromarray(np.rot90(cells)).resize(
        np.rint(scale * (high - low)).astype(int).tolist(), Image.Resampling.NEAREST
    )
    draw = ImageDraw.Draw(picture)

    def at(xy: Array) -> tuple[float, float]:
        x, y = (xy[:2] / CELL - floor.grid.first - low) * scale
        return x, picture.height - y

    place = bearings.place
    draw.line([at(xy) for xy in (*trail, place)], _INKS["robot"], 2, "curve")
    draw.polygon([at(xy) for xy in from_place(place, np.array([(0.3, 0), (-0.2, 0.2), (-0.2, -0.2)]))], _INKS["robot"])
    taken: list[tuple[float, float, float, float]] = []
    for kind, words, xy in labels:
        (x, y), font = at(xy), ImageFont.load_default(17 if kind == "room" else 13)
        if kind == "thing":
            draw.circle((x, y), 3.5, _INKS[kind])
        x = float(np.clip(x, half := font.getlength(words) / 2 + 2, picture.width - half))
        for rise in (12, -12, 26, -26, 40, -40) if kind == "thing" else (0, 15, -15, 30, -30):
            box = draw.textbbox((x, y - rise), words, font, "mm")
            if not any(box[0] < old[2] and old[0] < box[2] and box[1] < old[3] and old[1] < box[3] for old in taken):
                break
        taken.append(box)
        draw.text((x, y - rise), words, _INKS[kind], font, "mm", stroke_width=2, stroke_fill="white")
    return np.asarray(picture)
