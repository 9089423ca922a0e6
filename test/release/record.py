"""Writes stored/ with a released program: python test/release/record.py PROGRAM. See README.md before running it."""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

from cases import MID_SAMPLE, RENDERS, REPORTS, STORED, SWEEP, Workspace, key_paths

# What each command needs besides its options.
OPERANDS = {
    "render": "a.gltf",
    "sweep": "a.gltf",
    "bench": "a.gltf",
    "export": "a.gltf out",
    "compare": "a.exr b.exr",
    "merge": "a.exr",
    "tonemap": "a.exr",
    "info": "a.gltf",
    "devices": "",
}

# The options that --help does not list.
HIDDEN = {
    "sweep": "--benchmark;--profile none",
    "export": "-o a.exr;--output a.exr;--exposure 1;--tonemap aces;--time-limit 1;--noise-target 1;"
    "--checkpoint-every 1;--shard 0/2;--reference a.exr;--profile none;--resume;--benchmark;--mpi;--denoise",
}

# Values for the placeholders of --help. A word that is not here stands for itself.
EXAMPLES = {
    **dict.fromkeys(["N", "X", "S", "H", "R", "D", "DEG", "EV", "INDEX"], "1"),
    **dict.fromkeys(["X,Y,Z", "R,G,B"], "1,2,3"),
    **{"WxH": "8x6", "X,Y,W,H": "0,0,2,2", "AZ,EL": "10,20", "I/N": "0/2", "BYTES": "1.5GB", "cuda:N": "cuda:0"},
    "METRIC=X": "rmse=1",
}


def list_options(workspace: Workspace, command: str) -> list[str]:
    """Each option with an example of each kind of value, as in "--filter box"."""
    options = HIDDEN[command].split(";") if command in HIDDEN else []
    of_the_program = {"--help", "--version", "--config"}
    pattern = r"^ {2,10}(?:(-\w), +)?(--[\w-]+)(?: (\S+))?"
    for short, long, shape in re.findall(pattern, workspace.run(f"{command} --help").stdout, re.MULTILINE):
        values = [EXAMPLES.get(word, word) for word in shape.strip("[]").split("|")]
        options += [
            f"{name} {value}".strip()
            for name in (short, long)
            if name and long not in of_the_program
            for value in values
        ]
    return options


def store_mid_sample(workspace: Workspace) -> None:
    for _ in range(100):
        samples = workspace.report(f"render {MID_SAMPLE} --time-limit 0.001 -o mid-sample.exr")["spp"]
        if samples != int(samples):
            return
    sys.exit("no render stopped in the middle of a sample")


def record(workspace: Workspace) -> None:
    hashes = {}
    for name, line in RENDERS.items():
        workspace.report(f"render {line} --shard 0/2 -o {name}.exr")
        hashes[name] = workspace.report(f"render {line} -o whole.exr")["pixel_hash"]
    workspace.report(f"render {RENDERS['emitter']} --shard 1/2 -o emitter-rest.exr")
    workspace.report(f"render {RENDERS['emitter']} -o finished.exr")
    store_mid_sample(workspace)
    hashes["mid-sample"] = workspace.report(f"render {MID_SAMPLE} -o whole.exr")["pixel_hash"]
    workspace.report(f"{SWEEP} -o sweep.json -o sweep.csv --save profile.json")

    images = [f"{name}.exr" for name in [*hashes, "emitter-rest", "finished"]]
    for name in [*images, "sweep.json", "sweep.csv", "profile.json"]:
        shutil.copy(workspace.folder / name, STORED)
    recorded = {
        "pixel_hashes": hashes,
        "stored_pixel_hashes": {name: workspace.report(f"info {name}")["pixel_hash"] for name in images},
        "options": {f"{name} {operands}": list_options(workspace, name) for name, operands in OPERANDS.items()},
        "keys": {line: sorted(key_paths(workspace.report(line))) for line in REPORTS},
    }
    (STORED / "recorded.json").write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        record(Workspace(Path(sys.argv[1]), Path(folder)))
