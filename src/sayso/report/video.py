"""Filming a run."""

from collections.abc import Callable
from pathlib import Path

import av

from sayso.core.geometry import Array

RATE = 10  # frames a second


class Film:
    """Call `tick` as time passes; it takes a picture whenever one is due."""

    def __init__(self, path: Path, clock: Callable[[], float], camera: Callable[[], Array], speed: int = 1) -> None:
        """It plays `speed` times as fast as the robot moved."""
        self._speed = speed
        self._clock, self._camera, self._frames = clock, camera, 0
        self._file = av.open(str(path), "w", options={"cluster_time_limit": "1000", "flush_packets": "1"})
        options = {"deadline": "realtime", "cpu-used": "7", "crf": "26", "b": "0", "lag-in-frames": "0"}
        self._stream = self._file.add_stream("libvpx-vp9", rate=RATE, options=options)
        self._stream.height, self._stream.width = camera().shape[:2]
        self.tick()

    def tick(self) -> None:
        if self._frames * self._speed <= self._clock() * RATE:
            self._frames += 1
            self._file.mux(self._stream.encode(av.VideoFrame.from_ndarray(self._camera(), format="rgb24")))

    def close(self) -> None:
        self._file.mux(self._stream.encode())
        self._file.close()
