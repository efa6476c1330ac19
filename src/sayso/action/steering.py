"""The local controller: speeds that follow a way, and that slow and stop for whatever is in it."""

import numpy as np

from sayso.core.floor_map import Bearings
from sayso.core.geometry import Array, bearing, from_place, length, to_place
from sayso.core.robot import BaseSpec

SPEED_SHARE = 0.85  # of the base's top speeds
BRAKING = 0.5  # m/s²: what it plans on, well short of what it can do
GUARD = 0.012  # m: it never drives to nearer than this to an obstacle
PERSONAL = 0.3  # m: the further room that it leaves a walker's legs, for their arms
WARY = (1.6, 0.3)  # within this many metres of a walker, it keeps to this speed
_AHEAD = np.arange(1, 17) * 0.05  # m along its arc


def obstacles(bearings: Bearings, reach: float = 1.3) -> Array:
    nearby = bearings.floor.part(bearings.place[:2], reach)
    echoes = bearings.echoes[np.linalg.norm(bearings.echoes - bearings.place[:2], axis=1) < reach]
    return np.vstack([nearby.grid.points(nearby.overhangs), echoes])


def free_run(bearings: Bearings, near: Array, radius: float, curvature: float, backwards: bool = False) -> float:
    """How far it can go on an arc before it would close on something that is too near."""
    along, bend = _AHEAD * (-1 if backwards else 1), curvature or 1e-9
    arc = from_place(bearings.place, np.column_stack([np.sin(bend * along), 1 - np.cos(bend * along)]) / bend)
    arc, run = np.vstack([bearings.place[:2], arc]), np.inf
    for points, least in ((near, radius + GUARD), (bearings.movers, radius + PERSONAL)):
        gaps = np.linalg.norm(arc[:, None] - points, axis=2).min(axis=1, initial=np.inf)
        if (closing := gaps[1:] < min(least, gaps[0] - 0.002)).any():
            run = min(run, float(_AHEAD[closing.argmax()] - _AHEAD[0]))
    return run


def turning(base: BaseSpec, error: float) -> float:
    most = min(SPEED_SHARE * base.max_velocity[1], 2.4 * abs(error))
    return float(np.copysign(most, error))


def pursue(bearings: Bearings, base: BaseSpec, way: Array, most: float) -> Array:
    """Forward and turning speeds, along a way that starts beside the robot. `most` caps the first."""
    here = bearings.place[:2]
    near = obstacles(bearings)
    room = np.linalg.norm(way[:16:3, None] - near, axis=2).min(initial=np.inf) - base.radius
    distances = np.linalg.norm(way[:30] - here, axis=1)
    far_enough = distances >= np.interp(room, (0.08, 0.3), (0.25, 0.55))
    aim = to_place(bearings.place, way[far_enough.argmax() if far_enough.any() else len(distances) - 1])
    error = bearing(aim)
    curvature = 2 * np.sin(error) / max(length(aim), 0.1)
    run = min(free_run(bearings, near, base.radius, curvature), length(way[-1] - here) if len(way) < 30 else np.inf)
    speed = min(
        most,
        SPEED_SHARE * base.max_velocity[0] * np.interp(room, (0.05, 0.25), (0.4, 1.0)),
        np.sqrt(2 * BRAKING * run),
        2.2 * run,
        WARY[1] if (np.linalg.norm(bearings.movers - here, axis=1) < WARY[0]).any() else np.inf,
    ) * np.interp(abs(error), (0.25, 0.75), (1, 0))
    spin = speed * curvature if speed > 0.15 else turning(base, error)
    return np.array([speed, np.clip(spin, -base.max_velocity[1], base.max_velocity[1])])
