"""`sayso train`."""

from argparse import Namespace
from collections import deque
from dataclasses import asdict, replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

from sayso.cli.output import output, progress
from sayso.core.errors import BadInput
from sayso.core.files import check_writable
from sayso.models.adapter import WEIGHTS_FILE, read_adapter


def main(options: Namespace) -> int:
    if find_spec("peft") is None:
        raise BadInput('training needs the train extra: in the checkout, run pip install -c constraints.txt ".[train]"')
    folder = options.out or Path(options.what)
    start = read_adapter(options.start) if options.start else None
    check_writable(folder)
    if (folder / WEIGHTS_FILE).exists():
        raise BadInput(f"{str(folder)!r} already holds an adapter: give another folder with --out")
    trainer = import_module(f"sayso.training.{options.what}")
    base = start.base if start else options.base or trainer.RECIPE.base
    recipe = replace(trainer.RECIPE, base=base, seed=options.seed, examples=options.examples or trainer.RECIPE.examples)
    losses: deque[float] = deque(maxlen=20)
    with output(options.json) as out:
        with progress("batches", -(-recipe.examples // recipe.batch)) as meter:

            def on_batch(loss: float) -> None:
                losses.append(loss)
                meter.advance(1, f"loss {fmean(losses):.3f}")

            trainer.train(recipe, folder, on_batch, start and start.weights)
        out.summary = {"out": str(folder), "loss": fmean(losses), "recipe": asdict(recipe)}
        out.console.print(
            f"Use it with: sayso run REQUEST --llm {folder}" if options.what == "planner" else f"Wrote {folder}"
        )
    return 0
