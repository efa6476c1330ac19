"""A record as one HTML page that needs no other file."""

import base64
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from sayso.core.files import write_whole
from sayso.report.record import PAGE, VIDEO, read_record


def write_page(folder: Path) -> Path:
    settings, events = read_record(folder)

    def size(file: str) -> tuple[int, int]:
        with Image.open(folder / file) as picture:
            return picture.size

    environment = Environment(loader=PackageLoader("sayso.report", "."), autoescape=True, undefined=StrictUndefined)
    environment.filters["base64"] = lambda file: base64.b64encode((folder / file).read_bytes()).decode()
    environment.filters["size"] = size
    page = environment.get_template("page.html").render(
        settings=settings,
        events=events,
        last={event["kind"]: event for event in events},
        turns=sum(event["kind"] == "request" for event in events),
        video=VIDEO if (folder / VIDEO).exists() else None,
    )
    write_whole(folder / PAGE, page.encode())
    return folder / PAGE
