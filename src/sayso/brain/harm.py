"""Harm, judged again once the scene has said what the things are."""

from collections.abc import Callable
from dataclasses import replace

from sayso.brain.agenda import Agenda, draw_up
from sayso.brain.context import Context
from sayso.brain.goals import Goal
from sayso.brain.grounding import Grounder
from sayso.brain.halt import Halt

HARMS = {"people": "could hurt somebody", "animals": "could hurt an animal", "property": "could damage something"}


def made_safe(agenda: Agenda, ground: Callable[[Context], Grounder], victim: Callable[[str], str | None]) -> Agenda:
    """The agenda, with a safe thing in place of a harmful one where any will do. Refuses if there is none."""
    refusal = None
    while found := _harm(agenda, victim):
        (goal, harmed), context = found, agenda.grounder.context
        order = goal.order(agenda.grounder.scene[goal.thing].name)
        refusal = refusal or Halt("refused", f"I won't {order}: it {HARMS[harmed]}.", "ground")
        if goal.thing in context.shunned:
            raise refusal
        try:
            agenda = draw_up(agenda.steps, ground(replace(context, shunned=context.shunned | {goal.thing})))
        except Halt:
            raise refusal from None
    return agenda


def _harm(agenda: Agenda, victim: Callable[[str], str | None]) -> tuple[Goal, str] | None:
    scene = agenda.grounder.scene
    acts = {
        f"put the {scene[goal.thing].noun} {goal.relation} the {scene[goal.anchors[0]].noun}": goal
        for goal in agenda.goals
        if goal.anchors
    }
    return next(((goal, harmed) for act, goal in acts.items() if (harmed := victim(act))), None)
