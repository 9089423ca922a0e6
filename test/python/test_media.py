"""Media, fog and sphere lights."""

import dataclasses
from typing import Any

import numpy as np

import warpath as wp
from support import FRONT, Case, render, renderer_of, square, translation

BOX = (-1, -1, -1), (1, 1, 0)
NARROW = wp.Cameras.look_at((0, 0, 2), size=(4, 4), fov=0.1)


def slab(**fields: Any) -> wp.Scene:
    """A null square, behind which a medium reaches to a depth of 1."""
    return square(material=wp.Material(inside=wp.Medium(box=BOX, albedo=0, **fields), null_surface=True))


def mean_color(scene: wp.Scene, cameras: wp.Cameras = NARROW) -> Any:
    return render(scene, cameras, 256)["radiance"][..., :3].mean(axis=(0, 1, 2))


class Media(Case):
    def test_a_scene_gives_its_media_back_and_moves_their_boxes(self) -> None:
        grid = np.arange(24).reshape(2, 3, 4)
        part = slab(extinction_grid=grid, emission_grid=np.ones((1, 1, 2, 3)), anisotropy=0.5, name="smoke")
        self.assertIs(part.materials[0].inside, part.media[0])
        whole = wp.Scene.combine([part, (part, translation(5, 0, 0))])
        self.assertEqual([each.inside for each in whole.materials], list(whole.media))
        moved = whole.media[1]
        self.assertEqual((moved.name, moved.anisotropy, moved.albedo_grid), ("smoke", 0.5, None))
        self.assert_same(np.asarray(moved.extinction_grid), grid)
        self.assertEqual(np.shape(np.asarray(moved.emission_grid)), (1, 1, 2, 3))
        self.assert_same(np.asarray(moved.box) @ (1, 1, 1, 1), (6, 1, 0, 1))
        self.assertEqual(part.normalized().media[0].extinction, (2, 2, 2))

    def test_fog_and_the_cameras_medium(self) -> None:
        foggy = slab().with_fog(0.5, albedo=(0.25, 0.5, 1), anisotropy=0.25)
        self.assertIs(foggy.camera_medium, foggy.materials[0].outside)
        self.assertEqual((foggy.media[1].extinction, foggy.media[1].albedo), ((0.5, 0.5, 0.5), (0.25, 0.5, 1)))
        self.assertIsNone(foggy.with_camera_medium(None).camera_medium)
        inside = foggy.with_camera_medium(foggy.media[0])
        self.assertEqual((len(inside.media), inside.camera_medium), (2, inside.media[0]))

    def test_wrong_arguments_are_named(self) -> None:
        self.assert_refused(
            {
                "albedo": lambda: wp.Medium(albedo=2),
                "anisotropy": lambda: square().with_fog(1, anisotropy=1),
                "extinction": lambda: square().with_fog(-1),
                "needs a box": lambda: wp.Medium(extinction_grid=np.ones((1, 1, 1))),
                "flat": lambda: wp.Medium(box=[(0, 0, 0), (1, 0, 1)]),
                "Z,Y,X": lambda: slab(extinction_grid=np.ones((2, 2))),
                "number of voxels": lambda: slab(extinction_grid=np.ones((0, 2, 2))),
                r"emission_grid\[0,0,0\]": lambda: slab(emission_grid=[[[np.nan]]]),
                "give a Medium": lambda: wp.Material(inside=1),  # type: ignore[arg-type]
                "Scene.media": lambda: renderer_of(square()).set_material(0, inside=wp.Medium()),
                "radius": lambda: wp.Light("sphere", radius=0),
            }
        )

    def test_a_slab_follows_beers_law(self) -> None:
        extinction = np.array([0.25, 0.5, 1])
        self.assert_near(mean_color(slab(extinction=extinction)), np.exp(-extinction), 0.03)
        scene = square(material=wp.Material(null_surface=True))
        scene = scene.with_camera_medium(dataclasses.replace(slab().media[0], extinction=extinction))
        self.assert_near(mean_color(scene), np.exp(-extinction), 0.03)

    def test_a_grids_last_axis_is_x(self) -> None:
        picture = render(slab(extinction_grid=[[[0, 0, 0, 50]]]), FRONT, 16)["radiance"][0, 7, :, 0]
        self.assert_near(picture[[5, 10]], (1, 0), 0.05)

    def test_the_camera_sees_a_sphere_light(self) -> None:
        renderer = renderer_of(square(), sky=0)
        renderer.set_lights([wp.Light("sphere", position=(0, 0, 1), radius=0.25, intensity=3)])
        self.assert_near(renderer.render(NARROW, 1, max_bounces=0)["radiance"].numpy()[..., :3], 3, 1e-4)
