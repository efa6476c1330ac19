import numpy as np
import pytest
from PIL import ImageColor

from sayso.core.colours import NAMES, PAINTS, name_of


@pytest.mark.parametrize("name", NAMES)
def test_each_paint_keeps_its_name_in_dim_or_tinted_light(name):
    for light in ((1, 1, 1), (0.9, 0.9, 0.9), (1, 0.96, 0.95), (0.95, 0.97, 1)):
        assert name_of(np.array(PAINTS[name]) * light) == name


@pytest.mark.parametrize(
    ("css", "name"),
    {
        "firebrick": "red", "darkorange": "orange", "gold": "yellow", "forestgreen": "green", "turquoise": "cyan",
        "royalblue": "blue", "darkviolet": "purple", "hotpink": "pink", "saddlebrown": "brown", "dimgray": "grey",
    }.items(),
)  # fmt: skip
def test_other_shades_get_the_name_that_people_use(css, name):
    assert name_of(np.array(ImageColor.getrgb(css)) / 255) == name
