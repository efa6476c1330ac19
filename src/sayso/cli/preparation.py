"""What the commands that run an agent do before it starts."""

from argparse import Namespace

from sayso.core.reasoning import way_to_reason
from sayso.models.adapter import Adapter
from sayso.models.hub import LANGUAGE_MODEL, fetch
from sayso.models.sources import find_source


def prepare(options: Namespace, *models: str) -> None:
    """Check how it is to think, and download what is missing: once, and before torch is imported, which is slow."""
    way_to_reason(options.reasoning)
    source = find_source(options.llm)
    for model in (LANGUAGE_MODEL, *models, *([source.base] if isinstance(source, Adapter) else [])):
        fetch(model)
