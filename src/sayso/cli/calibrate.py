"""`sayso calibrate`."""

import json
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import numpy as np

from sayso.bridge import calibration
from sayso.bridge.calibration import Sighting, sighted
from sayso.bridge.rigs import first_frame, opened
from sayso.cli.output import Output, output
from sayso.core.chain import Chain
from sayso.core.errors import BadInput, unknown
from sayso.core.files import check_writable, write_whole
from sayso.core.geometry import Array
from sayso.core.lens import Lens
from sayso.core.robot_config import Camera, RobotConfig, read_config
from sayso.core.robot_specs import spec_of
from sayso.perception.frame_files import read_colour

PATIENCE = 180.0  # s, for the views of the board
STEADY = 3.0  # pixels between two frames: a board that moves more is blurred

Found = tuple[Lens, float | None, Sighting, Array]  # the lens, its error, the board on the table, and `T_base_link`


def main(options: Namespace) -> int:
    with output(options.json) as out:
        if options.board:
            if options.board.suffix.lower() != ".pdf" or options.board.is_dir():
                raise BadInput(f"--board names a .pdf file, not {str(options.board)!r}")
            check_writable(options.board.parent)
            write_whole(options.board, calibration.board_page())
            out.summary = {"board": str(options.board)}
            out.console.print(
                f"Print {options.board} at 100%, check that a square is 25 mm, and glue it to a flat card."
            )
        else:
            _calibrate(read_config(options.config), options, out)
    return 0


def _calibrate(config: RobotConfig, options: Namespace, out: Output) -> None:
    cameras, area = {camera.name: camera for camera in config.cameras}, config.work_area
    if (camera := cameras.get(options.camera or config.cameras[0].name)) is None:
        raise BadInput(unknown("camera", options.camera, cameras))
    at = options.at or [round(sum(span) / 2, 3) for span in (area.x, area.y)]
    if not (np.abs(at).max() < 3 and 5 <= options.square <= 200):
        raise BadInput("--at is in metres, and --square in millimetres")
    if config.base:
        raise BadInput(
            "this is for an arm at a table: give the cameras of a robot with wheels their poses in its config"
        )
    check_writable((file := config.calibration_of(camera.name)).parent)
    found = _saved(config, camera, options.images) if options.images else _live(config, camera, at, out)
    lens, lens_error, on_table, T_base_link = found
    T_base_camera, pose_error = calibration.pose_from(on_table, lens, at, options.square / 1000)
    errors = {"lens_error": lens_error, "pose_error": pose_error}
    mounting = {"T_link_camera": (np.linalg.inv(T_base_link) @ T_base_camera).tolist()}
    if file.exists():
        write_whole(file.with_suffix(".earlier.json"), file.read_bytes())
    write_whole(file, json.dumps(saved := lens.model_dump() | mounting | errors, indent=2).encode())
    out.summary = saved | {"file": str(file)}
    fit = "as the camera reports it" if lens_error is None else f"fitting to {lens_error:.2f} pixels"
    out.console.print(f"Lens: focal length {lens.fx:.1f}, centre {lens.cx:.1f}, {lens.cy:.1f}, {fit}.")
    place, millimetres = (
        T_base_camera[:3, 3],
        1000 * pose_error * np.linalg.norm(T_base_camera[:3, 3] - (*at, 0)) / lens.fx,
    )
    out.console.print("Pose: x {:.3f}, y {:.3f}, z {:.3f} m, ".format(*place), end="")
    out.console.print(f"fitting to {pose_error:.2f} pixels, or {millimetres:.1f} mm on the table.\nSaved in {file}")


def _saved(config: RobotConfig, camera: Camera, folder: Path) -> Found:
    chain = Chain(spec := spec_of(config))
    link = next(each.link for each in spec.cameras if each.name == camera.name)
    if chain.moves(link):
        raise BadInput(f"{camera.name!r} moves with the arm, so it must be calibrated live, without --images")
    if not (files := sorted(file for file in folder.glob("*") if file.suffix.lower() in (".png", ".jpg", ".jpeg"))):
        raise BadInput(f"there is no PNG or JPEG picture in {str(folder)!r}")
    size, sightings = read_colour(files[-1]).shape, []
    for file in files:
        if (rgb := read_colour(file)).shape != size:
            raise BadInput(f"{file} and {files[-1]} are of unequal size")
        sightings.append(sighted(rgb))
    if sightings[-1] is None:
        raise BadInput(f"the last picture, {files[-1]}, must show the board on the table")
    lens, error = calibration.lens_from([each for each in sightings if each], size[1], size[0])
    return lens, error, sightings[-1], chain.links(spec.rest[None])[link][0]


def _live(config: RobotConfig, camera: Camera, at: list[float], out: Output) -> Found:
    """A webcam's lens is measured. Any other reports its own, and its frames come already straightened."""
    with opened(config.model_copy(update={"uncalibrated": camera.name})) as rig:
        spec = next(each for each in rig.spec.cameras if each.name == camera.name)
        lens, error = Lens.model_validate(vars(spec) | {"T_link_camera": None}), None

        def picture() -> Array:
            return first_frame(rig, spec).rgb

        if camera.kind == "opencv":
            out.console.print("Show it the board: near and far, in each corner, and tilted each way. Pause each time.")
            lens, error = calibration.lens_from(_views(picture, out), *picture().shape[1::-1])
        out.console.print(
            f"Lay the board flat with its middle at x {at[0]}, y {at[1]} m, square to the robot, and the words on the "
            "far side. Then press Enter."
        )
        try:
            input()
        except EOFError as cause:
            raise BadInput("there is nobody to press Enter: give saved pictures with --images") from cause
        if (on_table := sighted(np.mean([picture() for _ in range(5)], axis=0).astype(np.uint8))) is None:
            raise BadInput(f"{camera.name!r} cannot see enough of the board")
        return lens, error, on_table, Chain(rig.spec).links(rig.driver.read().joints[None])[spec.link][0]


def _views(picture: Callable[[], Array], out: Output) -> list[Sighting]:
    views, last, deadline = list[Sighting](), None, time.monotonic() + PATIENCE
    while len(views) < calibration.ENOUGH_VIEWS and time.monotonic() < deadline:
        seen, width = sighted(rgb := picture()), rgb.shape[1]
        if (
            seen
            and last
            and seen.apart(last) < STEADY
            and all(seen.apart(v) > calibration.NOVEL * width for v in views)
        ):
            views.append(seen)
            out.console.print(f"view {len(views)} of {calibration.ENOUGH_VIEWS}")
        last = seen
    return views
