"""`check_animation.py PROGRAM MODEL...` compares silhouettes with Blender's, in several frames. It needs `bpy`.

Blender imports and poses each model, and its BVH is asked for the ray through each pixel's centre. Blender
interpolates a quaternion by its components, where glTF asks for slerp, so its linear rotations first get more keys.
"""

import itertools
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]
import numpy as np
from mathutils import Quaternion  # type: ignore[import-not-found]
from mathutils.bvhtree import BVHTree  # type: ignore[import-not-found]
from numpy.typing import NDArray

SIDE = 128
FRAMES = 5
LEAST_OVERLAP = 0.99


def run(*words: object) -> Any:
    return json.loads(subprocess.run([*map(str, words), "--json"], check=True, capture_output=True).stdout)


def follow_arcs(curves: list[Any]) -> None:
    """Gives the four curves of a quaternion a key on its arc for every few degrees."""
    if any(key.interpolation != "LINEAR" for key in curves[0].keyframe_points):
        return
    frames = [key.co.x for key in curves[0].keyframe_points]
    keys = [(frame, Quaternion([curve.evaluate(frame) for curve in curves]).normalized()) for frame in frames]
    for (start, first), (end, second) in itertools.pairwise(keys):
        parts = math.ceil(math.acos(min(abs(first.dot(second)), 1)) / 0.1)
        for share in (part / parts for part in range(1, parts)):
            for curve, value in zip(curves, first.slerp(second, share), strict=True):
                curve.keyframe_points.insert(start + share * (end - start), value).interpolation = "LINEAR"


def import_model(model: Path) -> float:
    """Returns Blender's frames a second."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if model.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(model), anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=str(model), disable_bone_shape=True)
        for channels in (bag for action in bpy.data.actions for bag in action.layers[0].strips[0].channelbags):
            for path in {curve.data_path for curve in channels.fcurves if "quaternion" in curve.data_path}:
                follow_arcs([channels.fcurves.find(path, index=index) for index in range(4)])
    return float(bpy.context.scene.render.fps / bpy.context.scene.render.fps_base)


def tree_at(frame: float, transforms: Any) -> Any:
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    vertices: list[Any] = []
    faces: list[Any] = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type == "MESH":
            mesh = instance.object.data
            faces += [[len(vertices) + index for index in triangle.vertices] for triangle in mesh.loop_triangles]
            vertices += [instance.matrix_world @ vertex.co for vertex in mesh.vertices]
    return BVHTree.FromPolygons((np.array(vertices) * transforms["scale"] + transforms["offset"]).tolist(), faces)


def silhouette(tree: Any, view: Any) -> NDArray[np.bool_]:
    pose = np.array(view["transform_matrix"])
    x, y = np.meshgrid(*[(np.arange(SIDE) + 0.5 - SIDE / 2) / view["fl_x"]] * 2)
    directions = np.stack([x, -y, -np.ones_like(x)], axis=-1).reshape(-1, 3) @ pose[:3, :3].T
    eye = pose[:3, 3].tolist()
    return np.array([tree.ray_cast(eye, each)[0] is not None for each in directions.tolist()]).reshape(SIDE, SIDE)


def least_overlap(program: Path, model: Path, output: Path) -> float:
    """Intersection over union, in the worst of the frames. The frames fall between the keys of most files."""
    fps = (FRAMES - 0.63) / run(program, "info", model)["animations"][0]["duration"]
    views = ["--views=2", "--radius=1.8", f"--size={SIDE}x{SIDE}", "--world-up=z", "--spp=1", "--max-bounces=0"]
    options = [f"--frames=0:{FRAMES - 1}", f"--fps={fps}", "--gbuffer=instance", "--clay", "--no-culling"]
    run(program, "dataset", model, "-o", output, *views, *options)
    (folder,) = (output / "renders").iterdir()
    transforms = json.loads((folder / "transforms.json").read_text())
    blender_fps = import_model(model)
    overlaps = []
    for time in sorted({frame["time"] for frame in transforms["frames"]}):
        tree = tree_at(time * blender_fps, transforms)
        frames = [frame for frame in transforms["frames"] if frame["time"] == time]
        theirs = np.array([silhouette(tree, frame) for frame in frames])
        ours = np.array([np.load(folder / frame["file_path"].replace("png", "instance.npy")) > 0 for frame in frames])
        overlaps.append(np.sum(ours & theirs) / np.sum(ours | theirs) if np.any(ours | theirs) else 1)
    return float(min(overlaps))


if __name__ == "__main__":
    worst = 1.0
    for name in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as scratch:
            overlap = least_overlap(Path(sys.argv[1]), Path(name), Path(scratch))
        print(f"| {Path(name).stem} | {overlap:.4f} |", flush=True)
        worst = min(worst, overlap)
    sys.exit(worst < LEAST_OVERLAP)
