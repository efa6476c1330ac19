"""Choosing where a row of things will lie."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from sayso.core.geometry import Array, length, spaced
from sayso.core.scene import Scene, Thing, depth_inside

SLANTS = {
    "horizontal": [(0.0, -1.0)],  # from the left
    "vertical": [(1.0, 0.0)],  # from the near side
    "diagonal": [(0.5**0.5, -(0.5**0.5)), (-(0.5**0.5), -(0.5**0.5))],
}
SLANTS["any"] = SLANTS["horizontal"] + SLANTS["vertical"]
GAPS = (0.035, 0.02, 0.012)  # m: between neighbours, the roomiest that fits
IN_THE_WAY = 2.0  # m of carrying that it is worth to leave a bystander alone


def lay_out(
    things: list[Thing], slant: str, near: Array | None, in_order: bool, scene: Scene
) -> tuple[Array, Array] | None:
    """A spot for each thing, and the row's direction: the row that needs the least moving. None if none fits."""
    size = max(thing.size[0] for thing in things)
    area, now = scene.work_area, np.array([thing.xy for thing in things])
    bystanders = [other for other in scene.things.values() if other not in things]
    centres = np.stack(np.meshgrid(spaced(*area.x, 0.02), spaced(*area.y, 0.02)), axis=-1).reshape(-1, 1, 2)
    options = []
    for squeeze, gap in enumerate(GAPS):
        for way in np.array(SLANTS[slant]):
            rows = centres + ((np.arange(len(things)) - (len(things) - 1) / 2) * (size + gap))[:, None] * way
            rows = rows[area.grown(0.02 * squeeze).contains(rows).all(axis=1)]
            crowded = np.zeros(len(rows))
            for other in bystanders:
                crowded += (depth_inside(other.outline, rows) > -(0.71 * size + 0.016)).any(axis=1)
            for row, crowd in zip(rows, crowded, strict=True):
                distances = np.linalg.norm(now[:, None] - row, axis=2)
                order = np.arange(len(things)) if in_order else linear_sum_assignment(distances)[1]
                wish = 0.0 if near is None else 20 * length(row.mean(axis=0) - near)
                cost = distances[np.arange(len(things)), order].sum() + IN_THE_WAY * crowd + wish + 0.6 * squeeze
                options.append((cost, row[order], way))
    return min(options, key=lambda option: option[0])[1:] if options else None
