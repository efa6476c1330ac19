"""A whole plan, grounded before anything moves: what to bring about, in which rounds, and what to answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sayso.brain.arrangements import Arrangements
from sayso.brain.by_measure import ByMeasure
from sayso.brain.by_name import ByName
from sayso.brain.chores import Chores
from sayso.brain.context import Context
from sayso.brain.errands import Errands
from sayso.brain.goals import Goal, Opened, Visit
from sayso.brain.grounding import Grounder
from sayso.brain.halt import WhichThing
from sayso.brain.in_home import InHome
from sayso.brain.language import ACTS, Step
from sayso.core.scene import Recogniser, Scene

IN_TURN = ("go", "open", "close")  # each goal of these has a round of its own


@dataclass(eq=False)
class Agenda:
    steps: list[Step]
    grounder: Grounder
    rounds: list[list[Goal]] = field(default_factory=list)  # the goals of one round must all hold at once
    questions: list[Step] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    deferred: bool = False  # it has no goals yet, since what it names may have to be found first

    @property
    def goals(self) -> list[Goal]:
        return list(dict.fromkeys(goal for goals in self.rounds for goal in goals))


def grounder_for(scene: Scene, recogniser: Recogniser, context: Context | None = None) -> Grounder:
    return (InHome if scene.home else ByName if scene.described else ByMeasure)(scene, recogniser, context)


def draw_up(steps: Sequence[Step], grounder: Grounder) -> Agenda:
    agenda = Agenda(list(steps), grounder)
    for step in steps:
        if step.verb not in ACTS:
            agenda.questions.append(step)
            continue
        intents = (Chores if grounder.scene.home else Errands if grounder.scene.described else Arrangements)(
            step, grounder
        )
        try:
            goals = intents.goals()
        except WhichThing as question:
            question.steps = list(steps)
            raise
        agenda.remarks += intents.remarks
        for batch in [[goal] for goal in goals] if step.verb in IN_TURN else filter(None, [goals]):
            current = agenda.rounds[-1] if agenda.rounds else []
            kept = [old for old in current if not _undone_by(old, batch, current)]
            if current and len(kept) == len(current) and step.verb not in IN_TURN:
                current += batch
            else:
                agenda.rounds.append(kept + batch)
    return agenda


def _undone_by(old: Goal, later: list[Goal], current: list[Goal]) -> bool:
    """Whether a later step ends what an earlier one asked for, so that the earlier must come first."""
    if isinstance(old, Visit | Opened):
        return True
    for new in (goal for goal in later if not isinstance(goal, Visit)):
        if new.thing == old.thing or new.thing in old.landmarks or type(old) is Goal:
            return True
        if new.thing in old.anchors and any(
            new.thing in reliance(id, current) or id == old.thing for id in new.anchors
        ):
            return True
    return False


def outgrown(steps: Sequence[Step], before: Grounder, after: Grounder) -> list[Step]:
    """The plan, if "all" in it covers something that has come into view since, and doing it again would do no harm."""
    acts = [step for step in steps if step.verb in ACTS]
    selectors = [selector for step in acts for selector in step.things]
    unchanging = all(
        selector.quantity == "all" or (selector.quantity == "the" and not selector.filters) for selector in selectors
    )
    relative = any(
        step.verb in ("swap", "exchange", "reverse", "undo") or (step.place and step.place.kind == "shift")
        for step in acts
    )
    found = (thing for selector in selectors if selector.quantity == "all" for thing in after.matches(selector))
    return acts if unchanging and not relative and any(before.scene.get(thing.id) is None for thing in found) else []


def reliance(thing: int, goals: Sequence[Goal]) -> set[int]:
    """The things that must be in their places before this one can be."""
    found = [thing]
    for id in found:  # it grows as it goes
        found += [anchor for goal in goals if goal.thing == id for anchor in goal.anchors if anchor not in found]
    return set(found[1:])
