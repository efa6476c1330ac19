"""`sayso train`."""

from argparse import Namespace
from collections import deque
from dataclasses import asdict, replace
from importlib.util import find_spec
from statistics import fmean

from sayso.cli.output import output, progress
from sayso.core.errors import BadInput
from sayso.core.files import check_writable
from sayso.models.adapter import WEIGHTS_FILE


def main(options: Namespace) -> int:
    if find_spec("peft") is None:
        raise BadInput('training needs the train extra: in the checkout, run pip install -c constraints.txt ".[train]"')
    check_writable(options.out)
    if (options.out / WEIGHTS_FILE).exists():
        raise BadInput(f"{str(options.out)!r} already holds an adapter: give another folder with --out")
    from sayso.training.planner import Recipe, train

    recipe = replace(Recipe(), seed=options.seed, examples=options.examples or Recipe.examples)
    losses: deque[float] = deque(maxlen=20)
    with output(options.json) as out:
        with progress("examples", recipe.examples) as meter:

            def on_batch(size: int, loss: float) -> None:
                losses.append(loss)
                meter.advance(size, f"loss {fmean(losses):.3f}")

            train(recipe, options.out, on_batch)
        out.summary = {"out": str(options.out), "loss": fmean(losses), "recipe": asdict(recipe)}
        out.console.print(f"Use it with: sayso run REQUEST --llm {options.out}")
    return 0
