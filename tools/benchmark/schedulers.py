"""The rows that compare the default launch with others: the tuned wavefront, and the best point of a sweep."""

from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean

from tools.benchmark.runner import (
    IMAGE,
    PLAIN_SAMPLING,
    SCENES,
    Report,
    Result,
    Runner,
    print_table,
    ratios,
    require_same_pixels,
    speeds_of,
)

# A wavefront drains at the end of each slice, so it needs a long render and many paths in flight.
LONG_RENDER = "--spp=128"
FIRST_PATHS = 1 << 24
LEAST_GAIN = 1.003  # less is noise

# The second sweep starts from the best point of the first.
WAVEFRONT_SWEEPS = [
    {"registers": "56,64,72", "shade-registers": "64,80,96,128", "shade-block": "128,256,512"},
    {"refill": "14,18,24,28", "leaf": "8,12,16", "triangle": "6,10"},
]


def bracket(speed_at: Callable[[int], float], first: int) -> int:
    """Doubles or halves the count while that is faster, so that the best lies between two that were tried."""
    best = first
    for factor in (2, 0.5):
        while speed_at(int(best * factor)) > LEAST_GAIN * speed_at(best):
            best = int(best * factor)
        if best != first:
            break
    return best


def sweep_wavefront(runner: Runner, scene: Path) -> list[str]:
    """The options that give the wavefront its fastest kernels and thresholds."""
    trials = [*IMAGE, *runner.lighting(scene), *PLAIN_SAMPLING, "--spp=8", "--builder=sbvh"]
    chosen: list[str] = []
    for axes in WAVEFRONT_SWEEPS:
        values = [f"--{axis}={values}" for axis, values in axes.items()]
        sweep = runner.call("sweep", scene, "--scheduler=wavefront", *chosen, *values, *trials, *runner.options)
        # On the CPU, no point of the first sweep can launch. The command has the caps, not the registers used.
        if best := sweep["best_by_scheduler"]["wavefront"]:
            words = best["command"].split()
            chosen += [f"--{axis}={words[words.index(f'--{axis}') + 1]}" for axis in axes]
    return chosen


def best_wavefront(runner: Runner, scene: Path) -> tuple[Report, str]:
    """Its report, and the options that it ran with."""
    options = [] if runner.quick else sweep_wavefront(runner, scene)
    refusals: dict[int, str] = {}

    def measure(paths: int) -> Report:
        return runner.measure(scene, LONG_RENDER, "--scheduler=wavefront", *options, f"--paths={paths}")

    def speed_at(paths: int) -> float:
        try:
            return 0 if paths in refusals else float(measure(paths)["msamples_per_s"])
        except RuntimeError as error:  # more paths than the program or the device's memory allows
            refusals[paths] = str(error)
            return 0

    paths = FIRST_PATHS if runner.quick else bracket(speed_at, FIRST_PATHS)
    limit = " (twice as many are refused)" if 2 * paths in refusals else ""
    return measure(paths), f"`{' '.join([*options, f'--paths={paths}'])}`{limit}"


def measure_schedulers(runner: Runner) -> list[Result]:
    scenes = runner.scenes(SCENES)
    launches = {"The default": [LONG_RENDER], "`persistent`": [LONG_RENDER, "--scheduler=persistent"]}
    reports = {
        label: runner.measure_all([(scene, options) for scene in scenes.values()])
        for label, options in launches.items()
    }
    waves = [best_wavefront(runner, scene) for scene in scenes.values()]
    reports["`wavefront`"] = [report for report, _ in waves]
    for name, *runs in zip(scenes, *reports.values(), strict=True):
        require_same_pixels(name, runs)

    speeds = {label: speeds_of(runs) for label, runs in reports.items()}
    lead = ratios(speeds["The default"], speeds["`wavefront`"])
    print_table(
        f"The schedulers on {waves[0][0]['device']}, in Msamples/s",
        list(scenes),
        {**speeds, "The default over `wavefront`": lead, "The wavefront's options": [text for _, text in waves]},
    )
    kind = "untuned" if runner.quick else "tuned"
    return [Result(f"The default over the {kind} wavefront", f"{geometric_mean(lead):.2f} x")]


def measure_sweep(runner: Runner) -> list[Result]:
    scenes = runner.scenes(SCENES)
    limit = ["--time-limit=12"] if runner.quick else []
    sweeps = [
        runner.call("sweep", scene, *IMAGE, *PLAIN_SAMPLING, *runner.lighting(scene), *limit, *runner.options)
        for scene in scenes.values()
    ]
    default, best = (speeds_of([sweep[point] for sweep in sweeps]) for point in ("default", "best"))
    shares = ratios(default, best)
    rows = {
        "The default, Msamples/s": default,
        "The best point, Msamples/s": best,
        "The default over the best": shares,
        "Seconds, start to exit": [sweep["process"]["seconds"] for sweep in sweeps],
    }
    options = [f"`{sweep['best']['command'].partition('--profile none')[2].strip()}`" for sweep in sweeps]
    print_table(f"Guided sweeps on {sweeps[0]['device']}", list(scenes), {**rows, "The best point": options})
    return [Result("The default, of the sweep's best point", f"{geometric_mean(shares):.0%}")]
