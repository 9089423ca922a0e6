"""A Cornell-style box: 2 units on each side, open towards +Z, exactly Lambertian, with one ceiling emitter."""

from .gltf import Document, aimed, at, lambert
from .shapes import block, panel


def cornell_box() -> Document:
    scene = Document()
    white = lambert((0.73, 0.73, 0.73))
    wall = panel(2, 2)
    scene.add("floor", wall, white, at((0, 0, 0), tilt=-90))
    scene.add("ceiling", wall, white, at((0, 2, 0), tilt=90))
    scene.add("back wall", wall, white, at((0, 1, -1)))
    scene.add("red wall", wall, lambert((0.62, 0.06, 0.05)), at((-1, 1, 0), turn=90))
    scene.add("green wall", wall, lambert((0.12, 0.46, 0.1)), at((1, 1, 0), turn=-90))
    scene.add("tall block", block((0.58, 1.22, 0.58)), white, at((-0.35, 0, -0.32), turn=20))
    scene.add("short block", block((0.58, 0.58, 0.58)), white, at((0.36, 0, 0.34), turn=-18))
    scene.soft_box("lamp", (0.5, 0.4), (1, 0.85, 0.62), 18, aimed((0, 1.99, 0), (0, 0, 0)))
    scene.perspective(aimed((0, 1, 3.9), (0, 1, 0)), fov=38, aspect=1)
    return scene
