"""Checks the benchmark's arithmetic and its generated scenes. The one argument is the program."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

from tools.benchmark.feature_cost import add_objects
from tools.benchmark.large import tenfold_cost
from tools.benchmark.noise import Pixels, noise_of, samples_to_reach
from tools.benchmark.rings import write_instanced, write_unique
from tools.benchmark.runner import Runner
from tools.benchmark.schedulers import bracket

PROGRAM = Path(sys.argv[1])
SMALL = ["--device=cpu", "--size=16x9"]


def noisy_grey(seed: int) -> Pixels:
    return np.random.default_rng(seed).normal(0.3, 0.1, (200, 200, 3)).astype(np.float32)


def benchmark(*words: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-B", "-m", "tools.benchmark", f"--program={PROGRAM}", *words, *SMALL]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Arithmetic(unittest.TestCase):
    def test_noise_is_the_variance_of_one_image_over_the_weight(self) -> None:
        reference = np.full((200, 200, 3), 0.3, np.float32)
        first, second = noisy_grey(1), noisy_grey(2)
        clean = noise_of(first, second, reference)
        self.assertAlmostEqual(clean.whole, 0.1**2 / (0.3**2 + 0.01), delta=0.002)
        first[0, 0] = 1000
        with_firefly = noise_of(first, second, reference)
        self.assertGreater(with_firefly.whole, 100)
        self.assertAlmostEqual(with_firefly.trimmed, clean.trimmed, delta=1e-4)

    def test_samples_follow_the_measured_slope_only_between_the_measurements(self) -> None:
        for error, samples in {3.2: 2, 1.6: 4, 0.4: 8, 0.1: 16, 0.05: 32}.items():
            self.assertAlmostEqual(samples_to_reach(error, {4: 1.6, 16: 0.1}), samples)

    def test_growth_is_stated_for_ten_times_the_triangles(self) -> None:
        small = {"triangles": 10, "seconds": {"load": 0.5, "build": 0.5}}
        self.assertAlmostEqual(tenfold_cost(small, {"triangles": 1000, "seconds": {"load": 44, "build": 100}}), 12)

    def test_the_best_count_is_bracketed_from_either_side(self) -> None:
        for first in (4, 64, 1024):
            self.assertEqual(bracket(lambda count: 1 / (count + 64**2 / count), first), 64)
        self.assertEqual(bracket(lambda count: count if count <= 16 else 0, 4), 16)


class Runs(unittest.TestCase):
    def test_unique_and_instanced_rings_are_the_same_scene(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            runner = Runner(PROGRAM, folder, [], SMALL, repeats=1, quick=True, scratch=folder)
            view = ["--spp=4", "--eye=2,2,12", "--target=2,2,2", "--fov=30", "--env=1,1,1"]
            unique = runner.render(write_unique(folder, 80_000), *view)
            instanced = runner.render(write_instanced(folder, 2), *view)
        self.assertEqual([unique["triangles"], instanced["triangles"]], [80_000, 40_000])
        self.assertEqual(unique["warnings"] + instanced["warnings"], [])
        self.assertLess(unique["mean_radiance"], 0.98)
        self.assertAlmostEqual(unique["mean_radiance"], instanced["mean_radiance"], delta=0.002)

    def test_the_added_objects_are_seen_and_only_their_features_differ(self) -> None:
        source = Path("assets/cornell-box.gltf")
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            runner = Runner(PROGRAM, folder, [], ["--device=cpu", "--size=48x48"], 1, quick=True, scratch=folder)
            reports = [runner.render(source, "--spp=4")]
            for features in ({}, {"coated": True}, {"instanced": True}):
                gltf = json.loads(source.read_text())
                add_objects(gltf, **features)
                (folder / "changed.gltf").write_text(json.dumps(gltf))
                reports.append(runner.render(folder / "changed.gltf", "--spp=4"))
        self.assertEqual([report["warnings"] for report in reports], [[]] * 4)
        self.assertEqual(len({report["pixel_hash"] for report in reports[:3]}), 3)
        self.assertEqual(reports[1]["triangles"], reports[0]["triangles"] + 16)
        self.assertAlmostEqual(reports[3]["mean_radiance"], reports[1]["mean_radiance"], delta=0.005)

    def test_a_failed_row_is_named_and_the_others_go_on(self) -> None:
        with tempfile.TemporaryDirectory() as empty:
            done = benchmark(empty, "--only=start,unique", "--triangles=1", "--builders=sah")
        self.assertEqual(done.returncode, 1)
        self.assertIn("holds no sponza.glb", done.stderr)
        self.assertIn("Host bytes a triangle, `sah`, 40,000 triangles", done.stdout)

    def test_an_unknown_row_is_refused(self) -> None:
        done = benchmark("--only=clay,mud")
        self.assertEqual(done.returncode, 2)
        self.assertIn("'mud' is none of", done.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
