"""`sayso eval`."""

import random
import shlex
from argparse import Namespace
from functools import partial
from importlib.metadata import version
from typing import Any

from rich.console import Console
from rich.table import Table

from sayso.cli.main import INTERRUPTED
from sayso.cli.output import output, progress
from sayso.cli.preparation import prepare
from sayso.core.errors import BadInput, unknown
from sayso.core.robot_config import read_config
from sayso.core.robot_specs import spec_of
from sayso.envs import dialogues, errands, tasks
from sayso.envs.meshes import read_mesh
from sayso.envs.noise import noise_level
from sayso.evaluation import described, homes
from sayso.evaluation.episodes import Episode, Settings
from sayso.evaluation.links import delayed
from sayso.evaluation.simulated import run_dialogue, run_task
from sayso.evaluation.suite import run_all, schedule, summarise
from sayso.models.hub import VISION_MODEL

_REPEATED = (
    "episodes",
    "seed",
    "noise",
    "wordings",
    "agent",
    "llm",
    "reasoning",
    "meshes",
    "config",
    "delay",
    "jitter",
)
_MEASURES = {
    "collisions": "Episodes with a collision: {:.1%}",
    "spl": "Success weighted by path length (SPL): {:.2f}",
    "pose_error": "Error of its own position after 30 m: {:.3f} m",
}
_ANY_TABLE = ("one_block", "all_in_bowl", "stack_all", "absent")  # the others are laid out for the Panda's
_SUITES = {
    "tabletop": (run_task, list(tasks.FAMILIES)),
    "language": (run_dialogue, list(dialogues.FAMILIES)),
    "described": (described.run_case, ["done", "asked", "refused", "failed"]),
    "navigation": (homes.run_navigation, list(homes.NAVIGATION)),
    "waypoints": (homes.run_waypoints, list(homes.WAYPOINTS)),
    "errands": (homes.run_errand, list(errands.FAMILIES)),
}


def main(options: Namespace) -> int:
    noise_level(options.noise)
    meshes = tasks.meshes_in(options.meshes) if options.meshes else []
    for mesh in meshes:
        read_mesh(mesh)
    suite = "described" if options.suite == "asking" else options.suite
    run, known = _SUITES[suite]
    families = _families(options, known)
    if suite == "described":
        jobs = [job for job in described.jobs(options.wordings) if job[0] in families]
        jobs = sorted(random.Random(options.seed).sample(jobs, min(len(jobs), options.episodes or len(jobs))))
    else:
        jobs = schedule(families, options.episodes or 100, options.seed)
    options.episodes = len(jobs)
    if options.agent != "idle":
        prepare(options, *([] if suite == "described" else [VISION_MODEL]))
    link = None if options.delay is None else partial(delayed, options.delay / 1000, (options.jitter or 0) / 1000)
    settings = Settings(
        options.noise,
        options.wordings,
        options.agent,
        options.llm,
        tuple(meshes),
        options.reasoning,
        options.config,
        link,
    )
    if options.suite == "asking":
        from sayso.cli.asking import calibrate

        return calibrate(jobs, settings, options)
    episodes: list[Episode] = []
    with output(options.json) as out:
        try:
            with progress(options.suite, len(jobs)) as meter:
                for episode in run_all(run, jobs, settings, options.workers):
                    episodes.append(episode)
                    meter.advance(1, f"{sum(not other.success for other in episodes)} failed")
        except KeyboardInterrupt:  # the rates so far are still worth having
            if not episodes:
                raise
        episodes.sort(key=lambda episode: (families.index(episode.family), episode.seed))
        chosen = {name: getattr(options, name) for name in _REPEATED if getattr(options, name) is not None}
        flags = [f"--{name}={value}" for name, value in chosen.items()] + [
            f"--family={name}" for name in options.family or ()
        ]
        out.summary = summarise(episodes) | {
            "settings": {name: value if isinstance(value, int) else str(value) for name, value in chosen.items()},
            "version": version("sayso"),
            "command": shlex.join(["sayso", "eval", options.suite, *flags]),
        }
        _show(out.summary, out.console)
    return 0 if len(episodes) == len(jobs) else INTERRUPTED


def _families(options: Namespace, known: list[str]) -> list[str]:
    if (options.meshes or options.config) and options.suite != "tabletop":
        raise BadInput("--meshes and --config are for the tabletop suite")
    if options.config:
        spec_of(read_config(options.config))
        known = [name for name in known if name in _ANY_TABLE]
    for name in options.family or ():
        if name not in known:
            raise BadInput(unknown("family", name, known))
        if name == "meshes" and not options.meshes:
            raise BadInput("the family 'meshes' needs --meshes DIR")
    usual = [name for name in known if (name == "meshes") == bool(options.meshes)]
    return list(dict.fromkeys(options.family or usual))


def _show(summary: dict[str, Any], console: Console) -> None:
    table = Table("family", "episodes", "success", "95% interval", "failed at", box=None)

    def row(name: str, count: int, rate: float, interval: list[float], stages: list[str], style: str = "") -> None:
        where = ", ".join(f"{stage} {stages.count(stage)}" for stage in dict.fromkeys(stages))
        table.add_row(name, str(count), f"{rate:.1%}", f"{interval[0]:.0%} to {interval[1]:.0%}", where, style=style)

    failures = summary["failures"]
    for family, rate in summary["families"].items():
        stages = [failure["stage"] for failure in failures if failure["family"] == family]
        row(family, summary["family_episodes"][family], rate, summary["family_intervals"][family], stages)
    row(
        "all",
        summary["episodes"],
        summary["success"],
        summary["interval"],
        [failure["stage"] for failure in failures],
        "bold",
    )
    console.print(table)
    console.print(f"\nSaid done when it was not: {summary['false_claims']:.1%}")
    for name in (name for name in _MEASURES if name in summary):
        console.print(_MEASURES[name].format(summary[name]))
    console.print(f"An episode took {summary['steps']:.1f} steps and {summary['looks']:.1f} looks")
    console.print(f"{summary['simulated_seconds']:.0f} simulated seconds took {summary['seconds']:.0f} s of a core")
    console.print(f"To repeat, with sayso {summary['version']}: {summary['command']}")
