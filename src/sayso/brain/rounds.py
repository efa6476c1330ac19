"""Check: a set of goals that must hold at once, and how far along they are."""

from collections.abc import Mapping

from sayso.brain.choice import Chooser, Option
from sayso.brain.goals import Goal, Undisturbed, Visit
from sayso.brain.halt import Halt, Lost
from sayso.brain.wording import listed, sentence, tallied
from sayso.core.geometry import length
from sayso.core.scene import Scene
from sayso.core.skills import Outcome

SUBSTANTIAL = 800  # points: a bystander this well seen was no trick of the light, so its loss counts


class Round:
    def __init__(
        self, goals: list[Goal], scene: Scene, names: Mapping[int, str], chooser: Chooser, checking: bool
    ) -> None:
        """Without `checking`, a step is taken to have worked."""
        self.claims = {goal: goal.claim(names[goal.thing]) for goal in goals}
        self._goals, self._bystanders = goals, Undisturbed.for_bystanders(goals, scene)
        self._names, self._chooser, self._checking = names, chooser, checking
        self._assumed: set[Goal] = set()
        self._set_aside: list[int] = []
        self._was_clearing = False
        self._trouble = ""

    def options(self, scene: Scene) -> list[Option] | None:
        """What might be done next, the choice first; None if the scene shows that nothing is left to do."""
        if self._was_clearing:  # whatever went along with the thing that was set aside was in the way too
            self._set_aside += [goal.thing for goal in self._bystanders if not goal.met(scene)]
        if pending := [goal for goal in self._goals if goal not in self._assumed and not goal.met(scene)]:
            for id in (id for goal in pending for id in (goal.thing, *goal.anchors)):
                self._must_see(id, scene)
            return self._chooser.options(self._goals, pending, scene)
        landmarks = {id for goal in self._goals for id in goal.landmarks}
        for goal in self._bystanders if self._checking else ():
            vacant = all(length(other.xy - goal.was.xy) > goal.was.radius for other in scene)
            if vacant and len(goal.was.points) > SUBSTANTIAL:
                self._must_see(goal.thing, scene)
            if not goal.met(scene) and goal.thing not in landmarks:
                options = self._chooser.direct(goal, scene)
                if options[0].feasible or goal.thing not in self._set_aside:
                    return options
        return None

    def obstacles(self, options: list[Option]) -> Halt:
        reasons = [
            f"I can't {option.words}: {option.can.reason or 'it is too unlikely to work'}." for option in options
        ]
        reply = " ".join(reasons[:2]) or "Those goals contradict one another."
        return Halt("failed", reply + self._trouble, "do" if self._trouble else "can")

    def tried(self, option: Option, outcome: Outcome, before: Scene) -> None:
        self._chooser.tried(option)
        self._trouble = "" if outcome.ok else f" On my last try {outcome.reason}."
        self._was_clearing = option.enabling
        if option.enabling:
            self._set_aside.append(option.call.thing)
        elif not self._checking and option.call.skill != "push":
            self._assumed |= {option.goal, *(goal for goal in self._goals if goal.met(before))}

    def account(self, scene: Scene) -> str:
        """What the last look showed, and what had to be moved for it."""
        settled = {goal.thing for goal in (*self._goals, *self._bystanders) if goal.met(scene)}
        moved = [self._name(id, scene) for id in dict.fromkeys(self._set_aside) if id not in settled]
        aside = f" I had to move {tallied(moved)} out of the way." if moved else ""
        endings: dict[str, list[str]] = {}
        for goal in (goal for goal in self._goals if not isinstance(goal, Visit)):
            endings.setdefault(goal.words, []).append(self._names[goal.thing])
        states = [
            f"{tallied(things)} {'are' if len(things) > 1 else 'is'} {words}" for words, things in endings.items()
        ]
        states += [claim for goal, claim in self.claims.items() if isinstance(goal, Visit)]
        return sentence(listed(states)) + aside

    def _name(self, id: int, scene: Scene) -> str:
        return self._names.get(id) or (scene[id].name if scene.get(id) else "thing")

    def _must_see(self, id: int, scene: Scene) -> None:
        if scene.get(id) is None:
            raise Lost("failed", f"I have lost sight of the {self._names[id]}.{self._trouble}", "check")
