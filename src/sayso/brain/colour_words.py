"""How well a word fits a measured colour."""

import numpy as np
from PIL import ImageColor

from sayso.core import colours
from sayso.core.geometry import Array
from sayso.core.scene import Thing

_GROUPS = {
    "gray": ("grey",),
    "warm": ("red", "orange", "yellow", "pink", "brown"),
    "cool": ("green", "cyan", "blue", "purple"),
    "primary": ("red", "yellow", "blue"),
    **{name: (name,) for name in colours.NAMES},
}


def colour_fit(words: str, rgb: Array) -> float | None:
    """A probability; None if no word of them names a colour."""
    parts = words.replace("-", " ").split()
    naming = colours.naming(rgb)
    families = [_GROUPS[part] for part in parts if part in _GROUPS]
    shades = [word for word in ("".join(parts), *parts) if word in ImageColor.colormap and word not in _GROUPS]
    if not families and not shades:
        return None
    fit = sum(float(naming[colours.NAMES.index(name)]) for name in families[-1]) if families else 0.0
    if not shades:
        return fit
    # "Crimson" may be said of any red, and best of the red that is most like it.
    shade = np.array(ImageColor.getrgb(shades[0])) / 255
    kin = float(np.sqrt(naming * colours.naming(shade)).sum())
    return max(fit, kin) * (0.4 + 0.6 * float(np.exp(-((colours.difference(shade, rgb) / 0.25) ** 2))))


def thing_fit(words: str | None, thing: Thing) -> float | None:
    if words is None:
        return 1.0
    fits = [colour_fit(words, rgb) for rgb, share in thing.palette if share >= min(0.25, thing.palette[0][1])]
    known = [fit for fit in fits if fit is not None]
    return max(known) ** (1.0 if thing.simple else 0.4) if known else None  # a pattern's colour is named loosely


def same_colour(a: Thing, b: Thing) -> float:
    return float(np.sqrt(colours.naming(a.colour) * colours.naming(b.colour)).sum())
