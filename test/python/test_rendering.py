"""What a render gives, and edits between renders."""

import dataclasses
import inspect
import json
from typing import Any

import numpy as np

import warpath as wp
from support import DEVICE, FRONT, SQUARE_UV, STILL_LIFE, Case, arrays, render, renderer_of, ring_glb, square

MATTE = wp.Material(name="matte", base_color=(0.8, 0.4, 0.2), specular=0)
BACK = wp.Cameras.look_at((0, 0, -2), size=(16, 16), fov=90)


def radiance(renderer: wp.Renderer, cameras: wp.Cameras = FRONT) -> Any:
    return renderer.render(cameras, 4)["radiance"].numpy()


class Frames(Case):
    def test_each_layer_has_its_shape_type_and_value(self) -> None:
        material = wp.Material(base_color=(0.8, 0.4, 0.2), roughness=0.25, metallic=0.75)
        x, y = 0.125, -0.375  # under the pixel in row 9 and column 8
        expected: dict[str, Any] = {
            "depth": 2.0,
            "distance": np.linalg.norm([x, y, 2]),
            "position": [x, y, 0],
            "normal": [0.0, 0, 1],
            "geometric_normal": [0.0, 0, 1],
            "camera_normal": [0.0, 0, -1],
            "albedo": [0.8, 0.4, 0.2],
            "roughness": 0.25,
            "metallic": 0.75,
            "uv": [(1 + x) / 2, (1 - y) / 2],
            "instance": 1,
            "material": 1,
            "triangle": 1,
        }
        frames = render(square(uv=SQUARE_UV, material=material), FRONT + FRONT, gbuffer=list(expected))
        self.assertEqual(set(frames), {"radiance", "rgba", *expected})
        for name, value in expected.items():
            with self.subTest(name):
                self.assertEqual(frames[name].shape, (2, 16, 16, *np.shape(value)))
                self.assertEqual(frames[name].dtype, np.int32 if isinstance(value, int) else np.float32)
                self.assert_near(frames[name][:, 9, 8], value, 1e-4)
                self.assertFalse(frames[name][:, :4].any())

    def test_the_sky_shows_unless_transparent(self) -> None:
        renderer = renderer_of(square(material=wp.Material(base_color=0.5, unlit=True)), sky=(1, 0.25, 0))
        frames = arrays(renderer.render(FRONT))
        self.assert_near(frames["radiance"][0, 0, 0], [1, 0.25, 0, 1])
        self.assert_same(frames["rgba"][0, 0, 0], [255, 137, 0, 255])
        frames = arrays(renderer.render(FRONT, transparent=True, exposure=-1))
        self.assert_near(frames["radiance"][0, ::8, 8], [[0, 0, 0, 0], [0.5, 0.5, 0.5, 1]])
        self.assert_same(frames["rgba"][0, ::8, 8], [[0, 0, 0, 0], [137, 137, 137, 255]])
        self.assertEqual(list(renderer.render(FRONT, color=(), gbuffer="depth")), ["depth"])

    def test_a_view_has_the_same_bits_alone_in_a_batch_and_from_the_command_line(self) -> None:
        poses = wp.Cameras.sphere(3, elevation=(10, 50), distance=0.4).camera_to_world("opengl")
        lens = {"w": 24, "h": 16, "fl_x": 30, "fl_y": 27, "cx": 11, "cy": 8.5, "k1": -0.1, "p2": 0.01}
        listed = [{"file_path": f"{i}.png", "transform_matrix": pose.tolist()} for i, pose in enumerate(poses)]
        file = self.write("transforms.json", json.dumps({**lens, "frames": listed}))
        options = ["--normalize", f"--poses={file}", "--spp=3", "--seed=7", "--gbuffer=depth,triangle"]
        self.call("warpath", "render", STILL_LIFE, *options, f"--device={DEVICE}", "-o", "view.exr")

        renderer = renderer_of(wp.load(STILL_LIFE).normalized())
        cameras = wp.Cameras.load(file)
        batch = arrays(renderer.render(cameras, 3, 7, ["depth", "triangle"]))
        images = renderer.render_images(cameras, 3, 7)
        self.assertGreater(batch["radiance"][..., :3].std(), 0)
        for view, written in zip(range(3), sorted(self.folder.glob("view*.exr")), strict=True):
            for name, alone in arrays(renderer.render(cameras[view], 3, 7 + view, ["depth", "triangle"])).items():
                self.assert_same(alone[0], batch[name][view])
            image = wp.read_exr(written)
            self.assert_same(image.radiance, batch["radiance"][view])
            self.assert_same(image.channels["GBuffer.depth"], batch["depth"][view])
            self.assert_same(image.channels["GBuffer.triangle"], batch["triangle"][view])
            self.assertEqual(image.pixel_hash, images[view].pixel_hash)

    def test_each_option_reaches_the_render(self) -> None:
        renderer = renderer_of(wp.load(ring_glb()).normalized())
        cameras = wp.Cameras.sphere(1, (16, 16), distance=1.5)
        options: list[dict[str, Any]] = [{}, {"seed": 1}, {"spp": 3}, {"max_bounces": 0}, {"filter": "gaussian"}]
        options += [{"clamp": 0.1}, {"aperture": 0.1}, {"aperture": 0.1, "focus_distance": 2}, {"tonemap": "aces"}]
        options += [{"sampler": "white"}, {"strategy": "bsdf"}]
        pictures = {renderer.render(cameras, **each)["rgba"].numpy().tobytes() for each in options}
        self.assertEqual(len(pictures), len(options))

    def test_render_images_has_the_arguments_and_defaults_of_render(self) -> None:
        frames, images = (
            inspect.signature(each).parameters for each in (wp.Renderer.render, wp.Renderer.render_images)
        )
        own = {"color", "exposure", "tonemap", "white_balance", "out"}
        self.assertEqual([each for name, each in frames.items() if name not in own], list(images.values()))

    def test_back_faces_show_without_culling(self) -> None:
        scene = square(material=wp.Material(cull_back_faces=True))
        for culling in (True, False):
            depth = renderer_of(scene, culling=culling).render(BACK, 1, gbuffer="depth")["depth"].numpy()
            self.assertEqual(depth.any(), not culling)

    def test_wrong_arguments_are_refused_and_the_renderer_goes_on(self) -> None:
        renderer = renderer_of(square())
        before = radiance(renderer)
        call: Any = renderer.render
        self.assert_refused(
            {
                "cameras: give a Cameras": lambda: call(np.eye(4)),
                "empty": lambda: call(FRONT[:0]),
                "differ in size": lambda: call(FRONT + FRONT.resized((8, 8))),
                "render fewer": lambda: call(wp.Cameras.sphere(100, (4096, 4096))),
                "folds over.*cropped `K`": lambda: call(
                    wp.Cameras.opencv(FRONT.K, np.eye(4), (16, 16), distortion=[-1])
                ),
                "spp is 0": lambda: call(FRONT, spp=0),
                "spp is 1.5": lambda: call(FRONT, spp=1.5),
                "seed is -1": lambda: call(FRONT, seed=-1),
                '"z" is none of albedo': lambda: call(FRONT, gbuffer=["z"]),
                "`aperture`": lambda: call(FRONT, aperture=-1),
                "exposure is nan": lambda: call(FRONT, exposure=np.nan),
                "tonemap": lambda: call(FRONT, tonemap="filmic"),
                "device": lambda: wp.Renderer(square(), "tpu"),
                r"sky\[1\] is nan": lambda: renderer.set_sky((1, np.nan, 1)),
                r"sky\[0,0,0\] is inf": lambda: renderer.set_sky(np.full((2, 4, 3), np.inf)),
                "which is 1": lambda: renderer.set_material(1, roughness=0),
                "no material is named 'oak'": lambda: renderer.set_material("oak", roughness=0),
                "no field 'colour'": lambda: renderer.set_material(0, colour=0),
                "give `uv`": lambda: renderer.set_material(0, base_color_texture=wp.Texture([[0.5]])),
                "tangents": lambda: renderer.set_material(0, anisotropy=1),
                "2 were given": lambda: renderer.set_materials([MATTE, MATTE]),
            }
        )
        calls = {
            "absent.exr": lambda: renderer.set_sky("absent.exr"),
            "cuda:999": lambda: wp.Renderer(square(), "cuda:999"),
        }
        self.assert_refused(calls, wp.Error)
        self.assert_same(radiance(renderer), before)

    def test_a_full_device_is_an_error_and_the_renderer_goes_on(self) -> None:
        renderer = renderer_of(square(), max_memory=200_000_000)
        with self.assertRaisesRegex(wp.Error, "bytes are needed.*render fewer views"):
            renderer.render(wp.Cameras.sphere(64, (1024, 1024)), 1)
        self.assert_same(radiance(renderer), radiance(renderer_of(square())))


