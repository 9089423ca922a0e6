"""The rows that time the default launch: on clay, and on the scenes as they are."""

from statistics import geometric_mean

from tools.benchmark.clay import VIEWS, write_clay
from tools.benchmark.runner import (
    SCENES,
    Report,
    Result,
    Runner,
    figure,
    print_table,
    require_same_pixels,
    speeds_of,
)


def bytes_a_triangle(reports: list[Report]) -> list[float]:
    return [report["geometry_bytes"] / report["triangles"] for report in reports]


def measure_clay(runner: Runner) -> list[Result]:
    scenes = runner.scenes(list(VIEWS))
    runs = [
        (write_clay(source, VIEWS[name], runner.scratch / f"{name}-clay.glb"), VIEWS[name].options())
        for name, source in scenes.items()
    ]
    tuned = runner.measure_all(runs)
    rows = {"Mrays/s": [report["mrays_per_s"] for report in tuned]}
    if not runner.quick:
        classic = runner.measure_all([(scene, [*options, "--classic"]) for scene, options in runs])
        for name, *reports in zip(scenes, tuned, classic, strict=True):
            require_same_pixels(name, reports)
        rows["Mrays/s with `--classic`"] = [report["mrays_per_s"] for report in classic]
    rows |= {
        "Rays a sample": [report["rays"] / report["samples"] for report in tuned],
        "Mean radiance": [report["mean_radiance"] for report in tuned],
        "Bytes a triangle": bytes_a_triangle(tuned),
    }
    print_table(f"The clay workload on {tuned[0]['device']}", list(scenes), rows)
    return [Result("Clay workload, Mrays/s", figure(geometric_mean(rows["Mrays/s"])))]


def measure_real(runner: Runner) -> list[Result]:
    scenes = runner.scenes(SCENES)
    reports = runner.measure_all([(scene, []) for scene in scenes.values()])
    precompiled = runner.measure_all([(scene, ["--specialize=off"]) for scene in scenes.values()])
    for name, *runs in zip(scenes, reports, precompiled, strict=True):
        require_same_pixels(name, runs)
    rows = {
        "Msamples/s": speeds_of(reports),
        "The same without NVRTC": speeds_of(precompiled),
        "Mrays/s": [report["mrays_per_s"] for report in reports],
        "Bytes a triangle": bytes_a_triangle(reports),
    }
    kernels = [
        f"`{report['scheduler']}`, {'specialised' if report['launch']['specialized'] else 'precompiled'}"
        for report in reports
    ]
    print_table(f"The scenes as they are, on {reports[0]['device']}", list(scenes), {**rows, "Kernel": kernels})
    return [
        Result("The scenes as they are, Msamples/s", figure(geometric_mean(speeds_of(reports)))),
        Result("The same without NVRTC", figure(geometric_mean(speeds_of(precompiled)))),
        Result("Geometry on the device, most bytes a triangle", f"{max(rows['Bytes a triangle']):.0f}"),
    ]
