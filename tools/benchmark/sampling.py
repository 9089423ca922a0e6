"""The rows that measure sampling: error times seconds, agreement with the plain sampling, and a room with a window."""

import base64
import importlib.util
import json
import os
import struct
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean, median

from tools.benchmark.noise import Pixels, noise_of
from tools.benchmark.runner import PLAIN_SAMPLING, SCENES, Report, Result, Runner, print_cells, print_table, ratios

SAMPLES = 256

# The error is a median over seeds. A few fireflies make most of the dining room's, so it needs more of them.
SEEDS = dict.fromkeys(SCENES, range(1, 4)) | {"dining-room": range(1, 16)}

# The seconds of version 0.1 on an H100 80GB HBM3. Its error is the plain sampling's.
FIRST_RELEASE = dict(zip(SCENES, [1.27, 1.18, 1.56, 0.572, 1.35, 1.21], strict=True))


def render_small(runner: Runner, scene: Path, name: str, *options: str) -> Path:
    file = runner.scratch / f"{scene.stem}-{name}.exr"
    runner.render(scene, "--size=640x360", "--specialize=on", *options, output=file)
    return file


def compare(runner: Runner, test: Path, reference: Path) -> Report:
    return runner.call("compare", test, reference, may_differ=True)


def measure_errors(runner: Runner, scene: Path) -> tuple[float, float, Report]:
    """The relMSE of the default and of the plain sampling, and the comparison of their long renders."""
    long = f"--spp={512 if runner.quick else 8192}"
    reference = render_small(runner, scene, "reference", long, *PLAIN_SAMPLING)
    errors = []
    for options in ([], PLAIN_SAMPLING):
        seeds = SEEDS.get(scene.stem, [1])
        files = (render_small(runner, scene, "test", f"--spp={SAMPLES}", f"--seed={seed}", *options) for seed in seeds)
        errors.append(median(compare(runner, file, reference)["relmse"] for file in files))
    return errors[0], errors[1], compare(runner, render_small(runner, scene, "long", long, "--seed=100"), reference)


def gain_at_64(runner: Runner, scene: Path) -> float:
    """How many times less relMSE the default has than the plain sampling, without the worst pixels. Needs the wheel."""
    import warpath

    def pixels(name: str, *options: str) -> Pixels:
        return warpath.read_exr(render_small(runner, scene, name, *options)).radiance[..., :3]

    reference = warpath.read_exr(runner.scratch / f"{scene.stem}-reference.exr").radiance[..., :3]
    plain, default = (
        noise_of(pixels("test", "--spp=64", "--seed=1", *own), pixels("test", "--spp=64", "--seed=2", *own), reference)
        for own in (PLAIN_SAMPLING, [])
    )
    return plain.trimmed / default.trimmed


def seconds_of(report: Report) -> float:
    return float(report["seconds"]["pilot"] + report["seconds"]["render"])


