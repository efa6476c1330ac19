"""What has been said and done so far, and what a turn such as "the blue one" means after it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from sayso.brain.agenda import Agenda
from sayso.brain.context import Context, Deed
from sayso.brain.halt import Halt, WhereTo, WhichReading, WhichThing, puzzled
from sayso.brain.language import ACTS, ANYTHING, Selector, Step, rewritten, selectors_in
from sayso.brain.planner import Turn
from sayso.core.events import Result

REMEMBERED = 50  # turns, and deeds that can be undone
ABOUT_ITSELF = ("why", "recap", "abilities", "wait")  # asking these does not replace what they ask about
_OPPOSITES = {"open": "close", "close": "open"}
_IT = (Selector("it"),)


class Conversation:
    def __init__(self, context: Context | None = None) -> None:
        self.context = context or Context()
        self.turns: deque[Turn] = deque(maxlen=REMEMBERED)
        self.latest: tuple[str, Result] | None = None  # the request that "why?" is about
        self.doings: list[str] = []  # the steps of the last request that took any
        self.troubles: list[str] = []
        self._task: list[Step] = []  # what "the same" means
        self._task_moved = False
        self._question: Halt | None = None

    def resolved(self, steps: list[Step]) -> list[Step]:
        """The plan in full, with no step that leans on an earlier turn."""
        if self._question and (answered := self._answered(self._question, steps[0])):
            return answered + steps[1:]
        return [whole for step in steps for whole in self._expanded(step)]

    def context_for(self, steps: Sequence[Step]) -> Context:
        """Things that earlier requests named count against "the other" only if this plan has not named any first."""
        clauses = (clause for selector in selectors_in(steps[:1]) for clause in selector.filters)
        return (
            self.context
            if any(clause.kind == "other" for clause in clauses)
            else replace(self.context, named=frozenset())
        )

    def intend(self, steps: Sequence[Step]) -> None:
        """Note a plan, whether or not it goes on to work."""
        if task := [step for step in steps if step.verb in (*ACTS, "refuse") and step.verb not in ("undo", "mean")]:
            self._task, self._task_moved = self._pinned(task[:1]) + task[1:], False

    def refer(self, it: Sequence[int], named: set[int] | None = None) -> None:
        self.context = replace(self.context, it=tuple(it), named=frozenset(named or self.context.named))

    def did(self, agenda: Agenda, moved: set[int], doings: list[str], troubles: list[str], finished: bool) -> None:
        if not doings:
            return
        self.doings, self.troubles = doings, troubles
        before, deeds = agenda.grounder.scene, list(self.context.deeds)
        undoing = [goal for goal in agenda.goals if goal.step.verb == "undo"]
        moved = {id for id in moved if before.get(id) and not before[id].fixture}
        if undoing and finished:
            deeds = _without(deeds, undoing[0].step, {goal.thing for goal in undoing})
        if undoing:  # what else it moved can be undone in turn, back to before the deed that this took back
            moved &= {goal.thing for goal in agenda.goals if goal not in undoing}
            earlier = self.context.deeds[-1].before
            before = replace(
                before,
                things={
                    **before.things,
                    **{goal.thing: earlier[goal.thing] for goal in undoing if earlier.get(goal.thing)},
                },
            )
        self._task_moved = bool(moved)
        deeds += [Deed(before, frozenset(moved))] if moved else []
        self.context = replace(self.context, deeds=tuple(deeds[-REMEMBERED:]))

    def close(self, request: str, steps: Sequence[Step], result: Result, halt: Halt | None) -> None:
        self.turns.append(Turn(request, result.reply))
        if not steps or any(step.verb not in ABOUT_ITSELF for step in steps):
            self.latest = request, result
        if isinstance(halt, WhereTo):
            self.refer(halt.things)
        if isinstance(halt, WhichThing | WhichReading):
            self._question = halt
        elif any(step.verb in (*ACTS, "no", "refuse") for step in steps):  # a question outlives small talk
            self._question = None

    def _answered(self, question: Halt, step: Step) -> list[Step] | None:
        if isinstance(question, WhichReading):
            return _reading(question.choices, step)
        if not isinstance(question, WhichThing):
            return None
        asked = question.selector
        pointing = step.things == _IT and step.place and step.place.anchors and asked not in question.steps[0].things
        vague = (
            step.verb in ("take", question.steps[0].verb)
            and not step.place
            and step.things not in (_IT, ())
            and step.things[0].noun == ANYTHING
        )
        picks = step.place.anchors if pointing and step.place else step.things
        if step.verb == "yes":
            raise question
        if not picks or not (pointing or vague or step.verb in ("mean", "instead", "again")):
            return None
        answers = [_like(pick, asked, question.choices) for pick in picks]
        steps = [
            replace(old, things=tuple(new for each in old.things for new in (answers if each == asked else [each])))
            for old in question.steps
        ]
        return rewritten(steps, lambda selector: answers[0] if selector == asked else None)

    def _expanded(self, step: Step) -> list[Step]:
        if step.verb == "yes":
            raise puzzled()
        if step.verb == "recall" and step.things[0].filters:  # whether it is in some place can be found out
            return [replace(step, verb="check")]
        if step.verb == "undo" and not step.things and self._task and all(old.verb in _OPPOSITES for old in self._task):
            return [replace(old, verb=_OPPOSITES[old.verb]) for old in self._task[::-1]]
        if step.verb not in ("again", "instead"):
            return [step]
        if not self._task:
            if step.things:
                return [replace(step, verb="mean")]
            raise Halt("asked", "I haven't done anything yet. What should I do?", "say")
        taken_back = [replace(step, verb="undo", things=())] if step.verb == "instead" and self._task_moved else []
        return taken_back + (self._swapped(step.things) if step.things else self._task)

    def _swapped(self, things: tuple[Selector, ...]) -> list[Step]:
        """The last task with these as its subject; or as its place, if their noun is the place's."""
        last = next((step for step in reversed(self._task) if step.things not in (_IT, ())), None)
        if last is None:
            return self._task
        task = self._task[self._task.index(last) :]
        nouns = {selector.noun for selector in last.things}
        for anchor in last.place.anchors if last.place else ():
            if things[0].noun == anchor.noun and anchor.noun not in {*nouns, ANYTHING}:
                return rewritten(task, {anchor: things[0]}.get)
        return [replace(last, things=tuple(_like(thing, last.things[0]) for thing in things)), *task[1:]]

    def _pinned(self, steps: list[Step]) -> list[Step]:
        """With "it" fixed as what it means now."""
        fixed = Selector("all", among=self.context.it) if self.context.it else None
        return rewritten(steps, lambda selector: fixed if selector.quantity == "it" else None)


