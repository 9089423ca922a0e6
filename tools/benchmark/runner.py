"""Runs the program, and prints tables of what it reports. A RuntimeError ends one row, and the others go on."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SCENES = ["sponza", "staircase", "modern-hall", "dragon", "dining-room", "living-room"]
OBJECTS = ["SheenChair", "MetalRoughSpheresNoTextures", "ClearCoatTest", "TransmissionRoughnessTest"]
ALL_SCENES = [*SCENES, "conference", "sibenik", *OBJECTS]

# The sky map of each scene that is lit by one, and its options.
SKIES = {
    "dining-room": ("sunrise.exr", ["--env-rotate=103.6", "--env-scale=8"]),
    "living-room": ("living-room/sky.exr", ["--env-rotate=90"]),
}
BOUNCES = 8
IMAGE = ["--size=1920x1080", f"--max-bounces={BOUNCES}", "--filter=box"]
PLAIN_SAMPLING = ["--guiding=off", "--roulette=throughput"]
THROUGHPUT = ["--spp=32", "--builder=sbvh", "--benchmark", *PLAIN_SAMPLING]

Report = dict[str, Any]
Run = tuple[Path, Sequence[str]]  # a scene and its options


@dataclass(frozen=True)
class Result:
    """A line of the last table."""

    what: str
    measured: str


@dataclass(frozen=True)
class Runner:
    program: Path
    folder: Path
    chosen_scenes: list[str]
    options: list[str]  # the user's, which win over a row's
    repeats: int
    quick: bool
    scratch: Path
    measured: dict[tuple[str, ...], Report] = field(default_factory=dict)

    def scenes(self, names: Sequence[str]) -> dict[str, Path]:
        """The files of those of a row's scenes that the user has chosen."""
        chosen = [name for name in names if name in self.chosen_scenes]
        if not chosen:
            raise RuntimeError(f"--scenes names none of {', '.join(names)}; choose other rows with --only")
        return {name: find_file(self.folder, name + (".gltf" if name in OBJECTS else ".glb")) for name in chosen}

    def lighting(self, scene: Path) -> list[str]:
        if scene.stem not in SKIES:
            return []
        sky, options = SKIES[scene.stem]
        return [f"--env={find_file(self.folder, sky)}", *options]

    def call(self, *words: object, may_differ: bool = False) -> Report:
        """Returns the command's JSON, and under "process" its costs as seen from outside.

        With `may_differ`, the status of 1 that `compare` gives two different images is no failure.
        """
        command = [str(word) for word in (self.program, *words, "--json", "--quiet")]
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            with subprocess.Popen(command, stdout=output, stderr=errors) as process:
                _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            output.seek(0)
            errors.seek(0)
            if os.waitstatus_to_exitcode(status) not in (0, int(may_differ)):
                raise RuntimeError(
                    errors.read().strip() or f"the program ended with {os.waitstatus_to_exitcode(status)}"
                )
            report: Report = json.load(output)
        # Linux counts the parent's peak until the child's exec, so a small figure may be this script's own.
        costs = {"seconds": seconds, "cpu_seconds": usage.ru_utime + usage.ru_stime, "bytes": usage.ru_maxrss * 1024}
        return report | {"process": costs}

    def render(self, scene: Path, *options: str, output: Path | None = None) -> Report:
        output = output or self.scratch / "out.exr"
        return self.call(
            "render", scene, "-o", output, *IMAGE, *self.lighting(scene), "--profile=none", *options, *self.options
        )

    def export(self, scene: Path) -> Path:
        """Returns the scene as Mitsuba's XML."""
        options = [*IMAGE, *self.lighting(scene), *self.options]
        return Path(self.call("export", scene, "--to", "mitsuba", self.scratch / scene.stem, *options)["file"])

    def measure(self, scene: Path, *options: str) -> Report:
        """The report of the throughput run of median speed. Rows that ask for the same run share it."""
        key = (str(scene), *options)
        if key not in self.measured:
            reports = [self.render(scene, *THROUGHPUT, *options) for _ in range(self.repeats)]
            self.measured[key] = sorted(reports, key=lambda report: report["mrays_per_s"])[len(reports) // 2]
        return self.measured[key]

    def measure_all(self, runs: Sequence[Run]) -> list[Report]:
        """As measure(), one run at a time, after tiny renders have compiled all their kernels side by side."""

        def compile_kernel(run: Run) -> None:
            scene, options = run
            quick = ["--size=16x16", "--spp=1", "--builder=sah", "--specialize=on"]
            self.render(scene, *options, *quick, output=self.scratch / f"{runs.index(run)}.exr")

        missing = [run for run in runs if (str(run[0]), *run[1]) not in self.measured]
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            list(threads.map(compile_kernel, [run for run in missing if "--specialize=off" not in run[1]]))
        return [self.measure(scene, *options) for scene, options in runs]


def find_file(folder: Path, pattern: str) -> Path:
    for file in sorted(folder.rglob(pattern)):
        return file
    raise RuntimeError(f"{folder} holds no {pattern}")


def require_same_pixels(name: str, reports: Sequence[Report]) -> None:
    if len({report["pixel_hash"] for report in reports}) > 1:
        raise RuntimeError(f"{name}: runs that differ only in their launch or tree gave other pixels")


def speeds_of(reports: Sequence[Report]) -> list[float]:
    return [report["msamples_per_s"] for report in reports]


def ratios(above: Sequence[float], below: Sequence[float]) -> list[float]:
    return [a / b for a, b in zip(above, below, strict=True)]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.4g}"


def print_cells(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = [heads, ["---", *["--:"] * (len(heads) - 1)], *rows]
    print(f"\n{title}\n", *(f"| {' | '.join(cells)} |" for cells in lines), sep="\n", flush=True)


def print_table(title: str, names: Sequence[str], rows: Mapping[str, Sequence[float] | Sequence[str]]) -> None:
    """A column for each name, and one for the geometric mean of each row of numbers."""
    lines = []
    for label, values in rows.items():
        numbers = [value for value in values if not isinstance(value, str)]
        cells = map(figure, [*numbers, statistics.geometric_mean(numbers)]) if numbers else map(str, [*values, ""])
        lines.append([label, *cells])
    print_cells(title, ["", *names, "Geometric mean"], lines)
