"""Prints the tables of docs/performance.md. Other options, given as --name=value, go to the program."""

import argparse
import importlib.util
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from tools.benchmark import (
    against_cycles,
    datasets,
    feature_cost,
    large,
    latency,
    motion,
    python_calls,
    sampling,
    schedulers,
    throughput,
    viewer,
)
from tools.benchmark.runner import ALL_SCENES, Result, Runner, print_cells

SPEED_ROWS = ["clay", "real", "features", "schedulers", "sweep", "mitsuba", "cycles", "builder", "start", "views"]
SPEED_ROWS += ["python", "dataset", "viewer", "noise", "window", "media", "motion"]
LARGE_ROWS = ["unique", "instanced", "poster", "many"]
NO_MITSUBA = "this Python has no Mitsuba; see docs/peers.md"
NO_CYCLES = "this Python has no bpy; give --cycles-python, see docs/performance.md"


def names_among(known: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        if unknown := [name for name in text.split(",") if name not in known]:
            raise argparse.ArgumentTypeError(f"{unknown[0]!r} is none of {', '.join(known)}")
        return text.split(",")

    return parse


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def counts(text: str) -> list[int]:
    return [count(word) for word in text.split(",")]


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("folder", type=Path, nargs="?", help="holds sponza.glb and the others, at any depth")
    add("--program", type=Path, default=Path("build/warpath"))
    rows = parser.add_mutually_exclusive_group()
    all_rows = SPEED_ROWS + LARGE_ROWS
    rows.add_argument("--only", type=names_among(all_rows), metavar="ROW,...", help=", ".join(all_rows))
    rows.add_argument("--large", dest="only", action="store_const", const=LARGE_ROWS, help="the last four rows")
    add("--scenes", type=names_among(ALL_SCENES), default=ALL_SCENES, metavar="NAME,...", help="leave out the others")
    add("--repeats", type=count, default=1, help="take the median of this many throughput runs (1)")
    add(
        "--quick",
        action="store_true",
        help="tune neither the wavefront nor Mitsuba, shorten sweeps, and leave out --classic and the larger builds",
    )
    add("--seeds", type=count, default=63, help="of the dining room in the `noise` row; at least 3 (%(default)s)")
    add("--variant", default="cuda_ad_rgb", help="Mitsuba's (cuda_ad_rgb)")
    add("--cycles-python", type=Path, default=Path(sys.executable), metavar="FILE", help="a Python that has bpy")
    add("--triangles", type=counts, default="10000000,100000000", metavar="N,...", help="of `unique` (%(default)s)")
    add("--builders", default="gpu,sah,sbvh", metavar="NAME,...", help="of `unique` (%(default)s)")
    arguments, options = parser.parse_known_args()
    if arguments.folder is None and set(arguments.only or SPEED_ROWS) & (set(SPEED_ROWS) - {"media"}):
        parser.error("these rows need the folder of the scenes")
    if not arguments.program.is_file():
        parser.error(f"there is no {arguments.program}; build it, or give --program")
    if {"mitsuba", "media"} & set(arguments.only or []) and importlib.util.find_spec("mitsuba") is None:
        parser.error(NO_MITSUBA)
    if "cycles" in (arguments.only or []) and not against_cycles.has_bpy(arguments.cycles_python):
        parser.error(NO_CYCLES)
    if "python" in (arguments.only or []) and not python_calls.can_run():
        parser.error(python_calls.NO_PACKAGES)
    return arguments, options


def measure_mitsuba(runner: Runner, variant: str, *, media: bool = False) -> list[Result]:
    if importlib.util.find_spec("mitsuba") is None:
        return [Result("Against Mitsuba", f"not measured: {NO_MITSUBA}")]
    from tools.benchmark import against_mitsuba

    return (against_mitsuba.measure_media if media else against_mitsuba.measure_mitsuba)(runner, variant)


def measure_cycles(runner: Runner, python: Path) -> list[Result]:
    if not against_cycles.has_bpy(python):
        return [Result("Against Cycles", f"not measured: {NO_CYCLES}")]
    return against_cycles.measure_cycles(runner, python)


def main() -> None:
    arguments, options = parse_arguments()
    rows: dict[str, Callable[[Runner], list[Result]]] = {
        "clay": throughput.measure_clay,
        "real": throughput.measure_real,
        "features": feature_cost.measure_feature_cost,
        "schedulers": schedulers.measure_schedulers,
        "sweep": schedulers.measure_sweep,
        "mitsuba": lambda runner: measure_mitsuba(runner, arguments.variant),
        "media": lambda runner: measure_mitsuba(runner, arguments.variant, media=True),
        "cycles": lambda runner: measure_cycles(runner, arguments.cycles_python),
        "builder": latency.measure_builder,
        "start": latency.measure_start,
        "views": latency.measure_views,
        "python": python_calls.measure_python,
        "dataset": datasets.measure_rate,
        "viewer": viewer.measure_viewer,
        "noise": lambda runner: sampling.measure_noise(runner, max(arguments.seeds, 3)),
        "window": sampling.measure_window,
        "motion": motion.measure_motion,
        "unique": lambda runner: large.measure_unique(runner, arguments.triangles, arguments.builders.split(",")),
        "instanced": large.measure_instanced,
        "poster": large.measure_poster,
        "many": datasets.measure_memory,
    }
    results, failed = [], []
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(
            program=arguments.program.resolve(),
            folder=arguments.folder or Path(),
            chosen_scenes=arguments.scenes,
            options=options,
            repeats=arguments.repeats,
            quick=arguments.quick,
            scratch=Path(scratch),
        )
        for row in arguments.only or SPEED_ROWS:
            start = time.perf_counter()
            try:
                results += rows[row](runner)
            except RuntimeError as error:
                failed.append(row)
                print(f"{row}: {error}", file=sys.stderr)
            print(f"{row} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    print_cells("In all", ["", "Measured"], [[each.what, each.measured] for each in results])
    if failed:
        sys.exit(f"these rows failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
