"""The rows that measure `warpath dataset`: its rate on real objects, and its memory over many small ones."""

import json
import random
import re
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from tools.benchmark.runner import OBJECTS, Report, Result, Runner, print_cells

COPIES = 10
LAST_ASSETS = 50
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


@dataclass(frozen=True)
class Memory:
    """Resident bytes of a run and its render worker. A parser ends with its asset, and a compiler with its kernel."""

    at_end: float  # the median over the last assets, since it varies with those that are loaded at the moment
    peak: int


def resident_bytes(process: int) -> dict[int, tuple[int, int]]:
    """The peak and the present figure, of that process and of its children."""
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    found = {}
    for each in [process, *map(int, children)]:
        if sizes := re.search(r"VmHWM:\s*(\d+) kB\nVmRSS:\s*(\d+)", Path(f"/proc/{each}/status").read_text()):
            found[each] = (1024 * int(sizes[1]), 1024 * int(sizes[2]))
    return found


def memory_of_run(runner: Runner, count: int) -> Memory:
    models, output = runner.scratch / f"many-{count}", runner.scratch / f"many-{count}-out"
    for number in range(count):
        (folder := models / str(number // 100)).mkdir(parents=True, exist_ok=True)
        write_small_asset(folder, number)
    options = ["--views=2", "--size=32x32", "--spp=1", "--json", "--quiet", *runner.options]
    command = [str(runner.program), "dataset", str(models), "-o", str(output), *options]
    peaks: dict[int, int] = {}
    totals = []
    finished = bytes_read = 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            time.sleep(0.01)
            try:
                sizes = resident_bytes(process.pid)
                with (output / "manifest.jsonl").open("rb") as manifest:
                    manifest.seek(bytes_read)
                    finished += manifest.read().count(b"\n")
                    bytes_read = manifest.tell()
            except (FileNotFoundError, ProcessLookupError):  # the run has just begun, or a process has just ended
                continue
            peaks |= {each: peak for each, (peak, _) in sizes.items()}
            if count - LAST_ASSETS <= finished < count:
                totals.append(sum(now for _, now in sizes.values()))
        printed = process.communicate()[0]
    if process.returncode != 0 or json.loads(printed)["rendered"] != count:
        raise RuntimeError(f"the run of {count} assets ended with {process.returncode}")
    return Memory(statistics.median(totals), sum(peaks.values()))


def measure_memory(runner: Runner) -> list[Result]:
    counts = (100, 1000 if runner.quick else 10_000)
    few, many = (memory_of_run(runner, count) for count in counts)
    heads = [f"{count:,} assets" for count in counts]
    rows = {"At the end": (few.at_end, many.at_end), "At the peak": (few.peak, many.peak)}
    print_cells(
        "Host memory of a run and its render worker, in MB",
        ["", *heads],
        [[label, *(f"{size / 1e6:.1f}" for size in sizes)] for label, sizes in rows.items()],
    )
    return [
        Result(f"Memory of {heads[1]} against 100, {label.lower()}", f"{large / small:.3f} x")
        for label, (small, large) in rows.items()
    ]
