"""EXR and PNG files, and compare."""

import json

import numpy as np

import warpath as wp
from support import CORNELL_BOX, FRONT, Case, renderer_of, square

NOISE = np.random.default_rng(1).random((5, 7, 4), np.float32)


class Images(Case):
    def test_an_exr_keeps_every_bit(self) -> None:
        ids = np.arange(35).reshape(1, 5, 7) + 2**24
        wp.write_exr(self.folder / "a.exr", wp.Image(NOISE, {"GBuffer.triangle": ids, "N": NOISE[..., ::-1][..., :3]}))
        image = wp.read_exr(self.folder / "a.exr")
        self.assertEqual(set(image.channels), {*"RGBA", "GBuffer.triangle", "N.X", "N.Y", "N.Z"})
        self.assert_same(image.radiance, NOISE)
        self.assert_same(image.channels["GBuffer.triangle"], ids[0])
        self.assert_same(image.channels["N.Y"], NOISE[..., 2])

    def test_radiance_gives_the_png_that_its_bytes_give(self) -> None:
        frames = renderer_of(square()).render(FRONT.resized((13, 9)), transparent=True, exposure=1, tonemap="aces")
        wp.write_png(self.folder / "bytes.png", frames["rgba"])
        wp.write_png(self.folder / "floats.png", frames["radiance"], exposure=1, tonemap="aces")
        for name in ("bytes.png", "floats.png"):
            self.assert_same(wp.read_png(self.folder / name), frames["rgba"].numpy()[0])

    def test_a_product_shot_goes_over_a_backdrop_and_into_half_floats(self) -> None:
        floor = square(material=wp.Material(shadow_catcher=True))
        frames = renderer_of(floor).render(FRONT, shadow_catcher=True, tonemap="agx", white_balance=3200)
        self.assertEqual(frames["radiance"].numpy().max(), 0)
        for backdrop in ((1, 0.2, 0), np.full((2, 2, 3), (255, 51, 0), np.uint8)):
            wp.write_png(self.folder / "a.png", frames["radiance"], backdrop=backdrop)
            self.assertEqual(wp.read_png(self.folder / "a.png")[8, 8].tolist(), [255, 51, 0, 255])
        with self.assertRaisesRegex(ValueError, "render it with `transparent`"):
            wp.write_png(self.folder / "a.png", NOISE[..., :3], backdrop=1)
        wp.write_exr(self.folder / "a.exr", NOISE, half=True)
        self.assert_same(wp.read_exr(self.folder / "a.exr").radiance, NOISE.astype(np.float16).astype(np.float32))

    def test_a_photograph_as_a_backdrop_is_turned_as_its_exif_data_say(self) -> None:
        photograph = self.folder / "a.jpg"
        stored = np.zeros((8, 16, 3), np.uint8)
        stored[:, 8:] = 200
        wp.write_png(photograph, stored)
        jpeg = photograph.read_bytes()
        turn_clockwise = b"Exif\0\0MM\0*" + bytes.fromhex("00000008 0001 0112 0003 00000001 0006 0000 00000000")
        photograph.write_bytes(jpeg[:2] + bytes.fromhex("ffe1 0022") + turn_clockwise + jpeg[2:])
        wp.write_png(self.folder / "a.png", np.zeros((16, 8, 4), np.float32), backdrop=photograph)
        np.testing.assert_allclose(wp.read_png(self.folder / "a.png")[..., :3], np.rot90(stored, -1), atol=2)
        self.assertEqual(wp.read_png(photograph).shape, (8, 16, 4))

    def test_compare_tells_noise_from_a_difference_as_the_command_does(self) -> None:
        scene = wp.load(CORNELL_BOX)
        cameras = wp.Cameras.from_scene(scene, (32, 32))
        renderer = renderer_of(scene)
        first, second, third = renderer.render_images(cameras + cameras + cameras, 32)
        (darker,) = renderer.render_images(cameras, 32, 9, max_bounces=1)
        verdicts = [wp.compare(first, other).verdict for other in (first, second, darker)]
        self.assertEqual(verdicts, ["identical", "noise", "different"])
        error = first.radiance - (second.radiance + third.radiance) / 2
        self.assert_near(wp.compare(first, [second, third]).mae, np.abs(error[..., :3]).mean())

        wp.write_exr(self.folder / "a.exr", first)
        wp.write_exr(self.folder / "b.exr", second)
        self.assertEqual(json.loads(self.call("warpath", "compare", "a.exr", "b.exr", "--json"))["verdict"], "noise")
        self.assertEqual(wp.compare(self.folder / "a.exr", second).p_value, wp.compare(first, second).p_value)

    def test_arrays_are_compared_by_their_metrics(self) -> None:
        result = wp.compare(NOISE + 0.25, NOISE, flip=False, tolerances={"mae": 0.2})
        self.assert_near([result.rmse, result.mae], 0.25)
        self.assertEqual((result.verdict, result.flip), ("different", None))

    def test_wrong_images_are_refused(self) -> None:
        file = self.write("kept.png", "older")
        self.assert_refused(
            {
                r"its shape is \[2,5,7,4\]": lambda: wp.write_png(file, np.stack([NOISE, NOISE])),
                "the height is 0": lambda: wp.write_png(file, np.zeros((0, 2, 3), np.uint8)),
                "^image: give linear floats": lambda: wp.write_exr(file, np.zeros((2, 2, 3), np.uint8)),
                "^image: give uint8 or linear floats": lambda: wp.write_png(file, np.zeros((2, 2, 3), np.int64)),
                "^reference: its shape": lambda: wp.compare(NOISE, NOISE[0]),
                "two channels named R": lambda: wp.Image(NOISE, {"R": NOISE[..., 0]}),
                r'layers\["Z"\]: its shape': lambda: wp.Image(NOISE, {"Z": NOISE[:2]}),
                "7x2": lambda: wp.compare(NOISE, NOISE[:2]),
            }
        )
        calls = {"kept.png": lambda: wp.read_exr(file), "absent": lambda: wp.write_png(file / "absent/a.png", NOISE)}
        self.assert_refused(calls, wp.Error)
        self.assertEqual(file.read_text(), "older")
