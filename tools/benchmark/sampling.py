"""The rows that measure sampling: error times seconds, agreement with the plain sampling, and a room with a window."""

import base64
import importlib.util
import json
import os
import struct
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median, quantiles

from tools.benchmark.noise import Pixels, noise_of
from tools.benchmark.runner import (
    PLAIN_SAMPLING,
    SCENES,
    Report,
    Result,
    Runner,
    figure,
    print_cells,
    print_table,
    ratios,
)

SAMPLES = 256


# The seconds of version 0.1 on an H100 80GB HBM3. Its error is the plain sampling's.
FIRST_RELEASE = dict(zip(SCENES, [1.27, 1.18, 1.56, 0.572, 1.35, 1.21], strict=True))


def render_small(runner: Runner, scene: Path, name: str, *options: str) -> Path:
    file = runner.scratch / f"{scene.stem}-{name}.exr"
    runner.render(scene, "--size=640x360", "--specialize=on", *options, output=file)
    return file


def compare(runner: Runner, test: Path, reference: Path) -> Report:
    return runner.call("compare", test, reference, may_differ=True)


def seeds_of(name: str, firefly_seeds: int) -> range:
    """A few pixels hold most of the dining room's error, which therefore varies severalfold from seed to seed."""
    return range(1, 1 + (firefly_seeds if name == "dining-room" else 3))


def compare_long_renders(runner: Runner, scene: Path) -> Report:
    """The default against the plain sampling. The second is kept as the scene's reference."""
    long = f"--spp={512 if runner.quick else 8192}"
    reference = render_small(runner, scene, "reference", long, *PLAIN_SAMPLING)
    return compare(runner, render_small(runner, scene, "long", long, "--seed=100"), reference)


def errors_of(runner: Runner, scene: Path, seed: int) -> tuple[float, float]:
    """The relMSE of the default and of the plain sampling."""
    errors = []
    for options in ([], PLAIN_SAMPLING):
        file = render_small(runner, scene, f"seed-{seed}", f"--spp={SAMPLES}", f"--seed={seed}", *options)
        errors.append(compare(runner, file, runner.scratch / f"{scene.stem}-reference.exr")["relmse"])
        file.unlink()
    return errors[0], errors[1]


def spread_of(errors: Sequence[float]) -> str:
    lower, _, upper = quantiles(errors, method="inclusive")
    return f"{figure(lower)} to {figure(upper)}"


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


def measure_noise(runner: Runner, firefly_seeds: int) -> list[Result]:
    scenes = runner.scenes([*SCENES, "conference", "sibenik"])
    names = [name for name in scenes if name in FIRST_RELEASE]
    seeds = {name: seeds_of(name, firefly_seeds) for name in names}
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        compared = list(threads.map(partial(compare_long_renders, runner), scenes.values()))
        pending = [threads.map(partial(errors_of, runner, scenes[name]), seeds[name]) for name in names]
        by_scene = [list(zip(*pairs, strict=True)) for pairs in pending]
        has_wheel = importlib.util.find_spec("warpath") is not None
        early = list(threads.map(lambda name: gain_at_64(runner, scenes[name]), names)) if has_wheel else []
    verdicts = [
        [name, each["verdict"], f"{each['mean_ratio']:.4f}", f"{each['detectable_bias']:.2%}"]
        for name, each in zip(scenes, compared, strict=True)
    ]
    print_cells(
        "The default against the plain sampling", ["", "Verdict", "Ratio of means", "Bias that shows"], verdicts
    )

    default = [time_render(runner, scenes[name], seeds[name][:15:3]) for name in names]
    seconds = [seconds_of(report) for report in default]
    plain_seconds = [seconds_of(time_render(runner, scenes[name], [1], *PLAIN_SAMPLING)) for name in names]
    errors = [median(own) for own, _ in by_scene]
    plain_errors = [median(plain) for _, plain in by_scene]
    gains = ratios(plain_errors, errors)
    from_sampling = ratios(gains, ratios(seconds, plain_seconds))
    in_all = ratios(gains, ratios(seconds, [FIRST_RELEASE[name] for name in names]))
    rows: dict[str, list[float] | list[str]] = {
        "relMSE, the median over seeds": errors,
        "Its quartiles": [spread_of(own) for own, _ in by_scene],
        "relMSE of the plain sampling": plain_errors,
        "Quartiles of the plain sampling": [spread_of(plain) for _, plain in by_scene],
        "Seconds": seconds,
        "Seconds of the plain sampling": plain_seconds,
        "Milliseconds of the pilot": [f"{1000 * report['seconds']['pilot']:.1f}" for report in default],
        "First guided sample": [str(report["guided_from"] or "none") for report in default],
        "Times less relMSE x seconds than the plain sampling": from_sampling,
        "Times less than version 0.1 on an H100": in_all,
    }
    if early:
        rows["Times less relMSE at 64 spp, without the worst 0.1% of pixels"] = early
    print_table(f"Error and time at {SAMPLES} spp on {default[0]['device']}", names, rows)
    return [
        Result("Times less relMSE x seconds than version 0.1 on an H100", f"{geometric_mean(in_all):.2f} x"),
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
