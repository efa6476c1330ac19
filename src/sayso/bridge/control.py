"""The control loop on the robot's computer: it plays commands in real time, and halts for whatever goes wrong."""

import logging
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from sayso.bridge.governor import Governor, check_workspace
from sayso.bridge.timeline import Timeline
from sayso.core.chain import Chain
from sayso.core.errors import Halted, Unsafe
from sayso.core.geometry import Array
from sayso.core.hardware import Driver
from sayso.core.limits import BUMPED, LONGEST, check_command
from sayso.core.robot import Command, Observation, RobotSpec

WATCHDOG = 0.14  # s of silence from the client that commands
LAPSED = 1.0  # s of it, after which another may take over
STALE = 0.75  # s: the oldest state that a command may have been made from
SILENT = 0.3  # s without a reading from the machine
LOST, LATE = "the link to its client was lost", "a command came too late"
STOPPED, EMERGENCY = "somebody stopped it", "its emergency stop is on"
MUTE = "its joints' readings have stopped"
PASSING = (BUMPED, LOST, LATE, MUTE)  # halts after which a client may go on unasked

log = logging.getLogger("sayso")


@dataclass(frozen=True, eq=False)
class State:
    """As one client is told it."""

    now: float
    reading: Observation
    epoch: int  # the number of halts so far
    halt: str  # the reason for the last
    latched: bool
    seq: int  # of this client's last command that was dealt with
    queued: float  # s left to play
    resting: bool


@dataclass(eq=False)
class Client:
    seq: int = 0
    heard: float = 0.0


