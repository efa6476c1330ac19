"""Keeping each thing's identity from one look to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from sayso.core import colours
from sayso.core.geometry import Array, length, thinned
from sayso.core.scene import Thing, depth_inside
from sayso.perception.clouds import Cloud, View
from sayso.perception.clusters import FEWEST_POINTS, by_label
from sayso.perception.cubes import is_cube
from sayso.perception.measures import measure, related, remeasured
from sayso.perception.proposals import Proposal

IN_PLACE = 0.006  # m: points this near to where a thing was expected are that thing's
SLIVER = 600  # points: a sighting with fewer may be only the seam between two things
NO_MATCH = 2.2  # the cost above which a proposal is something new


class Tracker:
    def __init__(self) -> None:
        self.things: dict[int, Thing] = {}  # where each is expected
        self._lost: dict[int, Thing] = {}
        self._ids = count(1)

    def forget(self) -> None:
        self.things, self._lost = {}, {}

    def lose(self, thing: Thing) -> None:
        self._lost[thing.id] = thing

    def refine(self, id: int, cloud: Cloud) -> None:
        """Add what a closer view shows of one thing."""
        old = self.things[id]
        cloud = cloud[
            (depth_inside(old.outline, cloud.points[:, :2]) > -0.012) & (cloud.points[:, 2] > old.bottom + 0.002)
        ]
        if len(cloud) < FEWEST_POINTS:
            return
        distances = [
            KDTree(thing.points).query(cloud.points, distance_upper_bound=0.03)[0] for thing in self.things.values()
        ]
        own = distances[list(self.things).index(id)]
        cloud = cloud[np.isfinite(own) & (own <= np.min(distances, axis=0))]
        if len(cloud) >= FEWEST_POINTS:
            points = np.concatenate([old.points, cloud.thinned(3000).points])
            self.things = related({**self.things, id: remeasured(old, points)})

    def update(self, proposals: Sequence[Proposal], views: Sequence[View]) -> None:
        sightings = [measure(proposal, 0) for proposal in _reconciled(proposals, self.things)]
        sightings = [new for new in sightings if len(new.points) > SLIVER or not _part_of_others(new, sightings)]
        known = [*self.things.values(), *self._lost.values()]
        costs = np.array([[_cost(old, new) for new in sightings] for old in known]).reshape(len(known), len(sightings))
        pairs = zip(*linear_sum_assignment(np.minimum(costs, NO_MATCH)), strict=True)
        matches = {new: known[old] for old, new in pairs if costs[old, new] < NO_MATCH}
        things = {}
        for index in sorted(range(len(sightings)), key=lambda index: (-sightings[index].xy[1], sightings[index].top)):
            old, new = matches.get(index), sightings[index]
            thing = _merged(old, new) if old else replace(new, id=next(self._ids))
            things[thing.id] = thing
        for old in self.things.values():
            if old.id not in things and not _seen_through(old, views) and not _part_of_others(old, sightings):
                things[old.id] = old  # hidden
        self._lost = {old.id: old for old in known if old.id not in things}
        self.things = related(things)


def _cost(old: Thing, new: Thing) -> float:
    paint = min(colours.difference(a, b) for a, _ in old.palette for b, _ in new.palette)
    if old.cube and new.cube and paint > 0.25:
        return np.inf
    distance = length(np.append(old.xy, old.top) - np.append(new.xy, new.top))
    extents = [max(thing.size[0], thing.height) for thing in (old, new)]
    size = abs(np.log(extents[0] / extents[1]))
    kind = 0.15 * (old.cube != new.cube) + 0.4 * ((old.cavity is None) != (new.cavity is None))
    return float(3.5 * paint + 1.2 * size + kind + 0.6 * np.tanh(distance / 0.05) + 0.3 * distance)


def _merged(old: Thing, new: Thing) -> Thing:
    """The new sighting; or the old one, if the thing has not moved and less of it shows now."""
    if old.seen and len(new.points) < 0.85 * len(old.points) and _share_near(new.points, old.points, 0.004) > 0.9:
        return old
    cavity = new.cavity or (old.cavity if length(old.xy - new.xy) < 0.01 and abs(old.top - new.top) < 0.01 else None)
    palette = new.palette if len(new.points) > 1.3 * len(old.points) else old.palette
    return replace(new, id=old.id, noun=old.noun, palette=palette, cavity=cavity)


def _share_near(points: Array, others: Array, within: float) -> float:
    tree = KDTree(thinned(others, 6000))
    return float(np.mean(tree.query(thinned(points, 150), distance_upper_bound=within)[0] < np.inf))


def _part_of_others(thing: Thing, sightings: Sequence[Thing]) -> bool:
    """Whether better seen things already account for its surface."""
    others = [
        other.points
        for other in sightings
        if other is not thing
        and len(other.points) > SLIVER
        and length(other.xy - thing.xy) < other.radius + thing.radius
    ]
    return bool(others) and _share_near(thing.points, np.concatenate(others), IN_PLACE) > 0.8


def _seen_through(thing: Thing, views: Sequence[View]) -> bool:
    """Whether a camera saw past the place where it should be."""
    points = thinned(thing.points, 200)
    return bool(np.mean(np.any([view.beyond(points) > IN_PLACE for view in views], axis=0)) > 0.25)


def _reconciled(proposals: Sequence[Proposal], expected: Mapping[int, Thing]) -> list[Proposal]:
    """Split a proposal that covers several known things, and join those that are pieces of one."""
    whole: list[Proposal] = []
    pieces: dict[int, list[Proposal]] = {}
    for proposal in proposals:
        if proposal.cube or proposal.cavity:
            whole.append(proposal)
            continue
        points = proposal.cloud.points
        low, high = points.min(axis=0)[:2] - 0.02, points.max(axis=0)[:2] + 0.02
        near = [
            thing
            for thing in expected.values()
            if (thing.xy + thing.radius > low).all() and (thing.xy - thing.radius < high).all()
        ]
        covered = [thing for thing in near if _share_near(thing.points, points, 1.5 * IN_PLACE) > 0.55]
        owners = [thing for thing in near if not thing.cube and _share_near(points, thing.points, IN_PLACE) > 0.85]
        if len(covered) > 1:
            whole += _split(proposal.cloud, covered)
        elif owners:
            pieces.setdefault(owners[0].id, []).append(proposal)
        else:
            whole.append(proposal)
    return whole + [Proposal(Cloud.joined([piece.cloud for piece in group])) for group in pieces.values()]


def _split(cloud: Cloud, things: Sequence[Thing]) -> list[Proposal]:
    chroma = cloud.colours / (cloud.colours.sum(axis=1, keepdims=True) + 0.01)
    costs = [
        KDTree(thing.points).query(cloud.points)[0]
        + 0.05 * np.min([np.linalg.norm(chroma - rgb / (rgb.sum() + 0.01), axis=1) for rgb, _ in thing.palette], axis=0)
        for thing in things
    ]
    parts = [cloud[group] for group in by_label(np.argmin(costs, axis=0)) if len(group) >= FEWEST_POINTS]
    return [Proposal(part, cube=is_cube(part)) for part in parts]