def time_render(runner: Runner, scene: Path, seeds: Sequence[int], *options: str) -> Report:
    """The run of median time. The seed may decide whether a scene is guided."""
    runs = [runner.render(scene, f"--spp={SAMPLES}", "--specialize=on", f"--seed={seed}", *options) for seed in seeds]
    return sorted(runs, key=seconds_of)[len(runs) // 2]


def measure_noise(runner: Runner) -> list[Result]:
    scenes = runner.scenes([*SCENES, "conference", "sibenik"])
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        found = dict(
            zip(scenes, threads.map(lambda scene: measure_errors(runner, scene), scenes.values()), strict=True)
        )
        names = [name for name in scenes if name in FIRST_RELEASE]
        has_wheel = importlib.util.find_spec("warpath") is not None
        early = list(threads.map(lambda name: gain_at_64(runner, scenes[name]), names)) if has_wheel else []
    verdicts = [
        [name, each["verdict"], f"{each['mean_ratio']:.4f}", f"{each['detectable_bias']:.2%}"]
        for name, (_, _, each) in found.items()
    ]
    print_cells(
        "The default against the plain sampling", ["", "Verdict", "Ratio of means", "Bias that shows"], verdicts
    )

    default = [time_render(runner, scenes[name], SEEDS[name][::3]) for name in names]
    seconds = [seconds_of(report) for report in default]
    plain_seconds = [seconds_of(time_render(runner, scenes[name], [1], *PLAIN_SAMPLING)) for name in names]
    costs = [found[name][0] * time for name, time in zip(names, seconds, strict=True)]
    from_sampling = ratios([found[name][1] * time for name, time in zip(names, plain_seconds, strict=True)], costs)
    in_all = ratios([found[name][1] * FIRST_RELEASE[name] for name in names], costs)
    rows: dict[str, list[float] | list[str]] = {
        "relMSE": [found[name][0] for name in names],
        "relMSE of the plain sampling": [found[name][1] for name in names],
        "Seconds": seconds,
        "Seconds of the plain sampling": plain_seconds,
        "Milliseconds of the pilot": [f"{1000 * report['seconds']['pilot']:.1f}" for report in default],
        "First guided sample": [str(report["guided_from"] or "none") for report in default],
        "Times less relMSE x seconds than the plain sampling": from_sampling,
        "Times less than version 0.1": in_all,
    }
    if early:
        rows["Times less relMSE at 64 spp, without the worst 0.1% of pixels"] = early
    print_table(f"Error and time at {SAMPLES} spp on {default[0]['device']}", names, rows)
    return [
        Result("Times less relMSE x seconds than version 0.1", f"{geometric_mean(in_all):.2f} x"),
        Result("Of that, from sampling", f"{geometric_mean(from_sampling):.2f} x"),
    ]


def write_room(file: Path, *, frosted: bool) -> Path:
    """A grey room of 4 x 2.5 x 4, with a window of 1.2 x 1.2 in its wall at +X."""

    def wall(x: float, low: float, high: float, back: float, front: float) -> list[tuple[float, float, float]]:
        return [(x, low, back), (x, high, back), (x, high, front), (x, low, front)]

    quads: list[list[tuple[float, float, float]]] = [[(-2, y, -2), (2, y, -2), (2, y, 2), (-2, y, 2)] for y in (0, 2.5)]
    quads += [[(-2, 0, z), (2, 0, z), (2, 2.5, z), (-2, 2.5, z)] for z in (-2, 2)]
    quads += [wall(-2, 0, 2.5, -2, 2), wall(2, 0, 0.6, -2, 2), wall(2, 1.8, 2.5, -2, 2)]
    quads += [wall(2, 0.6, 1.8, -2, -1.1), wall(2, 0.6, 1.8, 0.1, 2), wall(2, 0.6, 1.8, -1.1, 0.1)]
    data = b"".join(struct.pack("<3f", *quad[corner]) for quad in quads for corner in (0, 1, 2, 0, 2, 3))
    grey = {"baseColorFactor": [0.6, 0.6, 0.6, 1], "metallicFactor": 0}
    rough = {"metallicFactor": 0, "roughnessFactor": 0.4}
    points = {"bufferView": 0, "componentType": 5126, "type": "VEC3"}
    parts = [{"attributes": {"POSITION": part}, "material": part} for part in range(2 if frosted else 1)]
    gltf = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "data:;base64," + base64.b64encode(data).decode(), "byteLength": len(data)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [points | {"count": 54}, points | {"count": 6, "byteOffset": 54 * 12}],
        "materials": [
            {"pbrMetallicRoughness": grey, "extensions": {"KHR_materials_specular": {"specularFactor": 0}}},
            {"pbrMetallicRoughness": rough, "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}},
        ],
        "meshes": [{"primitives": parts}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    file.write_text(json.dumps(gltf))
    return file


def measure_window(runner: Runner) -> list[Result]:
    view = ["--eye=0,1.3,1.9", "--target=-0.6,0.9,-2", "--fov=55", "--env=1,1,1", "--no-culling", "--spp=1024"]
    sizes = ["48x32", "640x360"][: 1 if runner.quick else None]
    gains: dict[str, list[float]] = {"Open": [], "Frosted": []}
    for label, row in gains.items():
        scene = write_room(runner.scratch / f"{label}.gltf", frosted=label == "Frosted")
        for size in sizes:
            errors = []
            for options in (PLAIN_SAMPLING, []):
                pair = [
                    render_small(runner, scene, str(n), *view, f"--size={size}", f"--seed={n}", *options)
                    for n in (1, 2)
                ]
                errors.append(compare(runner, *pair)["relmse"])
            row.append(errors[0] / errors[1])
    print_table("Times less relMSE than the plain sampling, in a room with one window, at 1,024 spp", sizes, gains)
    return [Result(f"{label} window, least gain in relMSE", f"{min(row):.1f} x") for label, row in gains.items()]
