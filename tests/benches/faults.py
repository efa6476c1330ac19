"""Faults injected into a robot that is moving: python -m benches.faults COUNT"""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from benches.conformance import sweep
from benches.ideal import Ideal
from sayso import Halted, connect
from sayso.bridge.control import LAPSED
from sayso.bridge.server import Server
from sayso.evaluation.links import SlowLink

CLIENT = """
import sys, numpy as np, sayso
with sayso.connect(sys.argv[1]) as robot:
    joints = robot.observe().joints
    way = -np.sign(joints[0] or 1) * np.eye(7)[0] * float(sys.argv[2]) / 50
    for chunk in (joints + way * np.arange(1, 151)[:, None]).reshape(30, 5, 7):
        robot.send(sayso.Command(chunk, np.zeros(5), np.array([0.5, 0.3]), more=True))
        if sys.argv[3:] and abs(chunk[0, 0] - joints[0]) > 0.08:
            robot._channel._socket.send(bytes.fromhex(sys.argv[3]))
"""
KINDS = ("killed client", "frozen client", "cut link", "restarted server", "frozen camera", "bad message")


def inject(kind, rng):
    """Where a client was lost, gives the seconds until it began to brake."""
    machine = Ideal()
    server = Server(machine.rig, port=0)
    link = SlowLink(port := int(server.url.rpartition(":")[2]), 0.0, 0.0)
    garbage = [rng.bytes(rng.integers(1, 40)).hex()] * (kind == "bad message")
    client = subprocess.Popen(
        [sys.executable, "-c", CLIENT, link.url, str(rng.uniform(0.2, 0.4)), *garbage], stderr=subprocess.DEVNULL
    )
    try:
        machine.wait(moving=True, patience=30)
        time.sleep(rng.uniform(0.05, 0.5))
        struck = time.monotonic()
        match kind:
            case "killed client":
                client.kill()
            case "frozen client":
                client.send_signal(signal.SIGSTOP)
            case "cut link":
                link.cut = True
            case "restarted server":
                server.close()
                server = Server(machine.rig, port=port)
            case "frozen camera":
                machine.blind = True
                with connect(server.url) as onlooker:
                    with pytest.raises(Halted):
                        onlooker.observe(["wrist"])
                    onlooker.stop()
                machine.blind = False
        machine.wait(moving=False)
        speeds = [(at, setpoint.twist[0]) for at, setpoint in machine.log]
        braked = next(at for (at, now), (_, before) in zip(speeds[1:], speeds, strict=False) if now < before)
        rest = machine.joints
        if kind == "frozen client":  # when it wakes, what it had meant to send must move nothing
            client.send_signal(signal.SIGCONT)
            assert client.wait(10) != 0
        with connect(server.url) as robot:
            deadline = time.monotonic() + 3 * LAPSED
            while robot.observe().taken and time.monotonic() < deadline:
                time.sleep(0.02)
            assert np.array_equal(rest, machine.joints)
            assert all(setpoint.opening in (0, None) for _, setpoint in machine.log)
            robot.observe(["wrist"])
            robot.send(command := replace(sweep(robot, 0.02), drive=np.array([0.1, 0.0])))
            assert machine.joints == pytest.approx(command.joints[-1])
        machine.assert_within_limits()
        return braked - struck if kind in KINDS[:3] else None
    finally:
        with suppress(ProcessLookupError):
            client.kill()
        client.wait()
        link.close()
        server.close()


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    delays = [inject(KINDS[number % len(KINDS)], rng) for number in range(int(sys.argv[1]))]
    print(f"{len(delays)} faults passed. The longest wait to brake was {1000 * max(filter(None, delays)):.0f} ms.")
