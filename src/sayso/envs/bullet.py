"""One PyBullet client, kept quiet."""

import os
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

from sayso.core.errors import BadInput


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
