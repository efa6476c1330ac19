"""Putting replies into words."""

from collections import Counter
from collections.abc import Iterable

from sayso.brain.zones import zone_of
from sayso.core.english import plural
from sayso.core.scene import Scene, Thing

MOST_SEEN, MOST_CHOICES = 30, 6  # things that a reply lists, and a question


def listed(names: list[str], last: str = "and") -> str:
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def tallied(names: Iterable[str], last: str = "and") -> str:
    """As in "the blue bowl and 2 red blocks"."""
    counts = Counter(names).items()
    return listed([f"the {name}" if count == 1 else f"{count} {plural(name)}" for name, count in counts], last)


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."


def inventory(scene: Scene) -> str:
    names = [thing.name for thing in scene if not thing.fixture]
    more = f", and {len(names) - MOST_SEEN} more" if len(names) > MOST_SEEN else ""
    return f"I can see {tallied(names[:MOST_SEEN])}{more}." if names else "I can't see anything."


def told_apart(things: list[Thing], scene: Scene) -> str:
    """Each by its name, and by where it is if another has the same name."""
    names = Counter(thing.name for thing in things)
    places = [f" {whereabouts(thing, scene)}" if names[thing.name] > 1 else "" for thing in things[:MOST_CHOICES]]
    choices = [f"the {thing.name}{place}" for thing, place in zip(things, places, strict=False)]
    return listed(choices + ["another"] * (len(things) > MOST_CHOICES), "or")


def whereabouts(thing: Thing, scene: Scene) -> str:
    if scene.holds(thing.id):
        return "in my hand"
    if thing.on:
        return f"on the {scene[thing.on[0]].name}"
    if thing.inside:
        holder = scene[thing.inside]
        if holder.id == scene.user:
            return "with you"
        if scene.home and holder.fixture and holder.inside:
            return f"at the {holder.name} in the {scene[holder.inside].name}"
        return f"{'at' if holder.fixture and not scene.home else 'in'} the {holder.name}"
    if scene.described:
        return "here" if thing.id == scene.at else "a place that I can go to"
    zone = zone_of(thing.xy, scene.work_area)
    return f"{'in' if zone == 'middle' else 'towards'} the {zone}"
