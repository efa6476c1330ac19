"""One PyBullet client, kept quiet."""

import os
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np

from sayso.core.errors import BadInput
from sayso.core.geometry import Array, pose
from sayso.envs.scenery import Skin, Snapshot


@contextmanager
def _muted(descriptor: int) -> Iterator[None]:
    saved, sink = os.dup(descriptor), os.open(os.devnull, os.O_WRONLY)
    os.dup2(sink, descriptor)
    try:
        yield
    finally:
        os.dup2(saved, descriptor)
        os.close(saved)
        os.close(sink)


with _muted(2):  # it announces its build time
    import pybullet

Disconnected = pybullet.error  # what a call raises once the window has been shut
PHYSICS_RATE = 250  # Hz
SOLVER_ITERATIONS = 50  # with fewer, the fingers sink into light things


class Bullet:
    """PyBullet's functions, bound to a world of their own, and its constants."""

    def __init__(self, gui: bool) -> None:
        if gui and sys.platform == "linux" and not os.environ.get("DISPLAY"):
            raise BadInput("PyBullet's window needs a display, and DISPLAY is not set")
        with _muted(1) if gui else nullcontext():  # the window reports on its threads
            self._client = pybullet.connect(pybullet.GUI if gui else pybullet.DIRECT)
        self._disconnect = weakref.finalize(self, pybullet.disconnect, self._client)
        self.gui = gui
        self._skins: list[tuple[int, int, Skin, Array]] = []
        self.setGravity(0, 0, -9.81)
        self.setPhysicsEngineParameter(
            fixedTimeStep=1 / PHYSICS_RATE,
            numSolverIterations=SOLVER_ITERATIONS,
            deterministicOverlappingPairs=1,
            enableFileCaching=0,
        )
        if gui:
            self.configureDebugVisualizer(pybullet.COV_ENABLE_GUI, 0)
            self.resetDebugVisualizerCamera(0.85, -25, -40, (0.45, 0, 0.1))

    def dress(self, body: int, skin: Skin, link: int = -1, T_link_skin: Array | None = None) -> None:
        """Give a link something for cameras to see. PyBullet's own visual shapes serve only its window."""
        self._skins.append((body, link, skin, np.eye(4) if T_link_skin is None else T_link_skin))

    def snapshot(self) -> Snapshot:
        poses = {key: self.T_world_link(*key) for key in {each[:2] for each in self._skins}}
        return [(skin, poses[body, link] @ T) for body, link, skin, T in self._skins]

    def T_world_link(self, body: int, link: int) -> Array:
        if link < 0:  # PyBullet gives a base's centre of mass
            centre = self.invertTransform(*self.getDynamicsInfo(body, -1)[3:5])
            position, orientation = self.multiplyTransforms(*self.getBasePositionAndOrientation(body), *centre)
        else:
            position, orientation = self.getLinkState(body, link, computeForwardKinematics=1)[4:6]
        return pose(position, np.reshape(self.getMatrixFromQuaternion(orientation), (3, 3)))

    def close(self) -> None:
        """PyBullet gives this client's number to the next one, so nothing bound to it may be used again."""
        if self._disconnect.alive and not self.isConnected():  # its window was shut
            self._disconnect.detach()
        with _muted(1):
            self._disconnect()
        self.__dict__ = {"_disconnect": self._disconnect}

    def __getattr__(self, name: str) -> Any:
        if not self._disconnect.alive:
            raise RuntimeError("this simulation is closed")
        member = getattr(pybullet, name)
        bound = partial(member, physicsClientId=self._client) if callable(member) else member
        setattr(self, name, bound)
        return bound
