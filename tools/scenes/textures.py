"""Procedural pictures for materials. Colours are sRGB."""

import numpy as np

from .images import blend, noise
from .shapes import Array, grid, unit


def walnut(width: int = 1024, height: int = 512) -> Array:
    """Boards whose grain runs along u."""
    _, v = grid(height, width)
    board = np.floor(v * 3.999)
    rings = 46 * v + 1.1 * noise(height, width, (1.6, 7), 1) + 0.08 * noise(height, width, (10, 50), 2) + 0.37 * board
    figure = 0.26 * (rings % 1) ** 2 + 0.09 * noise(height, width, (2, 26), 3)
    pores = 0.07 * noise(height, width, (36, 260), 4)
    joints = np.diff(board, axis=0, prepend=0)
    darkness = 0.36 + figure + pores + 0.05 * np.cos(2.4 * board) + joints
    # Few tones make a small file.
    return blend((0.56, 0.38, 0.23), (0.2, 0.11, 0.065), np.round(24 * darkness) / 24)


def running_glaze(size: int = 256) -> Array:
    """A pale glaze that has run down over a deep blue one."""
    _, v = grid(size, size)
    reach = v + 0.022 * noise(size, size, (22, 2), 5) + 0.008 * noise(size, size, (70, 14), 6)
    tones = np.array([(0.8, 0.82, 0.74), (0.56, 0.74, 0.72), (0.13, 0.46, 0.56), (0.06, 0.2, 0.42), (0.04, 0.09, 0.26)])
    return np.stack([np.interp(reach, (0.2, 0.42, 0.55, 0.66, 0.86), channel) for channel in tones.T], axis=-1)


def normal_map(heights: Array) -> Array:
    """From a relief that tiles, measured in texels. Green points up the image."""
    across = np.roll(heights, -1, axis=1) - np.roll(heights, 1, axis=1)
    down = np.roll(heights, -1, axis=0) - np.roll(heights, 1, axis=0)
    return 0.5 + 0.5 * unit(np.stack([-across / 2, down / 2, np.ones_like(heights)], axis=-1))


def checks(dark: float, light: float, count: int = 2) -> Array:
    """A texel to each square."""
    return blend((dark,) * 3, (light,) * 3, np.indices((count, count), dtype=np.float64).sum(axis=0) % 2)
