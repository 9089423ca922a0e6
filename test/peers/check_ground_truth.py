"""Checks warpath's depth against trimesh, and its cameras against pycolmap. See docs/cameras.md."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR  # type: ignore[import-not-found]
import pycolmap  # type: ignore[import-not-found]
import trimesh  # type: ignore[import-not-found]
from numpy.typing import NDArray

Floats = NDArray[np.float64]

ROOT = Path(__file__).resolve().parents[2]
MAX_DISTANCE = 1e-4  # from the normalised mesh
MAX_PIXELS = 0.02
WIDTH, HEIGHT = 96, 72

# COLMAP's models, with parameters for a frame of WIDTH x HEIGHT.
LENSES = {
    "SIMPLE_PINHOLE": [100, 48, 36],
    "PINHOLE": [110, 95, 43.25, 39.5],
    "SIMPLE_RADIAL": [100, 50, 33, -0.2],
    "RADIAL": [100, 46, 37, 0.3, -0.1],
    "OPENCV": [105, 98, 45.5, 38, -0.28, 0.09, 0.004, -0.006],
    "FULL_OPENCV": [98, 104, 51, 34, 0.9, 0.3, -0.003, 0.005, 0.02, 0.5, 0.2, 0.01],
}


def make_model(scale: int) -> Any:  # noqa: ANN401
    """One image for each lens, from a random side of the unit cube and with a random roll."""
    random = np.random.default_rng(1)
    model = pycolmap.Reconstruction()
    for number, (name, parameters) in enumerate(LENSES.items(), start=1):
        camera = pycolmap.Camera(camera_id=number, model=name, width=WIDTH, height=HEIGHT, params=parameters)
        camera.rescale(WIDTH * scale, HEIGHT * scale)
        model.add_camera_with_trivial_rig(camera)
        quaternion = random.normal(size=4)
        pose = pycolmap.Rigid3d(
            pycolmap.Rotation3d(quaternion / np.linalg.norm(quaternion)), random.normal([0, 0, 1.4], 0.05)
        )
        model.add_image_with_trivial_frame(pycolmap.Image(name=f"{name}.png", camera_id=number, image_id=number), pose)
    return model


def load_normalised(file: Path) -> Any:  # noqa: ANN401
    mesh = trimesh.load(file, force="mesh", process=False, skip_materials=True)
    mesh.apply_translation(-mesh.bounds.mean(axis=0))
    mesh.apply_scale(1 / mesh.extents.max())
    # trimesh's tolerances are absolute, and too coarse for small triangles.
    return mesh.apply_scale(1000)


def read_layers(file: Path) -> tuple[Floats, Floats]:
    """The depth and the position."""
    with OpenEXR.File(str(file), separate_channels=True) as exr:
        planes = {name: channel.pixels.astype(np.float64) for name, channel in exr.channels().items()}
    return planes["GBuffer.depth"], np.stack([planes[f"GBuffer.position.{axis}"] for axis in "XYZ"], axis=-1)


def check(warpath: Path, file: Path, scale: int, most_points: int, folder: Path) -> bool:
    model = make_model(scale)
    model.write_text(str(folder))
    options = ["--normalize", "--poses", str(folder), "--gbuffer", "depth,position", "--spp", "1", "--max-bounces", "0"]
    command = [str(warpath), "render", str(file), *options, "-o", str(folder / "view.exr"), "--json", "--quiet"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr.strip())
    mesh = load_normalised(file)

    count = 0
    distance = pixels = 0.0
    for view in json.loads(done.stdout)["views"]:
        image = model.images[view["view"] + 1]
        pose = image.cam_from_world()
        np.testing.assert_allclose(np.array(view["camera"]["world_to_camera"])[:3], pose.matrix(), atol=1e-9)
        depth, position = read_layers(Path(view["outputs"][0]))
        rows, columns = np.nonzero(depth)
        centres = np.stack([columns, rows], axis=1) + 0.5
        projected = image.camera.img_from_cam(pose * position[rows, columns])
        pixels = max(pixels, np.linalg.norm(projected - centres, axis=1).max())

        rays = np.column_stack([image.camera.cam_from_img(centres), np.ones(len(centres))])
        points = (pose.inverse() * (rays * depth[rows, columns, None]))[:: len(rays) // most_points + 1]
        for part in np.array_split(points, len(points) // 200 + 1):
            distance = max(distance, trimesh.proximity.closest_point(mesh, 1000 * part)[1].max() / 1000)
        count += len(points)
    passed = bool(distance <= MAX_DISTANCE and pixels <= MAX_PIXELS)
    print(f"{file.name}: {count} depths within {distance:.2g} of the mesh, and pixels within {pixels:.2g}", end="")
    print("" if passed else ": FAILED")
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, default=[ROOT / "assets" / "still-life.gltf"])
    parser.add_argument("--warpath", type=Path, default=ROOT / "build" / "warpath")
    parser.add_argument("--scale", type=int, default=1, help=f"multiplies the size of {WIDTH}x{HEIGHT}")
    parser.add_argument("--most-points", type=int, default=10000, help="the depths of a view that trimesh checks")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        results = [
            check(arguments.warpath, file, arguments.scale, arguments.most_points, Path(folder))
            for file in arguments.models
        ]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
