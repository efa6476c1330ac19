"""A language model behind an OpenAI-compatible server."""

import json
import math
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from functools import cache
from typing import Any

import httpx2
from lark import Lark, LarkError

from sayso.core.errors import NoAnswer
from sayso.models.sources import KEY, MODEL, TIMEOUT, Server
from sayso.models.writing import MOST_TOKENS, Chat, Poll, Writing

TRIES = 3
LONGEST_WAIT = 20.0  # s: a rate limit that asks for more is a failure
LARGEST_REPLY = 4_000_000  # bytes
SURE = 0.8  # a text that is less likely than this, or has no probability, is put to a vote
VOTES, VOTE_TEMPERATURE = 3, 0.7
_LINES = {"type": "array", "items": {"type": "string"}}
_SCHEMA = {"type": "object", "properties": {"lines": _LINES}, "required": ["lines"], "additionalProperties": False}
_FORMAT = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": _SCHEMA}}


class _Passing(NoAnswer):
    """Worth another try, after `pause` seconds."""

    def __init__(self, message: str, pause: float = 0.0) -> None:
        super().__init__(message)
        self.pause = pause


class ServedModel:
    def __init__(self, server: Server) -> None:
        self._server, self._name = server, server.model
        headers = {"Authorization": f"Bearer {server.key}"} if server.key else {}
        self._client = httpx2.Client(headers=headers, timeout=server.timeout)
        self._rejected: set[str] = set()  # options that this server will not take

    def answers(self, chat: Chat, grammar: str, poll: Poll) -> Iterator[Writing]:
        lines, chance = self._answer(chat, grammar, 0.0, poll)
        if chance >= SURE:
            yield Writing(lines, [chance] * len(lines), chance)
            return
        for vote in range(VOTES):
            if vote:
                lines, _ = self._answer(chat, grammar, VOTE_TEMPERATURE, poll)
            yield Writing(lines, [1 / VOTES] * len(lines), 1 / VOTES)

    def _answer(self, chat: Chat, grammar: str, temperature: float, poll: Poll) -> tuple[list[str], float]:
        messages = chat.messages(lambda answer: json.dumps({"lines": answer.split("\n")}))
        tries = 0
        while True:
            try:
                return _read(self._complete(messages, temperature, poll), grammar, messages)
            except _Passing as error:
                if (tries := tries + 1) == TRIES or error.pause > LONGEST_WAIT:
                    raise NoAnswer(f"{error} (try {tries} of {TRIES})") from None
                _await(Future(), max(error.pause, 0.25 * 2**tries), poll)

    def _complete(self, messages: list[dict[str, str]], temperature: float, poll: Poll) -> Any:
        self._name = self._name or self._only_model(poll)
        extras = {"logprobs": True, "temperature": temperature, "max_tokens": 2 * MOST_TOKENS}
        while True:
            options = {name: value for name, value in extras.items() if name not in self._rejected}
            body = {"model": self._name, "messages": messages, "response_format": _FORMAT, **options}
            response, text = self._send("chat/completions", body, poll)
            blamed = {name for name in options if name in text} if response.status_code in (400, 403, 422) else set()
            if not blamed:
                return self._decoded(response, text)
            self._rejected |= blamed

    def _only_model(self, poll: Poll) -> str:
        listing = self._decoded(*self._send("models", None, poll))
        try:
            names = [str(model["id"]) for model in listing["data"]]
        except (KeyError, TypeError):
            names = []
        if len(names) != 1:
            raise NoAnswer(f"set {MODEL} to the model that you want; it lists {self._quoted(', '.join(names))}")
        return names[0]

    def _send(self, path: str, body: Any, poll: Poll) -> tuple[httpx2.Response, str]:
        """On a thread, so that neither a stop nor the time limit waits on the socket."""
        reply: Future[tuple[httpx2.Response, str]] = Future()
        deadline = time.monotonic() + self._server.timeout

        def exchange() -> None:
            try:
                with self._client.stream(
                    "POST" if body else "GET", f"{self._server.url}/{path}", json=body
                ) as response:
                    content = bytearray()
                    for chunk in response.iter_bytes():
                        content += chunk
                        if len(content) > LARGEST_REPLY or time.monotonic() > deadline:
                            break  # what is cut short is not JSON
                reply.set_result((response, content.decode(errors="replace")))
            except httpx2.HTTPError as error:
                reply.set_exception(error)

        threading.Thread(target=exchange, daemon=True).start()
        if not _await(reply, self._server.timeout, poll) or isinstance(reply.exception(), httpx2.TimeoutException):
            raise _Passing(f"it timed out after {self._server.timeout:g} s, which {TIMEOUT} sets")
        if error := reply.exception():
            raise _Passing(f"I could not reach it: {self._quoted(str(error))}")
        return reply.result()

    def _decoded(self, response: httpx2.Response, text: str) -> Any:
        status = response.status_code
        if status in (401, 403):
            raise NoAnswer(f"it answered {status}, so check the key in {KEY}")
        if status in (408, 429) or status >= 500:
            pause = response.headers.get("retry-after", "")
            cause = "its rate limit was reached" if status == 429 else self._quoted(text)
            raise _Passing(f"it answered {status}: {cause}", float(pause) if pause.isdecimal() else 0.0)
        if status != 200:
            raise NoAnswer(f"it answered {status}: {self._quoted(text)}")
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise _Passing("its reply was not JSON") from None

    def _quoted(self, text: str) -> str:
        """A server may echo the key."""
        return repr((text.replace(self._server.key, "(key)") if self._server.key else text)[:200])


def _await(future: Future[Any], seconds: float, poll: Poll) -> bool:
    deadline = time.monotonic() + seconds
    while not future.done() and time.monotonic() < deadline:
        poll()
        wait([future], timeout=0.05)
    return future.done()


def _read(reply: Any, grammar: str, messages: list[dict[str, str]]) -> tuple[list[str], float]:
    """The lines and their probability, or 0. A fault in them is added to `messages`, for the next try to mend."""
    try:
        choice = reply["choices"][0]
        content = choice["message"]["content"]
        lines = json.loads(content)["lines"]
        text = "\n".join(" ".join(line.lower().split()) for line in lines)
        if not isinstance(lines, list) or choice.get("finish_reason") == "length" or len(text) > 8 * MOST_TOKENS:
            raise ValueError
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise _Passing("its reply was malformed or cut short") from None
    try:
        _parser(grammar).parse(text)
    except LarkError as error:
        complaint = f"Line {getattr(error, 'line', 1)} of that breaks the rules. Answer again."
        messages += [{"role": "assistant", "content": content}, {"role": "user", "content": complaint}]
        raise _Passing("its reply was not in the plan language") from None
    try:
        scores = [float(token["logprob"]) for token in choice["logprobs"]["content"]]
    except (LookupError, TypeError, ValueError):
        scores = []
    return text.split("\n"), math.exp(sum(scores)) if scores and max(scores) <= 0 else 0.0


@cache
def _parser(grammar: str) -> Lark:
    return Lark(grammar)


@cache
def served_model(server: Server) -> ServedModel:
    return ServedModel(server)
