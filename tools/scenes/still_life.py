"""The still life that opens the README. Lengths are in metres, and the table's top is at y = 0.

Its emitters are large and of low radiance, so that caustics are clean with few samples.
"""

from dataclasses import replace

import numpy as np

from .gltf import Document, aimed, at, glass, lambert, material, painted
from .images import blend, noise
from .shapes import Array, Shape, block, grid, lathe, rounded, sheet, sphere, trefoil
from .textures import normal_map, running_glaze, walnut

TABLE_FRONT = 0.2
TABLE_BACK = -0.3
EDGE_RADIUS = 0.008


def vessel(millimetres: str, segments: int = 48) -> Shape:
    """Turns an outline of "radius,height" pairs, with its corners rounded."""
    outline = np.array([pair.split(",") for pair in millimetres.split()], dtype=np.float64)
    return lathe(rounded(outline / 1000), segments)


def over_table(x: Array, travel: Array, lift: Array) -> Array:
    """Points `lift` above the table. `travel` is z on its top, and goes on round its front edge and down."""
    past = travel - (TABLE_FRONT - EDGE_RADIUS)
    bend = np.clip(past / (3 * EDGE_RADIUS), 0, 1) * np.pi / 2
    y = (EDGE_RADIUS + lift) * np.cos(bend) - EDGE_RADIUS - np.maximum(past - 3 * EDGE_RADIUS, 0)
    z = np.minimum(travel, TABLE_FRONT - EDGE_RADIUS) + (EDGE_RADIUS + lift) * np.sin(bend)
    return np.stack([x, y, z], axis=-1)


def add_table(scene: Document) -> None:
    x, travel = np.meshgrid((-0.6, 0.6), np.linspace(TABLE_BACK, TABLE_FRONT + 0.06, 141))
    wood = painted(
        material((0.8, 0.8, 0.8), roughness=0.36, specular={"specularFactor": 0.6}), scene.texture("walnut", walnut())
    )
    scene.add("table", sheet(over_table(x, travel, 0 * x)), wood, at((0, 0, 0)))
    scene.add("apron", block((1.1, 0.2, 0.42)), lambert((0.03, 0.015, 0.008)), at((0, -0.24, -0.05)))


def add_velvet(scene: Document) -> None:
    u, v = grid(96, 88)
    travel = -0.13 + 0.45 * v
    x = -0.43 + 0.09 * v + u * (0.27 - 0.035 * v + 0.022 * np.sin(7.5 * v - 1.6))
    phase = 5.2 * u - 1.9 * v + 0.42 * np.sin(5 * v + 4 * u) + 0.16 * np.sin(11 * u - 6 * v)
    folds = (0.5 + 0.5 * np.cos(2 * np.pi * phase)) ** 1.4 * (0.016 + 0.007 * np.sin(9 * u + 5 * v))
    heap = 0.035 * np.exp(-(((u - 0.35) / 0.3) ** 2) - ((v - 0.17) / 0.13) ** 2)
    hem = np.tanh(9 * v) * np.tanh(14 * (1 - u))
    under_knot = np.exp(-((((x + 0.235) / 0.06) ** 2 + ((travel - 0.065) / 0.04) ** 2) ** 1.5))
    cloth = sheet(over_table(x, travel, 0.001 + (folds + heap) * hem * (1 - 0.9 * under_knot)))
    sheen = {"sheenColorFactor": (0.34, 0.05, 0.07), "sheenRoughnessFactor": 0.45}
    scene.add("velvet", cloth, lambert((0.05, 0.002, 0.007), sheen=sheen), at((0, 0, 0)))

    knot = trefoil(0.039, 0.0092, steps=140, segments=18)
    standing = at((-0.235, 0.001 - knot.positions[:, 1].min(), 0.065), turn=16)
    scene.add("gold knot", knot, material((1, 0.74, 0.3), 1, 0.22), standing)


