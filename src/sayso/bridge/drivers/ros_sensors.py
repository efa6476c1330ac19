"""Cameras and a lidar, from their ROS topics."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from sensor_msgs.msg import CameraInfo, Image, LaserScan

from sayso.bridge.drivers.ros_messages import colour_of, depth_of, ranges_of
from sayso.core.geometry import Array
from sayso.core.hardware import Scan
from sayso.core.lens import Lens
from sayso.core.robot import Frame

TOGETHER = 0.03  # s between a colour and a depth image of one frame

Listen = Callable[[Any, str, Callable[[float, Any], None]], None]  # a type, a topic, and who hears each with its time


class RosCamera:
    """Images are kept as they come, and decoded when they are wanted."""

    def __init__(self, listen: Listen, colour: str, depth: str | None, info: str) -> None:
        self.info: Any = None
        self.lens: Lens | None = None
        self._colours: deque[tuple[float, Any]] = deque(maxlen=4)
        self._depths: deque[tuple[float, Any]] = deque(maxlen=4)
        self._frame: Frame | None = None
        listen(CameraInfo, info, lambda _, message: setattr(self, "info", message))
        listen(Image, colour, lambda stamp, image: self._colours.append((stamp, image)))
        if depth:
            listen(Image, depth, lambda stamp, image: self._depths.append((stamp, image)))

    def latest(self) -> Frame | None:
        for stamp, colour in reversed(self._colours.copy()):
            if self._frame and self._frame.time >= stamp:
                break
            pairs = [image for at, image in self._depths.copy() if abs(at - stamp) < TOGETHER]
            if pairs or not self._depths:
                rgb = colour_of(colour)
                depth = depth_of(pairs[-1]) if pairs else np.zeros(rgb.shape[:2], np.float32)
                if self.lens and rgb.shape[:2] == depth.shape == (self.lens.height, self.lens.width):
                    rgb, depth = self.lens.straightened(rgb), self.lens.straightened(depth)
                self._frame = Frame(stamp, rgb, depth)
        return self._frame


class RosLidar:
    def __init__(self, listen: Listen, topic: str, mount: Array) -> None:
        self._mount = mount
        self._scan: tuple[float, Any] | None = None
        listen(LaserScan, topic, lambda *stamped: setattr(self, "_scan", stamped))

    def latest(self) -> Scan | None:
        scan = self._scan
        return scan and Scan(scan[0], ranges_of(scan[1], self._mount))
