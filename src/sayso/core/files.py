"""Where derived files are kept, and how a file is written so that a kill cannot leave half of it."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from sayso.core.errors import BadInput


def cache_folder(name: str) -> Path:
    """A folder for things that can be made again."""
    folder = user_cache_path("sayso") / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def write_whole(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    partial.write_bytes(content)
    partial.replace(path)


def check_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (probe := folder / ".writable").touch()
        probe.unlink()
    except OSError as error:
        raise BadInput(f"cannot write to the folder {str(folder)!r}: {error.strerror}") from error