class Edits(Case):
    def test_a_new_sky_gives_the_pixels_of_a_new_renderer(self) -> None:
        sky = np.random.default_rng(1).random((4, 8, 3), np.float32)
        wp.write_exr(self.folder / "sky.exr", sky)
        renderer = renderer_of(square())
        self.assert_same(radiance(renderer), radiance(renderer_of(square(), sky="neutral")))
        pairs: list[tuple[Any, Any]] = [("studio", "studio"), (0.5, [0.5] * 3), (self.folder / "sky.exr", sky)]
        for given, same in pairs:
            before = radiance(renderer)
            renderer.set_sky(given)
            self.assertFalse(np.array_equal(radiance(renderer), before))
            self.assert_same(radiance(renderer), radiance(renderer_of(square(), sky=same)))

    def test_a_sky_with_negative_texels_is_the_same_from_a_file_and_from_an_array(self) -> None:
        sky = np.random.default_rng(1).random((4, 8, 3), np.float32) - 0.25
        wp.write_exr(self.folder / "sky.exr", sky)
        from_file = radiance(renderer_of(square(), sky=self.folder / "sky.exr"))
        self.assert_same(radiance(renderer_of(square(), sky=sky)), from_file)

    def test_the_sky_turns_and_scales(self) -> None:
        sky = np.random.default_rng(1).random((4, 8, 3), np.float32)
        renderer = renderer_of(square(), sky=sky)
        behind = radiance(renderer, BACK)[0, :4, :, :3]
        renderer.set_sky(sky, rotation=180, scale=2)
        turned = radiance(renderer)
        self.assert_near(turned[0, :4, :, :3], 2 * behind, 0.02)
        renderer.set_sky(sky, scale=2)
        renderer.set_sky_rotation(180)
        self.assert_same(radiance(renderer), turned)

    def test_lights_have_their_stated_units(self) -> None:
        renderer = renderer_of(square(material=MATTE), sky=0)
        narrow = wp.Cameras.look_at((0, 0, 2), size=(1, 1), fov=0.01)
        for light, irradiance in (
            (wp.Light("point", intensity=8, position=(0, 0, 2)), 2),
            (wp.Light("directional", intensity=5, direction=(3, 0, -4)), 4),
            (wp.Light("spot", intensity=8, position=(0, 0, 2), inner_cone=0.1, outer_cone=0.2), 2),
            (wp.Light("spot", intensity=8, position=(1, 0, 2), outer_cone=0.2), 0),
        ):
            renderer.set_lights([light], scale=3)
            self.assert_near(
                radiance(renderer, narrow)[..., :3], np.multiply(MATTE.base_color, 3 * irradiance / np.pi), 1e-3
            )
        renderer.set_lights([])
        with self.assertWarnsRegex(RuntimeWarning, "nothing lights the scene"):
            self.assertFalse(radiance(renderer)[..., :3].any())

    def test_area_lights_and_wide_suns_have_their_stated_units(self) -> None:
        renderer = renderer_of(square(material=MATTE), sky=0)
        narrow = wp.Cameras.look_at((0, 0, 2), size=(1, 1), fov=0.01)
        for light, irradiance in (
            (wp.Light("area", position=(0, 0, 1), size=2), 1.7408),
            (wp.Light("area", intensity=2, position=(2, 0, 1), size=(2, 4), up=(1, 0, 0)), 2.2025),
            (wp.Light("directional", direction=(1, 0, 0), angle=np.pi), 0.5),
        ):
            renderer.set_lights([light])
            rgba = renderer.render(narrow, 4096)["radiance"].numpy()
            self.assert_near(rgba[..., :3], np.multiply(MATTE.base_color, irradiance / np.pi), 3e-3)

    def test_a_changed_material_gives_the_pixels_of_a_new_scene(self) -> None:
        renderer = renderer_of(square(uv=SQUARE_UV, material=MATTE), sky="studio")
        (material,) = renderer.materials
        texture = wp.Texture(np.random.default_rng(1).random((4, 4, 4)))
        edits: list[dict[str, Any]] = [{"metallic": 1}, {"base_color_texture": texture}, {"alpha_mode": "mask"}]
        for edit in [*edits, {"emission": 2}, {"base_color_texture": None}]:
            before = radiance(renderer)
            renderer.set_material("matte", **edit)
            material = dataclasses.replace(material, **edit)
            self.assertEqual(renderer.materials, (material,))
            self.assertFalse(np.array_equal(radiance(renderer), before))
            fresh = renderer_of(square(uv=SQUARE_UV, material=material), sky="studio")
            self.assert_same(radiance(renderer), radiance(fresh))

    def test_a_replaced_material_keeps_its_name_unless_it_brings_one(self) -> None:
        renderer = renderer_of(square(material=MATTE))
        for roughness in (0.25, 0.5):
            renderer.set_material("matte", wp.Material(roughness=roughness))
        self.assertEqual(renderer.materials, (wp.Material(name="matte", roughness=0.5),))
        renderer.set_material("matte", wp.Material(name="oak"))
        self.assertEqual(renderer.materials[0].name, "oak")

    def test_a_files_materials_can_be_replaced_and_restored(self) -> None:
        scene = wp.load(STILL_LIFE)
        cameras = wp.Cameras.from_scene(scene, (16, 9))
        renderer = renderer_of(scene, sky=0.1)
        before = radiance(renderer, cameras)
        renderer.set_materials([dataclasses.replace(each) for each in scene.materials])
        self.assert_same(radiance(renderer, cameras), before)
        renderer.set_materials([MATTE] * len(scene.materials))
        self.assertFalse(np.array_equal(radiance(renderer, cameras), before))
        renderer.set_materials(scene.materials)
        renderer.set_lights(scene.lights)
        self.assert_same(radiance(renderer, cameras), before)
