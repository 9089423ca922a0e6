"""Encodes pictures whose first row is the top, and makes the noise that procedural textures start from."""

import struct
import zlib

import numpy as np

from .shapes import Array


def png(values: Array) -> bytes:
    """Stores RGB or RGBA values from 0 to 1 in 8 bits, with no transfer function."""
    height, width, channels = values.shape
    texels = np.round(255 * np.clip(values, 0, 1)).astype(np.uint8)
    # PNG's filter 1 stores each texel less its left neighbour.
    differences = np.diff(texels, axis=1, prepend=np.uint8(0)).reshape(height, -1)
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, {3: 2, 4: 6}[channels], 0, 0, 0),
        b"IDAT" + zlib.compress(np.insert(differences, 0, 1, axis=1).tobytes(), 9),
        b"IEND",
    ]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def pfm(radiance: Array) -> bytes:
    height, width, _ = radiance.shape
    return f"PF\n{width} {height}\n-1.0\n".encode() + radiance[::-1].astype("<f4").tobytes()


def noise(height: int, width: int, waves: tuple[float, float], seed: int) -> Array:
    """Smooth noise of deviation 1 that tiles, with about that many `waves` across and down."""
    # Unlike default_rng, RandomState keeps its stream from one numpy to the next.
    white = np.random.RandomState(seed).standard_normal((height, width))
    across, down = np.meshgrid(np.fft.fftfreq(width, waves[0] / width), np.fft.fftfreq(height, waves[1] / height))
    smooth = np.fft.ifft2(np.fft.fft2(white) * np.exp(-(across**2) - down**2)).real
    result: Array = (smooth - smooth.mean()) / smooth.std()
    return result


def blend(first: tuple[float, ...], second: tuple[float, ...], share: Array) -> Array:
    """A picture that goes from the first colour to the second as `share` goes from 0 to 1."""
    result: Array = np.array(first) + np.clip(share, 0, 1)[..., None] * np.subtract(second, first)
    return result
