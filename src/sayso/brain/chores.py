"""From a step of a plan to its goals, in a home."""

from sayso.brain.errands import Errands
from sayso.brain.goals import Goal, Opened, Visit
from sayso.brain.halt import Halt
from sayso.brain.language import Clause, Selector
from sayso.core.scene import USER, Thing

SPEAKER = Selector("the", noun=USER)


class Chores(Errands):
    def goals(self) -> list[Goal]:
        """To push a drawer is to shut it."""
        pushed = [
            thing for each in self._step.things if self._step.verb == "push" for thing in self._grounder.matches(each)
        ]
        return self.opened() if pushed and all(thing.fixture for thing in pushed) else super().goals()

    def visits(self) -> list[Goal]:
        return [Visit(thing=thing.id, step=self._step) for thing in self._selected()]

    def opened(self) -> list[Goal]:
        self._grounder.it = found = self._selected()
        if loose := [thing for thing in found if not thing.fixture]:
            raise Halt("refused", f"I can't {self._step.verb} the {loose[0].name}: I can only work drawers.", "can")
        words = "open" if self._step.verb == "open" else "shut"
        return [Opened(thing=thing.id, step=self._step, words=words) for thing in found]

    def given(self, things: list[Thing]) -> list[Goal]:
        if not self._step.place:
            self._grounder.select(SPEAKER)
        return super().given(things)

    def placed(self, things: list[Thing], place: Clause) -> list[Goal]:
        at = self._scene.get(self._scene.at or 0)
        if place.kind == "down" and at:  # on whatever in this room will take it
            room = self._scene[self._scene.holders(at.id)[-1]]
            return [
                self.onto(
                    thing, room if self._scene.holds(thing.id) else self._scene[self._scene.place_of(thing.id)], "in"
                )
                for thing in things
            ]
        if place.kind == "in" and any("drawers" in anchor.name for anchor in self._anchors_of(place, things)):
            raise Halt("refused", "I can open and close a drawer, but I can't put things in one.", "can")
        return super().placed(things, place)
