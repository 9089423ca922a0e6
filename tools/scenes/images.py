"""Encodes pictures whose first row is the top, and makes the noise that procedural textures start from."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

from .shapes import Array

SIGNATURE = b"\x89PNG\r\n\x1a\n"
COLOR_TYPES = {3: 2, 4: 6}  # by the number of channels


def _assemble(head: list[bytes], rows: NDArray[np.uint8], channels: int) -> bytes:
    """`head` holds the chunks before the texels. Each row starts with the number of its filter."""
    plain = rows[:, 0] == 0
    # Filter 1 stores each texel less its left neighbour, and depends on no other row.
    rows[plain, 1 + channels :] -= rows[plain, 1:-channels]
    rows[plain, 0] = 1
    chunks = [*head, b"IDAT" + zlib.compress(rows.tobytes(), 9), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return SIGNATURE + b"".join(framed)


def png(values: Array) -> bytes:
    """Stores RGB or RGBA values from 0 to 1 in 8 bits, with no transfer function."""
    height, width, channels = values.shape
    texels = np.round(255 * np.clip(values, 0, 1)).astype(np.uint8).reshape(height, -1)
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, COLOR_TYPES[channels], 0, 0, 0)
    return _assemble([header], np.insert(texels, 0, 0, axis=1), channels)


def repacked(file: bytes) -> bytes:
    """The same picture in fewer bytes, from an 8-bit PNG that warpath has compressed for speed."""
    chunks = []
    start = len(SIGNATURE)
    while start < len(file):
        end = start + 8 + int.from_bytes(file[start : start + 4])
        chunks.append(file[start + 4 : end])
        start = end + 4
    width, height = struct.unpack_from(">II", chunks[0], 4)
    stream = zlib.decompress(b"".join(chunk[4:] for chunk in chunks if chunk.startswith(b"IDAT")))
    rows = np.frombuffer(stream, np.uint8).reshape(height, -1).copy()
    head = [chunk for chunk in chunks if not chunk.startswith((b"IDAT", b"IEND"))]
    return _assemble(head, rows, (rows.shape[1] - 1) // width)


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
