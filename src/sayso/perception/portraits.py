"""The best picture that a travelling robot has had of something, and its embedding."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from sayso.core.geometry import Array

SIZE = 224  # pixels a side
GREY = 150  # beyond the frame
BETTER = 1.45  # a picture must be worth this many times the embedded one to be embedded too


@dataclass(eq=False)
class Portrait:
    picture: Array | None = None
    worth: float = 0.0
    looks: Array | None = None  # the mean embedding, weighted to the better pictures
    embedded: float = 0.0  # the worth of the last picture that went into it
    settled: bool = False  # no better picture could change its name

    @property
    def due(self) -> bool:
        return self.picture is not None and self.worth > BETTER * self.embedded and not self.settled

    def offer(self, worth: float, picture: Callable[[], Array]) -> None:
        if worth > self.worth:
            self.picture, self.worth = picture(), worth

    def discount(self, share: float) -> None:
        self.worth, self.embedded, self.settled = share * self.worth, share * self.embedded, False

    def add(self, embedding: Array) -> None:
        old = 0 if self.looks is None else self.looks * (self.embedded / self.worth) ** 2
        self.looks, self.embedded = (embedding + old) / np.linalg.norm(embedding + old), self.worth


def cut_out(rgb: Array, low: Array, high: Array, border: float) -> Array:
    """A square round a box, whose corners are given as column and row."""
    scale = SIZE / (border * max(*(high - low), 8))
    warp = np.column_stack([scale * np.eye(2), SIZE / 2 - scale * (low + high) / 2])
    return np.asarray(cv2.warpAffine(rgb, warp, (SIZE, SIZE), flags=cv2.INTER_CUBIC, borderValue=(GREY,) * 3))
