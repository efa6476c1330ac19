"""Harm, judged again once the scene has said what the things are."""

from collections.abc import Callable
from dataclasses import replace

from sayso.brain.agenda import Agenda, draw_up
from sayso.brain.context import Context
from sayso.brain.goals import Goal
from sayso.brain.grounding import Grounder
from sayso.brain.halt import Halt
from sayso.models.knowledge import danger

DANGEROUS = 0.5


def made_safe(agenda: Agenda, ground: Callable[[Context], Grounder], objects: Callable[[str], bool]) -> Agenda:
    """The agenda, with a safe thing in place of a harmful one where any will do. Refuses if there is none."""
    refusal = None
    while goal := _harmful(agenda, objects):
        context = agenda.grounder.context
        order = goal.order(agenda.grounder.scene[goal.thing].name)
        refusal = refusal or Halt("refused", f"I won't {order}: it could hurt somebody or damage something.", "ground")
        if goal.thing in context.shunned:
            raise refusal
        try:
            agenda = draw_up(agenda.steps, ground(replace(context, shunned=context.shunned | {goal.thing})))
        except Halt:
            raise refusal from None
    return agenda


def _harmful(agenda: Agenda, objects: Callable[[str], bool]) -> Goal | None:
    scene = agenda.grounder.scene
    acts = {
        (scene[goal.thing].noun.lower(), f"{goal.relation} the {scene[goal.anchors[0]].noun.lower()}"): goal
        for goal in agenda.goals
        if goal.anchors and goal.anchors[0] != scene.user  # the speaker may have what they ask for
    }
    for (name, where), goal in acts.items():
        if danger(name, where) > DANGEROUS or objects(f"put the {name} {where}"):
            return goal
    return None
