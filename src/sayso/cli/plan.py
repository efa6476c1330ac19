"""`sayso plan`."""

import codecs
import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import Any, BinaryIO

from sayso.bodies.cases import LONGEST_LINE, Case, read_case
from sayso.cli.main import BAD_INPUT
from sayso.cli.preparation import prepare
from sayso.core.errors import BadInput


def main(options: Namespace) -> int:
    try:
        file = sys.stdin.buffer if str(options.cases) == "-" else options.cases.open("rb")
    except OSError as error:
        raise BadInput(f"cannot read {str(options.cases)!r}: {error.strerror}") from error
    status = 0
    with file:
        prepare(options)
        for number, line in _lines(file):
            try:
                case = read_case(line)
            except BadInput as error:
                status = BAD_INPUT
                outcome = {"status": "failed", "moves": [], "visits": [], "reply": f"line {number}: {error}"}
                print(f"sayso: {outcome['reply']}", file=sys.stderr)
            else:
                outcome = _outcome(case, options)
            print(json.dumps(outcome), flush=True)
    return status


def _lines(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Those that are not blank, with their numbers. Of one that is too long, only enough to show it."""
    for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), b""), 1):
        if number == 1 and line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise BadInput("the cases are in UTF-16: save them as UTF-8")
        rest = line
        while len(rest) > LONGEST_LINE and not rest.endswith(b"\n"):
            rest = file.readline(LONGEST_LINE + 1)
        if line.removeprefix(codecs.BOM_UTF8).strip():
            yield number, line


def _outcome(case: Case, options: Namespace) -> dict[str, Any]:
    from sayso.agent import Agent
    from sayso.bodies.described import Described

    body, plans = Described(case), []
    agent = Agent(body, llm=options.llm, reasoning=options.reasoning)
    agent.listeners.append(lambda event: plans.append(event.data["steps"]) if event.kind == "plan" else None)
    result = agent.do(case.request)
    plan = [step["text"] for steps in plans[-1:] for step in steps]
    return {"status": result.status, "moves": body.moves, "visits": body.visits, "reply": result.reply, "plan": plan}
