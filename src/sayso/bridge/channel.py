"""One connection to a server."""

import os
import ssl
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from itertools import count
from typing import Any

import msgpack
from websockets.exceptions import ConnectionClosed, InvalidStatus, InvalidURI, WebSocketException
from websockets.sync.client import connect
from websockets.uri import parse_uri

from sayso.bridge import wire
from sayso.core.errors import BadInput, Halted

PATIENCE = 10.0  # s, for a reply
_REFUSALS = {401: "it wants a token, and SAYSO_TOKEN is missing or wrong", 503: "it has too many connections"}


class Channel:
    def __init__(self, url: str, token: str | None) -> None:
        self._ids, self._stack = count(), ExitStack()
        try:
            address = parse_uri(url)
        except (InvalidURI, ValueError) as error:
            raise BadInput("a robot's address looks like ws://host:8750, or wss://host:8750") from error
        if address.username or address.query:
            raise BadInput("a robot's address takes no password or query: set SAYSO_TOKEN")
        try:
            connection = connect(
                url, ssl=ssl.create_default_context(cafile=os.environ.get("SAYSO_CA")) if address.secure else None,
                additional_headers={"Authorization": f"Bearer {token}"} if token else None, compression=None,
                max_size=wire.MAX_REPLY, proxy=None, open_timeout=5, close_timeout=0.5, ping_interval=None,
            )  # fmt: skip
            self._socket = self._stack.enter_context(connection)
            self.greeting = self.ask({"op": "hello", "version": wire.VERSION})
        except InvalidStatus as error:
            raise BadInput(f"{url} refused: {_REFUSALS.get(error.response.status_code, error)}") from error
        except (OSError, WebSocketException, Halted) as error:
            raise BadInput(f"cannot reach a robot at {url}: {error}. Is `sayso serve` running there?") from error

    def send(self, request: Mapping[str, Any]) -> int:
        """Gives its id."""
        try:
            self._socket.send(wire.packed({"id": (id := next(self._ids)), **request}))
        except ConnectionClosed as error:
            raise Halted(f"the link to it was lost ({error})") from error
        return id

    def receive(self) -> dict[str, Any]:
        try:
            return dict(msgpack.unpackb(self._socket.recv(PATIENCE)))
        except (ConnectionClosed, TimeoutError, ValueError, TypeError) as error:
            self.close()
            raise Halted(f"the link to it was lost ({error})") from error

    def ask(self, request: Mapping[str, Any]) -> dict[str, Any]:
        """For one thread at a time."""
        id = self.send(request)
        while (reply := self.receive())["id"] != id:  # one that an interrupted caller left
            pass
        return reply

    def close(self) -> None:
        with suppress(OSError):
            self._stack.close()
