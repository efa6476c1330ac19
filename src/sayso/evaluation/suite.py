"""Many episodes on worker processes, and their rates."""

import multiprocessing
import os
import signal
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from statistics import fmean
from typing import Any, TypeVar

from scipy.stats import binomtest

from sayso.evaluation.episodes import Episode, Settings

SEEDS_APART = 1_000_000  # episodes of one run's seed never meet those of another
Trial = TypeVar("Trial")


def schedule(families: Sequence[str], episodes: int, seed: int) -> list[tuple[str, int]]:
    """Each episode's family and seed."""
    return [(families[index % len(families)], seed * SEEDS_APART + index) for index in range(episodes)]


def run_all(
    run: Callable[[str, int, Settings], Trial], jobs: Sequence[tuple[str, int]], settings: Settings, workers: int
) -> Iterator[Trial]:
    """As they finish. Each worker has one thread, so the results do not depend on how many there are."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
    context = multiprocessing.get_context("spawn")
    ignore_ctrl_c = (signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(min(workers, len(jobs)), context, signal.signal, ignore_ctrl_c)
    try:
        for future in as_completed([pool.submit(run, *job, settings) for job in jobs]):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def summarise(episodes: Sequence[Episode]) -> dict[str, Any]:
    families = {
        family: [episode.success for episode in episodes if episode.family == family]
        for family in dict.fromkeys(episode.family for episode in episodes)
    }
    successes, failures = (
        [episode.success for episode in episodes],
        [episode for episode in episodes if not episode.success],
    )
    return {
        "episodes": len(episodes),
        "success": sum(successes) / len(episodes),
        "interval": _interval(successes),
        "false_claims": sum(episode.false_claim for episode in episodes) / len(episodes),
        **{name: round(fmean(episode.measures[name] for episode in episodes), 4) for name in episodes[0].measures},
        "families": {family: sum(results) / len(results) for family, results in families.items()},
        "family_episodes": {family: len(results) for family, results in families.items()},
        "family_intervals": {family: _interval(results) for family, results in families.items()},
        "failure_stages": dict(Counter(episode.stage for episode in failures)),
        "failures": [vars(episode) for episode in failures],
        "looks": round(fmean(episode.looks for episode in episodes), 2),
        "steps": round(fmean(episode.steps for episode in episodes), 2),
        "seconds": round(sum(episode.seconds for episode in episodes), 1),
        "simulated_seconds": round(sum(episode.simulated_seconds for episode in episodes), 1),
    }


def _interval(results: Sequence[bool]) -> list[float]:
    """Wilson's, at 95%."""
    return [round(float(end), 3) for end in binomtest(sum(results), len(results)).proportion_ci(method="wilson")]
