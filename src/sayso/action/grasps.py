"""Choosing grasps from above, from a thing's points alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sayso.action.relief import Relief, hand
from sayso.core.geometry import Array, length, thinned, turn
from sayso.core.robot import GripperSpec
from sayso.core.scene import Thing

SLACKS = (0.024, 0.014, 0.008)  # m: how much wider than the thing the fingers open, if there is room
LEAST_BITE = 0.011  # m: of the fingertips below the thing's top
FLOOR_GAP = 0.0015  # m: between the fingertips and what the thing lies on
PALM_GAP = 0.004  # m


@dataclass(frozen=True, eq=False)
class Grasp:
    position: Array  # of the tool frame
    yaw: float  # of the tool's x; the fingers close across it
    width: float
    quality: float  # the chance that it holds
    top: float  # of what lies between the fingers
    opening: float = 0.0

    def resembles(self, other: "Grasp") -> bool:
        return length(self.position - other.position) < 0.012 and abs(np.sin(self.yaw - other.yaw)) < 0.3


def holds(thing: Thing, gripper: GripperSpec) -> list[Grasp]:
    """The grasps that would hold it if it stood alone, the best first."""
    grasps = [*(_cube_pinches if thing.cube else _pinches)(thing, gripper), *_rim_pinches(thing, gripper)]
    return sorted(grasps, key=lambda grasp: -grasp.quality)


def fitted(grasp: Grasp, thing: Thing, others: Relief, gripper: GripperSpec) -> Grasp | None:
    """The grasp with its fingers narrower or higher, as the neighbours demand; None if they leave no room."""
    highest = max(grasp.position[2], grasp.top - LEAST_BITE + gripper.tip_depth)
    options = []
    for slack, ease in zip(SLACKS, (1.0, 0.95, 0.8), strict=True):
        opening = min(grasp.width + slack, gripper.max_opening)
        z = max(
            grasp.position[2], float(others.lowest_clear(hand(gripper, opening, grasp.yaw), grasp.position[:2])) + 0.001
        )
        if z <= highest + 1e-6:
            raised = z - grasp.position[2]
            # Straight sides can be held anywhere; a rounded thing held above its middle squirts out.
            quality = grasp.quality * ease * float(np.exp(-raised / (0.15 if thing.cube else 0.02)))
            options.append(replace(grasp, position=np.append(grasp.position[:2], z), opening=opening, quality=quality))
            if raised < 0.002:
                break
    return max(options, key=lambda option: option.quality, default=None)


def _cube_pinches(thing: Thing, gripper: GripperSpec) -> Iterator[Grasp]:
    """Across its faces; or askew, for when those are crowded, and then the closing fingers turn it square."""
    z = max(
        thing.bottom + gripper.tip_depth + FLOOR_GAP, thing.top - gripper.palm_depth + PALM_GAP, thing.centre[2] - 0.002
    )
    for face in (0, 90):
        for askew, quality in ((0, 0.98), (-15, 0.7), (15, 0.7), (-32, 0.5), (32, 0.5)):
            yaw = thing.yaw + float(np.radians(face + askew))
            width = 2 * thing.reach(turn(yaw)[:2, 1])
            if width < gripper.max_opening - 0.004:
                yield Grasp(np.append(thing.xy, z), yaw, width, quality, thing.top)


def _balance(points: Array) -> Array:
    """The centre of mass of a solid under these points."""
    _, columns = np.unique(np.floor(points[:, :2] / 0.005) @ (1, 1e4), return_inverse=True)
    weights = (points[:, 2] - points[:, 2].min() + 0.01) / np.bincount(columns)[columns]
    return np.asarray(np.average(points[:, :2], axis=0, weights=weights))


def _pinches(thing: Thing, gripper: GripperSpec) -> Iterator[Grasp]:
    """Across the whole thing: at each yaw, slices as wide as a finger, judged by the two sides they meet."""
    points = thinned(thing.points, 2500)
    balance = thing.xy if thing.cavity else _balance(points)
    floor = thing.bottom + gripper.tip_depth + FLOOR_GAP
    found = []
    for yaw in thing.yaw + np.radians(np.arange(0, 180, 15)):
        along, across = ((points[:, :2] - balance) @ turn(yaw)[:2, :2]).T
        for offset in (0.0, -0.008, 0.008, -0.018, 0.018, -0.03, 0.03, -0.045, 0.045):
            within = np.abs(along - offset) < gripper.finger_width / 2
            if within.sum() < 15 or not along.min() + 0.006 < offset < along.max() - 0.006:
                continue
            under_palm = points[np.abs(along - offset) < gripper.palm_size[0] / 2, 2].max()
            top = float(points[within, 2].max())
            z = max(floor, under_palm - gripper.palm_depth + PALM_GAP, (thing.bottom + top) / 2 - 0.002)
            within &= points[:, 2] > z - gripper.tip_depth - 0.004
            halves = [across[within & side] for side in (along < offset, along >= offset)]
            if z - gripper.tip_depth > top - 0.003 or min(map(len, halves)) < 4:
                continue
            edges = np.array([np.sort(half)[[len(half) // 100, -1 - len(half) // 100]] for half in halves])
            low, high = edges[:, 0].min(), edges[:, 1].max()
            slant = np.abs(edges[0] - edges[1]).max() / (gripper.finger_width / 2)
            centre = np.array([offset, (low + high) / 2])
            spare = gripper.max_opening - (high - low)
            quality = (
                0.98
                * np.exp(-((slant / 0.9) ** 2))  # the pads meet the sides squarely
                * np.exp(-((length(centre) / 0.07) ** 2))  # near the centre of mass
                * np.interp(spare, (0.0, 0.003, 0.008, 0.02), (0.0, 0.3, 0.55, 1.0))
                * np.interp(top - z + gripper.tip_depth, (0.003, 0.012), (0.6, 1.0))
            )
            position = np.append(balance + turn(yaw)[:2, :2] @ centre, z)
            found.append(Grasp(position, float(yaw), float(high - low), float(quality), top))
    for grasp in found:
        # Closing fingers turn a thing to its narrowest, so a wider grasp at the same place is across its corners.
        narrowest = min(other.width for other in found if length(other.position - grasp.position) < 0.012)
        excess = (grasp.width - narrowest) / (0.45 * narrowest + 0.004)
        if (quality := grasp.quality * float(np.exp(-(excess**2)))) > 0.1:
            yield replace(grasp, quality=quality)


def _rim_pinches(thing: Thing, gripper: GripperSpec) -> Iterator[Grasp]:
    """One finger inside a container and one outside."""
    if thing.cavity is None or thing.cavity.rim - thing.cavity.floor < 0.018:
        return
    cavity = thing.cavity
    z = max(cavity.rim - 0.012, cavity.floor + gripper.tip_depth + 0.003)
    wall = thing.points[thing.points[:, 2] > z - gripper.tip_depth]
    edges = np.roll(cavity.outline, -1, axis=0) - cavity.outline
    for corner, edge in thinned(np.stack([cavity.outline, edges], axis=1), 16):
        yaw, middle = float(np.arctan2(edge[1], edge[0])), corner + edge / 2
        along, inward = ((wall[:, :2] - middle) @ turn(yaw)[:2, :2]).T
        section = inward[(np.abs(along) < gripper.finger_width / 2) & (np.abs(inward) < 0.03)]
        if len(section) > 10 and np.ptp(section) < 0.02:
            position = np.append(middle + turn(yaw)[:2, 1] * (section.min() + section.max()) / 2, z)
            quality = 0.85 * float(np.exp(-((length(middle - thing.xy) / 0.16) ** 2)))
            yield Grasp(position, yaw, float(np.ptp(section)), quality, cavity.rim)
