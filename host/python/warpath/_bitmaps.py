"""The texels of textures and skies."""

import os

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments as check
from . import _core


def make_bitmap(name: str, image: ArrayLike | check.Path) -> _core.Bitmap:
    """From a file, or from an array of grey, grey and alpha, RGB or RGBA."""
    if isinstance(image, str | os.PathLike):
        return _core.load_bitmap(check.path(name, image))
    texels = check.as_array(name, image, ("H", "W"), *(("H", "W", count) for count in (1, 2, 3, 4)))
    texels = np.atleast_3d(texels)
    height, width, channels = texels.shape
    check.whole(f"{name}: the width", width, 1, check.MAX_SIDE)
    check.whole(f"{name}: the height", height, 1, check.MAX_SIDE)
    if texels.dtype.kind == "f":
        check.require_within(name, texels, 0, check.MAX_RADIANCE)
        rgba = np.ones((height, width, 4), np.float32)
    elif texels.dtype in (np.uint8, np.uint16):
        rgba = np.full((height, width, 4), np.iinfo(texels.dtype).max, texels.dtype)
    else:
        raise ValueError(f"{name}: give uint8, uint16 or floats, not {texels.dtype}")
    rgba[..., :3] = texels[..., : 3 if channels >= 3 else 1]
    if channels in (2, 4):
        rgba[..., 3] = texels[..., -1]
    return _core.make_bitmap(rgba)
