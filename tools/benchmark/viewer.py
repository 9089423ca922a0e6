"""The row that times `warpath view` while its camera moves, with a client that asks for one frame after another."""

import http.client
import json
import subprocess
import time
from pathlib import Path
from statistics import mean
from typing import Any
from urllib.parse import urlsplit

from tools.benchmark.runner import SCENES, Result, Runner, print_cells

FRAMES = 200


def time_frames(runner: Runner, scene: Path) -> list[float]:
    """The seconds from each request to the last byte of its frame."""
    options = ["--port=0", "--json", "--size=1280x720", *runner.lighting(scene), *runner.options]
    with subprocess.Popen([runner.program, "view", scene, *options], stdout=subprocess.PIPE) as server:
        try:
            if not server.stdout or not (line := server.stdout.readline()):
                raise RuntimeError(f"the viewer of {scene.stem} did not start")
            address = urlsplit(json.loads(line)["url"])
            connection = http.client.HTTPConnection(address.netloc)

            def post(path: str, body: dict[str, Any]) -> bytes:
                connection.request("POST", f"{path}?{address.query}", json.dumps(body))
                response = connection.getresponse()
                if response.status != http.client.OK:
                    raise RuntimeError(response.read().decode())
                return response.read()

            described = json.loads(post("/scene", {}))
            pose = described["cameras"][0]["pose"]
            seconds = []
            for frame in range(FRAMES):
                eye = [a + (b - a) * 0.2 * frame / FRAMES for a, b in zip(pose["eye"], pose["target"], strict=True)]
                start = time.perf_counter()
                post("/frame", described["state"] | {"exposure": 0, "pose": pose | {"eye": eye}})
                seconds.append(time.perf_counter() - start)
            return seconds
        finally:
            server.terminate()


def measure_viewer(runner: Runner) -> list[Result]:
    times = {name: sorted(time_frames(runner, scene)) for name, scene in runner.scenes(SCENES).items()}
    rates = [1 / mean(seconds) for seconds in times.values()]
    rows = [
        ["Frames a second", *(f"{rate:.0f}" for rate in rates)],
        ["Milliseconds, 95th percentile", *(f"{1000 * seconds[FRAMES * 95 // 100]:.0f}" for seconds in times.values())],
    ]
    print_cells("The viewer at 1280x720, while walking", ["", *times], rows)
    return [Result("The viewer's least frames a second", f"{min(rates):.0f}")]
