"""A body that looks once, and then only imagines what it would do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sayso.core.body import Body
from sayso.core.geometry import Array
from sayso.core.robot import Command, Observation, Robot
from sayso.core.scene import Scene, Thing
from sayso.core.skills import Affordance, Outcome, Skill, SkillCall


class Still:
    """A robot's senses, with nothing joined to its motors."""

    def __init__(self, robot: Robot) -> None:
        self.spec, self._robot = robot.spec, robot

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        return self._robot.observe(cameras)

    def send(self, command: Command) -> None:
        """Goes nowhere."""

    def stop(self) -> None:
        """Nor does this."""


class Rehearsal:
    def __init__(self, body: Body) -> None:
        self._body, self.abilities, self.recogniser = body, body.abilities, body.recogniser
        self.skills = {name: _Imagined(skill, self) for name, skill in body.skills.items()}
        self.foreseen: Scene | None = None

    @property
    def scene(self) -> Scene:
        return self.foreseen or self._body.scene

    @property
    def time(self) -> float:
        return self._body.time

    def look(self) -> tuple[Mapping[str, Any], Mapping[str, Array]]:
        if self.foreseen is None:
            self._seen = self._body.look()
        return self._seen

    def study(self, thing: Thing, from_above: bool = False) -> None:
        """That would take a motion."""

    def needs_measuring(self, thing: Thing) -> bool:
        return False

    def opinion(self, question: str, thing: Thing | None) -> str | None:
        return self._body.opinion(question, thing)

    def rest(self) -> None:
        """It has not moved."""

    def halt(self) -> None:
        self.foreseen = None


@dataclass(frozen=True)
class _Imagined:
    skill: Skill
    body: Rehearsal

    def affordance(self, call: SkillCall, scene: Scene) -> Affordance:
        can = self.skill.affordance(call, scene)

        def imagine() -> Outcome:
            self.body.foreseen = can.foresee() if can.foresee else scene
            return Outcome(True)

        return replace(can, run=imagine) if can.run else can
