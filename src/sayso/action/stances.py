"""Where to stop the base, to see a thing or to work on it."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import KDTree

from sayso.action.routes import Routes
from sayso.core.geometry import Array

# The chance of the job at each distance from the base, in metres.
GRASPING = ((0.44, 0.5, 0.62, 0.7, 0.76), (0.0, 0.96, 0.96, 0.8, 0.0))
LOOKING = ((0.4, 0.55, 0.87, 0.96, 1.6), (0.0, 1.0, 1.0, 0.6, 0.0))
STANDING_BACK = ((0.9, 1.7, 2.3, 3.0), (0.0, 1.0, 1.0, 0.0))
VISITING = ((0.3, 0.45, 0.7, 1.2), (0.0, 1.0, 1.0, 0.0))
GIVING_WAY = ((0.8, 1.5, 2.4, 3.0), (0.0, 1.0, 1.0, 0.0))
ARRIVING = ((0.0, 0.1, 0.3), (1.0, 0.6, 0.0))
WORTH_OF_A_METRE = 0.02  # of that chance


@dataclass(eq=False)
class Stance:
    """Picks the spot that gives the best chance at the nearest of some targets. It is a driver's `Aim`."""

    targets: Array
    chances: tuple[tuple[float, ...], tuple[float, ...]]
    failed: list[Array] = field(default_factory=list)  # spots to keep away from
    shunned: Array | None = None  # and a track
    spot: Array | None = None
    target: Array = field(default_factory=lambda: np.zeros(2))
    chance: float = 0.0

    def __call__(self, routes: Routes) -> Array | None:
        middle = self.targets[:, :2].mean(axis=0)
        reach = np.linalg.norm(self.targets[:, :2] - middle, axis=1).max() + self.chances[0][-1]
        spots, costs = routes.spots(middle, reach)
        distances, nearest = KDTree(self.targets[:, :2]).query(spots)
        lines = np.linspace(spots, self.targets[nearest, :2], 30)
        lines = np.where(
            np.linalg.norm(lines - lines[-1], axis=2, keepdims=True) < self.chances[0][0] / 2, spots, lines
        )
        chances = np.interp(distances, *self.chances) * ~routes.floor.walls[routes.grid.index(lines)].any(axis=0)
        chances *= np.interp(routes.room[routes.grid.index(spots)], (0.04, 0.1), (0.85, 1.0))
        for spot in self.failed:
            chances *= np.where(np.linalg.norm(spots - spot, axis=1) < 0.2, 0.6, 1.0)
        if self.shunned is not None:
            chances *= np.interp(KDTree(self.shunned).query(spots)[0], (0.0, 1.0), (0.1, 1.0))
        if not chances.any():
            self.spot, self.chance = None, 0.0
            return None
        kept = 0.0 if self.spot is None else 0.02 * (np.linalg.norm(spots - self.spot, axis=1) < 0.01)
        best = np.where(chances > 0, chances + kept - WORTH_OF_A_METRE * costs, -np.inf).argmax()
        self.spot, self.target, self.chance = spots[best], self.targets[nearest[best]], float(chances[best])
        return np.asarray(self.spot)
