"""A camera's optics, and the files that give them."""

import json
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, model_validator

from sayso.core.errors import BadInput
from sayso.core.geometry import Array
from sayso.core.robot import CameraSpec
from sayso.core.tables import text_of, validated

Side = Annotated[int, Field(ge=16, le=8192)]
Focal = Annotated[FiniteFloat, Field(gt=8)]  # in pixels; a smaller one is in millimetres or metres
Row = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class Lens(BaseModel):
    version: Literal[1] = 1
    width: Side
    height: Side
    fx: Focal
    fy: Focal
    cx: FiniteFloat
    cy: FiniteFloat
    distortion: tuple[FiniteFloat, ...] = ()  # OpenCV's coefficients
    T_link_camera: tuple[Row, Row, Row, Row] | None = None

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if not (0 < self.cx < self.width and 0 < self.cy < self.height):
            raise ValueError(f"its centre, {self.cx:g}, {self.cy:g}, is outside its {self.width}×{self.height} picture")
        if len(self.distortion) not in (0, 4, 5, 8, 12, 14):
            raise ValueError(
                f"distortion has {len(self.distortion)} coefficients, where OpenCV takes 4, 5, 8, 12 or 14"
            )
        return self

    @staticmethod
    def spanning(width: int, height: int, degrees_across: float) -> "Lens":
        focal = float(width / 2 / np.tan(np.radians(degrees_across) / 2))
        return Lens(width=width, height=height, fx=focal, fy=focal, cx=(width - 1) / 2, cy=(height - 1) / 2)

    def mounted(self, name: str, link: str, T_link_camera: Array, depth: bool = True) -> CameraSpec:
        return CameraSpec(name, self.width, self.height, self.fx, self.fy, self.cx, self.cy, link, T_link_camera, depth)

    def straightened(self, image: Array) -> Array:
        """As a pinhole would have seen it. Depths, which have one channel, are not blended."""
        if not any(self.distortion):
            return image
        import cv2  # a robot's computer needs it only for cameras that distort

        return np.asarray(cv2.remap(image, *self._maps, cv2.INTER_LINEAR if image.ndim == 3 else cv2.INTER_NEAREST))

    @cached_property
    def _maps(self) -> Any:
        import cv2

        K, size = self.mounted("", "", np.eye(4)).matrix, (self.width, self.height)
        return cv2.initUndistortRectifyMap(K, np.array(self.distortion), None, K, size, cv2.CV_32FC1)


def read_lens(path: Path) -> Lens:
    """From JSON, or from the YAML of ROS's camera calibration."""
    import yaml

    text = text_of(path)
    try:
        table = json.loads(text) if text.lstrip().startswith("{") else yaml.safe_load(text)
        if isinstance(table, dict) and "camera_matrix" in table:
            if (model := table.get("distortion_model", "plumb_bob")) not in ("plumb_bob", "rational_polynomial"):
                raise ValueError(f"the distortion model {model!r} is not one that sayso knows")
            fx, _, cx, _, fy, cy, *_ = table["camera_matrix"]["data"]
            distortion = table.get("distortion_coefficients", {}).get("data", ())
            size = {"width": table["image_width"], "height": table["image_height"]}
            table = size | {"fx": fx, "fy": fy, "cx": cx, "cy": cy, "distortion": distortion}
    except KeyError as error:
        raise BadInput(f"{path}: {error.args[0]} is missing") from error
    except (ValueError, TypeError, AttributeError, RecursionError, yaml.YAMLError) as error:
        raise BadInput(f"{path} is not a camera file: {' '.join(str(error).split())}") from error
    return validated(Lens, table, path)
