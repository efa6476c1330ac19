"""Serves one robot over websockets."""

import hmac
import ipaddress
import logging
import socket
import ssl
import threading
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path
from typing import Any, Self

from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

from sayso.bridge import wire
from sayso.bridge.control import EMERGENCY, Client, Controller
from sayso.bridge.descriptions import offered
from sayso.bridge.senses import sensed
from sayso.core.errors import BadInput, Halted, Unsafe
from sayso.core.hardware import Rig

MAX_CONNECTIONS = 64
SHORTEST_TOKEN = 16


def check_exposure(host: str, token: str | None) -> None:
    if token is not None and not (len(token) >= SHORTEST_TOKEN and token.isascii() and token.isprintable()):
        raise BadInput(f"SAYSO_TOKEN must have at least {SHORTEST_TOKEN} characters, all plain ASCII")
    with suppress(ValueError):
        host = "localhost" if ipaddress.ip_address(host).is_loopback else host
    if token is None and host != "localhost":
        raise BadInput(
            f"other machines could reach {host!r}, so it needs a token: set SAYSO_TOKEN here and on each client, to "
            "what `python -c 'import secrets; print(secrets.token_urlsafe())'` prints"
        )


class Server:
    def __init__(
        self,
        rig: Rig,
        host: str = "127.0.0.1",
        port: int = wire.PORT,
        token: str | None = None,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        """Port 0 takes any that is free."""
        check_exposure(host, token)
        self._rig, self._token, self._files = rig, token, offered(rig.spec.description)
        self._connections: set[ServerConnection] = set()
        quiet = logging.getLogger("sayso.websockets")
        quiet.setLevel(logging.CRITICAL)
        try:
            self._sockets = serve(
                self._talk, host, port, family=socket.AF_INET6 if ":" in host else socket.AF_INET, ssl=tls,
                origins=[None], process_request=self._admit, compression=None, max_size=wire.MAX_REQUEST,
                close_timeout=1, server_header=None, logger=quiet,
            )  # fmt: skip
        except OSError as error:
            raise BadInput(f"cannot listen on {host}, port {port}: {error.strerror or error}") from error
        address = f"[{host}]" if ":" in host else host
        self.url = f"{'wss' if tls else 'ws'}://{address}:{self._sockets.socket.getsockname()[1]}"
        self._control = Controller(rig.spec, rig.driver)
        threading.Thread(target=self._sockets.serve_forever, name="server", daemon=True).start()

    def close(self) -> None:
        """The robot comes to rest first."""
        self._control.close()
        for connection in list(self._connections):
            connection.close_socket()
        self._sockets.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _admit(self, connection: ServerConnection, request: Request) -> Response | None:
        given = "".join(request.headers.get_all("Authorization")).encode(errors="replace")
        if self._token and not hmac.compare_digest(given, f"Bearer {self._token}".encode()):
            return connection.respond(HTTPStatus.UNAUTHORIZED, "The token is missing or wrong.\n")
        if len(self._connections) >= MAX_CONNECTIONS:
            return connection.respond(HTTPStatus.SERVICE_UNAVAILABLE, "There are too many connections.\n")
        return None

    def _talk(self, connection: ServerConnection) -> None:
        client, greeted = Client(), False
        self._connections.add(connection)
        try:
            for message in connection:
                request = wire.request_in(message)
                if not (greeted := request.version == wire.VERSION if isinstance(request, wire.Hello) else greeted):
                    raise ValueError(f"begin with a hello of version {wire.VERSION}")
                connection.send(wire.packed({"id": request.id, **self._answer(client, request)}))
        except ValueError as error:
            self._control.leave(client)  # before the closing handshake, which may take a while
            connection.close(CloseCode.POLICY_VIOLATION, " ".join(ascii(str(error))[1:-1].split())[:120])
        except ConnectionClosed:
            pass
        finally:
            self._control.leave(client)
            self._connections.discard(connection)

    def _answer(self, client: Client, request: wire.Message) -> dict[str, Any]:
        control = self._control
        answer: dict[str, Any] = {}
        try:
            match request:
                case wire.Hello():
                    spec = replace(control.spec, description=Path(list(self._files)[-1]))
                    answer = {"version": wire.VERSION, "spec": spec}
                case wire.Fetch():
                    answer = {"content": self._files.get(request.name)}
                case wire.Observe():
                    now = control.state(client).reading
                    answer = {"observation": sensed(self._rig.sensors, request.sensors, now, control.past)}
                case wire.Play():
                    control.command(client, request.command(), request.seq, request.epoch, request.basis)
                case wire.Signal(op="stop"):
                    control.stop()
                case wire.Signal(op="emergency"):
                    control.stop(EMERGENCY)
                case wire.Signal(op="reset"):
                    control.reset()
        except (Halted, Unsafe) as error:
            answer = {"error": "unsafe" if isinstance(error, Unsafe) else "halted", "reason": str(error)}
        return answer | {"state": control.state(client)}
