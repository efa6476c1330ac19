"""Which things a step moves."""

from sayso.brain.grounding import Grounder
from sayso.brain.halt import Halt
from sayso.brain.language import ANYTHING, Selector, Step
from sayso.core.scene import Thing

CROCKERY = 0.1  # m: a container wider than this is not part of "everything"
SURELY = 0.8  # a place must fit this well to be taken for what should be moved
_NARROWEST_FIRST = {"the": 0, "it": 0, "all": 2}

Groups = list[tuple[Selector, list[Thing]]]


def subjects(step: Step, grounder: Grounder) -> Groups:
    """The things of each selector. One that is named alone, or as the place, is left out of any group."""
    selectors, place = step.things, step.place
    anchors = [anchor for anchor in (place.anchors if place else ()) if anchor.quantity in ("the", "it")]
    fixed = [found[0] for found in map(grounder.matches, anchors) if len(found) == 1]
    fixtures = [thing for thing in grounder.scene if thing.fixture]
    groups: dict[int, list[Thing]] = {}
    for index in sorted(range(len(selectors)), key=lambda at: _NARROWEST_FIRST.get(str(selectors[at].quantity), 1)):
        selector, taken = selectors[index], [thing for group in groups.values() for thing in group]
        candidates = grounder.matches(selector, besides=fixtures)
        meant = candidates or [thing for thing in grounder.matches(selector) if grounder.confidence[thing.id] > SURELY]
        if heavy := [thing for thing in meant if thing.fixture]:
            raise Halt("refused", f"I can't move the {heavy[0].name}.", "ground")
        if candidates and all(thing in taken for thing in candidates) and selector.quantity != "a":
            continue
        spare = [thing for thing in candidates if thing not in taken + fixed]
        left_out = fixtures + taken + (fixed if spare else []) + _passed_over(selector, spare, step, fixed, grounder)
        groups[index] = grounder.select(selector, besides=left_out)
    return [(selectors[index], groups[index]) for index in sorted(groups)]


def _passed_over(
    selector: Selector, spare: list[Thing], step: Step, fixed: list[Thing], grounder: Grounder
) -> list[Thing]:
    """Matches that are not meant while there are others: bowls for "everything", and what is there already."""
    if selector.among:
        return []
    crockery = [thing for thing in spare if selector.noun == ANYTHING and thing.cavity and thing.size[1] > CROCKERY]
    if 0 < len(crockery) < len(spare):
        return crockery
    into = step.place is not None and step.place.kind in ("in", "on", "to")
    homes = {thing.id for thing in fixed} if into else {grounder.scene.user} - {None} if step.verb == "give" else set()
    there = [thing for thing in spare if thing.inside in homes]
    return (
        there
        if selector.quantity != "all" and not selector.filters and len(spare) - len(there) >= selector.fewest
        else []
    )
