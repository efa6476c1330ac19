"""The robot's senses, joined into one `Scene` that lasts."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from sayso.core.geometry import Array, pose, transform
from sayso.core.robot import Area, Observation, Robot
from sayso.core.scene import EMPTY_HAND, Grip, Scene, Thing
from sayso.models.body import body_model
from sayso.perception.clouds import Cloud, View, aligned, disagreement, levelled, raised_points
from sayso.perception.clusters import FEWEST_POINTS
from sayso.perception.crops import best_view, box, crop
from sayso.perception.naming import Namer
from sayso.perception.proposals import propose
from sayso.perception.silhouettes import Silhouettes
from sayso.perception.tracking import Tracker

SURROUNDINGS = 0.25  # m: how far beyond the work area it looks
BODY_MARGIN = 0.02  # m: points this near to the arm's model are the arm


class Eyes:
    def __init__(self, robot: Robot, naming: bool = True) -> None:
        """Without `naming`, things are only measured."""
        self._naming = naming
        self._robot = robot
        self._body = body_model(robot.spec)
        self._cameras = [camera for camera in robot.spec.cameras if camera.depth] or robot.spec.cameras[:1]
        self._silhouettes = None if self._cameras[0].depth else Silhouettes()
        self._tracker = Tracker()
        self._grip: Grip | None = None
        self.namer = Namer()
        self.views: list[View] = []
        self._close_ups: dict[int, list[View]] = {}

    @property
    def scene(self) -> Scene:
        return Scene(self._robot.spec.work_area, dict(self._tracker.things), self._grip)

    def look(self) -> Scene:
        spec = self._robot.spec
        observation = self._robot.observe([camera.name for camera in self._cameras])
        if self._grip and observation.opening < EMPTY_HAND:
            self.let_go(None)
        views = self._views(observation)
        self._close_ups = {}
        if self._silhouettes:
            own = self._body.parts(observation.joints, observation.opening)
            own += [transform(self._carried(self._grip, observation), self._grip.thing.points)] if self._grip else []
            view, proposals = self._silhouettes.propose(views[0], spec.work_area, self._tracker.things, own)
            self.views = [view]
            self._tracker.update(proposals, self.views)
            self._silhouettes.remember(self._tracker.things)
        else:
            area = spec.work_area.grown(SURROUNDINGS)
            clouds = [raised_points(view, observation.frames[view.camera.name], area) for view in views]
            self.views, cloud = aligned(views, [cloud[~self._own(cloud, observation)] for cloud in clouds])
            self._tracker.update(propose(cloud), self.views)
        if self._naming:
            self.namer.meet(self.scene, self.views)
            self._rename()
        return self.scene

    def sag(self, below: float = 0.0) -> float:
        """How much lower a camera finds a level surface than `below` metres under the arm's base."""
        camera = self._robot.spec.cameras[0]
        observation = self._robot.observe([camera.name])
        link = self._body.links(observation.joints[None], observation.opening)[camera.link][0]
        T = pose((0, 0, below)) @ link @ camera.T_link_camera
        frame = observation.frames[camera.name]
        counts, edges = np.histogram(View(camera, T, frame.rgb, frame.depth).points[::4, ::4, 2], 28, (-0.07, 0.07))
        roughly = pose((0, 0, -edges[counts.argmax() : counts.argmax() + 2].mean())) @ T
        return float(levelled(camera, roughly, frame).T_base_camera[2, 3] - T[2, 3])

    def forget(self) -> None:
        """The base has moved, so only what is in the hand is still so."""
        self._tracker.forget()

    def study(self, thing: Thing) -> Scene:
        """Look at one thing through the camera that the arm has brought near it."""
        observation = self._robot.observe([camera.name for camera in self._cameras if self._body.moves(camera.link)])
        around = Area(*((centre - thing.radius - 0.03, centre + thing.radius + 0.03) for centre in thing.xy))
        for view in self._views(observation):
            cloud = raised_points(view, observation.frames[view.camera.name], around)
            if len(cloud) > FEWEST_POINTS:
                shift = disagreement(self.views[0], thing.points, view, cloud.points)
                self._tracker.refine(thing.id, replace(cloud, points=cloud.points + shift))
                self._close_ups = {thing.id: [view.shifted(shift)]}
                self.namer.study(self.scene[thing.id], view.shifted(shift), self.scene)
        self._rename(thing.id)
        return self.scene

    def portrait(self, thing: Thing | None, size: int) -> Array:
        """The best picture that there is of a thing, or else of the whole table."""
        if thing is not None:
            views = [*self.views, *self._close_ups.get(thing.id, [])]
            if (picture := crop(thing, best_view(thing, views), size)) is not None:
                return picture
        return np.asarray(cv2.resize(self.views[0].rgb, (size, size), interpolation=cv2.INTER_CUBIC))

    def account(self) -> dict[str, Any]:
        """The last look, as plain values."""
        return {
            "things": [
                {
                    "id": thing.id,
                    "name": thing.name,
                    "position": thing.centre.round(4).tolist(),
                    "boxes": {view.camera.name: box(thing, view) for view in self.views},
                }
                for thing in self._tracker.things.values()
            ],
            "held": self._grip.thing.name if self._grip else None,
        }

    def grasped(self, grip: Grip) -> None:
        self._grip = replace(grip, thing=replace(grip.thing, on=(), inside=None))
        self._tracker.things.pop(grip.thing.id, None)

    def let_go(self, T_base_tool: Array | None) -> None:
        grip, self._grip = self._grip, None
        if grip and T_base_tool is not None:
            self._tracker.things[grip.thing.id] = grip.thing.moved(T_base_tool @ np.linalg.inv(grip.T_base_tool))
        elif grip:
            self._tracker.lose(grip.thing)

    def pushed(self, id: int, shift: Array) -> None:
        for thing in [self.scene[id], *self.scene.contents(id), *self.scene.resting_on(id)]:
            self._tracker.things[thing.id] = thing.moved(pose(np.append(shift, 0)))

    def _views(self, observation: Observation) -> list[View]:
        links = self._body.links(observation.joints[None], observation.opening)
        return [
            levelled(camera, links[camera.link][0] @ camera.T_link_camera, observation.frames[camera.name])
            for camera in self._robot.spec.cameras
            if camera.name in observation.frames
        ]

    def _own(self, cloud: Cloud, observation: Observation) -> Array:
        """Which points are the arm, or what it holds."""
        own = self._body.covers(cloud.points, observation.joints, observation.opening, BODY_MARGIN)
        if self._grip:
            as_grasped = transform(np.linalg.inv(self._carried(self._grip, observation)), cloud.points)
            thing = self._grip.thing
            own |= np.linalg.norm(as_grasped - thing.centre, axis=1) < np.hypot(thing.radius, thing.height / 2) + 0.04
        return own

    def _carried(self, grip: Grip, observation: Observation) -> Array:
        """`T_now_grasped`."""
        return np.asarray(self._body.tool(observation.joints[None])[0] @ np.linalg.inv(grip.T_base_tool))

    def _rename(self, studied: int | None = None) -> None:
        """A name, once given, changes only after a closer look."""
        things = self._tracker.things
        for thing in [thing for thing in things.values() if thing.noun == Thing.noun or thing.id == studied]:
            things[thing.id] = replace(thing, noun=self.namer.noun(thing, list(things.values())))
