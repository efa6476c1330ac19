"""`sayso chat`."""

import sys
from argparse import Namespace
from collections.abc import Iterator

from rich.console import Console

from sayso.cli.output import output
from sayso.cli.session import session
from sayso.core.errors import BadInput


def main(options: Namespace) -> int:
    turns, typed = [], sys.stdin.isatty()
    with output(options.json) as out:
        with session(options, out, echo=not typed) as do:
            if typed:
                out.console.print("Say what you want. Ctrl-C stops the robot; `quit` or Ctrl-D leaves.", style="dim")
            for request in _requests(out.console, typed):
                try:
                    result = do(request)
                except BadInput as error:
                    print(f"sayso: {error}", file=sys.stderr)
                    continue
                turns.append({"request": request, "status": result.status, "reply": result.reply})
                if result.stage == "stop" and not typed:  # the rest of a script must not start it again
                    raise KeyboardInterrupt
        out.summary = (out.summary or {}) | {"turns": turns}
    return 0


def _requests(console: Console, typed: bool) -> Iterator[str]:
    while True:
        if typed:
            console.print("    you  ", style="bold", end="")
        line = sys.stdin.buffer.readline()
        request = line.decode("utf-8-sig", errors="replace").strip()
        if not line or request.lower() in ("quit", "exit"):
            return
        if request:
            yield request
