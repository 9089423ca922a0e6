"""Gives the output of `warpath dataset` to the programs that it is for. See docs/dataset.md."""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

SIZE = 256
MAX_PIXELS = 1.5
MIN_OVERLAP = 0.99
OPENGL_TO_OPENCV = np.diag([1.0, -1, -1, 1])


@dataclass(frozen=True)
class View:
    """As a reader returned it, in OpenCV's axes and in pixels."""

    folder: Path
    intrinsics: ArrayLike
    world_to_camera: ArrayLike
    covered: NDArray[np.bool_]

    def outline_error(self) -> float:
        """How far the box around the projected mesh is from that around the covered pixels."""
        vertices = module("trimesh").load(self.folder / "mesh.ply").vertices
        pose = np.asarray(self.world_to_camera)
        x, y, z = np.asarray(self.intrinsics) @ (vertices @ pose[:3, :3].T + pose[:3, 3]).T
        points = np.clip([x / z, y / z], 0, len(self.covered))
        pixels = np.array(np.nonzero(self.covered)[::-1])
        return float(np.abs([points.min(1) - pixels.min(1), points.max(1) - pixels.max(1) - 1]).max())


def module(name: str) -> Any:  # noqa: ANN401
    return importlib.import_module(name)


def alpha_of(file: Path) -> NDArray[np.uint8]:
    return np.asarray(module("PIL.Image").open(file))[..., 3]


def pinhole(fx: float, fy: float, cx: float, cy: float) -> NDArray[np.float64]:
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], float)


def folders_of(root: Path) -> list[Path]:
    return [root / json.loads(line)["output"] for line in (root / "manifest.jsonl").read_text().splitlines()]


def read_with_nerfstudio(root: Path) -> Iterator[View]:
    parsers = module("nerfstudio.data.dataparsers.nerfstudio_dataparser")
    read_depth = module("nerfstudio.data.utils.data_utils").get_depth_image_from_path
    as_written = {"orientation_method": "none", "center_method": "none", "auto_scale_poses": False, "eval_mode": "all"}
    for folder in folders_of(root):
        config = parsers.NerfstudioDataParserConfig(data=folder, depth_unit_scale_factor=1, **as_written)
        outputs = config.setup().get_dataparser_outputs()
        for i, depth_file in enumerate(outputs.metadata["depth_filenames"]):
            camera = outputs.cameras[i]
            pose = np.linalg.inv(np.vstack([camera.camera_to_worlds, [0, 0, 0, 1]]) @ OPENGL_TO_OPENCV)
            depth = read_depth(depth_file, SIZE, SIZE, 1).numpy()[..., 0]
            assert np.abs(depth[depth > 0] - pose[2, 3]).max() < 3**0.5 / 2, "a depth lies outside the unit cube"
            yield View(folder, camera.get_intrinsics_matrices(), pose, alpha_of(outputs.image_filenames[i]) > 0)


def read_with_pycolmap(root: Path) -> Iterator[View]:
    for folder in folders_of(root):
        for image in module("pycolmap").Reconstruction(folder / "sparse/0").images.values():
            covered = alpha_of(folder / image.name) > 0
            yield View(folder, image.camera.calibration_matrix(), image.cam_from_world().matrix(), covered)


def read_with_webdataset(root: Path) -> Iterator[View]:
    tars = sorted(map(str, root.glob("webdataset/*.tar")))
    for sample in module("webdataset").WebDataset(tars, shardshuffle=False).decode("rgba"):
        frame = sample["json"]
        assert sample["depth.npy"].shape == (SIZE, SIZE)
        intrinsics = pinhole(*(frame[key] for key in ("fl_x", "fl_y", "cx", "cy")))
        pose = np.linalg.inv(frame["transform_matrix"] @ OPENGL_TO_OPENCV)
        yield View(root / "renders" / sample["__key__"].split("/")[0], intrinsics, pose, sample["png"][..., 3] > 0)


