"""Making scenes, placing them, and getting their meshes back."""

import dataclasses
import os
from typing import Any

import numpy as np

import warpath as wp
from support import CORNELL_BOX, FRONT, SQUARE, SQUARE_UV, STILL_LIFE, Case, render, ring, ring_glb, square, translation

OBJ = "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n"


class Files(Case):
    def test_bytes_give_the_scene_of_their_file(self) -> None:
        for name, data in {"a.glb": ring_glb(), "a.gltf": CORNELL_BOX.read_bytes()}.items():
            self.assert_same(wp.load(data).mesh().vertices, wp.load(self.write(name, data)).mesh().vertices)
        self.assert_same(wp.load(memoryview(OBJ.encode()), format=".obj").bounds, [[0, 0, 0], [2, 1, 0]])

    def test_bytes_read_no_other_file(self) -> None:
        library = self.write("paint.mtl", "newmtl red\nKd 1 0 0\n")
        text = f"mtllib {library}\nusemtl red\n{OBJ}"
        self.assertEqual(wp.load(self.write("a.obj", text)).materials[0].base_color, (1, 0, 0))
        scene = wp.load(text.encode(), format="obj")
        self.assertNotEqual(scene.materials[0].base_color, (1, 0, 0))
        self.assertIn("paint.mtl", " ".join(scene.warnings))

    def test_a_mitsuba_scene_brings_its_sky_and_its_setup(self) -> None:
        file = self.write(
            "a.xml",
            """<scene version="3.0.0"><shape type="rectangle"/>
            <emitter type="constant"><rgb name="radiance" value="$sky"/></emitter>
            <sensor type="perspective"><transform name="to_world"><lookat origin="0,0,1" target="0,0,0" up="0,1,0"/>
            </transform><film type="hdrfilm"><integer name="width" value="4"/><integer name="height" value="2"/></film>
            </sensor></scene>""",
        )
        scene = wp.load(file, defines={"sky": 3})
        assert scene.setup is not None
        self.assertEqual((scene.setup.size, scene.setup.options["spp"]), ((4, 2), 4))
        frames = wp.Renderer(scene, "cpu").render(wp.Cameras.from_scene(scene, scene.setup.size), **scene.setup.options)
        self.assert_near(np.from_dlpack(frames["radiance"])[..., :3], 1.5, 1e-3)
        self.assertIsNone(wp.load(CORNELL_BOX).setup)
        self.assert_refused({"`defines`": lambda: wp.load(file)}, wp.Error)

    def test_a_normalised_scene_keeps_its_setup_and_its_focus(self) -> None:
        scene = wp.load(
            b"""LookAt 0 0 -5 0 0 0 0 1 0 Camera "perspective" "float lensradius" 0.5 "float focaldistance" 5 WorldBegin
            Shape "trianglemesh" "point3 P" [0 0 0 4 0 0 0 1 0] "integer indices" [0 1 2]""",
            format="pbrt",
        )
        setup = scene.normalized().setup
        assert scene.setup is not None and setup is not None
        self.assertEqual(setup.options, scene.setup.options | {"aperture": 0.125, "focus_distance": 1.25})

    def test_material_ids_follow_the_file(self) -> None:
        scene = wp.load(ring_glb()).normalized()
        self.assertEqual(([each.name for each in scene.materials], scene.material_ids), (["fabric"], (2,)))
        self.assert_same(scene.mesh().material, 2)
        self.assert_same(np.unique(render(scene, gbuffer="material")["material"]), [0, 2])
        self.assertEqual(scene.transformed(translation(1, 0, 0)).material_ids, (2,))
        self.assertEqual(wp.Scene.combine([square(), scene, square(), scene]).material_ids, (1, 3, 4))

    def test_a_path_need_not_be_utf8(self) -> None:
        self.assertEqual(wp.load(self.write(os.fsdecode(b"\xe9.obj"), OBJ)).instances, 1)
        self.assert_refused({"cannot read": lambda: wp.load(os.fsdecode(b"\xe9.glb"))}, wp.Error)

    def test_a_name_must_be_unicode(self) -> None:
        name, model = "caf\udce9", self.write("a.obj", OBJ)
        for argument, call in (
            ("name", lambda: wp.Material(name=name)),
            ("name", lambda: wp.Medium(name=name)),
            ("name", lambda: wp.Light("point", name=name)),
            ("variant", lambda: wp.load(model, variant=name)),
            ("animation", lambda: wp.load(model, animation=name)),
            ("defines", lambda: wp.load(model, defines={"a": name})),
            ("gbuffer", lambda: render(square(), gbuffer=name)),
        ):
            self.assert_refused({f"^{argument}: .* lone surrogate": call})

    def test_a_bad_file_is_an_error_that_names_it(self) -> None:
        model = self.write("a.glb", ring_glb())
        calls = {
            "absent.glb": lambda: wp.load("absent.glb"),
            "^the bytes: .*truncated": lambda: wp.load(ring_glb()[:-100]),
            "`confine`": lambda: wp.load(model, confine=CORNELL_BOX.parent),
            "variant": lambda: wp.load(model, variant="oak"),
        }
        self.assert_refused(calls, wp.Error)
        nothing: Any = None
        self.assert_refused({"^format": lambda: wp.load(OBJ.encode()), "^source": lambda: wp.load(nothing)})

    def test_a_files_materials_and_lights_can_be_given_back(self) -> None:
        for material in wp.load(STILL_LIFE).materials:
            self.assertEqual(dataclasses.replace(material), material)
        textures = [each.base_color_texture for each in wp.load(STILL_LIFE).materials if each.base_color_texture]
        files = [wp.read_png(file).tobytes() for file in STILL_LIFE.parent.glob("still-life-*.png")]
        self.assertIn(textures[0].image.tobytes(), files)


