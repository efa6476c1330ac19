"""A run's record on disk. Each event is safe there before the next happens. `docs/records.md` gives the format."""

import json
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from PIL import Image

from sayso.core.errors import BadInput
from sayso.core.events import Event
from sayso.core.files import check_writable

FORMAT = 1
LOG, PICTURES, VIDEO, PAGE = "events.jsonl", "pictures", "video.webm", "report.html"


class Recorder:
    """A listener that writes the event log and the cameras' pictures."""

    def __init__(self, folder: Path, settings: Mapping[str, Any]) -> None:
        """A record that is already there moves to `earlier-1`, `earlier-2` and so on."""
        check_writable(folder)
        if old := [folder / name for name in (LOG, PICTURES, VIDEO, PAGE) if (folder / name).exists()]:
            earlier = next(path for number in count(1) if not (path := folder / f"earlier-{number}").exists())
            earlier.mkdir()
            for path in old:
                path.rename(earlier / path.name)
        (folder / PICTURES).mkdir()
        self._folder, self._numbers = folder, count(1)
        self._write({"format": "sayso-events", "version": FORMAT, "settings": settings})

    def __call__(self, event: Event) -> None:
        number = next(self._numbers)
        files = {camera: f"{PICTURES}/{number:04}-{camera}.jpg" for camera in event.pictures}
        for camera, file in files.items():
            Image.fromarray(event.pictures[camera]).save(self._folder / file, quality=88)
        self._write({"kind": event.kind, "time": event.time, **event.data, **({"pictures": files} if files else {})})

    def _write(self, line: Mapping[str, Any]) -> None:
        with (self._folder / LOG).open("a", encoding="utf-8") as log:
            log.write(json.dumps(line) + "\n")


def read_record(folder: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The settings and the events. A last line that a kill cut short is passed over."""
    header, *events = (json.loads(line) for line in (folder / LOG).read_text(encoding="utf-8").split("\n")[:-1])
    if header.get("version") != FORMAT:
        raise BadInput(f"{folder / LOG} is a record of version {header.get('version')!r}; this sayso reads {FORMAT}")
    return header["settings"], events
