"""The row against Blender's Cycles: samples a second, and the time to the same relMSE."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from tools.benchmark.noise import noise_of
from tools.benchmark.runner import BOUNCES, SCENES, Result, Runner, print_table, ratios, speeds_of

# Cycles's rate comes from the difference between the two, which leaves out its fixed costs.
SAMPLES = (64, 160)
REFERENCE_SAMPLES = 256
WORKER = Path(__file__).with_name("cycles_worker.py")


@dataclass(frozen=True)
class Score:
    settings: str
    msamples_per_s: float
    our_error_over_theirs: float
    brightness: float  # over warpath's


def has_bpy(python: Path) -> bool:
    script = "import importlib.util, sys; sys.exit(importlib.util.find_spec('bpy') is None)"
    return python.is_file() and subprocess.run([python, "-c", script], check=False).returncode == 0


def score_cycles(runner: Runner, python: Path, scene: Path) -> list[Score]:
    folder = runner.scratch / f"{scene.stem}-cycles"
    folder.mkdir()
    ours = [folder / f"warpath-{seed}.exr" for seed in range(3)]
    for seed, samples in enumerate((REFERENCE_SAMPLES, SAMPLES[0], SAMPLES[0])):
        report = runner.render(scene, f"--spp={samples}", f"--seed={seed}", output=ours[seed])
    task = {
        "scene": str(scene.resolve()),
        "exported": str(runner.export(scene)),
        "size": [report["width"], report["height"]],
        "bounces": BOUNCES,
        "samples": SAMPLES,
        "devices": ["CPU"] if report["device"] == "cpu" else ["CUDA", "OPTIX"],
        "convert": [str(file) for file in ours],
    }
    (folder / "task.json").write_text(json.dumps(task))
    done = subprocess.run([python, "-P", WORKER, folder / "task.json"], capture_output=True, text=True, check=False)
    if not (folder / "cycles.json").exists():
        raise RuntimeError(f"Cycles failed on {scene.stem}: {done.stderr.strip()[-500:]}")
    theirs = json.loads((folder / "cycles.json").read_text())

    reference, our_first, our_second = (np.load(file.with_suffix(".npy")) for file in ours)
    our_error = noise_of(our_first, our_second, reference).trimmed
    scores = []
    for run in theirs["runs"]:
        first, second = (np.load(file) for file in run["images"])
        brightness = float(np.mean([first, second], dtype=np.float64) / reference.mean())
        scores.append(
            Score(
                f"{theirs['version']}, {run['device']}, light tree {'on' if run['light_tree'] else 'off'}",
                report["width"] * report["height"] / run["seconds_a_sample"] / 1e6,
                our_error / noise_of(first / brightness, second / brightness, reference).trimmed,
                brightness,
            )
        )
    if not scores:
        raise RuntimeError("Cycles finds no GPU")
    return scores


def measure_cycles(runner: Runner, python: Path) -> list[Result]:
    scenes = runner.scenes(SCENES)
    reports = runner.measure_all([(scene, []) for scene in scenes.values()])
    scores = [score_cycles(runner, python, scene) for scene in scenes.values()]

    # Each line takes the settings that suit Cycles best, for each scene.
    fastest = [max(each.msamples_per_s for each in row) for row in scores]
    best = [max(row, key=lambda each: each.msamples_per_s * each.our_error_over_theirs) for row in scores]
    faster = ratios(speeds_of(reports), fastest)
    # The errors are those of the default sampling, whose samples take longer.
    default = ["--guiding=auto", "--roulette=auto", f"--spp={SAMPLES[0]}"]
    timed = runner.measure_all([(scene, default) for scene in scenes.values()])
    rates = [each["samples"] / (each["seconds"]["pilot"] + each["seconds"]["render"]) / 1e6 for each in timed]
    sooner = ratios(rates, [each.msamples_per_s * each.our_error_over_theirs for each in best])
    rows = {
        "warpath, Msamples/s": speeds_of(reports),
        "Cycles, Msamples/s": fastest,
        "Times as many samples": faster,
        f"warpath's relMSE over Cycles's, at {SAMPLES[0]} spp": [each.our_error_over_theirs for each in best],
        "Times sooner to the same relMSE": sooner,
        "Cycles's mean radiance over warpath's": [each.brightness for each in best],
    }
    settings = {"Cycles's settings": [each.settings for each in best]}
    print_table(f"Against Cycles, on {reports[0]['device']}", list(scenes), {**rows, **settings})
    return [
        Result("Samples a second, over Cycles's", f"{geometric_mean(faster):.2f} x"),
        Result("Sooner than Cycles to the same relMSE", f"{geometric_mean(sooner):.2f} x"),
    ]
