"""The row that measures scenes that move: a new frame of a skinned mesh, motion blur, and many worlds."""

import importlib
import importlib.util
import json
import statistics
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tools.benchmark.glb import HEADER, Gltf, append
from tools.benchmark.python_calls import median_seconds
from tools.benchmark.runner import Result, Runner, figure, print_cells, speeds_of

Array = NDArray[Any]

JOINTS = 32
LENGTH = 4.0
TUBE = (500, 100)  # rings and sides, which make 100,000 triangles
WORLDS, INSTANCES, SIDE = 1024, 20, 128
FRAME = ["--time=0.4", "--eye=0,2.5,7", "--target=0,1.6,0", "--fov=40"]


def grid_faces(rows: int, columns: int) -> Array:
    """Of (rows + 1) x columns vertices, whose rows are closed rings."""
    a = np.arange(rows * columns).reshape(rows, columns)
    b = np.roll(a, -1, 1)
    return np.stack([a, b + columns, b, a, a + columns, b + columns], axis=-1).reshape(-1, 3)


def lathe(radii: Array, heights: Array, sides: int) -> tuple[Array, Array]:
    """The vertices and faces of a surface of revolution about +Y."""
    angles = np.arange(sides) * 2 * np.pi / sides
    rings = np.broadcast_arrays(np.outer(radii, np.cos(angles)), heights[:, None], np.outer(radii, np.sin(angles)))
    return np.stack(rings, axis=-1).reshape(-1, 3), grid_faces(len(radii) - 1, sides)


def torus(rings: int, sides: int) -> tuple[Array, Array]:
    around = np.linspace(0, 2 * np.pi, rings + 1)
    return lathe(0.7 + 0.2 * np.cos(around), 0.2 * np.sin(around), sides)


