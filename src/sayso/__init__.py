"""Tell a robot what to do: it looks, plans, acts and checks its own work."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sayso.agent import Agent
    from sayso.bridge.client import connect
    from sayso.core.errors import BadInput, Halted
    from sayso.core.events import Event, Result
    from sayso.core.robot import Command
    from sayso.envs.simulation import Simulation

__all__ = ["Agent", "BadInput", "Command", "Event", "Halted", "Result", "Simulation", "connect"]

_HOMES = {
    "Agent": "agent",
    "BadInput": "core.errors",
    "Command": "core.robot",
    "Halted": "core.errors",
    "connect": "bridge.client",
    "Event": "core.events",
    "Result": "core.events",
    "Simulation": "envs.simulation",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import sayso` loads neither torch nor PyBullet."""
    if name not in _HOMES:
        raise AttributeError(f"module 'sayso' has no attribute {name!r}")
    return getattr(import_module(f"sayso.{_HOMES[name]}"), name)
