"""Point, spot, directional, area and sphere lights."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments as check
from . import _core

KINDS = ("point", "spot", "directional", "area", "sphere")
FIELDS = ("intensity", "position", "direction", "inner_cone", "outer_cone", "range", "size", "up", "angle", "radius")


@dataclass(frozen=True)
class Light:
    """A "point", "spot", "directional", "area" or "sphere" light, in world space. The camera sees only a sphere.

    A point or spot light of intensity I gives the irradiance I cos / r^2, and a directional one gives I cos.
    `direction` is the way that the light travels. The cones are in radians from it. Nothing is lit beyond `range`.

    An area light is a rectangle around `position` that emits the radiance I towards `direction`, and has no range.
    `size` is its width and its height, which lies along `up`. `angle` is a directional light's angular diameter in
    radians. A sphere light of that `radius` emits the radiance I. These three have soft shadows and show in mirrors,
    and a scene takes up to 64 of them.
    """

    kind: str
    _: KW_ONLY
    intensity: float | Sequence[float] | NDArray[Any] = (1.0, 1.0, 1.0)
    position: Sequence[float] | NDArray[Any] = (0.0, 0.0, 0.0)
    direction: Sequence[float] | NDArray[Any] = (0.0, 0.0, -1.0)
    inner_cone: float = 0.0
    outer_cone: float = math.pi / 4
    range: float = math.inf
    name: str = ""
    size: float | Sequence[float] | NDArray[Any] = (1.0, 1.0)
    up: Sequence[float] | NDArray[Any] = (0.0, 1.0, 0.0)
    angle: float = 0.0
    radius: float = 1.0

    def __post_init__(self) -> None:
        check.one_of("kind", self.kind, KINDS)
        check.text("name", self.name)
        direction = check.triple("direction", self.direction)
        length = math.hypot(*direction)
        if length == 0:
            raise ValueError("direction: it is zero; give the way that the light travels")
        up = check.triple("up", self.up)
        if not any(up):
            raise ValueError("up: it is zero; give the way that an area light's height lies")
        size = check.floats("size", self.size, (2,), (), low=1e-12)
        outer_cone = check.number("outer_cone", self.outer_cone, 0, 1.5707964)  # a right angle, as a float
        vars(self).update(
            intensity=check.color("intensity", self.intensity),
            position=check.triple("position", self.position, -2 * check.MAX_COORDINATE, 2 * check.MAX_COORDINATE),
            direction=direction if abs(length - 1) < 1e-6 else tuple(each / length for each in direction),
            inner_cone=check.number("inner_cone", self.inner_cone, 0, outer_cone),
            outer_cone=outer_cone,
            range=check.number("range", self.range, 1e-45, math.inf),
            size=tuple(np.broadcast_to(size, 2).tolist()),
            up=up,
            angle=check.number("angle", self.angle, 0, 3.1415928),  # pi, as a float
            radius=check.number("radius", self.radius, 1e-12),
        )


def to_core(light: Light) -> _core.Light:
    own = vars(check.instance_of("lights", light, Light))
    return _core.make_light(light.name, KINDS.index(light.kind), *(own[name] for name in FIELDS))


def from_core(light: _core.Light) -> Light:
    name, kind, *values = light.fields()
    return Light(KINDS[kind], name=name, **dict(zip(FIELDS, values, strict=True)))
