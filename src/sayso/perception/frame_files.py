"""A saved frame: colour, depth and the camera's file."""

from pathlib import Path

import numpy as np
from PIL import Image

from sayso.core.errors import BadInput
from sayso.core.geometry import Array
from sayso.core.lens import Lens
from sayso.core.robot import DEPTHS, Frame

MAX_PIXELS = 40_000_000


def read_frame(rgb_file: Path, depth_file: Path | None, lens: Lens) -> Frame:
    rgb = read_colour(rgb_file)
    depth = _depth(depth_file) if depth_file else np.zeros(rgb.shape[:2], np.float32)
    for file, image in ((rgb_file, rgb), (depth_file, depth)):
        if image.shape[:2] != (lens.height, lens.width):
            raise BadInput(
                f"{file} is {image.shape[1]}×{image.shape[0]}, and the camera is {lens.width}×{lens.height}: colour, "
                "depth and camera must be of one size"
            )
    return Frame(0.0, rgb, depth)


def read_colour(path: Path) -> Array:
    return _opened(path, "RGB")


def _opened(path: Path, mode: str | None) -> Array:
    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise ValueError(f"it is over the limit of {MAX_PIXELS // 10**6} megapixels")
            if mode and image.mode.startswith(("I", "F")):
                raise ValueError("it has one deep channel, like a depth image")
            return np.array(image.convert(mode) if mode else image)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise BadInput(f"{path} cannot be read as a picture: {error}") from error


def _depth(path: Path) -> Array:
    if in_metres := path.suffix.lower() == ".npy":
        try:
            depth = np.load(path, mmap_mode="r").squeeze()
        except (OSError, ValueError, EOFError, AttributeError) as error:
            raise BadInput(f"{path} cannot be read as an array: {error}") from error
    else:
        depth = _opened(path, None)
    right_kind = depth.dtype.kind == "f" if in_metres else depth.dtype.kind in "ui" and depth.dtype.itemsize > 1
    if depth.ndim != 2 or depth.size > MAX_PIXELS or not right_kind:
        raise BadInput(
            f"{path} holds {depth.dtype} of shape {depth.shape}: depth is a 16-bit PNG in millimetres, or a float .npy "
            "in metres"
        )
    metres = np.where(np.isfinite(depth) & (depth > 0), depth, 0).astype(np.float32) * (1 if in_metres else 0.001)
    if metres.any() and not DEPTHS[0] < (middle := np.median(metres[metres > 0])) < DEPTHS[1]:
        unit = "metres" if in_metres else "millimetres"
        raise BadInput(f"{path} puts things {middle:.4g} m away: its depth is in the wrong unit, and should be {unit}")
    return metres
