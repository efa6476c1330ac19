"""Where a command's words go."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn


class Output:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.console = Console(stderr=as_json, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self.summary: dict[str, Any] | None = None


@contextmanager
def output(as_json: bool) -> Iterator[Output]:
    """For JSON, standard output gets the summary alone: what C libraries print there goes to standard error."""
    out = Output(as_json)
    if not as_json:
        yield out
        return
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "w") as real:
        os.dup2(2, 1)  # for good, since C's buffers empty only at exit
        yield out
        print(json.dumps(out.summary), file=real)


@contextmanager
def progress(title: str, total: int) -> Iterator["Meter"]:
    console = Console(stderr=True)
    columns = (
        TextColumn(title),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}"),
    )
    with Progress(*columns, console=console, disable=not console.is_terminal, refresh_per_second=2) as bar:
        yield Meter(bar, title, total)


class Meter:
    """A bar in a terminal; in a log, a line for each twentieth."""

    def __init__(self, bar: Progress, title: str, total: int) -> None:
        self._bar, self._title, self._total, self._done = bar, title, total, 0
        self._task = bar.add_task("", total=total)

    def advance(self, by: int, note: str) -> None:
        before, self._done = self._done, self._done + by
        self._bar.update(self._task, completed=self._done, description=note)
        if self._bar.disable and 20 * self._done // self._total > 20 * before // self._total:
            print(f"{self._title} {self._done}/{self._total} {note}", file=sys.stderr, flush=True)
