"""`cycles_views.py MODEL FOLDER` renders the views of FOLDER/transforms.json, which has +Z up. It needs `bpy`."""

import json
import sys
from pathlib import Path

import bpy  # type: ignore[import-not-found]
import mathutils  # type: ignore[import-not-found]

model, folder = sys.argv[1], Path(sys.argv[2])
transforms = json.loads((folder / "transforms.json").read_text())
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=model)
scene = bpy.context.scene
normalize = mathutils.Matrix.Translation(transforms["offset"]) @ mathutils.Matrix.Scale(transforms["scale"], 4)
for root in [each for each in scene.objects if each.parent is None]:
    root.matrix_world = normalize @ root.matrix_world

scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
scene.collection.objects.link(scene.camera)
scene.render.engine = "CYCLES"
scene.render.film_transparent = True
scene.render.resolution_x, scene.render.resolution_y = transforms["w"], transforms["h"]
scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.pixel_filter_type = 16, 0, "BOX"
scene.cycles.use_denoising = False
for frame in transforms["frames"]:
    scene.camera.data.angle_x = frame["camera_angle_x"]
    scene.camera.matrix_world = mathutils.Matrix(frame["transform_matrix"])
    scene.render.filepath = str(folder / ("cycles-" + frame["file_path"]))
    bpy.ops.render.render(write_still=True)
