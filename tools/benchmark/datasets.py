"""The rows that measure `warpath dataset`: its rate on real objects, and its memory over many small ones."""

import json
import random
import shutil
import subprocess
import time
from pathlib import Path

from tools.benchmark.runner import OBJECTS, Report, Result, Runner, print_cells

COPIES = 10
VIEWS = ["--views=24", "--size=512x512", "--spp=64"]


def copy_objects(runner: Runner, name: str, copies: int) -> Path:
    """Each copy has files of its own, so it is read, compiled and uploaded afresh."""
    for number in range(copies):
        for model in runner.scenes(OBJECTS).values():
            shutil.copytree(model.parent, runner.scratch / name / f"{number}-{model.stem}")
    return runner.scratch / name


def run(runner: Runner, models: Path, *options: str) -> Report:
    return runner.call("dataset", models, "-o", models.with_name(models.name + "-out"), *options, *runner.options)


def measure_rate(runner: Runner) -> list[Result]:
    reports = {
        "24 RGBA PNG views at 512x512 and 64 spp": run(
            runner, copy_objects(runner, "views", 1 if runner.quick else COPIES), *VIEWS
        ),
    }
    # A real run is long enough to compile its kernels, and these four objects are not.
    run(runner, copy_objects(runner, "compiling", 1), "--preset=trellis", "--views=1", "--spp=1", "--specialize=on")
    reports["--preset trellis"] = run(runner, copy_objects(runner, "trellis", 1), "--preset=trellis")
    rows = []
    for label, report in reports.items():
        seconds = report["process"]["seconds"]
        rows.append(
            [
                label,
                str(report["rendered"]),
                f"{seconds / report['rendered']:.3f}",
                f"{report['trace_seconds'] / seconds:.0%}",
            ]
        )
    print_cells("Data sets, from start to exit", ["", "Objects", "Seconds an object", "Share spent tracing"], rows)
    return [
        Result(f"A data set, {label}", f"{seconds} s an object, {share} tracing") for label, _, seconds, share in rows
    ]


def write_small_asset(folder: Path, number: int) -> None:
    """A textured triangle. The textures have many sizes, as those of real assets do."""
    side = 2 ** random.Random(number).randrange(4, 11)
    runs = bytes([255, number % 256, number // 256 % 256, 200]) * (side * side // 128)
    header = bytes([0, 0, 10, *[0] * 9]) + side.to_bytes(2, "little") * 2 + bytes([24, 0])
    (folder / f"{number}.tga").write_bytes(header + runs)
    (folder / f"{number}.mtl").write_text(f"newmtl own\nmap_Kd {number}.tga\n")
    corners = "v 0 0 0\nv 1 0 0\nv 0 1 1\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"
    (folder / f"{number}.obj").write_text(f"mtllib {number}.mtl\nusemtl own\n{corners}")


def peak_bytes(process: int) -> dict[int, int]:
    """Of that process and its children, which are the render workers; a parser ends with its asset."""
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    peaks = {}
    for each in [process, *map(int, children)]:
        for line in Path(f"/proc/{each}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                peaks[each] = 1024 * int(line.split()[1])
    return peaks


def memory_of_run(runner: Runner, count: int) -> int:
    models = runner.scratch / f"many-{count}"
    for number in range(count):
        (folder := models / str(number // 100)).mkdir(parents=True, exist_ok=True)
        write_small_asset(folder, number)
    options = ["--views=2", "--size=32x32", "--spp=1", "--json", "--quiet", *runner.options]
    command = [str(runner.program), "dataset", str(models), "-o", f"{models}-out", *options]
    peaks: dict[int, int] = {}
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            try:
                peaks |= peak_bytes(process.pid)
            except (FileNotFoundError, ProcessLookupError):  # one has just ended
                continue
            time.sleep(0.02)
        printed = process.communicate()[0]
    if process.returncode != 0 or json.loads(printed)["rendered"] != count:
        raise RuntimeError(f"the run of {count} assets ended with {process.returncode}")
    return sum(peaks.values())


def measure_memory(runner: Runner) -> list[Result]:
    counts = (100, 1000 if runner.quick else 10_000)
    few, many = (memory_of_run(runner, count) for count in counts)
    heads = [f"{count:,} assets" for count in counts]
    print_cells(
        "Peak host memory of a run and its render worker",
        ["", *heads],
        [["MB", f"{few / 1e6:.1f}", f"{many / 1e6:.1f}"]],
    )
    return [Result(f"Memory over {heads[1]}, against 100", f"{many / few:.3f} x")]
