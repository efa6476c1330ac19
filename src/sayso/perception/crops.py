"""A picture of one thing alone, for the vision-language model."""

from collections.abc import Sequence

import cv2
import numpy as np

from sayso.core.geometry import Array, turn
from sayso.core.scene import Thing
from sayso.perception.clouds import View

BACKDROP = 235  # a pale grey
BORDER = 1.3  # the crop's side, over the thing's
VISIBLE = 0.008  # m: a point this near to the measured depth is not hidden


def visible_pixels(thing: Thing, view: View) -> Array:
    return view.pixels(thing.points[np.abs(view.beyond(thing.points)) < VISIBLE])


def shown(thing: Thing, view: View) -> float:
    return len(visible_pixels(thing, view)) / len(thing.points)


def box(thing: Thing, view: View) -> list[int] | None:
    pixels = visible_pixels(thing, view)
    return None if len(pixels) < 20 else np.rint([*pixels.min(axis=0), *pixels.max(axis=0)]).astype(int).tolist()


def best_view(thing: Thing, views: Sequence[View]) -> View:
    """The one that shows the most of it; a slanting view, which shows its sides, counts for more."""

    def worth(view: View) -> float:
        ray = thing.centre - view.T_base_camera[:3, 3]
        return float(
            shown(thing, view) * view.camera.fx * (0.2 + np.hypot(*ray[:2]) / np.linalg.norm(ray)) / np.linalg.norm(ray)
        )

    return max(views, key=worth)


def crop(thing: Thing, view: View, size: int) -> Array | None:
    """Turned upright and cut out from its surroundings; None if too little of it shows."""
    pixels = visible_pixels(thing, view)
    if len(pixels) < 20:
        return None
    u, v, _ = view.project(np.array([thing.centre, thing.centre + np.array([0, 0, 0.01])]))
    lean = np.degrees(np.arctan2(u[1] - u[0], v[0] - v[1]))
    warp = cv2.getRotationMatrix2D((0, 0), float(lean), 1.0)
    turned = pixels @ warp[:, :2].T
    scale = size / (BORDER * max(np.ptp(turned, axis=0).max(), 8))
    warp[:, 2] = -(turned.min(axis=0) + turned.max(axis=0)) / 2
    warp *= scale
    warp[:, 2] += size / 2
    picture = cv2.warpAffine(view.rgb, warp, (size, size), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    inside = np.rint(pixels @ warp[:, :2].T + warp[:, 2]).astype(np.int32)
    mask = np.zeros((size, size), np.uint8)
    if thing.cube or thing.cavity:
        cv2.fillConvexPoly(mask, cv2.convexHull(inside), 255)
    else:
        mask[inside[:, 1], inside[:, 0]] = 255
        gap = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size // 10 | 1,) * 2)
        mask = cv2.dilate(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, gap), np.ones((3, 3), np.uint8))
    weight = cv2.blur(mask, (5, 5))[..., None] / np.float32(255)
    return np.asarray(picture * weight + BACKDROP * (1 - weight)).astype(np.uint8)


def sketch(thing: Thing, size: int) -> Array:
    """A cube or a container drawn from its measurements, as it would look with nothing on it or in it."""
    rim = (
        thing.cavity.outline - thing.xy if thing.cavity else (thing.outline - thing.xy) @ turn(thing.yaw - 0.6)[:2, :2]
    )
    foot = rim
    if thing.cavity:
        low = thing.points[thing.points[:, 2] < thing.cavity.floor + 0.004, :2]
        foot = rim * np.clip(1 - np.percentile(thing.cavity.depth_inside(low), 5) / (thing.size[1] / 2), 0.3, 1)
    height, scale = (
        thing.height if thing.cavity else thing.size[0],
        size / (BORDER * 2 * np.linalg.norm(rim, axis=1).max()),
    )
    picture = np.full((size, size, 3), BACKDROP, np.uint8)

    def flat(ring: Array, z: float) -> Array:
        offsets = np.column_stack([ring[:, 1], 0.7 * (ring[:, 0] + z - height / 2)])
        return np.array(size / 2 + 0.5 - scale * offsets, np.int32)

    def fill(corners: Array, light: float) -> None:
        cv2.fillConvexPoly(picture, corners, (255 * light * thing.colour).tolist(), cv2.LINE_AA)

    top, bottom = flat(rim, height), flat(foot, 0)
    edges = np.roll(rim, -1, axis=0) - rim
    outward = np.column_stack([edges[:, 1], -edges[:, 0]]) / np.linalg.norm(edges, axis=1, keepdims=True)
    fill(bottom if thing.cavity else top, 0.93)
    for index in np.argsort(-outward[:, 0]):  # from the far side to the near one
        if thing.cavity or outward[index, 0] < 0:
            after = (index + 1) % len(rim)
            facing = outward[index, 1] * -np.sign(outward[index, 0])
            fill(
                np.array([top[index], top[after], bottom[after], bottom[index]]),
                0.66 + 0.14 * facing + 0.08 * outward[index, 0],
            )
    if thing.cavity:
        cv2.polylines(picture, [top], True, (240 * thing.colour).tolist(), 3, cv2.LINE_AA)
    return picture
