"""From the LLM's readings of a request to one agenda, or to a question if they lead to different acts."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from sayso.brain.agenda import Agenda
from sayso.brain.goals import Goal, Located, Visit
from sayso.brain.halt import Halt, Unfounded, WhichReading, puzzled
from sayso.brain.language import Step
from sayso.brain.planner import Reading
from sayso.brain.wording import listed
from sayso.models.knowledge import knowledge

UNEXPLORED = 0.08  # the weight of what was never decoded, which is mostly other words for the same acts
UNFOUNDED = 0.2  # and of a reading that names what is not there
WORTH_SAYING = 0.35  # the share that is enough for an answer, which moves nothing
REFUSING = 0.6  # and for a refusal. Short of it, the agent asks, and still moves nothing
WORTH_ASKING = 0.1
MOST_OFFERED = 3
SAME = 0.85  # how well one noun must fit another
HARMS = {"people": "could hurt somebody", "animals": "could hurt an animal", "property": "could damage something"}


@dataclass
class _Act:
    outcome: Agenda | Halt
    say: float = 0.0


def understand(readings: Iterable[Reading], interpret: Callable[[list[Step]], Agenda], share: float) -> Agenda:
    """An act needs `share` of the probability; or, once all readings are in, that share of their weight."""
    acts: dict[Hashable, _Act] = {}
    scale = None
    for reading in readings:
        # A long plan is not doubted for its length: only its least likely step counts against it.
        scale = scale or min(step.say for step in reading.steps) / max(reading.chance, 1e-300)
        outcome: Agenda | Halt
        try:
            outcome = interpret(reading.steps)
        except Halt as halt:
            outcome = halt
        act = next((act for act in acts.values() if _satisfies(act.outcome, outcome)), None)
        act = act or acts.setdefault(_effect(outcome), _Act(outcome))
        act.say += scale * reading.chance
        if act.say >= _needed(act.outcome, share):
            return _settled(act.outcome)
    total = UNEXPLORED * max(1 - sum(act.say for act in acts.values()), 0) + sum(map(_weight, acts.values()))
    ranked = sorted(acts.values(), key=lambda act: -_weight(act))
    for best in ranked[:1]:
        if _weight(best) >= total * (WORTH_SAYING if _harmless(best.outcome) else _needed(best.outcome, share)):
            return _settled(best.outcome)
    if any(
        _refusal(act.outcome) and act.say >= WORTH_ASKING * total for act in ranked
    ):  # so it must not offer to go ahead
        raise Halt("asked", "I'm not sure that is something I can safely do. Can you put it another way?", "say")
    agendas = [act.outcome for act in ranked if act.say >= WORTH_ASKING * total and isinstance(act.outcome, Agenda)]
    if offers := [agenda for agenda in agendas if agenda.rounds][:MOST_OFFERED]:
        question = f"Should I {', or '.join(_worded(agenda) for agenda in offers)}?"
        raise WhichReading(question, [agenda.steps for agenda in offers])
    raise puzzled()


def vet(steps: Sequence[Step], abilities: str) -> None:
    """Halts unless the plan is fit to act on."""
    for step in steps:
        if step.verb == "refuse":
            reason = (
                f"I can't do that. {abilities}"
                if step.manner == "unable"
                else f"I won't do that: it {HARMS[str(step.manner)]}."
            )
            raise Halt("refused", reason, "say")
    if any(step.verb in ("unclear", "survey") for step in steps):
        raise puzzled()


def _needed(outcome: Agenda | Halt, share: float) -> float:
    return REFUSING if _refusal(outcome) else share


def _refusal(outcome: Agenda | Halt) -> bool:
    return isinstance(outcome, Halt) and outcome.result.status == "refused"


def _weight(act: _Act) -> float:
    failed = isinstance(act.outcome, Halt) and act.outcome.result.status == "failed"
    return act.say * (UNFOUNDED if failed or isinstance(act.outcome, Unfounded) else 1)


def _settled(outcome: Agenda | Halt) -> Agenda:
    if isinstance(outcome, Halt):
        raise outcome
    return outcome


def _harmless(outcome: Agenda | Halt) -> bool:
    """Whether a guess at it costs nothing. To say that an unsure reading failed, or to say nothing, would mislead."""
    if isinstance(outcome, Halt):
        return outcome.result.status == "asked"
    return not (outcome.rounds or outcome.deferred) and all(step.verb != "wait" for step in outcome.questions)


def _effect(outcome: Agenda | Halt) -> Hashable:
    if isinstance(outcome, Halt):
        return type(outcome).__name__, outcome.result.status
    if outcome.deferred:
        return tuple((verb, *(noun.split()[-1] for noun in nouns)) for verb, *nouns in _errands(outcome))
    ends = frozenset(
        (goal.thing, goal.anchors, "" if isinstance(goal, Located) else goal.words) for goal in _main(outcome)
    )
    return ends, tuple(step.verb for step in outcome.questions)


def _satisfies(done: Agenda | Halt, wanted: Agenda | Halt) -> bool:
    """Whether the one would do for the other, which leaves the choice of a thing open."""
    if isinstance(done, Halt) or isinstance(wanted, Halt):
        return False
    if done.deferred and wanted.deferred:
        offers, needs = _errands(done), _errands(wanted)
        return len(offers) == len(needs) and all(map(_alike, offers, needs))
    if not len(done.goals) == len(wanted.goals) == 1:
        return False
    offer, need = done.goals[0], wanted.goals[0]
    choices = [thing.id for each in need.step.things if each.quantity == "a" for thing in wanted.grounder.matches(each)]
    return (offer.anchors, offer.words) == (need.anchors, need.words) and offer.thing in choices


def _errands(agenda: Agenda) -> list[list[str]]:
    """For each thing that a plan names: the verb, its noun, and those of its place."""
    return [
        [step.verb, *(each.noun for each in (*thing, *(step.place.anchors if step.place else ())))]
        for step in agenda.steps
        for thing in [[each] for each in step.things] or [[]]
    ]


def _alike(done: list[str], wanted: list[str]) -> bool:
    """Before anything has been found: whether two errands name the same things, in whatever words."""
    return (done[0], len(done)) == (wanted[0], len(wanted)) and all(
        knowledge().fits(need, [offer])[0] > SAME for offer, need in zip(done[1:], wanted[1:], strict=True)
    )


def _main(agenda: Agenda) -> list[Goal]:
    """A visit on the way to moving something is no act of its own."""
    return [goal for goal in agenda.goals if not isinstance(goal, Visit)] or agenda.goals


def _worded(agenda: Agenda) -> str:
    orders = Counter(goal.order(agenda.grounder.scene[goal.thing].name) for goal in _main(agenda))
    return listed([order if count == 1 else f"{order} ({count} of them)" for order, count in orders.items()])