class Arrays(Case):
    def test_any_type_and_layout_gives_the_same_mesh(self) -> None:
        vertices, faces = SQUARE
        for floats, integers in (("f2", "u1"), (">f4", ">i2"), ("f8", "u8"), ("i4", "i8")):
            strided = np.repeat(faces.astype(integers), 2, axis=0)[::2]
            mesh = wp.Scene.from_arrays(np.asfortranarray(vertices.astype(floats)), strided).mesh()
            self.assert_same(mesh.vertices, vertices)
            self.assert_same(mesh.faces, faces)
            self.assertIsNone(mesh.uv)

    def test_attributes_come_back(self) -> None:
        mesh = square(uv=SQUARE_UV, normals=[[0, 0, 3]] * 4, colors=np.full((4, 3), 188, np.uint8)).mesh()
        self.assert_near(mesh.uv, SQUARE_UV)
        self.assert_near(mesh.normals, [0, 0, 1])
        self.assert_near(mesh.colors, [0.5029, 0.5029, 0.5029, 1], 1e-4)

    def test_faces_with_no_area_keep_their_ids(self) -> None:
        scene = wp.Scene.from_arrays(SQUARE[0], [[0, 0, 1], *SQUARE[1]])
        with self.assertWarnsRegex(RuntimeWarning, "dropped: 1"):
            self.assert_same(np.unique(render(scene, gbuffer="triangle")["triangle"]), [0, 2, 3])
            self.assertFalse(render(wp.Scene.from_arrays(SQUARE[0], [[1, 1, 1]]), gbuffer="depth")["depth"].any())

    def test_a_model_far_from_zero_keeps_its_detail(self) -> None:
        vertices, faces = ring()
        far = np.array([5e6, 0, -4e6])
        scene = wp.Scene.from_arrays(vertices + far, faces)
        self.assert_near(scene.mesh().vertices, vertices + far)
        depth = render(scene, wp.Cameras.look_at(far + (0, 2, 3), far, size=(16, 16)), gbuffer="depth")["depth"]
        near = render(
            wp.Scene.from_arrays(vertices, faces), wp.Cameras.look_at((0, 2, 3), size=(16, 16)), gbuffer="depth"
        )
        self.assert_near(depth, near["depth"], 1e-4)

    def test_a_texture_starts_at_its_top_left(self) -> None:
        texels = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [188, 188, 188]]], np.uint8)
        wp.write_png(self.folder / "a.png", texels)
        linear = np.array([[[1, 0, 0], [0, 1, 0]], [[0, 0, 1], [0.5029] * 3]])
        for image in (texels, texels.astype(np.uint16) * 257, linear, self.folder / "a.png"):
            material = wp.Material(base_color_texture=wp.Texture(image, nearest=True))
            albedo = render(square(uv=SQUARE_UV, material=material), gbuffer="albedo")["albedo"]
            self.assert_near(albedo[0, 5:11:5, 5:11:5], linear, 3e-3)

    def test_a_normal_map_gets_tangents(self) -> None:
        material = wp.Material(normal_texture=wp.Texture([[[0.5, 0.8, 0.9]]]))
        normal = render(square(uv=SQUARE_UV, material=material), gbuffer="normal")["normal"]
        self.assert_near(normal[0, 8, 8], [0, 0.6, 0.8], 2e-3)

    def test_wrong_arrays_are_refused(self) -> None:
        vertices, faces = SQUARE
        make = wp.Scene.from_arrays
        textured = wp.Material(base_color_texture=wp.Texture([[0.5]]))
        self.assert_refused(
            {
                r"vertices: its shape is \[3,4\]; give \[V,3\]": lambda: make(vertices.T, faces),
                r"vertices\[1,0\] is nan": lambda: make(np.array([[0, 0, 0], [np.nan, 0, 0]]), [[0, 1, 2]]),
                r"vertices\[0,0\] is -1e\+30": lambda: make(vertices * 1e30, faces),
                r"vertices\[0,0\] is inf": lambda: make(np.full((4, 3), np.inf, np.float16), faces),
                "vertices: give an array": lambda: make([[0, 0, 0], [1]], faces),
                r"faces\[1,2\] is 4; give a number from 0 to 3": lambda: make(vertices, faces + 1),
                r"faces\[0,0\] is -1": lambda: make(vertices, faces - 1),
                r"faces\[0,0\] is 4294967296": lambda: make(vertices, faces + 2**32),
                "faces: give integers": lambda: make(vertices, faces + 0.5),
                "empty": lambda: make(vertices, faces[:0]),
                r"uv: its shape is \[3,2\]; give \[4,2\]": lambda: square(uv=SQUARE_UV[:3]),
                r"colors\[0,0\] is 255": lambda: square(colors=np.full((4, 3), 255.0)),
                "give `uv`": lambda: square(material=textured),
                "material: give a Material": lambda: square(material="red"),
            }
        )

    def test_wrong_materials_and_lights_are_refused(self) -> None:
        image: Any = np.ones((2, 2))
        self.assert_refused(
            {
                "roughness is nan": lambda: wp.Material(roughness=np.nan),
                r"base_color\[0\] is 255": lambda: wp.Material(base_color=(255, 0, 0)),
                "alpha_mode": lambda: wp.Material(alpha_mode="clip"),
                "attenuation_distance": lambda: wp.Material(attenuation_distance=0),
                "normal_texture: give a Texture": lambda: wp.Material(normal_texture=image),
                "image: give uint8": lambda: wp.Texture([[1, 2]]),
                r"image\[0,0,0\] is -1": lambda: wp.Texture(-image),
                "image: the height": lambda: wp.Texture(image[:0]),
                "wrap": lambda: wp.Texture(image, wrap="tile"),
                "kind": lambda: wp.Light("laser"),
                "direction: it is zero": lambda: wp.Light("spot", direction=(0, 0, 0)),
                r"size\[1\] is 0": lambda: wp.Light("area", size=(1, 0)),
                "up: it is zero": lambda: wp.Light("area", up=(0, 0, 0)),
                "angle is 4": lambda: wp.Light("directional", angle=4),
                "intensity is -1": lambda: wp.Light("point", intensity=-1),
            }
        )


