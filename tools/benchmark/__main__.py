"""Prints the tables of docs/performance.md. Other options go to `warpath render`."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.benchmark.clay import VIEWS, write_clay

SCENES = ["sponza", "conference", "sibenik", "staircase", "modern-hall", "dragon"]
WORKLOAD = ["--size=1920x1080", "--spp=32", "--max-bounces=8", "--filter=box", "--builder=sbvh", "--benchmark"]
WORKLOAD += ["--profile=none"]

Report = dict[str, Any]


@dataclass(frozen=True)
class Runner:
    program: Path
    options: list[str]
    repeats: int
    scratch: Path

    def measure(self, scene: Path, options: list[str]) -> Report:
        """Returns the report of the run of median speed."""
        output = self.scratch / "out.exr"
        command = [self.program, "render", scene, "-o", output, "--json", *WORKLOAD, *options, *self.options]
        reports: list[Report] = []
        for _ in range(self.repeats):
            done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
            if done.returncode != 0:
                sys.exit(done.stderr.strip())
            reports.append(json.loads(done.stdout))
        return sorted(reports, key=lambda report: report["mrays_per_s"])[len(reports) // 2]


def find_scene(folder: Path, name: str) -> Path:
    return next(folder.rglob(f"{name}.glb"), None) or sys.exit(f"{folder} holds no {name}.glb")


def print_table(names: list[str], rows: dict[str, list[float]]) -> None:
    print("\n| |", " | ".join([*names, "Geometric mean"]), "|\n| --- |" + " --: |" * (len(names) + 1))
    for label, values in rows.items():
        cells = [f"{v:,.0f}" if v >= 100 else f"{v:#.4g}" for v in [*values, statistics.geometric_mean(values)]]
        print(f"| {label} |", " | ".join(cells), "|", flush=True)


def measure_clay(runner: Runner, folder: Path) -> None:
    tuned, classic = [], []
    for name, view in VIEWS.items():
        scene = runner.scratch / f"{name}-clay.glb"
        write_clay(find_scene(folder, name), view, scene)
        tuned.append(runner.measure(scene, view.options()))
        classic.append(runner.measure(scene, [*view.options(), "--classic"]))
        if tuned[-1]["pixel_hash"] != classic[-1]["pixel_hash"]:
            sys.exit(f"{name}: --classic gave other pixels")
    print(f"The clay workload on {tuned[0]['device']}")
    rows = {
        "Mrays/s": [report["mrays_per_s"] for report in tuned],
        "Mrays/s with `--classic`": [report["mrays_per_s"] for report in classic],
        "Rays a sample": [report["rays"] / report["samples"] for report in tuned],
        "Mean radiance": [report["mean_radiance"] for report in tuned],
        "Bytes a triangle": [report["geometry_bytes"] / report["triangles"] for report in tuned],
    }
    print_table(list(VIEWS), rows)


def measure_real(runner: Runner, folder: Path) -> None:
    reports = [runner.measure(find_scene(folder, name), []) for name in SCENES]
    print(f"\nThe scenes as they are, on {reports[0]['device']}")
    rows = {
        "Msamples/s": [report["msamples_per_s"] for report in reports],
        "Mrays/s": [report["mrays_per_s"] for report in reports],
        "Bytes a triangle": [report["geometry_bytes"] / report["triangles"] for report in reports],
    }
    print_table(SCENES, rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark", description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path, help="holds sponza.glb and the others, at any depth")
    parser.add_argument("--program", type=Path, default=Path("build/warpath"))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=["clay", "real"])
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(arguments.program.resolve(), options, arguments.repeats, Path(scratch))
        if arguments.only != "real":
            measure_clay(runner, arguments.folder)
        if arguments.only != "clay":
            measure_real(runner, arguments.folder)


if __name__ == "__main__":
    main()
