"""A camera's lens and pose, from pictures of a printed ChArUco board."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.optimize import least_squares

from sayso.core.errors import BadInput
from sayso.core.geometry import Array, pose
from sayso.core.lens import Lens

SQUARES = (10, 7)  # across and down
SQUARE = 0.025  # m, printed at full size
FEWEST_CORNERS, FEWEST_VIEWS, ENOUGH_VIEWS = 16, 8, 25
NOVEL = 0.05  # the share of the picture's width by which a view must differ from each earlier one
WORST = 1.5  # pixels of error
LEAST_SLANT = 0.3  # rad: how much the views must differ in tilt, or the focal length is not pinned down
_BOARD = cv2.aruco.CharucoBoard(SQUARES, 1.0, 0.72, cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50))


@dataclass(frozen=True, eq=False)
class Sighting:
    corners: Array  # on the board, in squares from its middle: x to the right and y down
    pixels: Array

    def apart(self, other: "Sighting") -> float:
        """In pixels, at the board's corners."""
        ends = np.array([[(-4.0, -2.5), (4, -2.5), (4, 2.5), (-4, 2.5)]])
        maps = [cv2.findHomography(each.corners[:, :2], each.pixels)[0] for each in (self, other)]
        a, b = (cv2.perspectiveTransform(ends, each)[0] for each in maps)
        return float(np.linalg.norm(a - b, axis=1).mean())


def board_picture(pixels_a_square: int) -> Array:
    """With a white margin of half a square."""
    size = np.multiply(SQUARES, pixels_a_square).tolist()
    return np.pad(_BOARD.generateImage(size), pixels_a_square // 2, constant_values=255)


def board_page() -> bytes:
    """A PDF that fits A4 and US letter, lying down."""
    page, words = (
        Image.fromarray(board_picture(300)),
        "far edge: away from the robot.   Print at 100%: a square is 25 mm.",
    )
    ImageDraw.Draw(page).text((page.width / 2, 60), words, 0, ImageFont.load_default(48), "mm")
    page.convert("1", dither=Image.Dither.NONE).save(content := io.BytesIO(), "PDF", resolution=300 * 0.0254 / SQUARE)
    return content.getvalue()


def sighted(rgb: Array) -> Sighting | None:
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    pixels, ids, _, _ = cv2.aruco.CharucoDetector(_BOARD).detectBoard(grey)
    if ids is None or len(ids) < FEWEST_CORNERS or _BOARD.checkCharucoCornersCollinear(ids):
        return None
    # A second refinement puts pixels' centres at whole numbers, whichever way this release of OpenCV had them.
    rule = cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 40, 0.005
    pixels = cv2.cornerSubPix(cv2.GaussianBlur(grey, (0, 0), 1.0), pixels.reshape(-1, 1, 2), (3, 3), (-1, -1), rule)
    corners = np.array(_BOARD.getChessboardCorners())[ids.ravel()] - np.array([*SQUARES, 0]) / 2
    return Sighting(corners.astype(np.float32), pixels.reshape(-1, 2))


def lens_from(sightings: Sequence[Sighting], width: int, height: int) -> tuple[Lens, float]:
    """And its error in pixels."""
    if len(sightings) < FEWEST_VIEWS:
        raise BadInput(f"the board was found in {len(sightings)} different views, and it takes {FEWEST_VIEWS} or more")
    pairs = [each.corners for each in sightings], [each.pixels for each in sightings]
    flags = cv2.CALIB_ZERO_TANGENT_DIST | cv2.CALIB_FIX_K3
    error, K, distortion, turns, _ = cv2.calibrateCamera(*pairs, (width, height), None, None, flags=flags)
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in turns])
    if (normals @ normals.T).min() > np.cos(LEAST_SLANT):
        raise BadInput("the board faced one way in every view: tilt it by 20° to 45°, to each side")
    optics = {"fx": K[0, 0], "fy": K[1, 1], "cx": K[0, 2], "cy": K[1, 2], "distortion": distortion.ravel().tolist()}
    return Lens(width=width, height=height, **optics), _accepted(float(error))


def pose_from(sighting: Sighting, lens: Lens, at: Sequence[float], square: float) -> tuple[Array, float]:
    """`T_base_camera` and its error in pixels, from the board on the table with its middle `at`, its top away."""
    points = np.column_stack([at - square * sighting.corners[:, 1::-1].astype(float), np.zeros(len(sighting.corners))])
    optics = lens.mounted("", "", np.eye(4)).matrix, np.array(lens.distortion or (0.0,) * 4)
    start = cv2.solvePnP(points, sighting.pixels.astype(float), *optics, flags=cv2.SOLVEPNP_SQPNP)[1:]

    def errors(v: Array) -> Array:
        return np.asarray(cv2.projectPoints(points, v[:3], v[3:], *optics)[0][:, 0] - sighting.pixels).ravel()

    fit = least_squares(errors, np.ravel(start))
    T_camera_base = pose(fit.x[3:], cv2.Rodrigues(fit.x[:3])[0])
    return np.linalg.inv(T_camera_base), _accepted(float(np.sqrt(2 * np.mean(fit.fun**2))))


def _accepted(error: float) -> float:
    if not error < WORST:
        raise BadInput(f"the board's corners fit only to {error:.1f} pixels: it must be flat, sharp and held still")
    return error
