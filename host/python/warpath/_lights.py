"""Punctual lights."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from numpy.typing import NDArray

from . import _arguments as check
from . import _core

KINDS = ("point", "spot", "directional")


@dataclass(frozen=True)
class Light:
    """A "point", "spot" or "directional" light, in world space. The camera does not see it.

    A point or spot light of intensity I gives the irradiance I cos / r^2, and a directional one gives I cos.
    `direction` is the way that the light travels. The cones are in radians from it. Nothing is lit beyond `range`.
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

    def __post_init__(self) -> None:
        check.one_of("kind", self.kind, KINDS)
        check.instance_of("name", self.name, str)
        direction = check.triple("direction", self.direction)
        length = math.hypot(*direction)
        if length == 0:
            raise ValueError("direction: it is zero; give the way that the light travels")
        outer_cone = check.number("outer_cone", self.outer_cone, 0, 1.5707964)  # a right angle, as a float
        vars(self).update(
            intensity=check.color("intensity", self.intensity),
            position=check.triple("position", self.position, -2 * check.MAX_COORDINATE, 2 * check.MAX_COORDINATE),
            direction=direction if abs(length - 1) < 1e-6 else tuple(each / length for each in direction),
            inner_cone=check.number("inner_cone", self.inner_cone, 0, outer_cone),
            outer_cone=outer_cone,
            range=check.number("range", self.range, 1e-45, math.inf),
        )


def to_core(light: Light) -> _core.Light:
    own = vars(check.instance_of("lights", light, Light))
    values = (own[name] for name in ("intensity", "position", "direction", "inner_cone", "outer_cone", "range"))
    return _core.make_light(light.name, KINDS.index(light.kind), *values)


def from_core(light: _core.Light) -> Light:
    name, kind, intensity, position, direction, inner_cone, outer_cone, reach = light.fields()
    cones = {"inner_cone": inner_cone, "outer_cone": outer_cone}
    return Light(
        KINDS[kind], intensity=intensity, position=position, direction=direction, range=reach, name=name, **cones
    )
