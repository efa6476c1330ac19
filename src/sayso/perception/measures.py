"""A proposal's size, pose and colours, and what rests on what."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from sayso.core.geometry import Array, thinned, turn
from sayso.core.scene import Cavity, Thing
from sayso.perception.clouds import Cloud
from sayso.perception.clusters import paints
from sayso.perception.proposals import Proposal

SIDE_LIGHT, TOP_LIGHT = 0.62, 0.93  # how much of its colour a wall and a top show, in a room lit from above
_CORNERS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) / 2


def measure(proposal: Proposal, id: int) -> Thing:
    palette = palette_of(proposal.cloud.thinned(1500))
    return Thing(
        id, **_extent(proposal.cloud.thinned(6000).points, proposal.cube, proposal.cavity),
        palette=palette, cube=proposal.cube, cavity=proposal.cavity,
    )  # fmt: skip


def remeasured(thing: Thing, points: Array) -> Thing:
    return replace(thing, **_extent(points, thing.cube, thing.cavity))


def _extent(points: Array, cube: bool, cavity: Cavity | None) -> dict[str, Any]:
    yaw, xy, size = _rectangle(cavity.outline, trim=0.0) if cavity else _rectangle(points[:, :2], trim=0.4)
    outline = cv2.convexHull(points[:, :2].astype(np.float32))[:, 0].astype(float)
    bottom, top = np.percentile(points[:, 2], [1, 98 if cube else 99.7]).tolist()
    if cube:
        outline = xy + (_CORNERS * size) @ turn(yaw)[:2, :2].T
        bottom = min(bottom, max(top - float(size[0]), 0.0))
    sides = tuple(size.tolist())
    return {"points": points, "outline": outline, "xy": xy, "yaw": yaw, "size": sides, "bottom": bottom, "top": top}


def _rectangle(xy: Array, trim: float) -> tuple[float, Array, Array]:
    """The yaw, centre and sides of the smallest rectangle round all but `trim` percent at each edge."""
    xy = thinned(xy, 1200)
    angles = np.radians(np.arange(0, 180, 2))
    low, high = np.percentile(np.column_stack([np.cos(angles), np.sin(angles)]) @ xy.T, [trim, 100 - trim], axis=1)
    spans = (high - low).reshape(2, -1)
    best = int(spans.prod(axis=0).argmin())
    sides = [best, best + len(angles) // 2]
    centre = turn(angles[best])[:2, :2] @ ((low + high)[sides] / 2)
    return float(angles[sides[int(spans[:, best].argmax())]]), centre, np.sort(spans[:, best])[::-1]


def palette_of(cloud: Cloud) -> tuple[tuple[Array, float], ...]:
    known = np.flatnonzero(cloud.normals.any(axis=1))
    cloud = cloud[known] if len(known) > 30 else cloud
    albedo = cloud.colours / (SIDE_LIGHT + (TOP_LIGHT - SIDE_LIGHT) * cloud.normals[:, 2:].clip(0, 1))
    groups = paints(cloud, max(1, len(cloud) // 6), most=3) or [np.arange(len(cloud))]
    colours = [albedo[group].mean(axis=0) for group in groups]
    return tuple(
        (rgb / max(1.0, rgb.max()), len(group) / len(cloud)) for rgb, group in zip(colours, groups, strict=True)
    )


def related(things: Mapping[int, Thing]) -> dict[int, Thing]:
    """The same things, each knowing what it lies in and on, and so where its hidden underside is."""
    return {id: _relate(thing, [other for other in things.values() if other.id != id]) for id, thing in things.items()}


def _relate(thing: Thing, others: list[Thing]) -> Thing:
    container, floor, under = None, 0.0, []
    low = thing.bottom if thing.cube else float(np.percentile(thing.points[:, 2], 1))
    for other in sorted(others, key=lambda other: other.top):
        if np.linalg.norm(other.xy - thing.xy) > other.radius + thing.radius:
            continue
        if other.cavity and other.cavity.depth_inside(thing.xy) > 0 and thing.top > other.cavity.floor + 0.002:
            if thing.cavity and thing.top < other.top:
                continue  # of two nested containers, the lower holds the higher
            bridging = other.cavity.depth_inside(thing.outline).min() < -0.005 and low > other.cavity.rim - 0.008
            container, floor = other.id, other.cavity.rim if bridging else other.cavity.floor
        elif low > other.top - 0.009 and thing.top > other.top + 0.004 and _overlap(thing, other) > 0.06:
            under.append(other)
    highest = max((other.top for other in under), default=0.0)
    on = tuple(other.id for other in under if other.top > highest - 0.012)
    return replace(thing, inside=container, on=on, bottom=min(max(floor, highest), thing.top - 0.003))


def _overlap(a: Thing, b: Thing) -> float:
    """The share of the smaller footprint that the two have in common."""
    first, second = (np.float32(1000 * thing.outline) for thing in (a, b))
    smaller = min(cv2.contourArea(first), cv2.contourArea(second))
    return float(cv2.intersectConvexConvex(first, second)[0] / max(smaller, 1.0))
