"""One small scene for each feature of docs/materials.md. Most are a row of five objects that sweep one parameter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .gltf import CLAMP, MIRROR, REPEAT, Document, Json, aimed, at, emitter, glass, lambert, material, painted
from .images import blend, noise, pfm
from .shapes import Array, Point, Shape, block, grid, panel, sphere, trefoil, unit
from .textures import checks, normal_map

ASPECT = 3
PLACES = (-2, -1, 0, 1, 2)
STEPS = (0, 0.25, 0.5, 0.75, 1)
BALL = sphere(0.43)
CARD = panel(0.86, 0.86)
GOLD = (1, 0.77, 0.34)
RED = (0.55, 0.02, 0.02)
WHITE = (0.8, 0.8, 0.8)
AMBIENT = ("--env", "0.22,0.24,0.28")


@dataclass(frozen=True)
class Showcase:
    name: str
    scene: Document
    options: tuple[str, ...] = AMBIENT
    files: dict[str, bytes] = field(default_factory=dict)  # what the options name


def stage(lit: bool = True) -> Document:
    """A checked floor that fills the view, under two soft boxes if `lit`."""
    scene = Document()
    squares = scene.texture("floor", checks(0.44, 0.62, 80), nearest=True)
    scene.add("floor", panel(40, 40), painted(lambert((1, 1, 1)), squares), at((0, 0, 0), turn=45, tilt=-90))
    scene.perspective(aimed((0, 4, 10), (0, 0.4, 0)), fov=9.6, aspect=ASPECT)
    if lit:
        scene.soft_box("key light", (4, 4), (1, 0.96, 0.9), 9, aimed((-5, 7, 4), (0, 0, 0)))
        scene.soft_box("rim light", (2, 5), (0.9, 0.95, 1), 5, aimed((7, 4, -2), (0, 0, 0)))
    return scene


def line_up(scene: Document, surfaces: Sequence[Json], shape: Shape = BALL) -> Document:
    for x, surface in zip(PLACES, surfaces, strict=True):
        scene.add("sample", shape, surface, at((x, 0.002 - shape.positions[:, 1].min(), 0)))
    return scene


def film(thickness: float) -> Json:
    return {"iridescenceFactor": 1, "iridescenceIor": 2.4, "iridescenceThicknessMaximum": thickness}


def sweeps() -> Iterator[Showcase]:
    rows = {
        "metal-roughness": [material(GOLD, 1, step) for step in STEPS],
        "metallic": [material((0.1, 0.35, 0.7), step, 0.3) for step in STEPS],
        "specular": [material((0.1, 0.004, 0.004), 0, 0.15, specular={"specularFactor": step}) for step in STEPS],
        "ior": [material((0.004, 0.015, 0.08), 0, 0.1, ior={"ior": ior}) for ior in (1.1, 1.33, 1.5, 2, 3)],
        "solid-glass": [glass(roughness) for roughness in (0, 0.1, 0.2, 0.35, 0.6)],
        "thin-glass": [
            material((0.75, 0.92, 0.95), 0, roughness, transmission={"transmissionFactor": 1})
            for roughness in (0, 0.1, 0.2, 0.35, 0.6)
        ],
        "absorption": [glass(tint=(0.9, 0.55, 0.15), distance=distance) for distance in (4, 2, 1, 0.5, 0.25)],
        "clearcoat": [
            material(
                (0.16, 0.006, 0.01), 1, 0.65, clearcoat={"clearcoatFactor": coat, "clearcoatRoughnessFactor": roughness}
            )
            for coat, roughness in ((0, 0), (0.5, 0), (1, 0), (1, 0.15), (1, 0.3))
        ],
        "sheen": [
            lambert((0.02, 0.02, 0.14), sheen={"sheenColorFactor": color, "sheenRoughnessFactor": roughness})
            for color, roughness in [((0, 0, 0), 0), *(((0.6, 0.65, 1), step) for step in STEPS[1:])]
        ],
        "anisotropy": [
            material(WHITE, 1, 0.2, anisotropy={"anisotropyStrength": strength, "anisotropyRotation": np.radians(turn)})
            for strength, turn in ((0, 0), (0.4, 0), (0.8, 0), (0.8, 45), (0.8, 90))
        ],
        "iridescence": [
            material((0.02, 0.02, 0.02), 0, 0.25, iridescence=film(thickness))
            for thickness in (160, 220, 280, 340, 400)
        ],
    }
    for name, surfaces in rows.items():
        yield Showcase(name, line_up(stage(), surfaces))


def dispersion() -> Showcase:
    scene = stage(lit=False)
    stripes = scene.texture("stripes", checks(0.05, 1, 80), nearest=True)
    scene.add("cloth", panel(30, 30), painted(lambert((1, 1, 1)), stripes), at((0, 0.001, 0), turn=45, tilt=-90))
    solids = [glass(ior=1.7) for _ in PLACES]
    for solid, strength in zip(solids, (0, 1, 2.5, 5, 10), strict=True):
        solid["extensions"]["KHR_materials_dispersion"] = {"dispersion": strength}
    return Showcase("dispersion", line_up(scene, solids), ("--env", "0.55,0.55,0.55"))


def diffuse_transmission() -> Showcase:
    scene = stage(lit=False)
    for x, share in zip(PLACES, STEPS, strict=True):
        leaf = {"diffuseTransmissionFactor": share, "diffuseTransmissionColorFactor": (1, 0.55, 0.2)}
        scene.add("shade", BALL, lambert(WHITE, diffuse_transmission=leaf), at((x, 0.432, 0)))
        scene.light({"type": "point", "intensity": 0.2}, at((x - 0.1, 0.55, 0.1)))
    return Showcase("diffuse-transmission", scene)


def panes() -> Showcase:
    scene = stage(lit=False)
    colors = ((1, 1, 1), (0.95, 0.2, 0.15), (0.95, 0.8, 0.15), (0.2, 0.8, 0.3), (0.2, 0.4, 0.95))
    for x, color in zip(PLACES, colors, strict=True):
        pane = material(color, 0, 0, transmission={"transmissionFactor": 1}) | {"doubleSided": True}
        scene.add("pane", CARD, pane, at((x, 0.43, -0.4)))
    scene.light({"type": "directional", "intensity": 3}, aimed((-1.5, 3, -5), (0, 0, 0)))
    return Showcase("panes", scene)


def nested_solids() -> Showcase:
    scene = stage()
    for x, ior in zip(PLACES, (1, 1.2, 1.33, 1.5, 2), strict=True):
        scene.add("water", BALL, glass(ior=1.33, tint=(0.5, 0.8, 0.95)), at((x, 0.432, 0)))
        scene.add("core", block((0.4, 0.4, 0.4)), glass(ior=ior), at((x, 0.23, 0), turn=30))
    return Showcase("nested-solids", scene)


def variants() -> Iterator[Showcase]:
    scene = stage()
    for x, step in zip(PLACES, STEPS, strict=True):
        scene.add("sample", BALL, material(RED, 0, step), at((x, 0.432, 0)))
        if x % 2 == 0:
            scene.vary("gilded", material(GOLD, 1, 0.25))
    yield Showcase("variant-default", scene)
    yield Showcase("variant-gilded", scene, (*AMBIENT, "--variant", "gilded"))


def emission() -> Showcase:
    scene = stage(lit=False)
    amber = (1, 0.5, 0.15)
    u, v = grid(128, 256)
    bands = scene.texture("bands", blend((0, 0, 0), (0.3, 0.75, 1), 8 * np.sin(2 * np.pi * (4 * u + 4 * v))))
    textured = emitter((1, 1, 1), 3) | {"emissiveTexture": bands}
    line_up(scene, [lambert(amber, unlit={}), lambert(WHITE), emitter(amber, 1), emitter(amber, 4), textured])
    return Showcase("emission", scene, ("--env", "0.08,0.08,0.1"))


def textures() -> Showcase:
    scene = stage()
    u, v = grid(8, 8)
    letter = np.stack([0.15 + 0.75 * u, 0.3 + 0.3 * v, 0.8 - 0.6 * u], axis=-1)
    letter[1:7, 2] = letter[1, 2:6] = letter[3, 2:5] = 1
    large = letter.repeat(16, axis=0).repeat(16, axis=1)
    thrice = {"KHR_texture_transform": {"offset": (-1, -1), "scale": (3, 3)}}
    turned = {"KHR_texture_transform": {"rotation": 0.5, "scale": (2, 2)}}
    slots = [scene.texture("large", large, wrap) | {"extensions": thrice} for wrap in (REPEAT, MIRROR, CLAMP)]
    slots += [scene.texture("small", letter, CLAMP, nearest) for nearest in (False, True)]
    slots.append(scene.texture("large", large) | {"extensions": turned})
    cards = [(CARD, painted(lambert(WHITE), slot)) for slot in slots]
    corners = np.array([(1, 0, 0), (1, 1, 0), (0, 0, 1), (0, 1, 0)], dtype=np.float64)
    cards.append((replace(CARD, colors=corners), lambert(WHITE)))
    for index, (shape, surface) in enumerate(cards):
        scene.add("card", shape, surface, at((0.75 * (index - 3), 0.36, 0), tilt=-35, scale=0.76))
    return Showcase("textures", scene)


def normal_maps() -> Showcase:
    scene = stage()
    u, v = grid(256, 512)
    studs = np.maximum(0.16 - (16 * u % 1 - 0.5) ** 2 - (8 * v % 1 - 0.5) ** 2, 0)
    relief = scene.texture("studs", normal_map(40 * studs))
    dents = scene.texture("dents", normal_map(0.7 * noise(256, 512, (18, 9), 8)))
    plastic = [material((0.1, 0.4, 0.3), 0, 0.3) | {"normalTexture": relief | {"scale": scale}} for scale in (0.3, 1)]
    coat = {"clearcoatFactor": 1, "clearcoatNormalTexture": dents}
    dented = [surface | {"normalTexture": dents} for surface in (material(GOLD, 1, 0.15), glass())]
    return Showcase("normal-maps", line_up(scene, [*plastic, *dented, material(RED, 0, 0.7, clearcoat=coat)]))


def alpha() -> Showcase:
    scene = stage()
    u, v = grid(256, 512)
    opacity = 2 * np.hypot(12 * u % 1 - 0.5, 6 * v % 1 - 0.5)
    holes = scene.texture("holes", blend((1, 1, 1, 0), (1, 1, 1, 1), opacity))
    teal = (0.05, 0.45, 0.5)
    masks = [painted(material(teal), holes) | {"alphaMode": "MASK", "alphaCutoff": cutoff} for cutoff in (0.5, 0.85)]
    blends = [material((*teal, share)) | {"alphaMode": "BLEND"} for share in (0.75, 0.4, 0.15)]
    return Showcase("alpha", line_up(scene, [surface | {"doubleSided": True} for surface in masks + blends]))


def mixed_row(first: Json, last: Json) -> Document:
    """Five unlike objects with no light of their own."""
    return line_up(stage(lit=False), [first, material(RED, 0, 0.25), lambert(WHITE), material(GOLD, 1, 0.45), last])


def punctual_lights() -> Iterator[Showcase]:
    cone = {"innerConeAngle": 0.25, "outerConeAngle": 0.4}
    lights: list[tuple[Json, Point]] = [
        ({"type": "point", "intensity": 7}, (-0.5, 1.7, 1.1)),
        ({"type": "spot", "intensity": 55, "spot": cone}, (-2.5, 3.6, 2)),
        ({"type": "directional", "intensity": 2.2}, (-3, 3, 2)),
    ]
    for light, position in lights:
        scene = mixed_row(material((0.05, 0.2, 0.6)), material((0.05, 0.4, 0.2), 0, 0.35))
        scene.light(light | {"color": (1, 0.94, 0.85)}, aimed(position, (0, 0, 0)))
        yield Showcase(f"{light['type']}-light", scene, ("--env", "0.04,0.05,0.07"))


def evening_sky(height: int = 256) -> Array:
    u, v = grid(height, 2 * height)
    ring = np.sin(np.pi * v)
    direction = np.stack([ring * np.sin(2 * np.pi * u), np.cos(np.pi * v), -ring * np.cos(2 * np.pi * u)], axis=-1)
    clear = blend((1.1, 0.75, 0.5), (0.14, 0.32, 0.65), np.abs(direction[..., 1]) ** 0.5 * 1.25)
    clouds = np.clip(0.6 * noise(height, 2 * height, (7, 14), 9) - 0.2, 0, 1) * ring
    sun = np.exp(600 * (direction @ unit((-0.75, 0.42, 0.5)) - 1))
    return 0.5 * clear + blend((0, 0, 0), (0.4, 0.33, 0.24), clouds) + blend((0, 0, 0), (260, 210, 120), sun)


def many_emitters() -> Showcase:
    scene = stage(lit=False)
    line_up(scene, [lambert(WHITE), material(WHITE, 1, 0.3)] * 2 + [lambert(WHITE)])
    random = np.random.RandomState(10)
    for color in ((1, 0.25, 0.05), (1, 0.7, 0.25), (0.1, 0.7, 0.6), (0.2, 0.35, 1)):
        spots = random.uniform((-13, 0.01, -13), (13, 0.03, 13), (2500, 3))
        scene.add("spark", block((0.016, 0.016, 0.016)), emitter(color, 30), *(at((x, y, z)) for x, y, z in spots))
    return Showcase("many-emitters", scene, ("--env", "0.01,0.012,0.02"))


def cameras() -> Iterator[Showcase]:
    knot = trefoil(0.24, 0.075)
    scene = stage()
    for x, color in zip(PLACES, (RED, (0.8, 0.35, 0.03), GOLD, (0.05, 0.45, 0.3), (0.05, 0.2, 0.7)), strict=True):
        scene.add(
            "knot",
            knot,
            material(color, 0.7, 0.25),
            at((0.85 * x + 0.09 * x * x, -knot.positions[:, 1].min(), -1.2 * x)),
        )
    lens = ("--eye", "0,1.7,7", "--target", "0,0.1,0", "--fov", "16", "--aperture", "0.16", "--focus-distance", "7.1")
    yield Showcase("thin-lens", scene, AMBIENT + lens)

    scene = stage()
    cubes = [at((x, 0, z), turn=60) for x, z in zip(PLACES, (0.6, -0.6, 0.6, -0.6, 0.6), strict=True)]
    scene.add("cube", block((0.6, 0.6, 0.6)), material((0.75, 0.3, 0.08)), *cubes)
    scene.orthographic(aimed((0, 6, 8), (0, 0.3, 0)), height=1.9, aspect=ASPECT)
    yield Showcase("orthographic", scene, (*AMBIENT, "--camera", "1"))


def showcases() -> Iterator[Showcase]:
    yield from sweeps()
    yield from (emission(), textures(), normal_maps(), alpha())
    yield from (dispersion(), diffuse_transmission(), panes(), nested_solids())
    yield from variants()
    yield from punctual_lights()
    outdoors = mixed_row(material(WHITE, 1, 0), glass())
    yield Showcase("sky-map", outdoors, ("--env", "evening.pfm"), {"evening.pfm": pfm(evening_sky())})
    yield many_emitters()
    yield from cameras()
