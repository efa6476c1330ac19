"""Episodes through the bridge: the simulation runs in real time here, and the agent in another process."""

import multiprocessing
import queue
import random
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from multiprocessing.managers import BaseManager
from typing import Any, cast

from sayso.bridge.client import connect
from sayso.bridge.server import Server
from sayso.envs.simulation import Simulation
from sayso.evaluation.episodes import Candidate, Settings

Link = Callable[[Simulation], AbstractContextManager[str]]  # serves a simulation, and gives the address


class SlowLink:
    """A relay on loopback that holds back what passes each way by `delay` seconds, give or take a σ of `jitter`."""

    def __init__(self, port: int, delay: float, jitter: float) -> None:
        self._port, self._delay, self._jitter, self.cut = port, delay, jitter, False
        self._door, self._sockets = socket.create_server(("127.0.0.1", 0)), list[socket.socket]()
        self.url = f"ws://127.0.0.1:{self._door.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        for each in (self._door, *self._sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                ends = self._door.accept()[0], socket.create_connection(("127.0.0.1", self._port))
                self._sockets += ends
                for source, sink in (ends, ends[::-1]):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    held: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
                    threading.Thread(target=self._take, args=(source, held), daemon=True).start()
                    threading.Thread(target=self._give, args=(sink, held), daemon=True).start()

    def _take(self, source: socket.socket, held: "queue.SimpleQueue[tuple[float, bytes]]") -> None:
        with suppress(OSError):
            while data := source.recv(1 << 20):
                held.put((time.monotonic() + random.gauss(self._delay, self._jitter), data))
        held.put((0.0, b""))

    def _give(self, sink: socket.socket, held: "queue.SimpleQueue[tuple[float, bytes]]") -> None:
        with suppress(OSError):
            while (item := held.get())[1]:
                time.sleep(max(0.0, item[0] - time.monotonic()))
                if not self.cut:
                    sink.sendall(item[1])
            sink.shutdown(socket.SHUT_WR)


@contextmanager
def delayed(delay: float, jitter: float, sim: Simulation) -> Iterator[str]:
    sim.picture()  # the first is slow to draw
    with Server(sim.rig(), port=0) as server:
        link = SlowLink(int(server.url.rpartition(":")[2]), delay, jitter)
        try:
            yield link.url
        finally:
            link.close()


@contextmanager
def candidate_in(sim: Simulation, settings: Settings) -> Iterator[Candidate]:
    if settings.link is None:
        yield Candidate(sim.robot, settings)
        return
    with cast(Link, settings.link)(sim) as url:
        candidate = _elsewhere().candidate(url, settings)
        try:
            yield candidate
        finally:
            candidate.leave()


class _Connected(Candidate):
    def __init__(self, url: str, settings: Settings) -> None:
        self._robot = connect(url)
        super().__init__(self._robot, settings)

    def leave(self) -> None:
        self._robot.close()


class _Agents(BaseManager):
    pass


_Agents.register("candidate", _Connected)


@cache
def _elsewhere() -> Any:
    """One process for all of a worker's episodes, so that the models load once."""
    agents = _Agents(ctx=multiprocessing.get_context("spawn"))
    agents.start()
    return agents
