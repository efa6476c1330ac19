"""The ways to reason. `docs/architecture.md` describes them."""

from sayso.core.errors import BadInput, unknown

WAYS = ("auto", "once", "react", "search")


def way_to_reason(name: str) -> str:
    if name not in WAYS:
        raise BadInput(unknown("way to reason", name, WAYS))
    return name
