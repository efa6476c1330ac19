"""The `sayso` command: its options and exit statuses. Each command's work is imported only when it runs."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from sayso.core.errors import BadInput, Halted, unknown

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_WORLDS = "tabletop (default), small, blocks, household, home, or a world file"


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
        return sub

    run = command("run", "run", "carry out one request")
    run.add_argument("request", help='in quotes, such as "put the red block in the green bowl"')
    chat = command("chat", "chat", "hold a conversation, one request a line")
    for sub in (run, chat):
        where = sub.add_mutually_exclusive_group()
        where.add_argument("--world", help=_WORLDS)
        where.add_argument("--robot", metavar="URL", help="a served robot, such as ws://host:8750")
        sub.add_argument("--dry-run", action="store_true", help="look and plan, and move nothing")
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
    evaluate.add_argument(
        "--delay", type=_whole(0, 300), metavar="MS", help="go through the bridge, this slow each way"
    )
    evaluate.add_argument("--jitter", type=_whole(0, 100), metavar="MS", help="and with this standard deviation")
    for sub in (run, chat, evaluate):
        sub.add_argument("--config", type=Path, metavar="FILE", help="simulate your own arm, from its config")

    look = command("look", "look", "find things in a saved frame")
    look.add_argument("--rgb", type=Path, required=True, metavar="FILE", help="the colour picture")
    look.add_argument("--depth", type=Path, metavar="FILE", help="a 16-bit PNG in millimetres, or an .npy in metres")
    look.add_argument("--camera", type=Path, required=True, metavar="FILE", help="JSON, or ROS's calibration YAML")
    look.add_argument("--find", nargs="+", action="extend", required=True, metavar="PHRASE", help="each in quotes")
    look.add_argument("--out", type=Path, metavar="FILE", help="save the picture here, with what was found marked")

    serve = command("serve", "serve", "serve a robot, or a simulation in real time")
    serve.add_argument("--config", type=Path, metavar="FILE", help="the robot's config; with --world, it is simulated")
    serve.add_argument("--world", help=_WORLDS)
    serve.add_argument("--host", default="127.0.0.1", help="any but loopback (the default) needs SAYSO_TOKEN")
    serve.add_argument("--port", type=_whole(0, 65535), default=8750, help="default 8750; 0 takes any that is free")
    serve.add_argument("--cert", type=Path, metavar="FILE", help="a certificate, for TLS")
    serve.add_argument("--key", type=Path, metavar="FILE", help="and its key")

    stop = command("stop", "stop", "stop a served robot, whoever is commanding it")
    stop.add_argument("--robot", default="ws://localhost:8750", metavar="URL", help="default ws://localhost:8750")
    latch = stop.add_mutually_exclusive_group()
    latch.add_argument("--emergency", action="store_true", help="and keep it stopped")
    latch.add_argument("--reset", action="store_true", help="release the emergency stop")

    doctor = command("doctor", "doctor", "check a robot's set-up, without moving it")
    patient = doctor.add_mutually_exclusive_group(required=True)
    patient.add_argument("--config", type=Path, metavar="FILE", help="on its own computer, while it is not served")
    patient.add_argument("--robot", metavar="URL", help="from a client")

    calibrate = command("calibrate", "calibrate", "find a camera's lens and pose from a printed board")
    job = calibrate.add_mutually_exclusive_group(required=True)
    job.add_argument("--board", type=Path, metavar="FILE", help="write the board to print, as a PDF")
    job.add_argument("--config", type=Path, metavar="FILE", help="the robot's config; the result is saved beside it")
    calibrate.add_argument("--camera", metavar="NAME", help="which (default: the first)")
    calibrate.add_argument("--at", type=float, nargs=2, metavar=("X", "Y"), help="the middle of the board on the table")
    calibrate.add_argument("--square", type=float, default=25.0, metavar="MM", help="as printed (default 25)")
    calibrate.add_argument(
        "--images", type=Path, metavar="DIR", help="saved pictures; the last by name is on the table"
    )
    for sub in (run, chat, evaluate, serve):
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
    for sub in (run, chat, plan, evaluate, serve, train):
        sub.add_argument(
            "--seed", type=_whole(0, 2**32), default=0, help="the same seed gives the same run (default 0)"
        )
    for sub in (run, chat, plan, evaluate, train, look, doctor, calibrate):
        sub.add_argument("--json", action="store_true", help="print one JSON object; progress goes to standard error")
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
    except Halted as error:
        print(f"sayso: the robot has stopped: {error}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        print("sayso: interrupted", file=sys.stderr)
        return INTERRUPTED
