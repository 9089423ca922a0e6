"""The scenes, materials and lights on which warpath is compared with Mitsuba."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from agreement import Pixels
from exact_scene import Kind, Vector

CORNELL_BOX = "cornell-box"
# The pixels at the lamp's edge hold most of the noise of the box's mean.
BELOW_LAMP = "--eye 0,1,3.9 --target 0,0.7,0 --fov 26"


@dataclass(frozen=True)
class Case:
    name: str
    scene: str
    kinds: Mapping[str, Kind] = field(default_factory=dict)  # by the material's name; the others are Lambertian
    point_light: tuple[Vector, float] | None = None  # a position and an intensity, in place of the emitters
    sky_rotation: float | None = None  # of sky_map(), in place of the emitters
    options: str = ""


CASES = [
    Case("box", CORNELL_BOX),
    Case("box-specular", CORNELL_BOX, {"tall block": Kind.MIRROR, "short block": Kind.GLASS}, options=BELOW_LAMP),
    Case("box-conductor", CORNELL_BOX, {"tall block": Kind.CONDUCTOR, "red wall": Kind.CONDUCTOR}, options=BELOW_LAMP),
    Case("box-point", CORNELL_BOX, point_light=((0.3, 1.5, 0.4), 2), options="--light-scale 1.5"),
    Case("box-sky", CORNELL_BOX, sky_rotation=0, options="--fov 70"),
    Case("box-sky-turned", CORNELL_BOX, sky_rotation=70, options="--fov 70 --env-scale 2"),
    Case(
        "box-lens",
        CORNELL_BOX,
        options=f"{BELOW_LAMP} --aperture 0.1 --focus-distance 2 --max-bounces 1 --crop 24,4,60,50",
    ),
    Case("box-orthographic", CORNELL_BOX, options="--eye 1,2,4 --target 0,1,0 --orthographic 3 --env 0.1,0.2,0.3"),
    Case("sibenik", "sibenik"),
    Case("sibenik-point", "sibenik", point_light=((-6, -3.5, 0), 90)),
    Case("modern-hall", "modern-hall", {"Glass": Kind.GLASS, "Chrome": Kind.MIRROR, "Metal": Kind.CONDUCTOR}),
    Case("sponza-sky", "sponza", sky_rotation=130),
    Case("sponza-point", "sponza", point_light=((-37, 85, -4), 7000)),
]


def sky_map() -> Pixels:
    """Like itself under no turn or reflection, and so coarse that an error of half a texel shows."""
    u, v = np.meshgrid(np.linspace(0, 1, 32), np.linspace(0, 1, 16))
    sky = np.stack([0.2 + u, 1.2 - v, 0.3 + 4 * u * (1 - u) * v], axis=-1)
    sky[1, 9] = (300, 250, 150)
    sky[6, 18] = (10, 20, 40)
    return sky
