"""What should be true of one thing: where to put it, and how to see that it is there."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sayso.brain import zones
from sayso.brain.language import Step
from sayso.core.geometry import Array, length
from sayso.core.scene import USER, Scene, Thing, depth_inside
from sayso.core.skills import Destination, Region

CENTRED = 0.013  # m: a thing on another is this near to its centre
WELL_INSIDE = 0.018  # m: from a container's rim to the centre of what is in it


@dataclass(frozen=True, eq=False, kw_only=True)
class Goal:
    """That the thing is in the gripper. Its subclasses put it somewhere."""

    thing: int
    step: Step
    words: str = "in my hand"
    anchors: tuple[int, ...] = ()  # the things that say where it goes
    relation: str = "beside"  # to the first of them

    @property
    def skill(self) -> str:
        return "push" if self.step.verb == "push" else "carry"

    @property
    def landmarks(self) -> tuple[int, ...]:
        """The anchors that would not take the thing along if they were moved."""
        return self.anchors if self.relation == "beside" else ()

    def claim(self, name: str) -> str:
        return f"the {name} is {self.words}"

    def order(self, name: str) -> str:
        return f"pick up the {name}"

    def destination(self, scene: Scene, company: int) -> Destination | None:
        return None

    def met(self, scene: Scene) -> bool:
        return scene.holds(self.thing)


@dataclass(frozen=True, eq=False, kw_only=True)
class Visit(Goal):
    """That the robot stands at a place."""

    @property
    def skill(self) -> str:
        return "go"

    def claim(self, name: str) -> str:
        return "I am with you" if name == USER else f"I am at the {name}"

    def order(self, name: str) -> str:
        return "come to you" if name == USER else f"go to the {name}"

    def met(self, scene: Scene) -> bool:
        return scene.at == self.thing


@dataclass(frozen=True, eq=False, kw_only=True)
class Opened(Goal):
    """That a drawer is as `words` says: "open" or "shut"."""

    @property
    def skill(self) -> str:
        return "open" if self.words == "open" else "close"

    def order(self, name: str) -> str:
        return f"{self.skill} the {name}"

    def met(self, scene: Scene) -> bool:
        return self.thing in scene.things and scene[self.thing].ajar == (self.words == "open")


@dataclass(frozen=True, eq=False, kw_only=True)
class _Placed(Goal):
    def order(self, name: str) -> str:
        return f"put the {name} {self.words}"

    def met(self, scene: Scene) -> bool:
        """Only on the evidence of a look: a thing that was merely let go of has not been seen."""
        thing = scene.things.get(self.thing)
        return (
            thing is not None
            and thing.seen
            and all(id in scene.things for id in self.anchors)
            and self._holds(thing, scene)
        )

    def _holds(self, thing: Thing, scene: Scene) -> bool:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, kw_only=True)
class Located(_Placed):
    """At a place, in a thing or next to one, where nothing is measured."""

    def order(self, name: str) -> str:
        return f"bring you the {name}" if self.words == "with you" else super().order(name)

    def destination(self, scene: Scene, company: int) -> Destination:
        anchor = scene[self.anchors[0]]
        return Destination(self.words, zones.disc(anchor.xy, 0), anchor.id, beside=self.relation == "beside")

    def _holds(self, thing: Thing, scene: Scene) -> bool:
        by = self.relation == "beside" and not scene[self.anchors[0]].fixture
        room = scene.home and scene[self.anchors[0]].inside is None
        return self.anchors[0] in ([thing.beside] if by else scene.holders(thing.id) if room else [thing.inside])


@dataclass(frozen=True, eq=False, kw_only=True)
class Inside(_Placed):
    relation: str = "in"
    spot: Array | None = None  # where in it, if that matters

    def destination(self, scene: Scene, company: int) -> Destination:
        region = self._region(scene[self.anchors[0]])
        if self.spot is not None and region.depth(self.spot) > 0:
            region = replace(region, best=self.spot, extent=2 * region.extent)
        return Destination(self.words, region, self.anchors[0], company if self.spot is None else 0)

    def _holds(self, thing: Thing, scene: Scene) -> bool:
        container = scene[self.anchors[0]]
        if container.cavity is None or thing.inside != container.id:
            return False
        on_rim = not thing.on and thing.bottom >= container.cavity.rim
        perched = on_rim and thing.size[0] < 0.7 * container.size[1]  # a longer thing can only lie across it
        return bool(self._region(container).depth(thing.xy) > 0) and not perched

    def _region(self, container: Thing) -> Region:
        outline = container.cavity.outline if container.cavity else container.outline
        return Region(
            container.xy, lambda xy: depth_inside(outline, xy) - WELL_INSIDE, container.size[0] / 2 - WELL_INSIDE
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class OnTop(_Placed):
    relation: str = "on"
    shared: bool = False  # others go on the same support, so it need not be central

    def destination(self, scene: Scene, company: int) -> Destination:
        return Destination(self.words, self._region(scene[self.anchors[0]]), self.anchors[0], company)

    def _holds(self, thing: Thing, scene: Scene) -> bool:
        return self.anchors[0] in thing.on and bool(self._region(scene[self.anchors[0]]).depth(thing.xy) > 0)

    def _region(self, support: Thing) -> Region:
        if self.shared:
            return Region(support.xy, lambda xy: depth_inside(support.outline, xy) - 0.008, support.radius)
        return zones.disc(support.xy, CENTRED if support.cube else 1.4 * CENTRED)


@dataclass(frozen=True, eq=False, kw_only=True)
class OnTable(_Placed):
    region: Callable[[Scene], Region]  # worked out afresh, since an anchor may have moved

    def destination(self, scene: Scene, company: int) -> Destination:
        return Destination(self.words, self.region(scene))

    def _holds(self, thing: Thing, scene: Scene) -> bool:
        return not thing.on and thing.inside is None and bool(self.region(scene).depth(thing.xy) > 0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Undisturbed(_Placed):
    """A thing that the request does not concern stays where it was, and is put back if it is knocked."""

    was: Thing

    @staticmethod
    def for_bystanders(goals: list[Goal], scene: Scene) -> list["Undisturbed"]:
        moving, stay = {goal.thing for goal in goals}, Step("stay")
        return [
            Undisturbed(thing=thing.id, step=stay, words="back where it was", was=thing)
            for thing in scene.things.values()
            if thing.id not in moving and thing.inside is None and not (thing.on or scene.described)
        ]

    def destination(self, scene: Scene, company: int) -> Destination:
        return Destination(self.words, zones.disc(self.was.xy, 0.025))

    def met(self, scene: Scene) -> bool:
        thing = scene.get(self.thing)
        return thing is None or (not scene.holds(self.thing) and length(thing.xy - self.was.xy) < 0.03)