def _like(new: Selector, old: Selector, among: tuple[int, ...] = ()) -> Selector:
    """ "The blue one" takes the noun of what it stands for."""
    if new.noun != ANYTHING:
        return new
    return replace(new, noun=old.noun, among=among) if new.colour or not among else replace(new, among=among)


def _reading(choices: Sequence[list[Step]], answer: Step) -> list[Step] | None:
    if answer.verb == "yes":
        return choices[0] if len(choices) == 1 else None
    for selector in answer.things if answer.verb in ("mean", "instead") else ():
        for clause in selector.filters:
            rank = len(choices) if clause.kind == "last" else int(clause.amount or 0) if clause.kind == "listed" else 0
            if 0 < rank <= len(choices):
                return choices[rank - 1]
        fitting = [
            steps
            for steps in choices
            if any(_like(selector, each).phrase == each.phrase for each in selectors_in(steps))
        ]
        if len(fitting) == 1:
            return fitting[0]
    return None


def _without(deeds: list[Deed], undo: Step, restored: set[int]) -> list[Deed]:
    """The deeds, less the moves that an undo took back."""
    everything = any(selector.quantity == "all" for selector in undo.things)
    kept = []
    for deed in reversed(deeds):
        kept.append(replace(deed, moved=deed.moved - restored))
        restored = restored if everything else restored - deed.moved
    return [deed for deed in reversed(kept) if deed.moved]
