"""A served robot, behind the `Robot` interface."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

from sayso.bridge import wire
from sayso.bridge.channel import Channel
from sayso.bridge.control import EMERGENCY, PASSING, STOPPED, State
from sayso.bridge.descriptions import fetched
from sayso.core.errors import BadInput, Halted, Interrupted, Unsafe, unknown
from sayso.core.limits import check_command
from sayso.core.robot import Command, Observation, RobotSpec

HEARTBEAT = 0.02  # s
SILENCE = 2.0  # s without a word from the server, after which the link is taken for lost
RECENT = 1.0  # s: somebody else's stop that is this new must still be raised, though this client has stopped it too
ARM_LEAD, DRIVE_LEAD = 0.3, 0.04  # s of commands that wait at the robot; for the base, they delay its steering


def connect(url: str, token: str | None = None) -> "ServedRobot":
    """`token` is by default that in the environment's SAYSO_TOKEN."""
    return ServedRobot(url, token or os.environ.get("SAYSO_TOKEN") or None)


class ServedRobot:
    """Pictures come by a connection of their own, so that no heartbeat or stop waits behind one."""

    def __init__(self, url: str, token: str | None) -> None:
        self._bulk, self._bulk_lock = Channel(url, token), threading.Lock()
        try:
            spec = wire.record(RobotSpec, self._bulk.greeting["spec"])
            self.spec = replace(spec, description=fetched(spec.description.name, self._file))
        except (KeyError, TypeError, ValueError, Halted) as error:
            self._bulk.close()
            raise BadInput(f"{url} did not describe a robot: {error!r}") from error
        self._channel, self._news = Channel(url, token), threading.Condition()
        self._state = wire.record(State, self._channel.greeting["state"])
        self._epoch, self._seq, self._answered = self._state.epoch, 0, 0
        self._in_flight: dict[int, tuple[float, float]] = {}  # when each request was sent, and how long it plays
        self._heard, self.round_trip = time.monotonic(), 0.0
        self._refusal: Exception | None = None
        self._lost, self._own_stop, self._overruled = "", -1, 0.0
        for job in (self._listen, self._beat):
            threading.Thread(target=job, name=job.__name__, daemon=True).start()

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        known = self.spec.sensors
        for name in (name for name in cameras if name not in known):
            raise ValueError(unknown("camera", name, known))
        with self._news:
            self._until(lambda: time.monotonic() - self._heard < SILENCE / 4)
            now = self._state.reading
        if not cameras:
            return now
        with self._bulk_lock:
            reply = self._bulk.ask({"op": "observe", "sensors": list(cameras)})
        if "error" in reply:
            raise Halted(reply["reason"])
        return replace(wire.record(Observation, reply["observation"]), taken=now.taken)

    def send(self, command: Command) -> None:
        check_command(self.spec, command, None)
        with self._news:
            last_stop, lead = self._own_stop, ARM_LEAD if command.drive is None else DRIVE_LEAD
            self._raise_any()
            self._seq += 1
            stamps = {"seq": self._seq, "epoch": self._epoch, "basis": self._state.now}
            id = self._post({"op": "command", **stamps, **vars(command)}, len(command.joints) / self.spec.control_rate)

            def due() -> bool:
                if self._own_stop != last_stop or self._refusal or self._state.epoch != self._epoch:
                    return True
                waiting = self._state.queued + sum(lasts for _, lasts in self._in_flight.values())
                return (
                    waiting <= lead + self.round_trip if command.more else self._answered >= id and self._state.resting
                )

            self._until(due)
            if self._own_stop == last_stop:
                self._raise_any()

    def stop(self) -> None:
        self._halt("stop")

    def emergency_stop(self) -> None:
        """It stays stopped, for every client, until one calls `reset`."""
        self._halt("emergency")

    def reset(self) -> None:
        self._halt("reset")

    @property
    def latched(self) -> bool:
        return self._state.latched

    def close(self) -> None:
        self._channel.close()
        self._bulk.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _file(self, name: str) -> bytes:
        return bytes(self._bulk.ask({"op": "file", "name": name})["content"])

    def _halt(self, op: str) -> None:
        with self._news:
            id = self._own_stop = self._post({"op": op})
            self._until(lambda: self._answered >= id)
            epoch, deadline = self._state.epoch, time.monotonic() + SILENCE
            self._until(lambda: self._state.resting or self._state.reading.taken or time.monotonic() > deadline)
            self._overruled *= time.monotonic() - self._overruled < RECENT
            # A bump on the way to rest is part of this halt, but somebody else's stop is not.
            self._epoch, self._refusal = self._state.epoch if self._state.halt in PASSING else epoch, None

    def _raise_any(self) -> None:
        refusal, self._refusal, state = self._refusal, None, self._state
        if self._overruled:
            self._overruled = 0.0
            raise Halted(STOPPED)
        if isinstance(refusal, Unsafe):
            self._epoch = state.epoch if state.halt == str(refusal) else self._epoch
            raise refusal
        if state.latched:
            raise Halted(EMERGENCY)
        if state.epoch != self._epoch:
            raise (Interrupted if state.halt in PASSING else Halted)(state.halt)
        if refusal:
            raise refusal

    def _post(self, request: dict[str, Any], lasts: float = 0.0) -> int:
        sent, id = time.monotonic(), self._channel.send(request)
        self._in_flight[id] = sent, lasts
        return id

    def _until(self, ready: Callable[[], bool]) -> None:
        started = time.monotonic()
        while self._lost or not ready():
            if self._lost or time.monotonic() - max(self._heard, started) > SILENCE:
                raise Halted(self._lost or "the link to it was lost")
            self._news.wait(0.1)

    def _listen(self) -> None:
        try:
            while True:
                reply = self._channel.receive()
                state = wire.record(State, reply["state"])
                with self._news:
                    if state.epoch > self._state.epoch + (reply["id"] == self._own_stop) and state.halt == STOPPED:
                        self._overruled = time.monotonic() * bool(self._seq)
                    self._state, self._answered, self._heard = state, reply["id"], time.monotonic()
                    took = min(self._heard - self._in_flight.pop(reply["id"])[0], 0.5)
                    self.round_trip += 0.1 * (took - self.round_trip)
                    if "error" in reply and not self._refusal:
                        self._refusal = (Unsafe if reply["error"] == "unsafe" else Halted)(reply["reason"])
                    self._news.notify_all()
        except (Halted, KeyError, TypeError, ValueError) as error:
            with self._news:
                self._lost = str(error)
                self._news.notify_all()

    def _beat(self) -> None:
        with suppress(Halted):
            while not self._lost:
                with self._news:
                    self._post({"op": "beat"})
                time.sleep(HEARTBEAT)
