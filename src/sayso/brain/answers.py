"""Answers to questions, from what the agent saw and did."""

from collections.abc import Callable
from dataclasses import replace

from sayso.brain.conversation import Conversation
from sayso.brain.grounding import Grounder
from sayso.brain.halt import Halt, WhichThing
from sayso.brain.language import Selector, Step
from sayso.brain.wording import MOST_SEEN, inventory, listed, sentence, tallied, whereabouts
from sayso.core.colours import name_of
from sayso.core.english import plural
from sayso.core.scene import Thing

BLIND = ("why", "recap", "abilities", "wait", "no")  # these need no look
NOTABLE = 0.2  # the share of a thing that a colour must cover to be mentioned
_ENDINGS = {
    "failed": "I had to stop.",
    "refused": "I refused.",
    "asked": "I needed to know more.",
    "done": "I finished.",
}


def about_itself(step: Step, talk: Conversation, abilities: str) -> str:
    troubles = f" On the way, {listed(list(dict.fromkeys(talk.troubles)))}." if talk.troubles else ""
    match step.verb:
        case "abilities":
            return f"{abilities} I can also answer questions about what I see, and undo what I have done."
        case "recap" if talk.doings:
            return f"My last steps were to {', then '.join(talk.doings)}.{troubles}"
        case "why" if talk.latest:
            request, result = talk.latest
            ending = "I was told to stop." if result.stage == "stop" else _ENDINGS[result.status]
            return f"You said “{request}”. {ending} {result.reply}"
        case "recap" | "why":
            return "I haven't done anything yet."
    return "All right."


def about_scene(step: Step, grounder: Grounder, opinion: Callable[[Thing | None], str | None]) -> str:
    """`opinion` gives the vision model's answer to the request, about a thing or the whole scene."""
    scene, grounder.literal = grounder.scene, True
    if step.verb == "describe":
        return inventory(scene)
    if step.verb == "holding":
        return f"I am holding the {scene.grip.thing.name}." if scene.grip else "I am not holding anything."
    try:
        if step.verb == "look":
            wanted = [selector for selector in step.things if not grounder.is_table(selector)]
            things = [thing for selector in wanted for thing in grounder.select(selector)]
            grounder.it = things or grounder.it
            if (said := opinion(things[0] if len(things) == 1 else None)) is None:
                raise Halt(
                    "failed", "I have only a description of this scene, so I can't tell how that looks.", "ground"
                )
            return f"{said} (That is my vision model's impression.)"
        return _told(step.verb, step.things[0], grounder)
    except WhichThing as question:
        question.steps = [step]
        raise
    except Halt as halt:  # that a thing is not there is an answer
        if halt.result.status != "failed" or step.verb == "look":
            raise
        return f"No. {halt.result.reply}" if step.verb == "check" else halt.result.reply


def _told(verb: str, selector: Selector, grounder: Grounder) -> str:
    scene = grounder.scene
    found = grounder.select(selector) if selector.quantity == "it" else grounder.likeliest(selector)
    grounder.it = found or grounder.it
    places = sentence(listed([f"the {thing.name} is {whereabouts(thing, scene)}" for thing in found[:MOST_SEEN]]))
    if verb == "count":
        return f"I count {len(found)} {selector.phrase if len(found) == 1 else plural(selector.phrase)}."
    if verb == "check" and len(found) < selector.fewest:
        unfiltered = replace(selector, filters=())
        if scene.home and selector.filters and not grounder.matches(unfiltered):
            return f"No, I found no {selector.phrase} there."
        return f"No. {_told('find', unfiltered, grounder)}"
    if (
        verb == "check"
        and selector.quantity == "all"
        and len(found) < len(grounder.matches(replace(selector, filters=())))
    ):
        return f"No, only {tallied(thing.name for thing in found)}."
    if verb == "recall":
        seen = [f"the {thing.name} {whereabouts(thing, scene)}" for thing in found[:MOST_SEEN]]
        return f"I last saw {listed(seen)}." if found else f"I have not seen any {selector.phrase}."
    if not found and scene.home and verb == "find":
        return grounder.absence(selector)
    if not found:
        return (
            "Nothing that I can see."
            if verb == "name"
            else f"I can't see any {selector.phrase}{' like that' * bool(selector.filters)}."
        )
    if verb == "name":
        return sentence(tallied(thing.name for thing in found))
    if verb == "colour":
        return sentence(listed([_coloured(thing) for thing in found[:MOST_SEEN]]))
    return f"Yes. {places}" if verb == "check" else places


def _coloured(thing: Thing) -> str:
    colours = list(
        dict.fromkeys(name_of(rgb) for rgb, share in thing.palette if share >= min(NOTABLE, thing.palette[0][1]))
    )
    return f"the {thing.noun} is {listed(colours)}" if colours else f"I can't tell the colour of the {thing.noun}"
