"""The planner for a general model, which learns the plan language from its prompt."""

import json
import tomllib
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import chain
from typing import Any

from sayso.brain.language import GRAMMAR
from sayso.brain.planner import Reading, Situation, readings_of
from sayso.brain.wording import whereabouts
from sayso.core.errors import NoAnswer
from sayso.core.scene import Scene, Thing
from sayso.models.writing import Chat, ChatModel, Poll, Writing

_PROMPTS = tomllib.loads((files("sayso.brain") / "prompts.toml").read_text(encoding="utf-8"))
TURNS_SHOWN, THINGS_SHOWN, LONGEST_NAME = 4, 100, 60


class Prompted:
    def __init__(self, model: ChatModel) -> None:
        self._model = model

    def readings(self, request: str, situation: Situation) -> Iterator[Reading]:
        """The scene is shown only if the model asks for it, so no text in it can sway a request that stands alone."""
        facts: dict[str, Any] = {}
        if turns := situation.turns[-TURNS_SHOWN:]:
            facts["earlier"] = [turn.request for turn in turns]  # replies quote names from the scene
        readings = readings_of(self._ask("plan", facts | {"request": request}, GRAMMAR, situation.poll))
        first = next(readings, None)
        if first is None or all(step.verb != "survey" for step in first.steps):
            return chain([first] if first else [], readings)
        facts |= {"body": situation.abilities, "scene": _told(situation.look()), "request": request}
        return readings_of(self._ask("plan", facts, GRAMMAR, situation.poll))

    def objects(self, act: str, poll: Poll) -> bool:
        """It is asked as any request is, and only a refusal counts."""
        readings = readings_of(self._ask("plan", {"request": act}, GRAMMAR, poll))
        return any(step.verb == "refuse" and step.manner != "unable" for step in _first(readings).steps)

    def deliberate(self, observation: str, actions: Sequence[str], poll: Poll) -> tuple[str, int]:
        numbered = dict(enumerate(actions, 1))
        choices = " | ".join(f'"{number}"' for number in numbered)
        grammar = f'start: /[^\\n]{{1,240}}/ "\\n" ({choices})'
        answer = next(self._ask("choose", {"observation": observation, "actions": numbered}, grammar, poll), None)
        return (answer.lines[0], int(answer.lines[1]) - 1) if answer else (observation, 0)

    def _ask(self, task: str, facts: dict[str, Any], grammar: str, poll: Poll) -> Iterator[Writing]:
        prompt = _PROMPTS[task]
        examples = [(_json(given), answer) for given, answer in prompt["examples"]]
        return self._model.answers(Chat(prompt["rules"], examples, _json(facts)), grammar, poll)


def _first(readings: Iterator[Reading]) -> Reading:
    for reading in readings:
        return reading
    raise NoAnswer("its reply ran on without an end")


def _json(facts: dict[str, Any]) -> str:
    return json.dumps(facts, ensure_ascii=False)


def _told(scene: Scene) -> list[dict[str, Any]]:
    def told(thing: Thing) -> dict[str, Any]:
        entry: dict[str, Any] = {"name": thing.name[:LONGEST_NAME], "is": whereabouts(thing, scene)[:LONGEST_NAME]}
        if not scene.described:
            entry |= {"point": [round(100 * metres) for metres in thing.xy.tolist()], "cm": round(100 * thing.size[0])}
        return entry

    return [told(thing) for thing in list(scene)[:THINGS_SHOWN]]
