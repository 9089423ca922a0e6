"""Animation, flow, motion blur and many worlds."""

import base64
import json
import sys

import numpy as np

import warpath as wp
from support import CHECKOUT, DEVICE, FRONT, SQUARE, Case, arrays, optional, render, renderer_of, square, translation


def sliding_square() -> bytes:
    """The square slides by 1 along +X in the two seconds of its clip, with a camera that stays 2 in front of it."""
    vertices, faces = SQUARE
    numbers = np.concatenate([vertices[faces].ravel(), [0, 2], [0, 0, 0, 1, 0, 0]]).astype("<f4").tobytes()
    layout = [(0, 6, "VEC3"), (72, 2, "SCALAR"), (80, 2, "VEC3")]
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0, "children": [1]}, {"camera": 0, "translation": [0, 0, 2]}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "animations": [{"name": "slide", "samplers": [{"input": 1, "output": 2}], "channels": [channel]}],
        "accessors": [
            {"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind}
            for offset, count, kind in layout
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(numbers)}],
        "buffers": [{"byteLength": len(numbers), "uri": "data:;base64," + base64.b64encode(numbers).decode()}],
    }
    return json.dumps(document).encode()


class Animation(Case):
    def test_a_clip_is_listed_read_and_posed(self) -> None:
        still = wp.load(sliding_square())
        self.assertEqual((still.animations, still.animation), ((wp.Clip("slide", 2),), None))
        scene = wp.load(sliding_square(), animation="slide")
        self.assertEqual(scene.animation, wp.Clip("slide", 2))
        self.assert_near(scene.bounds, [(-1, -1, 0), (2, 1, 0)])
        self.assert_near(scene.at(1).bounds, [(-0.5, -1, 0), (1.5, 1, 0)])
        self.assert_near(scene.normalized().at(2).bounds[1], (0.5, 1 / 3, 0))
        self.assert_refused(
            {
                "animation=": lambda: render(still, time=1),
                r"load.*animation": lambda: still.at(1),
                r"Scene\.at": scene.mesh,
                r"at\(": lambda: wp.Scene.combine([scene]),
                "shutter": lambda: render(scene, shutter=-1),
                "animated": lambda: renderer_of(scene).set_transforms(np.eye(4)[None]),
            }
        )

    def test_a_time_gives_the_pose_the_flow_and_the_blur(self) -> None:
        renderer = renderer_of(wp.load(sliding_square(), animation=0), sky=1, culling=False)
        frames = arrays(renderer.render(FRONT, 1, gbuffer=["instance", "flow", "flow_backward"], time=1, fps=2))
        self.assert_same(np.flatnonzero(frames["instance"][0, 8]), np.arange(6, 14))
        self.assert_near(frames["flow"][0, 8, 8], (1, 0), 1e-4)
        self.assert_near(frames["flow_backward"][0, 8, 8], (-1, 0), 1e-4)
        alpha = renderer.render(FRONT, 256, transparent=True, shutter=2)["radiance"].numpy()[0, 8, :, 3]
        self.assert_near(alpha[4:9], (0.125, 0.375, 0.625, 0.875, 1), 0.05)

    def test_cameras_are_given_their_motion(self) -> None:
        moved = wp.Cameras.look_at((0.5, 0, 2), (0.5, 0, 0), size=(16, 16), fov=90)
        flow = render(square(), gbuffer=["flow"], next_cameras=moved)["flow"]
        self.assert_near(flow[0, 8, 8], (-2, 0), 1e-4)
        alpha = render(square(), spp=256, transparent=True, shutter=1, end_cameras=moved)["radiance"][0, 8, :, 3]
        self.assert_near(alpha[1:5], (0, 0.25, 0.75, 1), 0.05)
        self.assert_refused({"next_cameras": lambda: render(square(), next_cameras=FRONT[[0, 0]])})