def write_scene(file: Path, tube: tuple[int, int]) -> Path:
    """On a floor, a skinned tube sways once a second, between two wheels that roll."""
    gltf: Gltf = {"asset": {"version": "2.0"}, "animations": [{"samplers": [], "channels": []}]}
    buffer = bytearray()

    def accessor(values: ArrayLike, dtype: str = "<f4") -> int:
        array = np.asarray(values, dtype)
        array = array.reshape(len(array), -1)
        view = append(gltf, "bufferViews", {"buffer": 0, "byteOffset": len(buffer), "byteLength": array.nbytes})
        buffer.extend(array.tobytes())
        kind = {1: "SCALAR", 16: "MAT4"}.get(array.shape[1], f"VEC{array.shape[1]}")
        component = {"<f4": 5126, "<u4": 5125, "<u2": 5123}[dtype]
        extent = {"min": array.min(0).tolist(), "max": array.max(0).tolist()}
        described = {"bufferView": view, "componentType": component, "count": len(array), "type": kind}
        return append(gltf, "accessors", described | extent)

    def mesh(vertices: Array, faces: Array, **attributes: int) -> int:
        primitive = {"attributes": {"POSITION": accessor(vertices), **attributes}}
        return append(gltf, "meshes", {"primitives": [primitive | {"indices": accessor(faces.ravel(), "<u4")}]})

    times = np.linspace(0, 1, 25)

    def animate(node: int, path: str, values: Array) -> None:
        animation = gltf["animations"][0]
        sampler = append(animation, "samplers", {"input": accessor(times), "output": accessor(values)})
        append(animation, "channels", {"sampler": sampler, "target": {"node": node, "path": path}})

    def about_z(angles: Array) -> Array:
        return np.column_stack([0 * angles, 0 * angles, np.sin(angles / 2), np.cos(angles / 2)])

    step = LENGTH / (JOINTS - 1)
    for joint in range(JOINTS):
        below = {"children": [joint + 1]} if joint + 1 < JOINTS else {}
        append(gltf, "nodes", {"translation": [0, step if joint else 0, 0]} | below)
        animate(joint, "rotation", about_z(0.06 * np.sin(2 * np.pi * (times - joint / JOINTS))))
    binds = np.tile(np.eye(4), (JOINTS, 1, 1))
    binds[:, 3, 1] = -step * np.arange(JOINTS)
    append(gltf, "skins", {"joints": list(range(JOINTS)), "inverseBindMatrices": accessor(binds)})

    heights = np.linspace(0, LENGTH, tube[0] + 1)
    vertices, faces = lathe(0.45 + 0.05 * np.sin(8 * heights), heights, tube[1])
    joints = np.clip(np.floor(vertices[:, 1:2] / step) + np.arange(-1, 3), 0, JOINTS - 1)
    weights = np.maximum(2 - abs(joints - vertices[:, 1:2] / step), 0)
    skin = {"JOINTS_0": accessor(joints, "<u2"), "WEIGHTS_0": accessor(weights / weights.sum(1, keepdims=True))}
    normals = vertices * (1, 0, 1) / np.hypot(vertices[:, :1], vertices[:, 2:])
    append(gltf, "nodes", {"mesh": mesh(vertices, faces, NORMAL=accessor(normals), **skin), "skin": 0})

    vertices, faces = torus(32, 64)
    wheel = mesh(vertices[:, [2, 0, 1]], faces)
    for side in (-1, 1):
        node = append(gltf, "nodes", {"mesh": wheel})
        animate(node, "rotation", about_z(-2 * np.pi * side * times))
        animate(node, "translation", np.column_stack([side * 5.6 * times, 0.9 + 0 * times, 0 * times + side]))
    append(gltf, "nodes", {"mesh": mesh(*lathe(np.array([20, 1e-3]), np.zeros(2), 4))})

    gltf["buffers"] = [{"byteLength": len(buffer)}]
    text = json.dumps(gltf).encode()
    text = text.ljust((len(text) + 3) // 4 * 4)
    rest = text + struct.pack("<I4s", len(buffer), b"BIN") + buffer
    file.write_bytes(HEADER.pack(b"glTF", 2, HEADER.size + len(rest), len(text), b"JSON") + rest)
    return file


def measure_animation(runner: Runner, tube: tuple[int, int] = TUBE) -> list[Result]:
    scene = write_scene(runner.scratch / "tube.glb", tube)
    small = ["--frames=0:24", "--size=64x64", "--spp=1", "--specialize=off"]
    frames = runner.render(scene, *small, output=runner.scratch / "frame.exr")["views"][1:]
    update = 1000 * statistics.median(frame["seconds"]["build"] + frame["seconds"]["upload"] for frame in frames)
    still, blurred = speeds_of(runner.measure_all([(scene, FRAME), (scene, [*FRAME, f"--shutter={1 / 48}"])]))
    return [
        Result(f"A new frame of a skinned mesh of {2 * tube[0] * tube[1]:,} triangles: ms", figure(update)),
        Result("That frame with the shutter closed: Msamples/s", figure(still)),
        Result("With the shutter open for 1/48 s: the time against that", figure(still / blurred)),
    ]


def random_poses(worlds: int, seed: int) -> Array:
    """The first instance stays, and the others are turned at random and scattered above it."""
    random = np.random.default_rng(seed)
    poses = np.tile(np.eye(4, dtype=np.float32), (worlds, INSTANCES, 1, 1))
    poses[:, 1:, :3, :3] = 0.4 * np.linalg.qr(random.normal(size=(worlds, INSTANCES - 1, 3, 3)))[0]
    poses[:, 1:, :3, 3] = random.uniform((-1.5, 0.3, -1.5), (1.5, 1.5, 1.5), (worlds, INSTANCES - 1, 3))
    return poses


def measure_worlds(seconds: float, worlds: int = WORLDS, side: int = SIDE) -> list[Result]:
    if importlib.util.find_spec("warpath") is None:
        return [Result("Many worlds", "not measured: this Python lacks warpath; see docs/python.md")]
    import warpath as wp

    around = np.linspace(0.01, np.pi - 0.01, 33)
    shapes = [
        wp.Scene.from_arrays(*torus(32, 64), material=wp.Material(base_color=(0.8, 0.3, 0.2), roughness=0.4)),
        wp.Scene.from_arrays(*lathe(0.7 * np.sin(around), -0.7 * np.cos(around), 64)),
    ]
    floor = wp.Scene.from_arrays(*lathe(np.array([6, 1e-3]), np.zeros(2), 4))
    scene = wp.Scene.combine([floor, *(shapes[i % 2] for i in range(INSTANCES - 1))])
    renderer = wp.Renderer(scene, specialize="on")
    poses: list[Any] = [random_poses(worlds, seed) for seed in range(2)]
    on_device = renderer.device != "cpu" and importlib.util.find_spec("torch") is not None
    if on_device:
        poses = [importlib.import_module("torch").from_numpy(each).to(renderer.device) for each in poses]
    cameras = wp.Cameras.look_at(np.tile((0, 3, 5), (worlds, 1)), (0, 0.6, 0), size=(side, side))

    def pose(seed: int) -> None:
        poses.reverse()
        renderer.set_transforms(poses[0])

    def draw(seed: int) -> None:
        pose(seed)
        renderer.render(cameras, spp=1, seed=seed, gbuffer=["depth", "instance"])

    rate = worlds / median_seconds(draw, seconds)
    source = "on the GPU" if on_device else "on the host"
    return [
        Result(
            f"New poses, {source}, for {worlds:,} worlds of {INSTANCES} instances: ms",
            figure(1000 * median_seconds(pose, seconds / 4)),
        ),
        Result(f"Those worlds at {side}x{side}, 1 spp, with depth and ids, poses included: frames/s", figure(rate)),
    ]


def measure_motion(runner: Runner) -> list[Result]:
    results = measure_animation(runner) + measure_worlds(0.5 if runner.quick else 2)
    print_cells("Scenes that move", ["", "Measured"], [[each.what, each.measured] for each in results])
    return results
