"""The rows that measure the time around tracing: the GPU's builder, a whole process, and many small views."""

from statistics import geometric_mean, mean, median

from tools.benchmark.rings import write_unique
from tools.benchmark.runner import (
    OBJECTS,
    SCENES,
    Result,
    Runner,
    figure,
    print_cells,
    print_table,
    ratios,
    require_same_pixels,
)

BUILT_TRIANGLES = (1_000_000, 4_000_000, 16_000_000)
STARTS = 5
TURNTABLE = ["--turntable=24", "--size=512x512", "--spp=64", "--transparent", "--profile=none"]


def measure_build_rate(runner: Runner) -> Result:
    rates, with_upload = [], []
    sizes = BUILT_TRIANGLES[: 1 if runner.quick else None]
    for triangles in sizes:
        scene = write_unique(runner.scratch, triangles)
        report = runner.call("bench", scene, "--builder=gpu", "--bvh=bvh4", "--size=64x64", "--spp=1", *runner.options)
        build = report["builds"][0]
        rates.append(build["mtris_per_s"])
        with_upload.append(report["triangles"] / (build["seconds"] + build["upload_seconds"]) / 1e6)
    rows = {"Mtris/s, from triangles on the device": rates, "Mtris/s, with their upload": with_upload}
    print_table("The GPU's builder, on generated scenes", [f"{size:,} triangles" for size in sizes], rows)
    return Result("GPU builder, least Mtris/s from triangles on the device", figure(min(rates)))


def measure_tree_speed(runner: Runner) -> Result:
    scenes = runner.scenes(SCENES)
    runner.measure_all([(scene, []) for scene in scenes.values()])
    quick, best = [], []
    for name, scene in scenes.items():
        reports = [runner.measure(scene, "--builder=gpu"), runner.measure(scene)]
        require_same_pixels(name, reports)
        quick.append(reports[0]["msamples_per_s"])
        best.append(reports[1]["msamples_per_s"])
    shares = ratios(quick, best)
    rows = {"`gpu`, Msamples/s": quick, "`sbvh`, Msamples/s": best, "`gpu` over `sbvh`": shares}
    print_table("Rendering with each builder's trees", list(scenes), rows)
    return Result("Speed on the GPU builder's trees, of SBVH's", f"{geometric_mean(shares):.0%}")


def measure_builder(runner: Runner) -> list[Result]:
    return [measure_build_rate(runner), measure_tree_speed(runner)]


def measure_start(runner: Runner) -> list[Result]:
    scene = runner.scenes(["sponza"])["sponza"]
    reports = [runner.render(scene, "--spp=64") for _ in range(STARTS)]
    steps = list(reports[0]["seconds"])
    rows = [
        [str(run), *(f"{seconds:.3f}" for seconds in [report["process"]["seconds"], *report["seconds"].values()])]
        for run, report in enumerate(reports, 1)
    ]
    print_cells(f"Sponza at 64 spp on {reports[0]['device']}, in seconds", ["Run", "Start to exit", *steps], rows)
    seconds = median(report["process"]["seconds"] for report in reports)
    return [Result("Process start to EXR written, sponza at 64 spp", f"{seconds:.2f} s")]


def measure_views(runner: Runner) -> list[Result]:
    objects = runner.scenes(OBJECTS)
    reports = []
    for scene in objects.values():
        command = ["render", scene, "-o", runner.scratch / "view.png", *TURNTABLE, *runner.options]
        runs = sorted((runner.call(*command) for _ in range(3)), key=lambda report: report["process"]["seconds"])
        reports.append(runs[1])
    rows = {
        "Start to exit": [report["process"]["seconds"] for report in reports],
        "Until the first launch": [report["seconds"]["ready"] for report in reports],
        "Tracing": [sum(view["seconds"]["render"] for view in report["views"]) for report in reports],
    }
    device = reports[0]["views"][0]["device"]
    print_cells(
        f"24 PNG views at 512x512 and 64 spp on {device}, in seconds, as medians of three runs",
        ["", *objects, "Mean"],
        [[label, *(f"{each:.2f}" for each in [*seconds, mean(seconds)])] for label, seconds in rows.items()],
    )
    return [Result("A turntable of 24 views, start to exit", f"{mean(rows['Start to exit']):.2f} s")]
