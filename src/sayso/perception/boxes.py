"""Boxes in a picture, each x0, y0, x1, y1."""

import numpy as np

from sayso.core.geometry import Array

SAME = 0.6  # the overlap of two boxes round one thing


def overlaps(box: Array, boxes: Array) -> Array:
    """Intersection over union."""
    shared = (np.minimum(box[2:], boxes[:, 2:]) - np.maximum(box[:2], boxes[:, :2])).clip(0).prod(axis=1)
    return np.asarray(
        shared / ((box[2:] - box[:2]).prod() + (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) - shared + 1e-9)
    )


def best_distinct(boxes: Array, scores: Array, count: int, chosen: list[int]) -> list[int]:
    """Those `chosen`, and as many more as it takes for `count` unlike boxes of the highest scores to be among them."""
    chosen = list(chosen)
    for index in np.argsort(-scores, kind="stable").tolist():
        if not count or scores[index] == -np.inf:
            break
        if index in chosen or overlaps(boxes[index], boxes[chosen]).max(initial=0) < SAME:
            chosen, count = chosen + [index] * (index not in chosen), count - 1
    return chosen
