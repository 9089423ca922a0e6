"""The row that measures calls from Python, each until PyTorch holds its frames. It uses the installed wheel."""

import importlib
import importlib.util
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools.benchmark.runner import Result, Runner, figure, print_cells

NO_PACKAGES = "this Python lacks warpath or PyTorch; see docs/python.md"
VIEWS = 1024
HEADS = ["128x128, 1 spp, with depth: frames/s", "128x128, 16 spp: frames/s", "One 64x64 view, 1 spp: ms"]


def can_run() -> bool:
    return all(importlib.util.find_spec(name) for name in ("warpath", "torch"))


def median_seconds(call: Callable[[int], None], seconds: float) -> float:
    """Calls with a new seed each time: for `seconds` to warm up, and then as long again."""
    call(0)  # it may compile a kernel
    for _ in ("warming up", "measuring"):
        times: list[float] = []
        end = time.perf_counter() + seconds
        while (start := time.perf_counter()) < end:
            call(len(times) * VIEWS)
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure_calls(file: Path, specialize: str, views: int, seconds: float) -> tuple[str, list[float]]:
    """The device's name, and the figure for each of HEADS."""
    import warpath

    torch = importlib.import_module("torch")
    renderer = warpath.Renderer(warpath.load(file).normalized(), specialize=specialize)

    def call(cameras: warpath.Cameras, spp: int, gbuffer: list[str], seed: int) -> None:
        frames = renderer.render(cameras, spp=spp, seed=seed, gbuffer=gbuffer)
        for name in ("radiance", *gbuffer):
            torch.from_dlpack(frames[name])

    batch = warpath.Cameras.sphere(views, size=(128, 128))
    one = warpath.Cameras.sphere(1, size=(64, 64))
    return renderer.device_name, [
        views / median_seconds(partial(call, batch, 1, ["depth"]), seconds),
        views / median_seconds(partial(call, batch, 16, []), seconds),
        1000 * median_seconds(partial(call, one, 1, []), seconds / 4),
    ]


def measure_python(runner: Runner) -> list[Result]:
    if not can_run():
        return [Result("From Python", f"not measured: {NO_PACKAGES}")]
    file = runner.scenes(["SheenChair"])["SheenChair"]
    seconds = 0.5 if runner.quick else 2
    device, specialised = measure_calls(file, "on", VIEWS, seconds)
    _, precompiled = measure_calls(file, "off", VIEWS, seconds)
    print_cells(
        f"SheenChair into PyTorch on {device}, {VIEWS:,} views a call, as medians",
        ["", "With NVRTC", "Precompiled kernels"],
        [[head, *map(figure, pair)] for head, *pair in zip(HEADS, specialised, precompiled, strict=True)],
    )
    return [Result(f"From Python, {head}", figure(value)) for head, value in zip(HEADS, specialised, strict=True)]
