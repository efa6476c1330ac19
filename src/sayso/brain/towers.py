"""The order of the things in a tower."""

from sayso.brain.language import Selector
from sayso.core.geometry import length
from sayso.core.scene import Scene, Thing


def bottom_up(manner: str | None, chosen: list[tuple[Selector, list[Thing]]], scene: Scene) -> list[Thing]:
    """In the order asked for, and where that leaves a choice, in the order that is least work."""
    levels: dict[int, list[Thing]] = {}
    for index, (selector, things) in enumerate(chosen):
        marks = {clause.kind for clause in selector.filters}
        spoken = {"upward": index, "downward": -index}.get(str(manner), 0)
        levels.setdefault(spoken + 100 * (("top" in marks) - ("bottom" in marks)), []).extend(things)
    return [thing for level in sorted(levels) for thing in _easiest(levels[level], scene)]


def _easiest(things: list[Thing], scene: Scene) -> list[Thing]:
    """Keep the tallest tower that there is, or start on a broad, free and central thing."""

    def narrowness(thing: Thing) -> float:
        return -round(thing.size[1] / 0.02)

    def as_base(thing: Thing) -> tuple[float, ...]:
        off_centre = length(thing.xy - scene.work_area.centre)
        return (
            bool(thing.on),
            -len(_column(thing, things, scene)),
            narrowness(thing),
            thing.inside is not None,
            off_centre,
        )

    start = _column(min(things, key=as_base), things, scene)
    rest = [thing for thing in things if thing not in start]
    return start + sorted(rest, key=lambda thing: (narrowness(thing), -round(thing.top, 2), length(thing.xy)))


def towers_among(things: list[Thing], scene: Scene) -> list[list[Thing]]:
    """The towers that any of these is in, each from the bottom up."""
    feet = [thing for thing in scene.things.values() if not thing.on and scene.resting_on(thing.id)]
    return [tower for foot in feet if set(tower := _column(foot, list(scene), scene)) & set(things)]


def _column(thing: Thing, among: list[Thing], scene: Scene) -> list[Thing]:
    above = [other for other in scene.resting_on(thing.id) if other in among]
    return [thing, *(_column(above[0], among, scene) if above else [])]
