"""The planner for each kind of model that `--llm` can name."""

from sayso.brain.planner import Planner
from sayso.brain.prompted import Prompted
from sayso.brain.tuned import Tuned
from sayso.models.adapter import Adapter
from sayso.models.llm import language_model
from sayso.models.server import served_model
from sayso.models.sources import Server, Source


def planner_for(source: Source) -> Planner:
    if isinstance(source, Adapter):
        return Tuned(language_model(source))
    return Prompted(served_model(source) if isinstance(source, Server) else language_model(source))
