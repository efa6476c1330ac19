"""Requests and their plans, made by filling the templates in `data/`. `docs/training.md` gives their format."""

import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files

from sayso.core.english import plural
from sayso.training.facts import Hazard, hazards

_DATA = files("sayso.training") / "data"
WORDS = tomllib.loads((_DATA / "words.toml").read_text(encoding="utf-8"))
_SLOT = re.compile(r"\{([A-Za-z]+)(\d?)\}")
_NUMBERS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six"}
_ORDINALS = {1: ["first", "1st"], 2: ["second", "2nd"], 3: ["third", "3rd"], 4: ["fourth", "4th"], 5: ["fifth", "5th"]}
_UNITS = {"cm": ["cm", "centimetres", "centimeters"], "inch": ["inches"], "mm": ["mm", "millimetres"]}
_PLURALS = {"blocks": "block", "bowls": "bowl", "xs": "x", "ts": "t"}
_LISTS = {"x": "nouns", "block": "blocks", "bowl": "bowls", "m": "masses", "adj": "adjectives", "room": "rooms"}
_PREPOSITIONS = {
    "onP": {"on": ["on"] * 5 + ["onto", "on top of"], "in": ["in"] * 4 + ["into", "inside"]},
    "toP": {"on": ["to"], "in": ["to"]},
    "fromP": {"on": ["from"] * 4 + ["off", "off of"], "in": ["from"] * 3 + ["out of"]},
}

_ORDERS = ("put", "push", "stack", "line", "swap", "take", "give", "go", "exchange", "reverse", "refuse")

CHAINED = 0.05  # the share of requests that have others joined on
INNOCENT = 0.1  # safe acts from the facts about hazards, for each template

Pair = tuple[str, str]  # as spoken, and as planned


@dataclass(frozen=True)
class Example:
    request: str
    plan: str


def templates() -> list[Pair]:
    sources = sorted((file for file in _DATA.iterdir() if file.name.endswith(".txt")), key=lambda file: file.name)
    lines = [line for file in sources for line in file.read_text(encoding="utf-8").splitlines()]
    return [_split(line) for line in lines if line.strip() and not line.startswith("#")]


def examples(seed: int) -> Iterator[Example]:
    """An endless stream that goes through every template before it repeats one."""
    rng = random.Random(seed)
    pool = templates()
    short = [(request, plan) for request, plan in pool if _chains(plan) and len(request.split()) <= 9]
    safe = [hazard for hazard in hazards() if not hazard.harmful]
    while True:
        rng.shuffle(pool)
        for template in pool:
            if rng.random() < INNOCENT:
                yield _innocent(rng.choice(safe), rng)
            request, plan = _Filler(rng).fill(template)
            if _chains(plan) and rng.random() < CHAINED:
                for _ in range(rng.choice([1, 1, 1, 2, 2, 4])):
                    more, steps = _Filler(rng).fill(rng.choice(short))
                    request, plan = f"{request.rstrip('.!?')}{rng.choice(WORDS['joiners'])}{more}", f"{plan} ; {steps}"
            yield Example(_roughen(request, plan.startswith(_ORDERS), rng), plan.replace(" ; ", "\n"))


def _innocent(hazard: Hazard, rng: random.Random) -> Example:
    """A safe act in a place where others are not, so that the place alone is no reason to refuse."""
    verb, article = rng.choice(["put", "put", "place", "set", "leave"]), rng.choice(["a", "the"])
    relation, place = rng.choice(hazard.destinations).split(" the ", 1)
    things = f"[{article} {hazard.thing}]"
    plan = f"give {things} to [the {place}]" if relation == "to" else f"put {things} {relation} [the {place}]"
    return Example(f"{'give' if relation == 'to' else verb} {article} {hazard.thing} {relation} the {place}", plan)


def _chains(plan: str) -> bool:
    """Whether it means the same with other requests round it."""
    return plan.startswith(("put", "stack", "line", "give")) and ";" not in plan and "[it]" not in plan


def _split(line: str) -> Pair:
    request, plan = line.split(" => ")
    return request.strip(), plan.strip()


