"""The recent past of some readings, so that those of different sensors can be had for one instant."""

from collections import deque

import numpy as np
from numpy.typing import ArrayLike

from sayso.core.geometry import Array

KEPT = 600  # readings


class Timeline:
    """One thread may add while others read."""

    def __init__(self) -> None:
        self._readings: deque[tuple[float, Array]] = deque(maxlen=KEPT)

    @property
    def latest(self) -> float:
        return self._readings[-1][0] if self._readings else -np.inf

    def add(self, time: float, values: ArrayLike) -> None:
        """One that is older than the last is dropped."""
        if time > self.latest:
            self._readings.append((time, np.array(values, float)))

    def at(self, time: float) -> Array:
        """Interpolated; before the first and after the last, they stand."""
        readings = self._readings.copy()
        later, after = readings.pop()
        while readings and later > time:
            earlier, before = readings.pop()
            if earlier < time:
                return np.asarray(before + (after - before) * (time - earlier) / (later - earlier))
            later, after = earlier, before
        return after
