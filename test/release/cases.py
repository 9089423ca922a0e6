"""The command lines that record.py runs with the release, and compatibility_test.py with today's program."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
STORED = HERE / "stored"

# Each is stored as NAME.exr, the first half of its samples. recorded.json has the whole render's pixel hash.
RENDERS = {
    "emitter": "emitter.gltf --size 8x6 --spp 4",
    "back-face": "back-face.gltf --size 9x6 --spp 4",
    "materials": "materials.gltf --size 7x5 --spp 4 --seed 7 --filter gaussian --aperture 0.05 --clamp 10",
    "layers": "materials.gltf --size 5x3 --spp 4 --aov albedo,normal,depth,position --transparent --camera 1",
    "crop": "bare.obj --size 16x12 --crop 5,3,7,6 --spp 4 --env sky.pfm --env-rotate 30 --ground --up-axis z",
    "bare": "bare.obj --size 8x8 --spp 4",
    "polygons": "polygons.obj --size 13x7 --spp 4 --eye 0,1.5,4 --target 0,0.7,0",
    "text-ply": "text.ply --size 7x7 --spp 4",
    "binary-ply": "binary.ply --size 7x7 --spp 4",
    "text-stl": "text.stl --size 7x7 --spp 4",
    "binary-stl": "binary.stl --size 7x7 --spp 4",
}

# Stored as mid-sample.exr, which a time limit stopped when only some pixels had their last sample.
MID_SAMPLE = "emitter.gltf --size 13x7 --spp 256"

# The release read each of these files in scenes/ as the options beside it. Only the first is strict TOML.
CONFIGS = {
    "strict.toml": "--size 5x4 --spp 3 --seed 7 --camera front --aov albedo,depth --env 1,0.5,0 --transparent",
    "loose.toml": "--size 5x4 --spp 2 --seed 18446744073709551615 --eye 0,1,4.5 --target 0,.5,0 --env sky.pfm "
    "--single-scatter --filter gaussian --max-bounces 10 --env-scale 2",
}

SWEEP = "sweep emitter.gltf --size 8x6 --spp 1 --device cpu --threads 1 --bvh bvh2,bvh4"

# Their --json output together has every key that needs neither a GPU nor MPI. They run in order, in one folder.
REPORTS = [
    "render emitter.gltf --size 16x16 --spp 64 --noise-target 0.001 -o a.exr -o a.png --device cpu,cpu",
    "render emitter.gltf --size 16x16 --spp 64 --seed 1 -o b.exr",
    "render materials.gltf --size 4x4 --spp 1 --cameras all -o view.png",
    "render bare.obj --size 4x4 --spp 1 --turntable 2 -o turn.exr",
    "compare a.exr b.exr",
    "merge emitter.exr -o merged.exr",
    "tonemap a.exr -o b.png",
    "info materials.gltf",
    "info back-face.gltf",
    "info crop.exr",
    "export emitter.gltf exported --to mitsuba",
    "bench emitter.gltf --size 4x4 --spp 1 --repeats 3",
    "devices",
    SWEEP,
]


class Workspace:
    """A folder with copies of the scenes and the stored files, in which a program runs without a GPU."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program.resolve()
        self.folder = folder
        for source in (HERE / "scenes", STORED):
            shutil.copytree(source, folder, dirs_exist_ok=True)

    def run(self, line: str) -> subprocess.CompletedProcess[str]:
        home = str(self.folder)
        environment = os.environ | {"HOME": home, "XDG_CONFIG_HOME": home, "CUDA_VISIBLE_DEVICES": ""}
        return subprocess.run(
            ["warpath", *line.split()],
            executable=self.program,
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )

    def report(self, line: str) -> dict[str, Any]:
        outcome = self.run(line + " --json")
        if outcome.returncode != 0:
            raise AssertionError(f"warpath {line}: status {outcome.returncode}: {outcome.stderr}")
        return dict(json.loads(outcome.stdout))


def key_paths(value: object, prefix: str = "") -> set[str]:
    """Every key of a JSON value, as in "seconds.load". The elements of an array share its path."""
    if isinstance(value, list):
        return {path for element in value for path in key_paths(element, prefix)}
    if isinstance(value, dict):
        return {path for key in value for path in {prefix + key} | key_paths(value[key], f"{prefix}{key}.")}
    return set()
