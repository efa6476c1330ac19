"""What `--llm` names. This imports no model, so that a mistake is reported at once."""

import os
import re
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from sayso.core.errors import BadInput, unknown
from sayso.models.adapter import PLANNER, RECIPE_FILE, Adapter, read_adapter
from sayso.models.hub import LANGUAGE_MODEL, fetch_any

KEY, MODEL, TIMEOUT = "SAYSO_LLM_KEY", "SAYSO_LLM_MODEL", "SAYSO_LLM_TIMEOUT"


@dataclass(frozen=True)
class Server:
    url: str  # of the API's root, such as http://localhost:8080/v1
    model: str
    timeout: float
    key: str = field(repr=False)


Source = Adapter | Path | Server  # a path is the folder of a model that is prompted


def find_source(llm: str | os.PathLike[str] | None) -> Source:
    """A model that is named on the hub is downloaded."""
    name = os.fspath("default" if llm is None else llm)
    if name in ("default", LANGUAGE_MODEL):
        return read_adapter(PLANNER)
    if "://" in name:
        return _server(name)
    if len(name) < 250 and (folder := Path(name).expanduser()).is_dir():
        if (folder / RECIPE_FILE).exists():
            return read_adapter(folder)
        if not ((folder / "config.json").is_file() and any(folder.glob("*.safetensors"))):
            raise BadInput(f"{name!r} holds neither {RECIPE_FILE}, nor config.json with safetensors weights")
        return folder.resolve()
    if name.endswith(".gguf"):
        raise BadInput(f"{name!r} is a GGUF file: serve it with llama.cpp or Ollama, and give the server's URL")
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+", name):
        return fetch_any(name)
    choices = unknown("model", name, ("default", LANGUAGE_MODEL))
    raise BadInput(f"{choices}, or give another Hugging Face name, a folder, or a URL such as http://localhost:8080/v1")


def _server(url: str) -> Server:
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError as error:
        raise BadInput("the LLM's URL has a bad host or port") from error
    if "@" in parts.netloc or parts.query or parts.fragment:  # it would reach run records
        raise BadInput(f"the LLM's URL may hold no password or query: put the key in {KEY}, and the model in {MODEL}")
    if parts.scheme not in ("http", "https") or not host or not url.isprintable():
        raise BadInput(f"the LLM's URL must look like http://localhost:8080/v1, not {url!r}")
    # OpenAI's key goes to OpenAI alone.
    key = (os.environ.get(KEY) or (os.environ.get("OPENAI_API_KEY", "") if host == "api.openai.com" else "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"the key in {KEY} has characters that no key has")
    if key and parts.scheme == "http" and not _private(host):
        raise BadInput(f"the key in {KEY} would cross the internet unencrypted: use https, or a private address")
    timeout = os.environ.get(TIMEOUT, "60")
    if not re.fullmatch(r"\d{1,4}(\.\d+)?", timeout) or not float(timeout):
        raise BadInput(f"{TIMEOUT} must be a number of seconds, above 0 and below 10,000, not {timeout!r}")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return Server(f"{parts.scheme}://{parts.netloc}{path}", os.environ.get(MODEL, ""), float(timeout), key)


def _private(host: str) -> bool:
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(".local")
