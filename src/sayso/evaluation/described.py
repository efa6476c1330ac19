"""Episodes in described scenes, judged against the outcomes that each case accepts."""

import json
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from sayso.bodies.cases import Case
from sayso.evaluation.episodes import Candidate, Episode, Settings

if TYPE_CHECKING:
    from sayso.bodies.described import Described


@cache
def cases(split: str) -> list[dict[str, Any]]:
    text = (files("sayso.evaluation") / "cases" / f"{split}.jsonl").read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()]


def run_case(family: str, seed: int, settings: Settings) -> Episode:
    """`seed` is the case's number."""
    from sayso.bodies.described import Described

    case = cases(settings.wordings)[seed]
    body = Described(Case.model_validate(case))
    candidate = Candidate(body, settings)
    status = candidate.do(case["request"]).status
    moves = [f"{thing} to {place}" for thing, place in body.moves]
    return candidate.episode(family, seed, accepted(case, status, body), "ground", moves)


def accepted(case: dict[str, Any], status: str, body: "Described") -> bool:
    return any(
        (status, sorted(body.moves)) == (outcome["status"], sorted(outcome.get("moves", [])))
        and set(outcome.get("visits", [])) <= set(body.visits)
        for outcome in case["accept"]
    )


def jobs(split: str) -> list[tuple[str, int]]:
    """A case's family is the status that it should end in."""
    return [(case["accept"][0]["status"], number) for number, case in enumerate(cases(split))]
