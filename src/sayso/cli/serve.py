"""`sayso serve`. With `--config` alone, it imports only what a robot's own computer needs."""

import logging
import os
import signal
import ssl
import sys
import threading
from argparse import Namespace
from contextlib import ExitStack, suppress

from sayso.bridge.rigs import check_rig, opened
from sayso.bridge.server import Server, check_exposure
from sayso.core.errors import BadInput
from sayso.core.hardware import Rig
from sayso.core.robot_config import read_config


def main(options: Namespace) -> int:
    token, tls, leaving = os.environ.get("SAYSO_TOKEN") or None, _tls(options), threading.Event()
    check_exposure(options.host, token)
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    logging.getLogger("sayso").setLevel(logging.INFO)
    sys.setswitchinterval(0.0005)  # so that a command never waits long for the interpreter
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        rig = _rig(options, stack)
        server = stack.enter_context(Server(rig, options.host, options.port, token, tls))
        signal.signal(signal.SIGTERM, lambda *_: leaving.set())
        print(f"Serving {rig.spec.name} at {server.url}", flush=True)
        leaving.wait()
    return 0


def _rig(options: Namespace, stack: ExitStack) -> Rig:
    if options.config and not options.world:
        check_rig(rig := stack.enter_context(opened(read_config(options.config))))
        return rig
    from sayso.envs.simulation import Simulation

    sim = Simulation(options.world or "tabletop", options.seed, options.noise, config=options.config)
    rig = stack.enter_context(sim).rig()
    sim.picture()  # the first is slow to draw
    return rig


def _tls(options: Namespace) -> ssl.SSLContext | None:
    if not (options.cert or options.key):
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(options.cert or "", options.key)
    except OSError as error:
        raise BadInput(f"--cert and --key must be a certificate and its key, in PEM: {error}") from error
    return context