class Controller:
    def __init__(self, spec: RobotSpec, driver: Driver) -> None:
        """It holds the robot where it finds it."""
        self.spec, self._driver, self._chain = spec, driver, Chain(spec)
        driver.engage()
        self._reading = driver.read()
        self._governor = Governor(spec, self._reading)
        self._queue: deque[tuple[Command, int]] = deque()  # each row of each command
        self._sent: deque[tuple[float, Array]] = deque(maxlen=round(2 * spec.control_rate))
        self._commander: Client | None = None
        self._epoch, self._halt, self._fault, self._played = 0, "", "", 0.0
        self._latched = self._more = self._yielding = self._closing = False
        self._lock, self.past = threading.Lock(), Timeline()
        self._thread = threading.Thread(target=self._run, name="control", daemon=True)
        self._thread.start()

    def state(self, client: Client) -> State:
        """Asking counts as a heartbeat."""
        with self._lock:
            client.heard, governor = time.monotonic(), self._governor
            base = self._reading.base and replace(self._reading.base, velocity=governor.twist)
            reading = replace(self._reading, base=base, squeezing=governor.opening == 0, taken=self._taken(client))
            queued, resting = len(self._queue) / self.spec.control_rate, self._idle and not self._yielding
            return State(client.heard, reading, self._epoch, self._halt, self._latched, client.seq, queued, resting)

    def command(self, client: Client, command: Command, seq: int, epoch: int, basis: float) -> None:
        """`epoch` and `basis`, a state's `now`, say what the client knew. A refusal ends what it had queued."""
        with self._lock:
            in_order, client.seq = seq == client.seq + 1, max(client.seq, seq)
            if self._taken(client):
                raise Halted("another client is commanding it")
            if self._latched or self._fault or epoch != self._epoch:
                raise Halted(EMERGENCY if self._latched else self._fault or self._halt)
            self._commander, client.heard = client, time.monotonic()
            try:
                if not in_order:
                    raise Unsafe(f"command {seq} is out of order")
                if not 0 <= client.heard - basis < STALE:
                    self._stop(LATE)
                    raise Halted(LATE)
                self._check(command)
            except Unsafe as error:
                if not self._idle:
                    self._stop(str(error))
                raise
            if not (self._queue or self._more):
                self._governor.begin(command.joints[0])
            self._queue.extend((command, row) for row in range(len(command.joints)))

    def stop(self, reason: str = STOPPED) -> None:
        with self._lock:
            self._latched |= reason == EMERGENCY
            self._stop(EMERGENCY if self._latched else reason)

    def reset(self) -> None:
        with self._lock:
            self._latched = False

    def leave(self, client: Client) -> None:
        with self._lock:
            if self._commander is client:
                self._commander = None
                self._abandon(client)

    def close(self) -> None:
        """Once it is at rest."""
        self._closing = True
        self.stop("its server is shutting down")
        self._thread.join()

    @property
    def _idle(self) -> bool:
        return not self._queue and self._governor.resting

    def _taken(self, client: Client) -> bool:
        other = self._commander
        return other is not None and other is not client and time.monotonic() - other.heard < LAPSED

    def _check(self, command: Command) -> None:
        """A motion from rest may start as far off as a joint may sag."""
        flowing = bool(self._queue) or self._more
        start = self._queue[-1][0].joints[self._queue[-1][1]] if self._queue else self._governor.joints
        check_command(self.spec, command, start if flowing else None)
        if not flowing and (jumps := np.abs(command.joints[0] - start) > self.spec.safeguards.tracking_error).any():
            raise Unsafe(f"a command would make {self.spec.joint_names[jumps.argmax()]} jump, past its top speed")
        if (len(self._queue) + len(command.joints)) / self.spec.control_rate > LONGEST + 1:
            raise Unsafe(f"more than {LONGEST:.0f} s of commands would be waiting")
        check_workspace(self._chain, start, command.joints)

    def _stop(self, reason: str) -> None:
        log.log(logging.DEBUG if reason == STOPPED and self._idle else logging.INFO, "halted: %s", reason)
        self._queue.clear()
        self._freeze_posture()
        self._epoch, self._halt, self._more, self._played = self._epoch + 1, reason, False, 0.0

    def _abandon(self, client: Client) -> None:
        """If it has moved since that client was last heard, whatever the client sends next must move nothing."""
        if self._queue or self._played > client.heard:
            self._stop(LOST)
        self._freeze_posture()

    def _freeze_posture(self) -> None:
        self._governor.wanted_posture = self._governor.posture

    def _run(self) -> None:
        due = time.monotonic()
        while not (self._closing and self._idle):
            try:
                self._tick()
            except Exception as error:  # whatever a driver raises, the loop must live to brake
                with self._lock:
                    self._fail(f"its driver failed: {error}")
                    self._governor.brake()
                with suppress(Exception):
                    self._driver.write(self._governor.setpoint)
            due = max(due + 1 / self.spec.control_rate, time.monotonic())
            time.sleep(max(0.0, due - time.monotonic()))

    def _tick(self) -> None:
        reading, governor = self._driver.read(), self._governor
        with self._lock:
            self._watch(reading)
            if self._queue:
                command, row = self._queue.popleft()
                self._more, self._played = command.more, time.monotonic()
                governor.wanted_posture = governor.wanted_posture if command.posture is None else command.posture
                governor.follow(command.joints[row], float(command.opening[row]), command.drive)
            else:
                if self._more and governor.abrupt:
                    self._stop(LATE)
                self._more = False
                governor.brake()
                if self._yielding and governor.resting and not self._fault:
                    governor.yield_to(reading.joints)
                    self._yielding = False
            setpoint = governor.setpoint
            self._sent.append((time.monotonic(), setpoint.joints))
        self._driver.write(setpoint)

    def _watch(self, reading: Observation) -> None:
        now, guards, base = time.monotonic(), self.spec.safeguards, reading.base
        if now - reading.time > SILENT or not np.isfinite([*reading.joints, reading.opening]).all():
            self._fail(MUTE)
            return
        self._reading, self._fault = reading, ""
        where = [*base.odometry, base.heading, *base.posture] if base else []
        self.past.add(reading.time, [*reading.joints, reading.opening, *where])
        if self._commander and now - self._commander.heard > WATCHDOG:
            self._abandon(self._commander)
        recent = [joints for sent, joints in self._sent if sent > reading.time - guards.lag] or [reading.joints]
        astray = reading.joints - reading.joints.clip(np.min(recent, axis=0), np.max(recent, axis=0))
        strained = reading.efforts is not None and bool((np.abs(reading.efforts) > guards.efforts).any())
        if not self._yielding and (np.abs(astray).max() > guards.tracking_error or (strained and not self._idle)):
            self._stop(BUMPED)
            self._yielding = True

    def _fail(self, reason: str) -> None:
        """Commands are refused for as long as it lasts."""
        if not self._fault:
            log.info(reason)
            self._stop(MUTE)
        self._fault, self._yielding = reason, True
