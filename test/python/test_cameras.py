"""Making batches of cameras, and getting their matrices back."""

import pickle

import numpy as np

import warpath as wp
from support import CORNELL_BOX, FRONT, Case, render, square

K = np.array([[30, 0, 11], [0, 25, 7.5], [0, 0, 1]])
POSES = wp.Cameras.sphere(5, pattern="random", seed=1).world_to_camera()


class Cameras(Case):
    def test_matrices_come_back(self) -> None:
        cameras = wp.Cameras.opencv(K, POSES[:, :3].astype(np.float32), (20, 16), distortion=[0.1, 0, 0.01, 0])
        self.assert_near(cameras.K, K)
        self.assert_near(cameras.world_to_camera(), POSES)
        self.assert_near(cameras.distortion, [0.1, 0, 0.01, 0, 0, 0, 0, 0])
        self.assert_near(cameras.sizes, [20, 16])
        opengl = np.linalg.inv(POSES) @ np.diag([1, -1, -1, 1])
        self.assert_near(cameras.camera_to_world("opengl"), opengl)
        self.assert_near(wp.Cameras.from_camera_to_world(K, opengl, (20, 16), axes="opengl").world_to_camera(), POSES)
        self.assert_near(cameras.resized((40, 8)).K, np.diag([2, 0.5, 1]) @ K)

    def test_a_batch_is_indexed_and_joined_like_a_list(self) -> None:
        cameras = wp.Cameras.opencv(K, POSES, (20, 16))
        self.assert_near((cameras[-1] + cameras[:4:2] + cameras[[3, 1]]).world_to_camera(), POSES[[4, 0, 2, 3, 1]])
        self.assertEqual([len(cameras[index]) for index in (np.arange(5) > 2, slice(0, 0))], [2, 0])
        self.assertEqual([len(each) for each in iter(cameras)], [1] * 5)
        self.assertRaises(IndexError, lambda: cameras[5])

    def test_a_pickled_batch_renders_the_same_bits(self) -> None:
        scene = wp.load(CORNELL_BOX).normalized()
        cameras = wp.Cameras.opencv(K, POSES, (20, 16), distortion=[0.1, 0, 0.01, 0])
        cameras += wp.Cameras.from_scene(scene, (20, 16))
        cameras += wp.Cameras.opengl(np.diag([1, 1, -0.1, 1]), FRONT.world_to_camera("opengl"), (20, 16))
        copy = pickle.loads(pickle.dumps(cameras))
        self.assertEqual(copy.names, cameras.names)
        self.assert_same(render(scene, copy)["radiance"], render(scene, cameras)["radiance"])
        self.assertEqual(len(pickle.loads(pickle.dumps(cameras[:0]))), 0)

    def test_opengl_matrices_see_what_opencv_ones_do(self) -> None:
        near, far = 0.1, 10
        depth_row = [0, 0, (far + near) / (near - far), 2 * far * near / (near - far)]
        projection: list[list[float]] = [
            [2 * 30 / 20, 0, 1 - 2 * 11 / 20, 0],
            [0, 2 * 25 / 16, 2 * 7.5 / 16 - 1, 0],
            depth_row,
            [0, 0, -1, 0],
        ]
        cameras = wp.Cameras.opengl(projection, np.diag([1, -1, -1, 1]) @ POSES, (20, 16))
        self.assert_near(cameras.K, K)
        self.assert_near(cameras.world_to_camera(), POSES)

    def test_an_orthographic_projection_has_parallel_rays(self) -> None:
        cameras = wp.Cameras.opengl(np.diag([1, 1, -0.1, 1]), FRONT.world_to_camera("opengl"), (4, 4))
        self.assertTrue(cameras.orthographic[0])
        frames = render(square(), cameras, gbuffer=["position", "depth"])
        self.assert_near(frames["position"][0, 0], [[x, 0.75, 0] for x in (-0.75, -0.25, 0.25, 0.75)])
        self.assert_near(frames["depth"], 2)

    def test_cameras_on_a_sphere_look_at_its_centre(self) -> None:
        cameras = wp.Cameras.sphere(9, center=(1, 2, 3), distance=4, elevation=(0, 60))
        self.assert_near(cameras.world_to_camera() @ [1, 2, 3, 1], [0, 0, 4, 1])
        heights = cameras.camera_to_world()[:, 1, 3] - 2
        self.assertTrue(((heights >= 0) & (heights <= 4 * np.sin(np.pi / 3))).all())

    def test_wrong_cameras_are_refused(self) -> None:
        opencv = wp.Cameras.opencv
        self.assert_refused(
            {
                r"K: its shape is \[4,4\]": lambda: opencv(np.eye(4), POSES, (8, 8)),
                "K has 2, world_to_camera has 5": lambda: opencv([K, K], POSES, (8, 8)),
                r"world_to_camera\[0,0,0\] is nan": lambda: opencv(K, POSES * np.nan, (8, 8)),
                "^camera 1: ": lambda: opencv(K, [np.eye(4), np.diag([1, 1, -1, 1])], (8, 8)),
                "^camera 0: ": lambda: opencv(np.zeros((3, 3)), POSES, (8, 8)),
                "the width is 0": lambda: opencv(K, POSES, (0, 8)),
                "the width is 8.5": lambda: opencv(K, POSES, (8.5, 8)),  # type: ignore[arg-type]
                "distortion": lambda: opencv(K, POSES, (8, 8), distortion=np.full(12, 0.01)),
                r"\[5,1\] is ambiguous": lambda: opencv(K, POSES[0], (8, 8), distortion=np.zeros((5, 1))),
                "along the view": lambda: wp.Cameras.look_at((0, 1, 0)),
                "at the eye": lambda: wp.Cameras.look_at((0, 0, 0)),
                "count": lambda: wp.Cameras.sphere(0),
                "pattern": lambda: wp.Cameras.sphere(pattern="spiral"),
                "axes": lambda: FRONT.camera_to_world("blender"),
            }
        )
        self.assert_refused({"transforms.json": lambda: wp.Cameras.load(self.write("transforms.json", "{"))}, wp.Error)