def add_vase(scene: Document) -> None:
    shape = vessel(
        "0,225 17,225 19,262 29,288 37,294 38,287 27,272 22,244 30,216 66,190 83,146 72,84 45,24 40,9 44,1 38,0 0,0", 56
    )
    glaze = material((1, 1, 1), roughness=0.45, clearcoat={"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.03})
    scene.add("vase", shape, painted(glaze, scene.texture("glaze", running_glaze())), at((-0.095, 0, -0.1)))


def add_glassware(scene: Document) -> None:
    bottle = vessel(
        "0,9 30,8 37,14 39,100 38,128 20,158 9,182 8,246 9,253 16,253 16,241 12.5,239 13,184 24,161 42,131 43,100"
        " 42,10 40,0.2 30,0.2 0,0.2"
    )
    scene.add("bottle", bottle, glass(tint=(0.6, 0.76, 0.42), distance=0.0055), at((0.145, 0, -0.115)))
    cork = vessel("0,270 9.5,270 9.5,266 7.6,240 0,240", 16)
    scene.add("cork", cork, lambert((0.3, 0.18, 0.08)), at((0.145, 0, -0.115)))

    place = at((0.245, 0, 0.015))
    goblet = vessel(
        "0,81 12,82 32,95 40,120 36,152 30.6,172 31,175 32.4,172 37.6,152 41.6,120 33.5,93.5 12,78 3.5,68 3,46 7.5,39"
        " 3,32 3.4,12 14,5 35,3 35,0.2 0,0.2"
    )
    scene.add("goblet", goblet, glass(), place)
    # Every solid is taken to stand in air, so the wine keeps just clear of the glass.
    wine = vessel("0,122 30,122 38.3,122 38.3,121.5 37.7,114 31.5,95.4 11.8,82.4 0,81.4")
    scene.add("wine", wine, glass(ior=1.34, tint=(0.9, 0.12, 0.1), distance=0.05), place)


def add_fruit_bowl(scene: Document) -> None:
    bowl = vessel("0,9 30,9 62,24 79,52 82,60 87,60 82,50 65,22 36,7 36,0 30,0 0,0", 56)
    copper = material(
        (0.86, 0.4, 0.22), 1, 0.2, anisotropy={"anisotropyStrength": 0.5, "anisotropyRotation": np.pi / 2}
    )
    place = at((0.035, 0, 0.055))
    scene.add("copper bowl", bowl, copper, place)

    fruit = vessel("0,20 3,22 12,24.5 27,15 30,-3 22,-20 8,-24 0,-23", 32)
    dimples = scene.texture("peel", normal_map(0.09 * noise(128, 256, (64, 32), 7)))
    peel = material((0.74, 0.21, 0.003), roughness=0.3) | {"normalTexture": dimples}
    in_bowl = [
        at((-0.033, 0.046, 0.012), 300, 35),
        at((0.028, 0.046, 0.023), 40, 40),
        at((0.007, 0.046, -0.035), 170, 30),
    ]
    placements = [place @ spot for spot in (*in_bowl, at((0, 0.088, -0.002), 25, 28))] + [
        at((0.152, 0.0262, 0.135), -35, 40)
    ]
    scene.add("clementine", fruit, peel, *placements)
    calyx = vessel("0,24.5 1.3,24.5 1.3,22.8 3.6,22.2 3,21 0,20", 8)
    scene.add("calyx", calyx, lambert((0.07, 0.1, 0.015)), *placements)


def add_pearls(scene: Document) -> None:
    radius = 0.0058
    bends = [(-0.045, 0.0), (-0.125, 0.02), (-0.06, 0.09), (-0.13, 0.16), (-0.04, 0.19), (0, 0.13), (0.06, 0.18)]
    string = rounded([*bends, (0.1, 0.168)], 4)
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(string, axis=0), axis=1))])
    stops = np.arange(0, along[-1], 2.04 * radius)
    xs, zs = (np.interp(stops, along, coordinate) for coordinate in string.T)
    nacre = material((0.9, 0.84, 0.78), 0.45, 0.32, clearcoat={"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.05})
    scene.add("pearl", sphere(radius, 20), nacre, *(at((x, radius, z)) for x, z in zip(xs, zs, strict=True)))


def add_glow(scene: Document, name: str, size: tuple[float, float], radiance: Array, placement: Array) -> None:
    """An unlit sheet. It is so broad and dim that paths find it unaided, which leaves light samples to the window."""
    u, v = grid(*radiance.shape[:2])
    shape = sheet(np.stack([(u - 0.5) * size[0], (0.5 - v) * size[1], 0 * u], axis=-1))
    shape = replace(shape, normals=None, colors=radiance.reshape(-1, 3))
    scene.add(name, shape, lambert((1, 1, 1), unlit={}), placement)


def add_studio(scene: Document) -> None:
    u, v = grid(41, 81)
    halo = 1 / (1 + ((u - 0.585) / 0.135) ** 2 + ((v - 0.6) / 0.21) ** 2) ** 2.2
    canvas = blend((0.016, 0.025, 0.032), (0.56, 0.5, 0.38), halo) * (1 + 0.04 * noise(41, 81, (20, 12), 11))[..., None]
    add_glow(scene, "backdrop", (2.4, 1.2), canvas, at((0, 0.15, -0.7)))

    subject = (0, 0.1, 0)
    u, v = grid(13, 13)
    fill = blend((0, 0, 0), (0.4, 0.37, 0.33), np.sin(np.pi * u) * np.sin(np.pi * v))
    add_glow(scene, "fill", (3.6, 2.6), fill, aimed((0.9, 0.9, 1.7), subject) @ at((0, 0, 0), turn=180))
    window = aimed((-0.85, 0.62, 0.42), subject)
    for x, y in ((-0.27, -0.31), (0.27, -0.31), (-0.27, 0.31), (0.27, 0.31)):
        scene.soft_box("window", (0.51, 0.59), (1, 0.95, 0.87), 3.6, window @ at((x, y, 0)))
    scene.soft_box("rim light", (0.5, 1.1), (0.75, 0.87, 1), 1.5, aimed((1, 0.5, -0.25), subject))


def still_life() -> Document:
    scene = Document()
    for add in (add_table, add_velvet, add_vase, add_glassware, add_fruit_bowl, add_pearls, add_studio):
        add(scene)
    scene.perspective(aimed((0, 0.33, 1.35), (-0.01, 0.11, 0)), fov=18, aspect=16 / 9)
    return scene
