"""Webcams and RealSense cameras. Each is read without pause, so that no frame waits in a buffer."""

import threading
import time
from collections.abc import Callable

import numpy as np

from sayso.core.geometry import Array
from sayso.core.lens import Lens
from sayso.core.robot import Frame
from sayso.core.robot_config import Camera, RobotConfig
from sayso.core.robot_specs import lens_of

ANY_RATE = 0
LATENCY = 0.06  # s that a frame is taken to be old when it arrives


class _Stream:
    lens: Lens

    def _start(self) -> None:
        self._newest: tuple[float, Array, Array | None] | None = None
        self._open = True
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self._thread.start()

    def latest(self) -> Frame | None:
        if self._newest is None:
            return None
        stamp, rgb, depth = self._newest
        depth = np.zeros(rgb.shape[:2], np.float32) if depth is None else depth
        if depth.shape != (self.lens.height, self.lens.width):  # for the checks to name
            return Frame(stamp, rgb, depth)
        return Frame(stamp, self.lens.straightened(rgb), self.lens.straightened(depth))

    def close(self) -> None:
        self._open = False
        self._thread.join(2)

    def _run(self) -> None:
        """A picture that repeats to the bit has frozen, since a working sensor has noise."""
        while self._open:
            if (taken := self._grab()) is None:
                time.sleep(0.05)
            elif self._newest is None or not np.array_equal(taken[0], self._newest[1]):
                self._newest = time.monotonic() - LATENCY, *taken
        self._release()

    def _grab(self) -> tuple[Array, Array | None] | None:
        raise NotImplementedError

    def _release(self) -> None:
        raise NotImplementedError


class Webcam(_Stream):
    def __init__(self, config: RobotConfig, camera: Camera) -> None:
        import cv2

        self._capture = cv2.VideoCapture(camera.source)
        if not self._capture.isOpened():
            raise OSError(f"cannot open {camera.source!r}, the source of the camera {camera.name!r}")
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, camera.width)
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, camera.height)
        self._capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)  # focusing would change its calibration
        self.lens = lens_of(config, camera)
        self._start()

    def _grab(self) -> tuple[Array, None] | None:
        ok, bgr = self._capture.read()
        return (np.ascontiguousarray(bgr[..., ::-1]), None) if ok else None

    def _release(self) -> None:
        self._capture.release()


class RealSense(_Stream):
    """Its source is a serial number or a recording; 0 is whichever is plugged in."""

    def __init__(self, config: RobotConfig, camera: Camera) -> None:
        import pyrealsense2 as rs

        self._pipeline, self._align, wanted = rs.pipeline(), rs.align(rs.stream.color), rs.config()
        try:
            if str(camera.source).endswith((".bag", ".db3")):
                wanted.enable_device_from_file(str(config.path.parent / str(camera.source)))
            elif camera.source:
                wanted.enable_device(str(camera.source))
            wanted.enable_stream(rs.stream.color, camera.width, camera.height, rs.format.rgb8, ANY_RATE)
            wanted.enable_stream(rs.stream.depth, rs.format.z16, ANY_RATE)
            own = self._pipeline.start(wanted).get_stream(rs.stream.color).as_video_stream_profile().get_intrinsics()
        except RuntimeError as error:
            raise OSError(f"cannot start the camera {camera.name!r}: {error}") from error
        distortion = own.coeffs if own.model == rs.distortion.brown_conrady else ()
        optics = {"fx": own.fx, "fy": own.fy, "cx": own.ppx, "cy": own.ppy, "distortion": distortion}
        self.lens = lens_of(config, camera, Lens(width=own.width, height=own.height, **optics))
        self._start()

    def _grab(self) -> tuple[Array, Array] | None:
        try:
            frames = self._align.process(self._pipeline.wait_for_frames(500))
            depth = frames.get_depth_frame()
            metres = np.asanyarray(depth.get_data()) * np.float32(depth.get_units())
            return np.array(frames.get_color_frame().get_data()), metres
        except RuntimeError:  # no frame, or half of one
            return None

    def _release(self) -> None:
        self._pipeline.stop()


KINDS: dict[str, Callable[[RobotConfig, Camera], _Stream]] = {"opencv": Webcam, "realsense": RealSense}
