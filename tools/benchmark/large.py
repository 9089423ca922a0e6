"""The rows of large scenes and images. Each renders a sample a pixel, once."""

import itertools
import math
from collections.abc import Sequence

from tools.benchmark.rings import RING_TRIANGLES, write_instanced, write_unique
from tools.benchmark.runner import Report, Result, Runner, print_cells, require_same_pixels

INSTANCES = 25_000
IMAGE_SIDE = 16_384


def print_costs(title: str, reports: dict[str, Report]) -> None:
    steps = ["load", "build", "upload", "render", "write"]
    heads = ["", *(f"{step}, s" for step in steps), "Start to exit, s", "CPU, s", "Host MB", "Device MB", "Radiance"]
    rows = []
    for label, report in reports.items():
        process = report["process"]
        seconds = [*(report["seconds"][step] for step in steps), process["seconds"], process["cpu_seconds"]]
        megabytes = [f"{count / 1e6:,.0f}" for count in (process["bytes"], report["peak_device_bytes"])]
        rows.append([label, *(f"{each:.2f}" for each in seconds), *megabytes, f"{report['mean_radiance']:.4f}"])
    print_cells(f"{title}, on {next(iter(reports.values()))['device']}", heads, rows)


def tenfold_cost(small: Report, large: Report) -> float:
    """By how much ten times the triangles would multiply load and build, along the power law through the two."""
    before, after = (report["seconds"]["load"] + report["seconds"]["build"] for report in (small, large))
    return math.pow(after / before, 1 / math.log10(large["triangles"] / small["triangles"]))


def measure_unique(runner: Runner, sizes: Sequence[int], builders: Sequence[str]) -> list[Result]:
    runs: dict[str, list[Report]] = {builder: [] for builder in builders}
    for triangles in sorted({math.ceil(size / RING_TRIANGLES) * RING_TRIANGLES for size in sizes}):
        scene = write_unique(runner.scratch, triangles)
        for builder, reports in runs.items():
            reports.append(runner.render(scene, "--spp=1", f"--builder={builder}"))
        last = {f"`{builder}`": reports[-1] for builder, reports in runs.items()}
        require_same_pixels(scene.name, list(last.values()))
        print_costs(f"{triangles:,} unique triangles", last)

    results = []
    for builder, reports in runs.items():
        triangles = reports[-1]["triangles"]
        memory = f"{reports[-1]['process']['bytes'] / triangles:.0f}"
        results.append(Result(f"Host bytes a triangle, `{builder}`, {triangles:,} triangles", memory))
        if costs := [tenfold_cost(*pair) for pair in itertools.pairwise(reports)]:
            results.append(Result(f"Load and build of ten times as many, `{builder}`", f"{max(costs):.1f} x"))
    return results


def measure_instanced(runner: Runner) -> list[Result]:
    report = runner.render(write_instanced(runner.scratch, INSTANCES), "--spp=1")
    what = f"{INSTANCES * RING_TRIANGLES:,} instanced triangles"
    print_costs(what, {f"{INSTANCES:,} instances": report})
    return [Result(f"Host memory for {what}", f"{report['process']['bytes'] / 1e9:.2f} GB")]


def measure_poster(runner: Runner) -> list[Result]:
    report = runner.render(write_instanced(runner.scratch, 100), "--spp=1", f"--size={IMAGE_SIDE}x{IMAGE_SIDE}")
    size = f"{report['width']:,} x {report['height']:,}"
    print_costs("A large image", {size: report})
    return [Result(f"A {size} image, start to exit", f"{report['process']['seconds']:.1f} s")]
