"""`sayso eval asking`."""

from argparse import Namespace
from collections.abc import Sequence

from rich.table import Table

from sayso.cli.output import output, progress
from sayso.evaluation.asking import ranked, try_grid
from sayso.evaluation.episodes import Settings
from sayso.evaluation.suite import run_all


def calibrate(jobs: Sequence[tuple[str, int]], settings: Settings, options: Namespace) -> int:
    trials = []
    with output(options.json) as out:
        with progress("cases", len(jobs)) as meter:
            for trial in run_all(try_grid, jobs, settings, options.workers):
                trials.append(trial)
                meter.advance(1, "")
        rows = ranked(trials)
        out.summary = {"episodes": len(trials), "thresholds": rows}
        table = Table("share", "rival", "right", "wrong acts", "asked", "cost", box=None)
        for row in rows:
            rates = (f"{row[name]:.1%}" for name in ("right", "wrong_acts", "asked"))
            table.add_row(str(row["share"]), str(row["rival"]), *rates, f"{row['cost']:.3f}")
        out.console.print(table)
    return 0