def read_with_trellis(root: Path) -> Iterator[View]:
    features, voxels = module("extract_feature"), module("voxelize")
    features.opt = argparse.Namespace(output_dir=root)
    (root / "voxels").mkdir()
    for sha256 in module("pandas").read_csv(root / "rendered_0.csv")["sha256"]:
        assert voxels._voxelize(None, sha256, root)["num_voxels"] > 0
        folder = root / "renders" / sha256
        frames = json.loads((folder / "transforms.json").read_text())["frames"]
        for frame, data in zip(frames, features.get_data(frames, sha256), strict=True):
            intrinsics = np.diag([SIZE, SIZE, 1]) @ data["intrinsics"].numpy()
            yield View(folder, intrinsics, data["extrinsics"], alpha_of(folder / frame["file_path"]) > 0)


# Its reader takes no intrinsics. They are those of Blender's 35 mm lens.
def read_with_zero123(root: Path) -> Iterator[View]:
    reader = module("ldm.data.simple").ObjaverseData
    for validation in (False, True):
        data = reader(root, image_transforms=np.asarray, return_paths=True, validation=validation)
        for sample in (data[i] for i in range(len(data))):
            folder = Path(sample["path"])
            files = sorted(folder.glob("*.png"))
            [target] = [file for file in files if np.array_equal(data.load_im(file, [1] * 4), sample["image_target"])]
            pose = OPENGL_TO_OPENCV[:3, :3] @ np.load(target.with_suffix(".npy"))
            yield View(folder, pinhole(SIZE * 35 / 32, SIZE * 35 / 32, SIZE / 2, SIZE / 2), pose, alpha_of(target) > 0)


def overlaps_with_cycles(root: Path, python: Path) -> Iterator[float]:
    for folder in folders_of(root):
        model = json.loads((folder / "asset.json").read_text())["source"]
        worker = Path(__file__).with_name("cycles_views.py")
        subprocess.run([python, worker, model, folder], check=True, stdout=subprocess.DEVNULL)
        for file in sorted(folder.glob("[0-9]*.png")):
            ours, theirs = (alpha_of(each) >= 128 for each in (file, file.with_name("cycles-" + file.name)))
            yield float((ours & theirs).sum() / (ours | theirs).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help="opaque glTF models")
    parser.add_argument("--warpath", type=Path, default=Path(__file__).resolve().parents[2] / "build" / "warpath")
    parser.add_argument("--trellis", type=Path, help="a checkout of microsoft/TRELLIS")
    parser.add_argument("--zero123", type=Path, help="a checkout of cvlab-columbia/zero123")
    parser.add_argument("--cycles-python", type=Path, help="a Python that has bpy")
    arguments = parser.parse_args()
    passed = []

    def render(root: Path, *options: str) -> Path:
        shared = [f"--size={SIZE}x{SIZE}", "--spp=16", "--save-mesh", "--no-culling", "--quiet"]
        subprocess.run([arguments.warpath, "dataset", *arguments.models, "-o", root, *shared, *options], check=True)
        return root

    def check(read: Callable[[Path], Iterator[View]], root: Path) -> None:
        errors = [view.outline_error() for view in read(root)]
        print(f"{read.__name__}: {len(errors)} views, with outlines within {max(errors):.2f} pixels of the mesh's")
        passed.append(max(errors) <= MAX_PIXELS)

    with tempfile.TemporaryDirectory() as scratch:
        outputs = ["--gbuffer=depth", "--colmap", "--webdataset=2"]
        plain = render(Path(scratch, "plain"), "--views=6", "--fov=30:50", *outputs)
        for read in (read_with_nerfstudio, read_with_pycolmap, read_with_webdataset):
            check(read, plain)
        if arguments.zero123:
            sys.path.append(str(arguments.zero123 / "zero123"))
            check(read_with_zero123, render(Path(scratch, "zero123"), "--preset=zero123"))
        trellis = render(Path(scratch, "trellis"), "--preset=trellis", "--views=6")
        if arguments.trellis:
            sys.path.append(str(arguments.trellis / "dataset_toolkits"))
            check(read_with_trellis, trellis)
        if arguments.cycles_python:
            overlaps = list(overlaps_with_cycles(trellis, arguments.cycles_python))
            print(f"Cycles: {len(overlaps)} masks, with overlaps of at least {min(overlaps):.4f}")
            passed.append(min(overlaps) >= MIN_OVERLAP)
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
