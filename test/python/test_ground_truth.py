"""The G-buffer and the poses, as other programs judge them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import warpath as wp
from support import CORNELL_BOX, Case, optional, render, ring_glb

# COLMAP's models, with their parameters for 64x48 pixels.
MODELS = {
    "SIMPLE_PINHOLE": [70, 32, 24],
    "PINHOLE": [70, 62, 35.5, 21.25],
    "SIMPLE_RADIAL": [70, 31, 25, -0.2],
    "RADIAL": [70, 31, 25, 0.15, -0.05],
    "OPENCV": [70, 64, 30, 26, -0.25, 0.08, 0.01, -0.02],
    "FULL_OPENCV": [70, 64, 30, 26, 0.3, -0.1, 0.01, -0.02, 0.02, 0.1, 0.05, -0.01],
}


def pixel_centres(seen: NDArray[np.bool_]) -> NDArray[Any]:
    return np.argwhere(seen)[:, ::-1] + 0.5


def back_project(depth: NDArray[Any], K: NDArray[Any], world_to_camera: NDArray[Any]) -> NDArray[Any]:
    rays = np.insert(pixel_centres(depth > 0), 2, 1, axis=1) @ np.linalg.inv(K).T
    points = np.insert(rays * depth[depth > 0, None], 3, 1, axis=1)
    return np.asarray(points @ np.linalg.inv(world_to_camera).T)[:, :3]


class GroundTruth(Case):
    def test_every_depth_pixel_lies_on_the_mesh_that_trimesh_reads(self) -> None:
        trimesh = optional("trimesh")
        K = np.array([[50, 0, 17.5], [0, 44, 14.25], [0, 0, 1]])
        poses = wp.Cameras.sphere(4, pattern="random").world_to_camera()
        for file in (self.write("rings.glb", ring_glb()), CORNELL_BOX):
            mesh = trimesh.load(file, force="mesh")
            mesh.apply_translation(-mesh.bounds.mean(axis=0)).apply_scale(1 / mesh.extents.max())
            scene = wp.load(file).normalized()
            self.assert_near(scene.bounds, mesh.bounds)
            depths = render(scene, wp.Cameras.opencv(K, poses, (32, 32)), gbuffer="depth")["depth"]
            points = np.concatenate([back_project(depth, K, pose) for depth, pose in zip(depths, poses, strict=True)])
            self.assertGreater(len(points), 300)
            self.assertLess(trimesh.proximity.closest_point_naive(mesh, points)[1].max(), 1e-4)
            shifted = back_project(depths[0], K + [[0, 0, 0.5], [0, 0, 0], [0, 0, 0]], poses[0])
            self.assertGreater(trimesh.proximity.closest_point_naive(mesh, shifted)[1].max(), 1e-3)

    def test_pycolmap_projects_each_point_to_the_centre_of_its_pixel(self) -> None:
        pycolmap = optional("pycolmap")
        model = pycolmap.Reconstruction()
        poses = wp.Cameras.sphere(len(MODELS), distance=0.9).world_to_camera()
        for number, ((name, parameters), pose) in enumerate(zip(MODELS.items(), poses, strict=True), 1):
            camera = pycolmap.Camera(model=name, width=64, height=48, params=parameters, camera_id=number)
            model.add_camera_with_trivial_rig(camera)
            image = pycolmap.Image(name=f"{name}.png", camera_id=number, image_id=number)
            model.add_image_with_trivial_frame(image, pycolmap.Rigid3d(pose[:3]))
        model.write_text(str(self.folder))

        cameras = wp.Cameras.load(self.folder)
        self.assertEqual(cameras.names, tuple(f"{name}.png" for name in MODELS))
        frames = render(wp.load(ring_glb()).normalized(), cameras, gbuffer=["position", "depth"])
        for number, (positions, depth) in enumerate(zip(frames["position"], frames["depth"], strict=True), 1):
            image = model.images[number]
            local = image.cam_from_world() * positions[depth > 0].astype(np.float64)
            self.assertGreater(len(local), 300)
            errors = np.linalg.norm(image.camera.img_from_cam(local) - pixel_centres(depth > 0), axis=1)
            self.assertLess(errors.max(), 0.02, image.name)
            self.assert_near(local[:, 2], depth[depth > 0], 1e-5)
