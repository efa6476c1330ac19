"""`sayso look`."""

import io
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sayso.cli.output import output
from sayso.core.errors import BadInput
from sayso.core.files import check_writable, write_whole
from sayso.core.geometry import Array
from sayso.core.lens import read_lens
from sayso.perception.frame_files import read_frame

if TYPE_CHECKING:
    from sayso.perception.spotting import Spot

MOST_PHRASES, LONGEST_PHRASE = 100, 200
_INKS = ("#00e676", "#ffea00", "#00e5ff", "#ff80ff", "#ff9100", "#ffffff")


def main(options: Namespace) -> int:
    phrases, lens = list(dict.fromkeys(options.find)), read_lens(options.camera)
    if len(phrases) > MOST_PHRASES or not all(0 < len(phrase.strip()) <= LONGEST_PHRASE for phrase in phrases):
        raise BadInput(f"--find takes up to {MOST_PHRASES} phrases, each of 1 to {LONGEST_PHRASE} characters")
    frame, picture = read_frame(options.rgb, options.depth, lens), options.out
    if picture:
        if picture.suffix.lower() not in (".png", ".jpg", ".jpeg") or picture.is_dir():
            raise BadInput(f"--out names a .png or .jpg file, not {str(picture)!r}")
        if picture.resolve() in [file.resolve() for file in (options.rgb, options.depth) if file]:
            raise BadInput(f"--out would overwrite {picture}")
        check_writable(picture.parent)
    with output(options.json) as out:
        from sayso.perception.spotting import spot

        found = spot(frame, lens.mounted("", "", np.eye(4)), phrases)
        out.summary = {"found": {phrase: each and asdict(each) for phrase, each in found.items()}}
        for phrase, each in found.items():
            where = ", at x {:.3f}, y {:.3f}, z {:.3f} m".format(*each.position) if each and each.position else ""
            out.console.print(
                f"{phrase}: " + (f"box {each.box}{where}, score {each.score:.2f}" if each else "not seen")
            )
        if picture:
            _annotate(frame.rgb, found, picture)
            out.console.print(f"Picture: {picture}")
    return 0


def _annotate(rgb: Array, found: "dict[str, Spot | None]", path: Path) -> None:
    image, size = Image.fromarray(rgb), max(12, max(rgb.shape) // 48)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(size)
    seen = [(phrase, each.box, _INKS[at % len(_INKS)]) for at, (phrase, each) in enumerate(found.items()) if each]
    for _, box, ink in seen:
        pen.rectangle(box, outline=ink, width=size // 6)
    for phrase, box, ink in seen:
        corner = max(0, min(box[0], image.width - font.getlength(phrase))), max(0, box[1] - size - 3)
        pen.text(corner, phrase, ink, font, stroke_width=2, stroke_fill="black")
    image.save(content := io.BytesIO(), "PNG" if path.suffix.lower() == ".png" else "JPEG")
    write_whole(path, content.getvalue())
