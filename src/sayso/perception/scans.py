"""The lidar: matching a scan to the map, which corrects the odometry's drift, and adding it to the map."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial import KDTree

from sayso.core.floor_map import TALL, FloorMap, widened
from sayso.core.geometry import Array, from_place, moved_on, turn
from sayso.core.grids import CELL, distance_from

TRUSTED = 8.0  # m: echoes from further off are too sparse to map
HIT, LINGERING, MISS, SURE = 1.0, 0.05, -0.6, 3.0  # log odds
SETTLED = 30  # echoes, after which a cell's mean no longer moves
PAIRED = 0.15  # m: an echo further than this from the map is something new
ECHO_ERROR = 0.02  # m
ODOMETRY_ERROR = np.array([0.01, 0.01, 0.005])  # between one scan and the next
LEG = 0.09  # m: a person's is thicker than this, and a table's is not
RECOGNISED = 0.7  # the share of a scan that must fit a saved map
LEAD = 0.04  # and by how much it must beat every other place


def echoes(ranges: Array) -> Array:
    """In the base's frame. A beam with no echo gives NaN."""
    angles = np.arange(len(ranges)) * 2 * np.pi / len(ranges)
    return np.asarray(
        np.where(ranges < TRUSTED, ranges, np.nan)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    )


def matched(floor: FloorMap, points: Array, guess: Array, trust: float = 1.0) -> Array:
    """The place near `guess` at which the echoes lie on the map's lines. `trust` weighs the guess."""
    window, _ = floor.near(guess[:2], TRUSTED)
    cells = floor.echoes[window][floor.odds[window] > 0]
    if len(anchors := cells[cells[:, 2] > 0, :2]) < 20:
        return guess
    before, after = np.roll(points, 3, axis=0), np.roll(points, -3, axis=0)
    normals = (after - before)[:, ::-1] * (1, -1)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    straight = np.abs(((points - before) * normals).sum(axis=1)) < 0.035
    straight &= np.linalg.norm(after - before, axis=1) < 0.3 * np.linalg.norm(points, axis=1)
    points, normals, tree, place = points[straight], normals[straight], KDTree(anchors), guess.copy()
    prior = trust / ODOMETRY_ERROR**2
    for _ in range(3 if trust >= 1 else 10):
        placed = from_place(place, points)
        distances, nearest = tree.query(placed, distance_upper_bound=PAIRED)
        paired = np.isfinite(distances)
        across, levers = normals[paired] @ turn(place[2])[:2, :2].T, placed[paired] - place[:2]
        errors = ((anchors[nearest[paired]] - placed[paired]) * across).sum(axis=1)
        slopes = np.column_stack([across, levers[:, 0] * across[:, 1] - levers[:, 1] * across[:, 0]])
        weighted = slopes.T / (ECHO_ERROR**2 + errors**2)
        place += np.linalg.solve(weighted @ slopes + np.diag(prior), weighted @ errors + prior * (guess - place))
    return place


def moving(floor: FloorMap, placed: Array) -> Array:
    """Which echoes come from something as thick as a leg, where the floor was clear a moment ago."""
    found = np.isfinite(placed[:, 0])
    around = np.nan_to_num(placed)[:, None] + CELL * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
    new = found & (floor.odds[floor.grid.index(around)].max(axis=1) < -SURE / 3)
    breaks = ~new | ~np.roll(new, 1) | ~(np.linalg.norm(placed - np.roll(placed, 1, axis=0), axis=1) < 0.15)
    for run in np.split(np.arange(len(placed)), np.flatnonzero(breaks))[1:] if new.any() else ():
        if new[run[0]]:
            new[run] = len(run) > 1 and np.linalg.norm(placed[run[-1]] - placed[run[0]]) > LEG
    return np.asarray(new)


