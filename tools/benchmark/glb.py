"""Makes a changed copy of a GLB file."""

import json
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

HEADER = struct.Struct("<4s3I4s")  # of a GLB, up to the text of its JSON chunk

Gltf = dict[str, Any]


def write_changed(source: Path, change: Callable[[Gltf], None], target: Path) -> Path:
    glb = source.read_bytes()
    magic, version, _, text_size, text_tag = HEADER.unpack_from(glb)
    gltf = json.loads(glb[HEADER.size : HEADER.size + text_size])
    change(gltf)
    text = json.dumps(gltf).encode()
    text = text.ljust((len(text) + 3) // 4 * 4)
    rest = text + glb[HEADER.size + text_size :]
    target.write_bytes(HEADER.pack(magic, version, HEADER.size + len(rest), len(text), text_tag) + rest)
    return target


def append(gltf: Gltf, kind: str, item: Gltf) -> int:
    """Returns the new item's index."""
    gltf.setdefault(kind, []).append(item)
    return len(gltf[kind]) - 1