class Worlds(Case):
    def setUp(self) -> None:
        super().setUp()
        self.scene = wp.Scene.combine([square(), (square(), translation(0, 0, -1))])
        self.poses = np.array([[translation(x, 0, 0), translation(0, x, -1)] for x in (0, 0.5, -1)], np.float32)

    def test_a_world_has_the_same_bits_alone_and_in_a_batch(self) -> None:
        renderer = renderer_of(self.scene, sky=1)
        renderer.set_lights([wp.Light("point", position=(0, 0, 1))])
        renderer.set_material(0, base_color=(1, 0, 0))
        before = renderer.render(FRONT, 4)["radiance"].numpy()
        self.assert_same(self.scene.transforms, self.poses[0])
        renderer.set_transforms(self.poses)
        batch = arrays(renderer.render(FRONT[[0, 0, 0]], 4, gbuffer=["instance"]))
        self.assertEqual(renderer.worlds, 3)
        self.assert_near(batch["radiance"][:1], before, 1e-3)
        self.assert_same(batch["instance"][:, 8, 13], (0, 1, 0))
        self.assert_same(renderer.render(FRONT, 4, seed=2, worlds=2)["radiance"].numpy()[0], batch["radiance"][2])
        renderer.set_transforms(self.poses[1].astype(np.float64))
        self.assert_same(renderer.render(FRONT, 4, seed=1)["radiance"].numpy()[0], batch["radiance"][1])

    def test_worlds_have_their_own_skies_and_lights(self) -> None:
        renderer = renderer_of(self.scene, sky=0)
        renderer.set_transforms(self.poses)
        renderer.set_sky((0, 2, 0), worlds=[1])
        renderer.set_lights([wp.Light("point", position=(0, 0, 1))], worlds=2)
        radiance = renderer.render(FRONT[[0, 0, 0]], 2)["radiance"].numpy()[..., :3]
        self.assert_same(radiance[:, 0, 0], [(0, 0, 0), (0, 2, 0), (0, 0, 0)])
        self.assert_same(radiance[:, 8, 6, 0] > 0, (False, False, True))

    def test_poses_may_be_a_tensor_on_the_device(self) -> None:
        renderer = renderer_of(self.scene, sky=1)
        renderer.set_transforms(self.poses)
        expected = renderer.render(FRONT, 1, worlds=1)["radiance"].numpy()
        columns_first = optional("torch").from_numpy(self.poses.swapaxes(2, 3).copy()).to(DEVICE)
        renderer.set_transforms(columns_first.transpose(2, 3).double())
        self.assert_same(renderer.render(FRONT, 1, worlds=1)["radiance"].numpy(), expected)

    def test_faulty_poses_and_worlds_are_refused(self) -> None:
        renderer = renderer_of(self.scene, sky=1)
        self.assert_refused({"set_transforms": lambda: renderer.set_sky(1, worlds=0)})
        renderer.set_transforms(self.poses)
        self.assert_refused(
            {
                r"poses.*\[3,1,4,4\]": lambda: renderer.set_transforms(self.poses[:, :1]),
                "pose 0 of world 0 is not finite": lambda: renderer.set_transforms(self.poses * np.nan),
                "column vectors": lambda: renderer.set_transforms(self.poses.swapaxes(2, 3)),
                "at least one world": lambda: renderer.set_transforms(self.poses[:0]),
                "worlds: .*3 worlds": lambda: renderer.render(FRONT),
                "worlds.* is 3": lambda: renderer.render(FRONT, worlds=[3]),
                "worlds: its shape": lambda: renderer.render(FRONT, worlds=[0, 1]),
                "worlds: give integers": lambda: renderer.render(FRONT, worlds=[0.5]),
            }
        )

    def test_the_mujoco_example(self) -> None:
        optional("mujoco")
        self.call(sys.executable, CHECKOUT / "examples/mujoco_worlds.py", "frames", "--worlds=2", "--frames=2")
        first, second = (wp.read_png(self.folder / f"frames/00{frame}.png") for frame in range(2))
        self.assertEqual(first.shape[:2], (128, 256))
        self.assertFalse(np.array_equal(first, second))