def add_scan(floor: FloorMap, ranges: Array, place: Array, movers: Array) -> None:
    """Whatever moved must stand for some seconds before it counts as fixed."""
    ends = from_place(place, echoes(np.nan_to_num(np.minimum(ranges, TRUSTED - 1e-3))))  # no reading clears nothing
    floor.cover(np.vstack([ends, place[:2]]))
    window, grid = floor.near(place[:2], TRUSTED)
    found = ranges < TRUSTED
    joined = found & np.roll(found, 1) & (np.linalg.norm(ends - np.roll(ends, 1, axis=0), axis=1) < 4 * CELL)
    between = np.linspace(ends[joined], np.roll(ends, 1, axis=0)[joined], 4).reshape(-1, 2)
    hit = grid.marked(np.vstack([ends[found], between]))
    clear = cv2.erode(grid.fill(np.zeros(grid.shape, np.uint8), ends), None) > 0
    odds = floor.odds[window]
    gains = np.full(grid.shape, HIT, np.float32)
    gains[widened(grid.marked(movers), 2)] = LINGERING
    odds += np.where(hit, gains, np.float32(MISS) * (clear & ~widened(hit, 1)))
    odds.clip(-SURE, SURE, out=odds)
    cells = floor.grid.index(ends[found])
    means = floor.echoes[cells]
    counts = np.minimum(means[:, 2:] + 1, SETTLED)
    floor.echoes[cells] = np.hstack([means[:, :2] + (ends[found] - means[:, :2]) / counts * (counts < SETTLED), counts])


def relocated(floor: FloorMap, ranges: Array, earlier: Sequence[tuple[Array, Array]] = ()) -> Array | None:
    """Where in the whole map a scan was taken; None if it fits nowhere, or two places alike.

    `earlier` scans must fit too. Each comes with the place that it was taken at, as seen from here.
    """
    points = echoes(ranges)
    found = points[np.isfinite(points[:, 0])]
    if len(found) < 20:
        return None
    gaps = distance_from(floor.odds > 0)
    rough, reach = np.exp(-((gaps / 0.15) ** 2)).astype(np.float32), int(np.linalg.norm(found, axis=1).max() / CELL) + 2
    standing, candidates = (floor.odds < 0) & (gaps > 0.2), []
    for yaw in np.radians(np.arange(0, 360, 3)):
        pattern = np.zeros((2 * reach + 1,) * 2, np.float32)
        np.add.at(pattern, tuple(np.rint(found @ turn(yaw)[:2, :2].T / CELL + reach).astype(int).T), 1)
        scores = cv2.filter2D(rough, -1, pattern, borderType=cv2.BORDER_CONSTANT) * standing
        for _ in range(3):
            cell = np.array(np.unravel_index(scores.argmax(), scores.shape))
            candidates.append((scores.max(), np.append(floor.grid.centres(cell), yaw)))
            cv2.circle(scores, cell[::-1].tolist(), 20, 0, -1)

    def fit(place: Array, ranges: Array) -> float:
        """Echoes from the map's lines count for it, and beams through its walls against."""
        found = echoes(ranges)[ranges < TRUSTED]
        placed = from_place(place, found)
        beams = np.linspace(
            place[:2], from_place(place, found * (1 - 0.25 / np.linalg.norm(found, axis=1))[:, None]), 120
        )
        through = (floor.heights[floor.grid.index(beams)] > TALL).any(axis=0)
        return float(np.mean(gaps[floor.grid.index(placed)] < 1.5 * CELL) - through.mean())

    likeliest = sorted(candidates, key=lambda pair: -pair[0])[:25]
    places = [matched(floor, points, guess, trust=0.001) for _, guess in likeliest]
    taken = [(np.zeros(3), ranges), *earlier]
    fits = np.mean([[fit(moved_on(place, by), scan) for place in places] for by, scan in taken], axis=0)
    best = places[fits.argmax()]
    elsewhere = [np.linalg.norm(place[:2] - best[:2]) > 0.4 or np.cos(place[2] - best[2]) < 0.95 for place in places]
    return best if fits.max() > max(RECOGNISED, fits[elsewhere].max(initial=0) + LEAD) else None
