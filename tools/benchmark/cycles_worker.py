"""Runs Cycles for the benchmark, in a Python that has Blender's `bpy`. It imports nothing else of this project.

Its one argument is a JSON file of what to render. Beside that it writes `cycles.json`, and each image as a `.npy`.
"""

import json
import math
import sys
import time
import xml.etree.ElementTree as xml
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]
import numpy as np


def set_sky(world: Any, exported: Path) -> None:  # noqa: ANN401
    """Takes the sky that warpath used from its export for Mitsuba."""
    root = xml.parse(exported).getroot()
    nodes, links = world.node_tree.nodes, world.node_tree.links
    color = nodes["Background"].inputs["Color"]
    color.default_value = (0, 0, 0, 1)
    for radiance in root.iterfind("emitter[@type='constant']/rgb"):
        color.default_value = (*map(float, radiance.attrib["value"].replace(",", " ").split()), 1)
    for sky in root.iterfind("emitter[@type='envmap']"):
        [file], [rotation] = sky.findall("string"), sky.findall("transform/rotate")
        directions, mapping, texture = (nodes.new(f"ShaderNode{n}") for n in ("TexCoord", "Mapping", "TexEnvironment"))
        texture.image = bpy.data.images.load(str(exported.parent / file.attrib["value"]))
        # Blender's maps begin a quarter turn from warpath's.
        mapping.inputs["Rotation"].default_value[2] = math.radians(90 - float(rotation.attrib["angle"]))
        links.new(directions.outputs["Generated"], mapping.inputs["Vector"])
        links.new(mapping.outputs["Vector"], texture.inputs["Vector"])
        links.new(texture.outputs["Color"], color)


def emit_from_front_only(material: Any) -> None:  # noqa: ANN401
    """Cycles would emit from both sides of a single-sided material."""
    nodes, links = material.node_tree.nodes, material.node_tree.links
    for shader in [node for node in nodes if node.type == "BSDF_PRINCIPLED"]:
        strength = shader.inputs["Emission Strength"]
        if strength.default_value > 0 and not strength.is_linked:
            front = nodes.new("ShaderNodeMath")
            front.operation = "MULTIPLY_ADD"
            front.inputs[1].default_value = -strength.default_value
            front.inputs[2].default_value = strength.default_value
            links.new(nodes.new("ShaderNodeNewGeometry").outputs["Backfacing"], front.inputs[0])
            links.new(front.outputs[0], strength)
            material.cycles.emission_sampling = "FRONT"


def load(task: dict[str, Any]) -> Any:  # noqa: ANN401
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=task["scene"])
    scene = bpy.context.scene
    scene.camera = next(each for each in scene.objects if each.type == "CAMERA")
    scene.camera.data.clip_end = 1e9
    scene.world = bpy.data.worlds.new("sky")
    set_sky(scene.world, Path(task["exported"]))
    for material in bpy.data.materials:
        if material.use_backface_culling:
            emit_from_front_only(material)

    render, cycles = scene.render, scene.cycles
    render.engine = "CYCLES"
    render.resolution_x, render.resolution_y = task["size"]
    render.use_persistent_data = True
    render.image_settings.file_format = "OPEN_EXR"
    cycles.pixel_filter_type = "BOX"
    cycles.use_adaptive_sampling = cycles.use_denoising = cycles.use_auto_tile = False
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    # Cycles does not count the scattering whose ray reaches a light, and warpath does.
    bounces = task["bounces"] - 1
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = cycles.transmission_bounces = bounces
    return scene


def use_device(scene: Any, kind: str) -> bool:  # noqa: ANN401
    """Returns whether there is such a device."""
    scene.cycles.device = "CPU" if kind == "CPU" else "GPU"
    if kind == "CPU":
        return True
    preferences = bpy.context.preferences.addons["cycles"].preferences
    preferences.compute_device_type = kind
    devices = preferences.get_devices_for_type(kind)
    first = next((device for device in devices if device.type == kind), None)
    for device in devices:
        device.use = device == first
    return first is not None


def render(scene: Any, samples: int, seed: int) -> float:  # noqa: ANN401
    scene.cycles.samples, scene.cycles.seed = samples, seed
    scene.update_tag()  # with persistent data, Cycles would keep the old values
    start = time.perf_counter()
    bpy.ops.render.render()
    return time.perf_counter() - start


def convert(exr: Path) -> None:
    bpy.utils.expose_bundled_modules()
    import OpenImageIO  # type: ignore[import-not-found]

    image = OpenImageIO.ImageBufAlgo.channels(OpenImageIO.ImageBuf(str(exr)), ("R", "G", "B"))
    np.save(exr.with_suffix(".npy"), image.get_pixels())


def main() -> None:
    file = Path(sys.argv[1])
    task = json.loads(file.read_text())
    for exr in task["convert"]:
        convert(Path(exr))
    scene = load(task)
    few, many = task["samples"]
    runs = []
    for kind in task["devices"]:
        for light_tree in (True, False) if use_device(scene, kind) else ():
            scene.cycles.use_light_tree = light_tree
            images = [file.with_name(f"{kind}-{light_tree}-{seed}.exr") for seed in (1, 2)]
            for seed, image in enumerate(images, 1):  # the first also loads kernels and builds the BVH
                short = render(scene, few, seed)
                bpy.data.images["Render Result"].save_render(str(image))
                convert(image)
            seconds = (render(scene, many, 3) - short) / (many - few)
            arrays = [str(image.with_suffix(".npy")) for image in images]
            runs.append({"device": kind, "light_tree": light_tree, "seconds_a_sample": seconds, "images": arrays})
    file.with_name("cycles.json").write_text(json.dumps({"version": bpy.app.version_string, "runs": runs}))


if __name__ == "__main__":
    main()
