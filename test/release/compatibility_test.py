"""Checks today's program against what the release recorded: compatibility_test.py PROGRAM [TEST...]."""

import itertools
import json
import re
import sys
import tempfile
import unittest
from pathlib import Path

from cases import CONFIGS, MID_SAMPLE, RENDERS, STORED, SWEEP, Workspace, key_paths

RECORDED = json.loads((STORED / "recorded.json").read_text())
HASHES = RECORDED["pixel_hashes"]
SAMPLING = "--guiding off --roulette throughput"  # as the release sampled


class ReleaseTest(unittest.TestCase):
    def setUp(self) -> None:
        self.workspace = Workspace(Path(sys.argv[1]), Path(self.enterContext(tempfile.TemporaryDirectory())))
        self.report = self.workspace.report


class StoredFiles(ReleaseTest):
    def test_images_are_read(self) -> None:
        for name, pixel_hash in RECORDED["stored_pixel_hashes"].items():
            with self.subTest(name):
                info = self.report(f"info {name}")
                self.assertEqual(info["pixel_hash"], pixel_hash)
                self.assertEqual(info["resumable"], name != "finished.exr")

    def test_checkpoints_resume_to_the_unbroken_render(self) -> None:
        for name, line in {**RENDERS, "mid-sample": MID_SAMPLE}.items():
            with self.subTest(name):
                stored_samples = self.report(f"info {name}.exr")["jobs"][0]["end"]
                resumed = self.report(f"render {line} --resume -o {name}.exr")
                self.assertEqual(resumed["pixel_hash"], HASHES[name])
                all_samples = resumed["spp"] * resumed["width"] * resumed["height"]
                self.assertEqual(resumed["samples"], all_samples - stored_samples)

    def test_shards_merge_with_each_other(self) -> None:
        merged = self.report("merge emitter-rest.exr emitter.exr -o merged.exr")
        self.assertEqual((merged["pixel_hash"], merged["missing"]), (HASHES["emitter"], []))

    def test_shards_merge_with_new_ones(self) -> None:
        for name, line in RENDERS.items():
            with self.subTest(name):
                if name == "back-face":
                    continue
                self.report(f"render {line} --shard 1/2 {SAMPLING} -o rest.exr")
                if "materials.gltf" in line:  # its clearcoat lost energy in the release
                    self.assertIn("shading-version", self.workspace.run(f"merge {name}.exr rest.exr -o no.exr").stderr)
                    self.report(f"render {line} --shard 1/2 --shading-version 1 {SAMPLING} -o rest.exr")
                self.assertEqual(self.report(f"merge {name}.exr rest.exr -o merged.exr")["pixel_hash"], HASHES[name])

    def test_shards_merge_with_new_ones_of_the_default_sampling(self) -> None:
        self.report(f"render {RENDERS['emitter']} --shard 1/2 -o rest.exr")
        self.assertEqual(self.report("merge emitter.exr rest.exr -o merged.exr")["missing"], [])

    def test_a_shard_that_shows_back_faces_and_clipped_geometry_is_not_mixed_with_a_new_one(self) -> None:
        line = RENDERS["back-face"]
        self.report(f"render {line} --shard 1/2 -o rest.exr")
        refusal = self.workspace.run("merge back-face.exr rest.exr -o merged.exr")
        self.assertEqual(refusal.returncode, 2)
        self.assertRegex(refusal.stderr, "clip .*culling")
        self.report(f"render {line} --shard 1/2 --no-culling --eye 0,1,4 {SAMPLING} -o rest.exr")
        self.assertEqual(self.report("merge back-face.exr rest.exr -o merged.exr")["pixel_hash"], HASHES["back-face"])

    def test_a_profile_is_read(self) -> None:
        rendered = self.report(f"render {RENDERS['emitter']} --profile profile.json {SAMPLING} -o tuned.exr")
        self.assertEqual(rendered["pixel_hash"], HASHES["emitter"])

    def test_sweep_reports_keep_their_keys_and_columns(self) -> None:
        self.report(f"{SWEEP} -o new.json -o new.csv --save profile.json")
        folder = self.workspace.folder
        old, new = (key_paths(json.loads((folder / name).read_text())) for name in ("sweep.json", "new.json"))
        self.assertEqual(old - new, set())
        old, new = (set((folder / name).read_text().splitlines()[0].split(",")) for name in ("sweep.csv", "new.csv"))
        self.assertEqual(old - new, set())


class CommandLine(ReleaseTest):
    # An unknown option is reported only after all others have been read, and before the command does any work.
    def test_options_are_accepted(self) -> None:
        for command, options in RECORDED["options"].items():
            by_name = [list(group) for _, group in itertools.groupby(options, lambda option: option.split()[0])]
            for turn in range(max(map(len, by_name))):
                line = " ".join([command, *(group[turn % len(group)] for group in by_name), "--unknown"])
                with self.subTest(line):
                    message = self.workspace.run(line).stderr
                    self.assertEqual(
                        set(re.findall(r"(?<= )--?[a-z][\w-]*", message)), {"--unknown", "--help"}, message
                    )

    def test_options_of_the_program_are_accepted(self) -> None:
        (self.workspace.folder / "options.toml").write_text("json = true\n")
        for line in ["--version", "--help", "-h", "devices --config options.toml"]:
            self.assertEqual(self.workspace.run(line).returncode, 0, line)
        for shell in ["bash", "zsh", "fish"]:
            self.assertIn("warpath", self.workspace.run(f"completion {shell}").stdout)

    def test_config_files_mean_the_same(self) -> None:
        for file, options in CONFIGS.items():
            with self.subTest(file):
                self.report(f"render materials.gltf --config {file}")
                self.report(f"render materials.gltf {options} -o expected.exr")
                actual, expected = (self.report(f"info {name}.exr") for name in ("second", "expected"))
                for key in ("settings", "seed", "spp", "pixel_hash"):
                    self.assertEqual(actual[key], expected[key])

    def test_reports_keep_their_keys(self) -> None:
        for line, keys in RECORDED["keys"].items():
            with self.subTest(line):
                self.assertEqual(set(keys) - key_paths(self.report(line)), set())


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
