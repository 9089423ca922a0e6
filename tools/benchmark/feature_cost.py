"""The row that measures what one rare feature costs a scene: a clearcoat, two instances, or AOVs."""

import base64
import functools
import itertools
import math
import struct

from tools.benchmark.glb import Gltf, append, write_changed
from tools.benchmark.runner import Result, Run, Runner, figure, print_cells, speeds_of

FLOAT = 5126
DISTANCE = 0.1  # from the camera to the added object, as a share of the scene's diagonal
RADIUS = 0.1  # of the object, as a share of that distance


def add_octahedron(gltf: Gltf, material: int) -> int:
    corners: list[int] = []
    for x, y, z in itertools.product((-1, 1), repeat=3):
        face = [(x, 0, 0), (0, y, 0), (0, 0, z)]
        corners += itertools.chain(*face[:: x * y * z])
    data = struct.pack(f"<{len(corners)}f", *corners)
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    buffer = append(gltf, "buffers", {"uri": uri, "byteLength": len(data)})
    view = append(gltf, "bufferViews", {"buffer": buffer, "byteLength": len(data)})
    bounds = {"min": [-1] * 3, "max": [1] * 3}
    points = append(
        gltf, "accessors", {"bufferView": view, "componentType": FLOAT, "count": 24, "type": "VEC3"} | bounds
    )
    return append(gltf, "meshes", {"primitives": [{"attributes": {"POSITION": points}, "material": material}]})


def add_objects(gltf: Gltf, *, coated: bool = False, instanced: bool = False) -> None:
    """Two small objects in front of the camera. The first may be coated, and the two may share one mesh."""
    parts = [part for mesh in gltf["meshes"] for part in mesh["primitives"]]
    boxes = [gltf["accessors"][part["attributes"]["POSITION"]] for part in parts]
    lower = [min(box["min"][axis] for box in boxes) for axis in range(3)]
    upper = [max(box["max"][axis] for box in boxes) for axis in range(3)]
    distance = DISTANCE * math.dist(lower, upper)

    plastic = {"pbrMetallicRoughness": {"baseColorFactor": [0.6, 0.1, 0.1, 1], "metallicFactor": 0}}
    coat = {"extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.1}}}
    gltf.setdefault("extensionsUsed", []).append("KHR_materials_clearcoat")
    first = add_octahedron(gltf, append(gltf, "materials", plastic | coat if coated else plastic))
    second = first if instanced else add_octahedron(gltf, append(gltf, "materials", plastic))
    camera = next(node for node in gltf["nodes"] if "camera" in node)
    for mesh, side in ((first, -1), (second, 1)):
        place = {"translation": [side * 2 * RADIUS * distance, 0, -distance], "scale": [RADIUS * distance] * 3}
        camera.setdefault("children", []).append(append(gltf, "nodes", {"mesh": mesh} | place))


def measure_feature_cost(runner: Runner) -> list[Result]:
    source = runner.scenes(["sponza"])["sponza"]
    plain = write_changed(source, add_objects, runner.scratch / "plain.glb")
    coated = write_changed(source, functools.partial(add_objects, coated=True), runner.scratch / "coated.glb")
    instanced = write_changed(source, functools.partial(add_objects, instanced=True), runner.scratch / "instanced.glb")
    cases: dict[str, Run] = {
        "Two plain objects": (plain, []),
        "One of them coated": (coated, []),
        "Both instances of one mesh": (instanced, []),
        "`--aov albedo,normal`": (plain, ["--aov=albedo,normal"]),
    }
    results, columns = [], []
    for label, options in (("specialised", []), ("without NVRTC", ["--specialize=off"])):
        reports = runner.measure_all([(scene, [*own, *options]) for scene, own in cases.values()])
        speeds = speeds_of(reports)
        losses = [1 - speed / speeds[0] for speed in speeds]
        columns += [[figure(speed) for speed in speeds], [f"{loss:.1%}" for loss in losses]]
        results.append(Result(f"Greatest loss from a coat, two instances or AOVs, {label}", f"{max(losses):.1%}"))
    heads = ["", "Msamples/s", "Loss", "Without NVRTC", "Loss"]
    print_cells(f"Rare features in sponza, on {reports[0]['device']}", heads, list(zip(cases, *columns, strict=True)))
    return results
