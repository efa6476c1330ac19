"""An adapter on disk: LoRA weights, and the recipe that made them."""

import json
from dataclasses import dataclass
from pathlib import Path

from sayso.core.errors import BadInput

FORMAT = 1
PLANNER, KNOWLEDGE, HAZARDS = (Path(__file__).with_name(name) for name in ("planner", "meanings", "hazards"))
RECIPE_FILE, WEIGHTS_FILE = "adapter.json", "adapter.safetensors"


@dataclass(frozen=True)
class Adapter:
    base: str  # the hub model that it adapts
    scale: float
    weights: Path


def read_adapter(folder: Path) -> Adapter:
    try:
        recipe = json.loads((folder / RECIPE_FILE).read_bytes())
        version = recipe["format"]
        adapter = Adapter(recipe["base"], recipe["alpha"] / recipe["rank"], folder / WEIGHTS_FILE)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BadInput(f"{folder / RECIPE_FILE} is missing or damaged: {error!r}") from error
    if version != FORMAT:
        raise BadInput(f"{folder} holds an adapter of format {version!r}; this sayso reads format {FORMAT}")
    return adapter
