"""The rows against Mitsuba 3: samples a second, and the time to the same relMSE."""

import itertools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from tools.benchmark import media_scenes, mitsuba_worker
from tools.benchmark.mitsuba_worker import Setup, Timing
from tools.benchmark.noise import Noise, Pixels, noise_of, samples_to_reach
from tools.benchmark.runner import PLAIN_SAMPLING, SCENES, Result, Runner, print_table, ratios

SAMPLES = 16  # a pixel in one launch, which at 1080p is 33 million threads
OUR_SAMPLES = (SAMPLES // 4, SAMPLES)
REFERENCE_SAMPLES = 8 * SAMPLES
SAMPLERS = ("independent", "ldsampler")
ROULETTE_DEPTHS = (3, 5)  # warpath's, and Mitsuba's default
SEEDS = (1, 2)


@dataclass(frozen=True)
class Ours:
    reference: Pixels
    noise: dict[int, Noise]  # by samples a pixel


@dataclass(frozen=True)
class Score:
    settings: str
    msamples_per_s: float
    noise: Noise
    brightness: float  # over warpath's
    samples_over_ours: float  # for the same trimmed error
    samples_over_ours_whole: float


def setups_for(runner: Runner, variant: str, integrator: str, scene: Path) -> list[Setup]:
    exported = runner.export(scene)
    settings = list(itertools.product(SAMPLERS, ROULETTE_DEPTHS))[: 1 if runner.quick else None]
    return [Setup(exported, variant, sampler, depth, SAMPLES, integrator) for sampler, depth in settings]


def measure_our_noise(runner: Runner, name: str, scene: Path) -> Ours:
    def pixels(samples: int, seed: int) -> Pixels:
        file = runner.scratch / f"{name}.exr"
        runner.render(scene, f"--spp={samples}", f"--seed={seed}", *PLAIN_SAMPLING, output=file)
        return mitsuba_worker.read_exr(file)

    reference = pixels(REFERENCE_SAMPLES, 0)
    return Ours(reference, {n: noise_of(pixels(n, SEEDS[0]), pixels(n, SEEDS[1]), reference) for n in OUR_SAMPLES})


def score(setup: Setup, first: Pixels, timed: Timing, ours: Ours) -> Score:
    height, width, _ = first.shape
    # Where Mitsuba's materials give a brighter image, its noise must not grow with it.
    brightness = float(np.nanmean([first, timed.pixels], dtype=np.float64) / ours.reference.mean())
    noise = noise_of(first / brightness, timed.pixels / brightness, ours.reference)
    return Score(
        f"`{setup.sampler}`, {setup.roulette_depth}",
        width * height * setup.samples / timed.seconds / 1e6,
        noise,
        brightness,
        setup.samples / samples_to_reach(noise.trimmed, {n: each.trimmed for n, each in ours.noise.items()}),
        setup.samples / samples_to_reach(noise.whole, {n: each.whole for n, each in ours.noise.items()}),
    )


def run_setups(
    runner: Runner, variant: str, integrator: str, scenes: dict[str, Path]
) -> tuple[list[Ours], list[list[Score]]]:
    """Whatever is not timed runs at once; then each setup has the device to itself."""
    with ExitStack() as stack, ThreadPoolExecutor(len(scenes)) as threads:
        setups = list(threads.map(lambda name: setups_for(runner, variant, integrator, scenes[name]), scenes))
        workers = {
            setup: stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
            for setup in itertools.chain(*setups)
        }
        warming = [worker.submit(mitsuba_worker.render, setup, SEEDS[0]) for setup, worker in workers.items()]
        ours = list(threads.map(lambda name: measure_our_noise(runner, name, scenes[name]), scenes))
        warm = {setup: future.result() for setup, future in zip(workers, warming, strict=True)}

        scores = []
        for row, our in zip(setups, ours, strict=True):
            scoring = []
            for setup in row:
                timings = (workers[setup].submit(mitsuba_worker.render, setup, SEEDS[1]) for _ in range(runner.repeats))
                timed = min((timing.result() for timing in timings), key=lambda timing: timing.seconds)
                scoring.append(threads.submit(score, setup, warm[setup].pixels, timed, our))
            scores.append(scoring)
        return ours, [[future.result() for future in row] for row in scores]


def race(runner: Runner, variant: str, integrator: str, scenes: dict[str, Path]) -> tuple[list[float], list[float]]:
    """For each scene, how many times as many samples warpath takes, and how many times sooner it has the same error."""
    ours, scores = run_setups(runner, variant, integrator, scenes)
    reports = runner.measure_all([(scene, []) for scene in scenes.values()])
    our_speeds = [report["msamples_per_s"] for report in reports]

    tried: dict[str, list[float]] = {}
    for same in zip(*scores, strict=True):
        tried[f"Msamples/s with {same[0].settings}"] = [each.msamples_per_s for each in same]
        tried[f"relMSE with {same[0].settings}"] = [each.noise.trimmed for each in same]
    tried["relMSE in warpath"] = [our.noise[SAMPLES].trimmed for our in ours]
    tried["Mitsuba's mean radiance over warpath's"] = [row[0].brightness for row in scores]
    print_table(f"Mitsuba's samplers and roulette depths, at {SAMPLES} spp", list(scenes), tried)

    # Each line takes the settings that suit Mitsuba best, for each scene.
    fastest = [max(each.msamples_per_s for each in row) for row in scores]
    trimmed = [max(each.msamples_per_s / each.samples_over_ours for each in row) for row in scores]
    whole = [max(each.msamples_per_s / each.samples_over_ours_whole for each in row) for row in scores]
    faster, sooner = ratios(our_speeds, fastest), ratios(our_speeds, trimmed)
    rows = {
        "warpath, Msamples/s": our_speeds,
        "Mitsuba, Msamples/s": fastest,
        "Times as many samples": faster,
        "Times sooner to the same relMSE": sooner,
        "The same, counting fireflies": ratios(our_speeds, whole),
    }
    print_table(f"Against Mitsuba's `{integrator}` in `{variant}`, on {reports[0]['device']}", list(scenes), rows)
    return faster, sooner


def measure_media(runner: Runner, variant: str) -> list[Result]:
    scenes = media_scenes.write_all(runner.scratch)
    deeper = replace(runner, options=[f"--max-bounces={media_scenes.BOUNCES}", *runner.options])
    _, sooner = race(deeper, variant, "volpath", scenes)
    return [
        Result(f"Sooner than Mitsuba's `volpath` to the same relMSE, in `{name}`", f"{times:.2f} x")
        for name, times in zip(scenes, sooner, strict=True)
    ]


def measure_mitsuba(runner: Runner, variant: str) -> list[Result]:
    faster, sooner = race(runner, variant, "path", runner.scenes(SCENES))
    return [
        Result("Samples a second, over Mitsuba's", f"{geometric_mean(faster):.2f} x"),
        Result("Sooner than Mitsuba to the same relMSE", f"{geometric_mean(sooner):.2f} x"),
    ]
