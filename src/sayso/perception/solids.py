"""The upright box or round thing that would have a given silhouette, standing at a given height."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from sayso.core.geometry import Array, length, spaced, turn
from sayso.core.scene import Cavity
from sayso.perception.clouds import View

WAYS = np.array([(np.cos(angle), np.sin(angle)) for angle in np.arange(32) * np.pi / 16])  # in a picture, or round
CUBIC = 1.35  # a box whose sides are within this ratio is a cube
DISH, FLOOR = 0.04, 0.004  # m: a round thing of a larger radius, that widens upward, is hollow down to this height
HIDDEN = 0.2  # the weight of reaching too far, where something else may hide the edge; it costs a pixel at most
SPACING = 0.002  # m between points of a surface
_SQUARE = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) / 2


@dataclass(frozen=True, eq=False)
class Silhouette:
    """How far it reaches each of the `WAYS`, which is all that there is to a convex outline."""

    view: View
    reaches: Array
    open: Array  # whether nothing else lies at that edge

    def misfits(self, corners: Array) -> Array:
        errors = (self.view.pixels(corners) @ WAYS.T).max(axis=0) - self.reaches
        return np.asarray(np.where(self.open | (errors < 0), errors, np.tanh(HIDDEN * errors)))

    def on_table(self, height: float) -> tuple[Array, float]:
        """Where its middle is if that is so high, and roughly how wide it is there."""
        T, middle = self.view.T_base_camera, 2 * self.reaches @ WAYS / len(WAYS)
        ray = T[:3, :3] @ np.linalg.solve(self.view.camera.matrix, np.append(middle, 1))
        depth = (height - T[2, 3]) / min(ray[2], -0.05)
        return (T[:3, 3] + depth * ray)[:2], float(2 * self.reaches.mean() * depth / self.view.camera.fx)


@dataclass(frozen=True, eq=False)
class Solid:
    corners: Array  # its foot's and its top's, anticlockwise
    misfit: float  # in pixels
    cube: bool = False

    @property
    def cavity(self) -> Cavity | None:
        foot, top = self.corners
        radii = [length(ring[0] - ring.mean(axis=0)) for ring in (foot, top)]
        hollow = len(top) > len(_SQUARE) and radii[1] > max(DISH, 1.1 * radii[0])
        return Cavity(top[:, :2], float(foot[0, 2] + FLOOR), float(top[0, 2])) if hollow else None

    def surface(self) -> tuple[Array, Array]:
        """Points, and the normals of the side that shows."""
        (foot, top), cavity = self.corners, self.cavity
        lid = top if cavity is None else np.add(foot, (0, 0, FLOOR))
        patches = [_patch(*np.roll(self.corners, -at, axis=1)[:, :2]) for at in range(len(top))]
        patches += [_patch(np.roll(lid, -at, axis=0)[:2], np.tile(lid.mean(axis=0), (2, 1))) for at in range(len(top))]
        points, normals = (np.vstack(part) for part in zip(*patches, strict=True))
        return points, normals * np.where(normals[:, 2:] < -0.1, -1, 1)


def _patch(lower: Array, upper: Array) -> tuple[Array, Array]:
    across = spaced(0, 1, SPACING / max(length(lower[1] - lower[0]), length(upper[1] - upper[0]), SPACING))
    rows = [np.outer(1 - across, edge[0]) + np.outer(across, edge[1]) for edge in (lower, upper)]
    points = np.linspace(rows[0], rows[1], 2 + int(length(upper[0] - lower[0]) / SPACING)).reshape(-1, 3)
    normal = np.cross(lower[1] - lower[0], upper[0] - lower[0])
    return points, np.tile(normal / max(length(normal), 1e-12), (len(points), 1))


def _prism(foot: Array, top: Array, xy: Array, bottom: float, height: float) -> Array:
    return np.array([np.insert(ring + xy, 2, z, axis=1) for ring, z in ((foot, bottom), (top, bottom + height))])


def _fit(
    silhouette: Silhouette,
    build: Callable[[Array], Array],
    starts: Array,
    prior: Callable[[Array], Array] | None = None,
) -> tuple[Array, float]:
    def residuals(values: Array) -> Array:
        return np.append(silhouette.misfits(build(values).reshape(-1, 3)), prior(values) if prior else [])

    fits = [least_squares(residuals, start, x_scale="jac", max_nfev=25, ftol=1e-3) for start in starts]
    best = min(fits, key=lambda fit: fit.cost)
    return best.x, float(np.sqrt(2 * best.cost / len(WAYS)))


def best_solid(silhouette: Silhouette) -> Solid:
    """On the table. One view cannot tell height from length well, so a thing is taken to be about as high as wide."""
    xy, width = silhouette.on_table(0.02)
    size, yaws = np.log(max(width, 0.01)), np.radians([0, 30, 60, 90, 135])

    def box(v: Array) -> Array:
        sides = np.exp(np.resize(v[3:], 3).clip(-7, 0))
        ring = (_SQUARE * sides[:2]) @ turn(v[2])[:2, :2].T
        return _prism(ring, ring, v[:2], 0.0, sides[2])

    def round_thing(v: Array) -> Array:
        foot, top, height = np.exp(v[2:].clip(-7, 0))
        return _prism(WAYS * foot, WAYS * top, v[:2], 0.0, height)

    starts = np.array([(*xy, yaw, size - 0.2, size - 0.4, size - 0.4) for yaw in yaws])
    values, misfit = _fit(silhouette, box, starts, lambda v: 4 * (v[5:] - v[3:5].min()))
    boxy = Solid(box(values), misfit)
    if np.ptp(values[3:]) < np.log(CUBIC):
        boxy = Solid(box(_fit(silhouette, box, values[None, :4])[0]), misfit, cube=True)
    starts = np.array([(*xy, size - 1.3, size - 0.65, size - 1.1), (*xy, size - 0.9, size - 0.9, size - 0.3)])

    def usual(v: Array) -> Array:
        """A dish is a third as high as it is wide."""
        return np.array([0.5 * (v[3] - v[2]), 5 * (v[4] - v[3] + (0.45 if np.exp(v[3]) > DISH else -0.7))])

    values, misfit = _fit(silhouette, round_thing, starts, usual)
    return min(boxy, Solid(round_thing(values), misfit + 0.3), key=lambda solid: solid.misfit)


def moved_solid(silhouette: Silhouette, known: Solid, bottom: float) -> Solid:
    """One whose shape is known, so that its size in the picture says whether it stands that high."""
    foot, top = known.corners[..., :2] - known.corners[0, :, :2].mean(axis=0)
    height = float(np.ptp(known.corners[..., 2]))

    def build(v: Array) -> Array:
        return _prism(foot @ turn(v[2])[:2, :2].T, top @ turn(v[2])[:2, :2].T, v[:2], bottom, height)

    xy, yaws = silhouette.on_table(bottom + height / 2)[0], np.radians([0, 30, 60, 90, 135] if len(top) == 4 else [0])
    values, misfit = _fit(silhouette, build, np.array([(*xy, yaw) for yaw in yaws]))
    return Solid(build(values), misfit, known.cube)
