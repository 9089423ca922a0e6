"""Skies from colours, presets, files and arrays."""

import os
from typing import Any

import numpy as np

from . import _arguments as check
from . import _core
from ._bitmaps import make_bitmap

SHAPES = ((), (3,), ("H", "W"), ("H", "W", "C"))


def make_lighting(sky: Any, rotation: float, scale: float) -> _core.Lighting:
    bitmap, radiance = None, (0.0, 0.0, 0.0)
    if isinstance(sky, str) and sky in ("neutral", "studio"):
        bitmap = _core.make_sky(sky == "studio")
    elif isinstance(sky, str | os.PathLike):
        bitmap = make_bitmap("sky", sky)
    elif (texels := check.as_array("sky", sky, *SHAPES)).ndim > 1:
        # Lossy compression leaves slightly negative texels in many maps, and a file's count as 0 too.
        bitmap = make_bitmap("sky", np.maximum(texels, 0))
    else:
        radiance = check.color("sky", sky)
    scale = check.number("scale", scale, 0, check.MAX_RADIANCE)
    return _core.make_lighting(bitmap, radiance, scale, check.number("rotation", rotation, -1e6, 1e6))
