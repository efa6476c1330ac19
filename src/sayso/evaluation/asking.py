"""Calibrating when to ask: every pair of thresholds, tried on the described cases."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import product
from statistics import fmean
from typing import Any

from sayso.agent import Agent
from sayso.bodies.cases import Case
from sayso.bodies.described import Described
from sayso.brain.caution import Caution
from sayso.brain.planner import Planner, Reading, Situation
from sayso.brain.planners import planner_for
from sayso.evaluation.described import accepted, cases
from sayso.evaluation.episodes import Settings
from sayso.models.sources import find_source

GRID = [Caution(*pair) for pair in product((0.4, 0.5, 0.6, 0.7, 0.8, 0.9), (0.2, 0.4, 0.6, 0.8))]
WRONG_ACT = 3  # costs as much as this many other misses, such as a needless question

Verdict = dict[str, bool]


class _Once:
    """A planner that reads its one request a single time, however many agents ask."""

    def __init__(self, planner: Planner) -> None:
        self._planner, self.objects, self.deliberate = planner, planner.objects, planner.deliberate
        self._readings: list[Reading] | None = None

    def readings(self, request: str, situation: Situation) -> Iterator[Reading]:
        if self._readings is None:
            self._readings = list(self._planner.readings(request, situation))
        return iter(self._readings)


def try_grid(family: str, seed: int, settings: Settings) -> list[Verdict]:
    """How case number `seed` ends under each caution of the grid."""
    case, planner = cases(settings.wordings)[seed], _Once(planner_for(find_source(settings.llm)))
    verdicts = []
    for caution in GRID:
        body = Described(Case.model_validate(case))
        status = Agent(body, llm=planner, caution=caution).do(case["request"]).status
        right = accepted(case, status, body)
        verdicts.append({"right": right, "wrong_acts": bool(body.moves) and not right, "asked": status == "asked"})
    return verdicts


def ranked(trials: Sequence[list[Verdict]]) -> list[dict[str, Any]]:
    """Each caution with its rates, the least costly first."""
    rows = []
    for caution, verdicts in zip(GRID, zip(*trials, strict=True), strict=True):
        rates = {name: fmean(verdict[name] for verdict in verdicts) for name in verdicts[0]}
        rows.append(asdict(caution) | rates | {"cost": 1 - rates["right"] + (WRONG_ACT - 1) * rates["wrong_acts"]})
    return sorted(rows, key=lambda row: row["cost"])