class Placing(Case):
    def test_normalizing_centres_and_scales_a_copy(self) -> None:
        scene = wp.Scene.from_arrays(SQUARE[0] * (4, 1, 1) + (1, 2, 3), SQUARE[1])
        normalized = scene.normalized()
        self.assert_near(normalized.bounds, [[-0.5, -0.125, 0], [0.5, 0.125, 0]])
        self.assert_same(scene.bounds, [[-3, 1, 3], [5, 3, 3]])
        assert normalized.normalization is not None
        scale, offset = normalized.normalization
        self.assert_near(scene.mesh().vertices * scale + offset, normalized.mesh().vertices)

    def test_parts_keep_their_materials_textures_and_order(self) -> None:
        red, green = (
            square(uv=SQUARE_UV, material=wp.Material(base_color_texture=wp.Texture([[color]])))
            for color in ([1.0, 0, 0], [0, 1.0, 0])
        )
        top = np.stack([translation(-1, 1, 0), translation(1, 1, 0)])
        scene = wp.Scene.combine([(red, top), (green, translation(-1, -1, 0)), (red, translation(1, -1, 0))])
        self.assertEqual((scene.instances, len(scene.materials)), (4, 2))
        frames = render(scene, gbuffer=["instance", "material", "triangle", "albedo"])
        self.assert_same(frames["instance"][0, 4::8, 4::8], [[1, 2], [3, 4]])
        self.assert_near(frames["albedo"][0, 4::8, 4::8, 1], [[0, 0], [1, 0]])
        mesh = scene.mesh()
        seen = zip(*(frames[name].ravel() for name in ("instance", "material", "triangle")), strict=True)
        self.assertEqual(set(seen), set(zip(mesh.instance, mesh.material, mesh.triangle, strict=True)))

    def test_attributes_that_only_some_parts_have_are_filled_in(self) -> None:
        mesh = wp.Scene.combine([square(), square(uv=SQUARE_UV, colors=np.zeros((4, 4))), square()]).mesh()
        self.assert_near(mesh.uv, np.concatenate([0 * SQUARE_UV, SQUARE_UV, 0 * SQUARE_UV]))
        self.assert_near(mesh.colors, np.repeat([[1], [0], [1]], 4, axis=0))

    def test_a_mirrored_mesh_keeps_its_front(self) -> None:
        mesh = square(normals=[[0, 0, 1]] * 4).transformed(np.diag([-1, 1, 1, 1])).mesh()
        a, b, c = mesh.vertices[mesh.faces[0]]
        self.assert_near(np.cross(b - a, c - a), [0, 0, 4])
        self.assert_near(mesh.normals, [0, 0, 1])

    def test_cameras_move_with_their_scene(self) -> None:
        scene = wp.load(CORNELL_BOX)
        moved = scene.transformed(FRONT.world_to_camera()[0])
        first, second = (
            render(x, wp.Cameras.from_scene(x, (15, 16)), gbuffer="depth")["depth"] for x in (scene, moved)
        )
        self.assertTrue(first.any())
        self.assert_near(first, second, 1e-4)

    def test_wrong_placements_are_refused(self) -> None:
        self.assert_refused(
            {
                "singular": lambda: square().transformed(np.diag([1, 0, 1, 1])),
                "last row": lambda: square().transformed(translation(1, 2, 3).T),
                "beyond 1e12": lambda: (
                    square().transformed(np.diag([1e9, 1, 1, 1])).transformed(np.diag([1e9, 1, 1, 1]))
                ),
                "at least one": lambda: wp.Scene.combine([]),
            }
        )
