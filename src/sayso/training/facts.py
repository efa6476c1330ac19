"""What the files in `facts/` say: which phrases fit which names, and what is unsafe where."""

from dataclasses import dataclass
from importlib.resources import files

_FACTS = files("sayso.training") / "facts"
STRETCH = 0.45  # how well a name marked with ~ fits


@dataclass(frozen=True)
class Group:
    """Names that could share a scene. A name that a phrase does not list does not fit it."""

    names: list[str]
    phrases: dict[str, dict[str, float]]


@dataclass(frozen=True)
class Hazard:
    thing: str
    destinations: tuple[str, ...]  # ways to say one
    harmful: bool


def groups() -> list[Group]:
    found = []
    for file in sorted(file.name for file in _FACTS.iterdir() if not file.name.startswith("hazards")):
        for names, lines in _sections(file):
            pairs = (line.split("=>") for line in lines)
            phrases = {
                phrase.strip(): {name.lstrip("~"): STRETCH if name[0] == "~" else 1.0 for name in _items(fits)}
                for phrase, fits in pairs
            }
            found.append(Group(names, phrases))
    return found


def hazards() -> list[Hazard]:
    return [
        Hazard(thing, tuple(destinations), verdict != "safe")
        for file in sorted(file.name for file in _FACTS.iterdir() if file.name.startswith("hazards"))
        for destinations, lines in _sections(file)
        for verdict, things in (line.split(":") for line in lines)
        for thing in _items(things)
    ]


def _sections(file: str) -> list[tuple[list[str], list[str]]]:
    sections = (part.splitlines() for part in (_FACTS / file).read_text(encoding="utf-8").lower().split("\n## ")[1:])
    return [(_items(head), [line for line in lines if line.strip() and line[0] != "#"]) for head, *lines in sections]


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(";") if item.strip()]
