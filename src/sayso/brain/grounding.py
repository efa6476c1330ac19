"""Ground: which of the things in the scene a selector means. Subclasses know how things are told apart."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from sayso.brain.context import Context
from sayso.brain.halt import Halt, WhichThing
from sayso.brain.language import ANYTHING, ANYWHERE, Clause, Selector, Step
from sayso.brain.wording import inventory, told_apart
from sayso.core.english import plural
from sayso.core.geometry import Array
from sayso.core.scene import Recogniser, Scene, Thing

ORDERINGS = ("from", "nearest", "farthest", "largest", "smallest", "highest", "lowest", "listed", "last")


class Grounder(ABC):
    """Reads one plan against one scene, and remembers what the plan has named so far."""

    plausible: float  # below this a thing is not what was asked for
    rival: float  # a thing that scores this share of the best one's score is meant as much

    def __init__(self, scene: Scene, recogniser: Recogniser, context: Context | None = None) -> None:
        self.scene, self.context = scene, context or Context()
        self.it = [scene.grip.thing] if scene.grip else [scene[id] for id in self.context.it if scene.get(id)]
        self.named = set(self.context.named)
        self.literal = False  # a question takes every filter at its word
        self.confidence: dict[int, float] = {}
        self._recogniser = recogniser
        self._things = list(scene)

    @abstractmethod
    def scores(self, selector: Selector) -> Array:
        """For each thing, how well the selector's colour and noun fit it."""

    @abstractmethod
    def _sifted(
        self, clause: Clause, selector: Selector, things: list[Thing], moved: Thing | None
    ) -> tuple[list[Thing], bool]:
        """The things that pass a filter on size or position, and whether it has put them in order."""

    @abstractmethod
    def _ease(self, thing: Thing) -> tuple[float, ...]:
        """Lowest for the thing to choose where any will do."""

    def doubts(self, steps: Sequence[Step]) -> list[Thing]:
        """The things that a closer look might rule in or out, the likeliest first."""
        return []

    def is_table(self, selector: Selector) -> bool:
        """Whether it means the surface that the robot works at, which is no thing."""
        return False

    def matches(self, selector: Selector, moved: Thing | None = None, besides: Sequence[Thing] = ()) -> list[Thing]:
        """Everything that the selector could mean, before its quantity has a say."""
        return self._narrow(selector, moved, besides)[0]

    def likeliest(self, selector: Selector) -> list[Thing]:
        """As `matches`, but only the first few if a filter ranks them and the quantity says how many."""
        return self._cut(selector, *self._narrow(selector, None, ()))

    def select(self, selector: Selector, moved: Thing | None = None, besides: Sequence[Thing] = ()) -> list[Thing]:
        """Halts if there are too few, or too many for "the". `moved` is what `itself` means."""
        if selector.quantity == "it":
            if not self.it:
                movable = [thing for thing in self._things if not thing.fixture]
                raise self._which(selector, movable) if movable else Halt("asked", "What do you mean?", "ground")
            return self.it
        any_will_do = selector.quantity == "a" or isinstance(selector.quantity, int)
        shunned = [thing for thing in self._things if any_will_do and thing.id in self.context.shunned]
        things, ranked = self._narrow(selector, moved, [*besides, *shunned])
        all_here = self.scene.described and not self.scene.home
        if not things and selector.quantity == "the" and all_here and ANYTHING in selector.noun.split():
            others = [thing for thing in self._things if not thing.fixture and thing not in besides]
            if len(others) > 1:  # "the stale one" is here, but no name says which it is
                raise self._which(selector, others)
        if not things:
            raise Halt("failed", self.absence(selector), "ground")
        if selector.quantity == "the":
            things = things[:1] if ranked else self._distinct(selector, things)
            if len(things) > 1:
                raise self._which(selector, things)
        if not any_will_do:
            return things
        count = selector.fewest
        if len(things) < count:
            shortfall = f"You asked for {count} {plural(selector.phrase)}, and I can see only {len(things)}."
            raise Halt("failed", shortfall, "ground")
        if not ranked:
            things.sort(key=lambda thing: (thing.id in self.named, *self._ease(thing)))
        return things[:count]

    def absence(self, selector: Selector) -> str:
        if selector.filters and self.matches(replace(selector, filters=())):
            return f"I can't see any {selector.phrase} that fits that description."
        return f"I can't see any {selector.phrase}. {inventory(self.scene)}"

    def _rival(self, selector: Selector, things: list[Thing]) -> float:
        return self.rival

    def _distinct(self, selector: Selector, things: list[Thing]) -> list[Thing]:
        """The matches for "the" that are worth a question."""
        return [thing for thing in things if self.scene.holds(thing.id)] or things

    def _which(self, selector: Selector, things: list[Thing]) -> Halt:
        kind = "one" if selector.noun == ANYTHING else selector.phrase
        question = f"Which {kind} do you mean: {told_apart(things, self.scene)}?"
        return WhichThing(question, selector, [thing.id for thing in things])

    def _narrow(self, selector: Selector, moved: Thing | None, besides: Sequence[Thing]) -> tuple[list[Thing], bool]:
        """The things that fit, and whether a filter has put them in order."""
        if selector.quantity == "it":
            return self.it, False
        excluded = {thing.id for thing in besides}
        counted = any(clause.kind == "from" and clause.amount != 1 for clause in selector.filters)
        scored = {
            thing: score
            for thing, score in zip(self._things, self.scores(selector).tolist(), strict=True)
            if (counted or thing.id not in excluded) and self._eligible(thing, selector)  # "second" counts all
        }
        things, ranked = [thing for thing in scored if scored[thing] >= self.plausible], False
        self.confidence.update((thing.id, scored[thing]) for thing in things)
        exceptions = [clause for clause in selector.filters if clause.kind == "except" and self.scene.described]
        for clause in exceptions:  # first, so that what is ruled out sets no standard for the rest
            things = self._filtered(clause, selector, things, moved)[0]
        least = self._rival(selector, things) * max((scored[thing] for thing in things), default=0.0)
        things = [thing for thing in things if scored[thing] >= least]
        for clause in sorted(selector.filters, key=lambda clause: clause.kind in ORDERINGS):
            if clause not in exceptions:
                things, ordered = self._filtered(clause, selector, things, moved)
                ranked = ranked or ordered
        return [thing for thing in things if thing.id not in excluded], ranked

    def _eligible(self, thing: Thing, selector: Selector) -> bool:
        if selector.among:
            return thing.id in selector.among
        if selector.noun == ANYWHERE:
            return thing.fixture and thing.id != self.scene.user
        return selector.noun != ANYTHING or not thing.fixture

    def _filtered(
        self, clause: Clause, selector: Selector, things: list[Thing], moved: Thing | None
    ) -> tuple[list[Thing], bool]:
        match clause.kind:
            case "except":
                others = [thing for thing in self._things if thing not in things]
                spared = [thing for anchor in clause.anchors for thing in self._spared(anchor, moved, others)]
                return [thing for thing in things if thing not in spared], False
            case "other":
                return [thing for thing in things if thing.id not in self.named], False
            case "listed" | "last" if selector.among:
                rank = len(selector.among) if clause.kind == "last" else int(clause.amount or 0)
                return [thing for thing in things if selector.among.index(thing.id) + 1 == rank], True
            case "listed" | "last":
                return things, False
        return self._sifted(clause, selector, things, moved)

    def _spared(self, selector: Selector, moved: Thing | None, besides: list[Thing]) -> list[Thing]:
        """What an exception leaves alone: nothing if it is not there, and every match if it is ambiguous."""
        things, ranked = self._narrow(selector, moved, besides)
        return self._cut(selector, things, ranked or selector.quantity != "the")

    @staticmethod
    def _cut(selector: Selector, things: list[Thing], ranked: bool) -> list[Thing]:
        count = selector.quantity if isinstance(selector.quantity, int) else {"the": 1, "a": 1}.get(selector.quantity)
        return things[:count] if ranked else things
