"""examples/ray_dataset.py, on a cluster of this machine alone."""

import contextlib
import fcntl
import json
import os
import runpy
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from unittest import mock

import warpath as wp
from support import CHECKOUT, Case, optional

ASSETS = 12
OPTIONS: dict[str, Any] = {"views": 2, "size": (32, 32), "spp": 16, "device": "cpu"}

# Ray then listens on the loopback address only, and reports nothing.
PRIVATE_CLUSTER = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}


def workers_writing_to(output: Path) -> list[int]:
    """The parents of the runs that have this output folder."""
    parents = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # it has ended
            if os.fsencode(f"--output={output}") in (process / "cmdline").read_bytes().split(b"\0"):
                parents.append(int((process / "stat").read_text().rpartition(")")[2].split()[1]))
    return parents


def kill_a_worker_midway(output: Path) -> bool:
    """No run can finish an asset, or end, while this holds the folder's lock."""
    manifest = output / "manifest.jsonl"
    if not manifest.exists():
        return False
    with (output / ".lock").open("r+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        workers = workers_writing_to(output)
        if not workers or len(manifest.read_text().splitlines()) >= ASSETS:
            return False
        os.kill(workers[0], signal.SIGKILL)
    return True


def pictures(output: Path) -> dict[Path, bytes]:
    return {file.relative_to(output): file.read_bytes() for file in output.glob("renders/*/*.png")}


class Ray(Case):
    def test_a_killed_worker_loses_no_asset_and_changes_no_pixel(self) -> None:
        models, output = self.folder / "models", self.folder.resolve() / "out"
        models.mkdir()
        for number in range(ASSETS):
            (models / f"{number}.obj").write_text(f"v 0 0 0\nv 1 0 0\nv 0 1 {number}\nf 1 2 3\n")

        # Without this file, Ray would ask the metadata services of several clouds where it runs.
        self.write("ray_bootstrap_config.yaml", "provider: {type: local}")
        with mock.patch.dict(os.environ, PRIVATE_CLUSTER, HOME=str(self.folder)):
            ray = optional("ray")
            ray.init("local", num_cpus=2, num_gpus=0, include_dashboard=False, object_store_memory=100 << 20)
        self.addCleanup(ray.shutdown)
        render_dataset = runpy.run_path(str(CHECKOUT / "examples/ray_dataset.py"))["render_dataset"]
        with ThreadPoolExecutor() as thread:
            run = thread.submit(render_dataset, models, output, 2, **OPTIONS)
            while not kill_a_worker_midway(output):
                self.assertFalse(run.done() and run.result(), "the run ended before a worker was killed")
                time.sleep(0.002)
        self.assertEqual(sum(result.rendered + result.skipped for result in run.result()), ASSETS)

        lines = (output / "manifest.jsonl").read_text().splitlines()
        self.assertEqual([json.loads(line)["status"] for line in lines], ["ok"] * ASSETS)
        wp.dataset(models, self.folder / "alone", progress=False, **OPTIONS)
        self.assertEqual(len(pictures(output)), 2 * ASSETS)
        self.assertEqual(pictures(output), pictures(self.folder / "alone"))
