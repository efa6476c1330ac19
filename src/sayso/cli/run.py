"""`sayso run`."""

from argparse import Namespace

from sayso.cli.main import INTERRUPTED
from sayso.cli.output import output
from sayso.cli.session import session
from sayso.core.requests import checked

EXIT_STATUS = {"done": 0, "failed": 1, "asked": 3, "refused": 4}


def main(options: Namespace) -> int:
    request = checked(options.request)
    with output(options.json) as out, session(options, out) as do:
        result = do(request)
    return INTERRUPTED if result.stage == "stop" else EXIT_STATUS[result.status]
