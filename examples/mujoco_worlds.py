"""Steps many MuJoCo simulations of falling shapes, and draws all their states in one launch for each frame."""

import argparse
from pathlib import Path
from typing import Any

import mujoco  # type: ignore[import-not-found]
import numpy as np
from numpy.typing import NDArray

import warpath as wp

MODEL = """<mujoco><worldbody>
  <geom type="box" size="3 3 .05" pos="0 0 -.05" rgba=".6 .6 .6 1"/>
  <body pos="0 0 .6"><freejoint/><geom type="box" size=".3 .2 .15" rgba=".8 .2 .1 1"/></body>
  <body pos="0 0 1.3"><freejoint/><geom type="ellipsoid" size=".3 .2 .2" rgba=".1 .4 .8 1"/></body>
  <body pos="0 0 2"><freejoint/><geom type="ellipsoid" size=".2 .2 .2" rgba=".9 .7 .1 1"/></body>
</worldbody></mujoco>"""
Z_UP_TO_Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
CELLS = 8  # along each edge of the cube


def shape_of(geom: Any) -> wp.Scene:
    """A cube of small squares, which is blown up to a sphere for an ellipsoid. Other kinds need their own meshes."""
    u, v = np.meshgrid(*[np.linspace(-1, 1, CELLS + 1)] * 2, indexing="ij")
    top = np.stack([u, v, np.ones_like(u)], axis=-1).reshape(-1, 3)
    points = np.concatenate([np.roll(top * (sign, 1, sign), axis, 1) for axis in range(3) for sign in (1, -1)])
    a = np.arange(len(points)).reshape(6, CELLS + 1, CELLS + 1)[:, :-1, :-1]
    faces = np.stack([a, a + CELLS + 1, a + CELLS + 2, a, a + CELLS + 2, a + 1], axis=-1).reshape(-1, 3)
    material = wp.Material(base_color=geom.rgba[:3], roughness=0.4)
    if geom.type == mujoco.mjtGeom.mjGEOM_BOX:
        return wp.Scene.from_arrays(points * geom.size, faces, material=material)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return wp.Scene.from_arrays(points * geom.size, faces, normals=points / geom.size, material=material)


def poses_of(states: list[Any]) -> NDArray[Any]:
    """[worlds, geoms, 4, 4]. From a simulator on the GPU, build this there as a tensor."""
    poses = np.tile(np.eye(4), (len(states), len(states[0].geom_xpos), 1, 1))
    poses[:, :, :3, :3] = [state.geom_xmat.reshape(-1, 3, 3) for state in states]
    poses[:, :, :3, 3] = [state.geom_xpos for state in states]
    return np.asarray(Z_UP_TO_Y_UP @ poses, np.float32)


def main(output: Path, worlds: int, frames: int) -> None:
    model = mujoco.MjModel.from_xml_string(MODEL)
    states = [mujoco.MjData(model) for _ in range(worlds)]
    for seed, state in enumerate(states):
        state.qvel = np.random.default_rng(seed).normal(0, 0.8, model.nv)
    renderer = wp.Renderer(wp.Scene.combine([shape_of(model.geom(index)) for index in range(model.ngeom)]))
    cameras = wp.Cameras.look_at(np.tile((0, 2, 4), (worlds, 1)), (0, 0.6, 0), size=(128, 128))
    output.mkdir(exist_ok=True)
    for frame in range(frames):
        for state in states:
            mujoco.mj_step(model, state, nstep=20)
        renderer.set_transforms(poses_of(states))
        pictures = renderer.render(cameras, spp=16)["rgba"]  # camera i sees world i
        wp.write_png(output / f"{frame:03}.png", np.hstack(list(pictures.numpy())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder for the frames, each with the worlds side by side")
    parser.add_argument("--worlds", type=int, default=8)
    parser.add_argument("--frames", type=int, default=50)
    arguments = parser.parse_args()
    main(arguments.output, arguments.worlds, arguments.frames)
