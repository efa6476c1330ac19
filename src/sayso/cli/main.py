"""The `sayso` command: its options and exit statuses. Each command's work is imported only when it runs."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from sayso.core.errors import BadInput, unknown

BAD_INPUT, INTERRUPTED = 2, 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message} (see `{self.prog} --help`)")


def _whole(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and len(text) < 20 and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most}")
        return int(text)

    return parse


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="sayso", description="Tell a robot what to do.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=version("sayso"))
    commands = parser.add_subparsers(required=True, title="commands")

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(module=module, parser=sub)
        sub.add_argument(
            "--seed", type=_whole(0, 2**32), default=0, help="the same seed gives the same run (default 0)"
        )
        sub.add_argument("--json", action="store_true", help="print one JSON object; progress goes to standard error")
        return sub

    run = command("run", "run", "carry out one request")
    run.add_argument("request", help='in quotes, such as "put the red block in the green bowl"')
    chat = command("chat", "chat", "hold a conversation, one request a line")
    for sub in (run, chat):
        sub.add_argument(
            "--world", default="tabletop", help="tabletop (default), blocks, household, home, or a world file"
        )
        sub.add_argument(
            "--map", type=Path, metavar="DIR", help="in a home: load the map from here, and keep it up to date"
        )
        sub.add_argument("--gui", action="store_true", help="watch in PyBullet's window")
        sub.add_argument("--out", type=Path, metavar="DIR", help="save the event log and an HTML report here")

    plan = command("plan", "plan", "run the brain alone, on scenes that are described in words")
    plan.add_argument(
        "--cases", type=Path, required=True, metavar="FILE", help="one JSON case a line; - for standard input"
    )

    evaluate = command("eval", "evaluate", "measure success rates")
    evaluate.add_argument(
        "suite", choices=["tabletop", "language", "described", "asking", "navigation", "waypoints", "errands"]
    )
    evaluate.add_argument(
        "--episodes", type=_whole(1, 100_000), help="in all, spread over the families (default 100, or every case)"
    )
    evaluate.add_argument(
        "--workers", type=_whole(1, 256), default=min(os.cpu_count() or 1, 4), help="processes, of about 2 GB each"
    )
    evaluate.add_argument("--family", action="append", metavar="NAME", help="only this family; may be repeated")
    evaluate.add_argument(
        "--meshes", type=Path, metavar="DIR", help="move your own things by name: one subfolder with a mesh for each"
    )
    evaluate.add_argument(
        "--wordings", choices=["reporting", "tuning"], default="reporting", help="tune on the second only"
    )
    evaluate.add_argument(
        "--agent", choices=["full", "no-affordances", "no-checking", "idle"], default="full", help="an ablation"
    )
    for sub in (run, chat, evaluate):
        sub.add_argument("--noise", default="realistic", help="none, realistic (default) or harsh")
    for sub in (run, chat, plan, evaluate):
        sub.add_argument(
            "--llm",
            metavar="NAME|DIR|URL",
            help="the planner: a Hugging Face name, a folder, or an OpenAI-compatible server",
        )
        sub.add_argument("--reasoning", default="auto", metavar="WAY", help="auto (default), once, react or search")

    train = command("train", "train", "train the adapters that the package ships")
    train.add_argument("what", choices=["planner", "knowledge", "hazards"])
    train.add_argument("--out", type=Path, metavar="DIR", help="a new folder (default: one named for the adapter)")
    origin = train.add_mutually_exclusive_group()
    origin.add_argument("--base", metavar="NAME", help="another SmolLM2 to adapt")
    origin.add_argument("--from", dest="start", type=Path, metavar="DIR", help="go on from this adapter")
    train.add_argument(
        "--examples", type=_whole(1, 10**6), help="how many to learn from (default: as for the shipped adapter)"
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    try:
        options, extra = _parser().parse_known_args(argv)
        if flags := [word.split("=")[0] for word in extra if word.startswith("-")]:
            raise BadInput(unknown("option", flags[0], options.parser._option_string_actions))
        if extra:
            raise BadInput(f"unexpected {' '.join(extra)!r}: put quotes round anything that has spaces in it")
        status: int = import_module(f"sayso.cli.{options.module}").main(options)
        return status
    except BadInput as error:
        print(f"sayso: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("sayso: interrupted", file=sys.stderr)
        return INTERRUPTED
