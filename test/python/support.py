"""What the tests share. They run on a GPU if there is one, and need only unittest and an installed wheel."""

import importlib
import importlib.util
import json
import struct
import subprocess
import sys
import tempfile
import textwrap
import unittest
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import warpath as wp

CHECKOUT = Path(__file__).resolve().parents[2]
CORNELL_BOX = CHECKOUT / "assets/cornell-box.gltf"
STILL_LIFE = CHECKOUT / "assets/still-life.gltf"

# It faces +Z, and from FRONT it fills the middle 8x8 of 16x16 pixels.
SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]), np.array([[0, 1, 2], [0, 2, 3]])
SQUARE_UV = np.array([[0, 1], [1, 1], [1, 0], [0, 0]])
FRONT = wp.Cameras.look_at((0, 0, 2), size=(16, 16), fov=90)

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    DEVICE = wp.Renderer(wp.Scene.from_arrays(*SQUARE)).device
HAS_GPU = DEVICE != "cpu"


def square(**options: Any) -> wp.Scene:
    return wp.Scene.from_arrays(*SQUARE, **options)


def ring(segments: int = 12) -> tuple[NDArray[Any], NDArray[Any]]:
    """A torus about +Y, which hides parts of itself from most directions."""
    u, v = np.meshgrid(*[np.arange(segments) * 2 * np.pi / segments] * 2, indexing="ij")
    reach = 1 + 0.4 * np.cos(v)
    vertices = np.stack([reach * np.cos(u), 0.4 * np.sin(v), reach * np.sin(u)], axis=-1).reshape(-1, 3)
    a = np.arange(segments**2).reshape(segments, segments)
    b, c, d = np.roll(a, -1, 1), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 0)
    return vertices, np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def translation(x: float, y: float, z: float) -> NDArray[np.float64]:
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def ring_glb() -> bytes:
    """Two rings with the file's second material. The second is turned, stretched and mirrored."""
    vertices, faces = ring(8)
    positions, indices = vertices.astype("<f4"), faces.astype("<u4")
    extent = {"min": positions.min(0).tolist(), "max": positions.max(0).tolist()}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [
            {"mesh": 0, "translation": [3, 1, 0]},
            {"mesh": 0, "translation": [4, 1, 0], "rotation": [0.6, 0, 0, 0.8], "scale": [-1, 0.5, 1.5]},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 1}]}],
        "materials": [{}, {"name": "fabric", "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.5}}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(positions), "type": "VEC3", **extent},
            {"bufferView": 1, "componentType": 5125, "count": indices.size, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": positions.nbytes},
            {"buffer": 0, "byteOffset": positions.nbytes, "byteLength": indices.nbytes},
        ],
        "buffers": [{"byteLength": positions.nbytes + indices.nbytes}],
    }
    text = json.dumps(document).encode()
    chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", positions.tobytes() + indices.tobytes())]
    body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks)
    return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body


def renderer_of(scene: wp.Scene, **options: Any) -> wp.Renderer:
    return wp.Renderer(scene, DEVICE, **options)


def arrays(frames: Mapping[str, wp.Tensor]) -> dict[str, NDArray[Any]]:
    return {name: tensor.numpy() for name, tensor in frames.items()}


def render(scene: wp.Scene, cameras: wp.Cameras = FRONT, spp: int = 1, **options: Any) -> dict[str, NDArray[Any]]:
    return arrays(renderer_of(scene, sky=1).render(cameras, spp, **options))


def optional(name: str) -> Any:
    """The module, without which the test is skipped."""
    if importlib.util.find_spec(name) is None:
        raise unittest.SkipTest(f"{name} is not installed")
    return importlib.import_module(name)


class Case(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name: str, contents: str | bytes) -> Path:
        (self.folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return self.folder / name

    def call(self, *words: object) -> str:
        """Runs a program in the test's folder. It must succeed, and its output is returned."""
        done = subprocess.run(list(map(str, words)), cwd=self.folder, capture_output=True, text=True, timeout=300)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertNotIn("Traceback", done.stderr)
        return done.stdout

    def python(self, code: str) -> str:
        """The output of a new interpreter, which can import this module."""
        path = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n"
        return self.call(sys.executable, "-c", path + textwrap.dedent(code)).strip()

    def assert_same(self, first: ArrayLike, second: ArrayLike) -> None:
        np.testing.assert_array_equal(first, second)

    def assert_near(self, first: Any, second: Any, tolerance: float = 1e-6) -> None:
        np.testing.assert_allclose(first, np.broadcast_to(second, np.shape(first)), rtol=0, atol=tolerance)

    def assert_refused(self, calls: Mapping[str, Callable[[], object]], kind: type[Exception] = ValueError) -> None:
        """Each call raises, with a message that matches its key."""
        for message, call in calls.items():
            with self.subTest(message), self.assertRaisesRegex(kind, message):
                call()
