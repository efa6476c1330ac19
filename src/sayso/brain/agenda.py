"""A whole plan, grounded before anything moves: what to bring about, in which rounds, and what to answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sayso.brain.goals import Goal, OnTable
from sayso.brain.grounding import Grounder
from sayso.brain.halt import Halt
from sayso.brain.intents import Intents
from sayso.brain.language import Step
from sayso.brain.wording import inventory, listed, sentence, whereabouts

LEAST_SAY = 0.55  # a step less likely than this is a guess, and no reason to move
QUESTIONS = ("count", "find", "describe", "wait")
REFUSALS = {
    "harm": "I won't do that: it could hurt somebody or damage something.",
    "unable": "I can't do that. I am an arm on a table: I can pick things up, place them, stack them and push them.",
}


@dataclass
class Agenda:
    rounds: list[list[Goal]] = field(default_factory=list)  # the goals of one round must all hold at once
    questions: list[Step] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def vet(steps: Sequence[Step]) -> None:
    """Halts unless the plan is fit to act on."""
    for step in steps:
        if step.verb == "refuse":
            raise Halt("refused", REFUSALS[str(step.manner)], "say")
    if any(step.verb == "unclear" or step.say < LEAST_SAY for step in steps):
        raise Halt("asked", "I'm not sure what you mean. What should I move, and where to?", "say")


def draw_up(steps: Sequence[Step], grounder: Grounder) -> Agenda:
    agenda = Agenda()
    for step in steps:
        if step.verb in QUESTIONS:
            agenda.questions.append(step)
            continue
        intents = Intents(step, grounder)
        goals = intents.goals()
        agenda.remarks += intents.remarks
        current = agenda.rounds[-1] if agenda.rounds else []
        kept = [old for old in current if not _undone_by(old, goals, current)]
        if current and len(kept) == len(current):
            current += goals
        else:
            agenda.rounds.append(kept + goals)
    return agenda


def _undone_by(old: Goal, later: list[Goal], current: list[Goal]) -> bool:
    """Whether a later step ends what an earlier one asked for, so that the earlier must come first."""
    for new in later:
        moves_landmark = isinstance(old, OnTable) and new.thing in old.anchors
        if new.thing == old.thing or moves_landmark or type(old) is Goal:
            return True
        if new.thing in old.anchors and any(
            new.thing in reliance(id, current) or id == old.thing for id in new.anchors
        ):
            return True
    return False


def outgrown(steps: Sequence[Step], before: Grounder, after: Grounder) -> list[Step]:
    """The plan, if "all" in it covers something that has come into view since, and doing it again would do no harm."""
    acts = [step for step in steps if step.verb not in QUESTIONS]
    selectors = [selector for step in acts for selector in step.things]
    unchanging = all(
        selector.quantity == "all" or (selector.quantity == "the" and not selector.filters) for selector in selectors
    )
    relative = any(step.verb == "swap" or (step.place and step.place.kind == "shift") for step in acts)
    found = (thing for selector in selectors if selector.quantity == "all" for thing in after.matches(selector))
    return acts if unchanging and not relative and any(before.scene.get(thing.id) is None for thing in found) else []


def reliance(thing: int, goals: Sequence[Goal]) -> set[int]:
    """The things that must be in their places before this one can be."""
    found = [thing]
    for id in found:  # it grows as it goes
        found += [anchor for goal in goals if goal.thing == id for anchor in goal.anchors if anchor not in found]
    return set(found[1:])


def answer(step: Step, grounder: Grounder) -> str:
    if step.verb == "wait":
        return "All right."
    if step.verb == "describe":
        return inventory(grounder.scene)
    found = grounder.matches(step.things[0])
    if step.verb == "count":
        return f"I count {len(found)}."
    if not found:
        return f"I can't see any {step.things[0].phrase}."
    if step.things[0].quantity == "the" and step.things[0].filters:
        found = found[:1]
    return sentence(listed([f"the {thing.name} is {whereabouts(thing, grounder.scene)}" for thing in found]))
