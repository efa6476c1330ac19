"""A planner adapter on disk: LoRA weights, and the recipe that made them."""

import json
from dataclasses import dataclass
from pathlib import Path

from sayso.core.errors import BadInput, unknown
from sayso.models.hub import LANGUAGE_MODEL

FORMAT = 1
SHIPPED = Path(__file__).with_name("planner")
RECIPE_FILE, WEIGHTS_FILE = "adapter.json", "adapter.safetensors"


@dataclass(frozen=True)
class Adapter:
    base: str  # the hub model that it adapts
    scale: float
    weights: Path


def find_adapter(llm: str | None) -> Adapter:
    """`llm` is the default model's name, or a folder that `sayso train planner` wrote."""
    folder = SHIPPED if llm in (None, "default", LANGUAGE_MODEL) else Path(str(llm))
    if len(str(folder)) > 1000 or not all((folder / name).is_file() for name in (RECIPE_FILE, WEIGHTS_FILE)):
        choices = unknown("model", llm, ("default", LANGUAGE_MODEL))
        raise BadInput(f"{choices}, or give a folder that `sayso train planner` wrote")
    try:
        recipe = json.loads((folder / RECIPE_FILE).read_bytes())
        version, adapter = (
            recipe["format"],
            Adapter(recipe["base"], recipe["alpha"] / recipe["rank"], folder / WEIGHTS_FILE),
        )
    except (ValueError, KeyError, TypeError) as error:
        raise BadInput(f"{folder / RECIPE_FILE} is damaged: {error!r}") from error
    if version != FORMAT:
        raise BadInput(f"{folder} holds an adapter of format {version!r}; this sayso reads format {FORMAT}")
    return adapter