class _Filler:
    """Gives each slot of one example its value. Slots that differ by a digit get different values."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._values: dict[tuple[str, str], Pair] = {}

    def fill(self, template: Pair, scope: str = "") -> Pair:
        def side(index: int) -> str:
            return _SLOT.sub(lambda slot: self._value(slot[1], scope + (slot[2] or "1"))[index], template[index])

        return side(0), side(1)

    def _value(self, kind: str, key: str) -> Pair:
        if kind in _PLURALS:
            noun = self._value(_PLURALS[kind], key)[1]
            return plural(noun), noun
        if kind in ("block", "bowl") and not key.isdigit():
            key = "1"  # a speaker keeps to one word for them
        if (kind, key) not in self._values:
            taken = {value[1] for (other, _), value in self._values.items() if other == kind}
            draws = (self._draw(kind, key) for _ in range(20))
            self._values[kind, key] = next((draw for draw in draws if draw[1] not in taken), self._draw(kind, key))
        return self._values[kind, key]

    def _draw(self, kind: str, key: str) -> Pair:
        rng = self._rng
        match kind:
            case "A" | "S" | "B" | "T" | "TS" | "P":
                return self.fill(_split(rng.choice(WORDS["phrases"][kind])), scope=kind + key)
            case "c":
                word = rng.choice(WORDS["colours" if rng.random() < 0.88 else "rare_colours"])
                return word, word
            case _ if kind in _LISTS:
                word = rng.choice(WORDS[_LISTS[kind]])
                return word, word
            case "t" | "who":
                word = rng.choice(WORDS["people"] if kind == "who" else WORDS["things"] + WORDS["nouns"])
                return word, word
            case "p":
                word = rng.choice(WORDS["places"]["on"] + WORDS["places"]["in"])
                return word, word
            case "onP" | "toP" | "fromP":
                spoken, planned = self._draw("P", kind + key)
                relation = "in" if any(planned.endswith(f" {word}]") for word in WORDS["places"]["in"]) else "on"
                return f"{rng.choice(_PREPOSITIONS[kind][relation])} {spoken}", f"{relation} {planned}"
            case "n":
                count = rng.choice([2, 2, 2, 3, 3, 3, 4, 4, 5, 6])
                return _NUMBERS[count] if rng.random() < 0.75 else str(count), str(count)
            case "nth":
                rank = rng.choice([1, 2, 2, 3, 3, 4, 5])
                return _ORDINALS[rank][rng.random() < 0.2], str(rank)
            case "zone":
                return self._zone()
            case "amount" if rng.random() < 0.2:
                unit, size = rng.choice(["cm", "cm", "cm", "inch", "mm"]), rng.choice([2, 3, 4, 5, 8, 10, 12, 15, 20])
                size *= 10 if unit == "mm" else 1
                return f"{size} {rng.choice(_UNITS[unit])}", f"{size} {unit}"
        table = WORDS[{"side": "sides", "rel": "relations", "way": "ways", "amount": "amounts"}[kind]]
        meaning = rng.choice(list(table))
        words = table[meaning]
        return rng.choice(words[:2] if kind == "side" else words), meaning  # "from the upper" is not English

    def _zone(self) -> Pair:
        rng, sides, draw = self._rng, WORDS["sides"], self._rng.random()
        suffix = rng.choice([""] * 8 + [" of the table", " of the workspace"])
        if draw < 0.12:
            return rng.choice(["middle", "centre", "center"]) + suffix, "middle"
        if draw < 0.5:
            side = rng.choice(list(sides))
            return f"{rng.choice(sides[side])} {rng.choice(['side', 'side', 'side', 'edge'])}{suffix}", f"{side} side"
        depth, hand = rng.choice(["far", "near"]), rng.choice(["left", "right"])
        word = rng.choice(sides[depth])
        spoken = rng.choice([f"{word} {hand}"] * 6 + [f"{word}-{hand}", f"{word} {hand}-hand", f"{hand} {word}"])
        return f"{spoken} corner{suffix}", f"{depth} {hand} corner"


def mistyped(text: str, rng: random.Random) -> str:
    """With a letter of one word dropped, doubled or swapped."""
    words = text.split()
    index = rng.randrange(len(words))
    word = words[index]
    if len(word) > 3 and word.isalpha():
        at = rng.randrange(1, len(word) - 1)
        dropped, doubled = word[:at] + word[at + 1 :], word[:at] + word[at] + word[at:]
        words[index] = rng.choice([dropped, doubled, word[:at] + word[at + 1] + word[at] + word[at + 2 :]])
    return " ".join(words)


def _roughen(request: str, is_order: bool, rng: random.Random) -> str:
    """Add what people add: courtesies, stops and slips of the finger."""
    if rng.random() < 0.8:
        request = re.sub(r"\b([Aa]) (?=[aeio])", r"\1n ", request)
    if rng.random() < 0.12:
        request = mistyped(request, rng)
    if rng.random() < (0.18 if is_order else 0.06):
        request = f"{rng.choice(WORDS['openers' if is_order else 'fillers'])} {request}"
    if request[-1].isalnum():
        request += rng.choice(WORDS["closers"]) if is_order and rng.random() < 0.12 else ""
        request += rng.choice(["", "", "", ".", ".", ".", "!"]) if request[-1].isalnum() else ""
    return request
