"""Monte Carlo tree search over foreseen scenes, with the affordances as the value of each step."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from sayso.brain.choice import Chooser, Option
from sayso.brain.goals import Goal
from sayso.core.scene import Scene

EFFORT = 0.95  # what is left of a path's value after each step
UNMET = 0.5  # and for each goal that it leaves unmet
CURIOSITY = 0.25
PATIENCE = 3  # visits to a node, for each of its children, before it gets another
SCENES, SCENES_A_GOAL = 6, 6  # the budget


@dataclass(eq=False)
class _Node:
    scene: Scene
    path: list[Option]
    unmet: int
    untried: Iterator[Option]
    value: float  # the best at or below it
    children: list["_Node"] = field(default_factory=list)
    visits: int = 1


class Search:
    def __init__(self, chooser: Chooser, goals: Sequence[Goal], poll: Callable[[], None]) -> None:
        self._chooser, self._goals, self._poll = chooser, goals, poll
        self.foreseen = 0  # scenes

    def path(self, scene: Scene, greedy: list[Option], whole: bool) -> list[Option]:
        """Steps that meet every goal if `whole`, and else one more than now. Empty if none are found."""
        root = self._node(scene, [], [option for option in greedy if option.feasible])
        target = 0 if whole else root.unmet - 1
        for _ in range(SCENES + SCENES_A_GOAL * (root.unmet - target)):
            self._poll()
            leaf = self._grow(root)
            if leaf is None:
                break
            if leaf.unmet <= target:
                return leaf.path
        return []

    def _grow(self, node: _Node) -> _Node | None:
        """Add one node below this one, along the path of the highest upper bound. None if all is explored."""
        node.visits += 1
        leaf = self._widen(node) if node.visits > PATIENCE * len(node.children) + 1 else None
        while leaf is None and node.children:
            best = max(node.children, key=lambda child: _bound(child, node))
            if (leaf := self._grow(best)) is None:
                node.children.remove(best)
        if leaf := leaf or self._widen(node):
            node.value = max(node.value, leaf.value)
        return leaf

    def _widen(self, node: _Node) -> _Node | None:
        for option in node.untried:
            if option.can.foresee:
                self.foreseen += 1
                node.children.append(self._node(option.can.foresee(), [*node.path, option], []))
                return node.children[-1]
        return None

    def _node(self, scene: Scene, path: list[Option], known: list[Option]) -> _Node:
        pending = [goal for goal in self._goals if not goal.met(scene)]
        seen = {option.words for option in known}
        others = (option for option in self._chooser.moves(self._goals, pending, scene) if option.words not in seen)
        value = math.prod(EFFORT * option.can.probability for option in path) * UNMET ** len(pending)
        return _Node(scene, path, len(pending), chain(known, others), value)


def _bound(child: _Node, parent: _Node) -> float:
    return child.value / parent.value + CURIOSITY * math.sqrt(math.log(parent.visits) / child.visits)
