"""`warpath.dataset`, which runs the wheel's own program."""

import json
import os

import numpy as np

import warpath as wp
from support import Case, ring_glb


class Dataset(Case):
    def test_arguments_become_options_and_failures_become_lines(self) -> None:
        paths = [self.write("-ring one.glb", ring_glb()), self.write("bad.glb", "no model")]
        out = self.folder / "out"

        def call(spp: int) -> wp.DatasetResult:
            return wp.dataset(
                paths,
                out,
                progress=False,
                views=3,
                size=(12, 8),
                spp=spp,
                radius=(2, 3),
                gbuffer=["depth", "normal"],
                save_mesh=True,
                clay=False,
                variant=None,
                background=(0, 0.5, 1),
                shard=(0, 1),
            )

        result = call(1)
        self.assertEqual((result.assets, result.rendered, result.failed), (2, 1, 1))
        records = {record["asset"]: record for record in result.records()}
        self.assertEqual([records[str(path)]["status"] for path in paths], ["ok", "failed"])
        folder = out / records[str(paths[0])]["output"]
        frame = json.loads((folder / "transforms.json").read_text())["frames"][2]
        depth = np.load(folder / frame["depth_file_path"])
        self.assertEqual((depth.shape, depth.dtype), ((8, 12), np.float32))
        self.assertEqual(np.load(folder / "002.normal.npy").shape, (8, 12, 3))
        self.assertEqual(wp.read_png(folder / frame["file_path"])[0, 0, :3].tolist(), [0, 128, 255])
        self.assert_near(wp.load(folder / "mesh.ply").bounds, wp.load(paths[0]).normalized().bounds)

        self.assertEqual(call(1).skipped, 1)
        with self.assertRaisesRegex(ValueError, "spp is 1 there and 2 here"):
            call(2)

    def test_a_range_may_be_open_and_a_folder_need_not_be_utf8(self) -> None:
        model, out = self.write("ring.glb", ring_glb()), self.folder / os.fsdecode(b"\xe9")
        result = wp.dataset(model, out, progress=False, views=1, size=(4, 4), spp=1, frames=(0, None))
        self.assertEqual([record["status"] for record in result.records()], ["ok"])

    def test_errors_name_the_argument(self) -> None:
        model = self.write("ring.glb", ring_glb())
        with self.assertRaisesRegex(ValueError, "`max_texture_size`"):
            wp.dataset(model, self.folder / "out", max_texture_size=0)
        with self.assertRaisesRegex(ValueError, "-lost: there is no such file"):
            wp.dataset("-lost", self.folder / "out")
        with self.assertRaisesRegex(ValueError, r"`wiews`.*; see help\(warpath.dataset\)$"):
            wp.dataset(model, self.folder / "out", wiews=3)
        with self.assertRaisesRegex(wp.Error, "`device` cuda:63"):
            wp.dataset(model, self.folder / "out", device="cuda:63")
