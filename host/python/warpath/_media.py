"""Participating media."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _core

GRIDS = {"extinction_grid": check.MAX_RADIANCE, "albedo_grid": 1.0, "emission_grid": check.MAX_RADIANCE}
MAX_VOXELS = 2**30
MAX_ANISOTROPY = 0.9999999  # below 1, as a float


@dataclass(frozen=True, kw_only=True, eq=False)
class Medium:
    """Fog, smoke, or what lies beneath a surface. It is a Material's `inside` or `outside`, or the camera's medium.

    `extinction` is for each unit of length, and `albedo` is the share of it that is scattering. `emission` is a
    radiance, which the absorption multiplies. Each is linear RGB, or one number for grey. `anisotropy` is Henyey and
    Greenstein's g.

    A grid is [Z,Y,X] or [Z,Y,X,3], multiplies its factor, and needs a `box`: the corners (low, high), or a matrix [4,4]
    that places the unit cube, as which it is kept. Outside its box, a medium is clear. With `subsurface`, scattering
    samples no light and does not count as a bounce, which suits a dense medium under a translucent surface.
    """

    name: str = ""
    extinction: float | Sequence[float] | NDArray[Any] = (1.0, 1.0, 1.0)
    albedo: float | Sequence[float] | NDArray[Any] = (1.0, 1.0, 1.0)
    emission: float | Sequence[float] | NDArray[Any] = (0.0, 0.0, 0.0)
    anisotropy: float = 0.0
    box: ArrayLike | None = None
    extinction_grid: ArrayLike | None = None
    albedo_grid: ArrayLike | None = None
    emission_grid: ArrayLike | None = None
    subsurface: bool = False

    def __post_init__(self) -> None:
        check.text("name", self.name)
        own = vars(self)
        own.update(
            extinction=check.color("extinction", self.extinction),
            albedo=check.color("albedo", self.albedo, 1),
            emission=check.color("emission", self.emission),
            anisotropy=check.number("anisotropy", self.anisotropy, -MAX_ANISOTROPY, MAX_ANISOTROPY),
            box=None if self.box is None else box_matrix(self.box),
            subsurface=bool(self.subsurface),
        )
        for name, most in GRIDS.items():
            if own[name] is None:
                continue
            if self.box is None:
                raise ValueError(f"{name}: a grid needs a box; give box=(low, high)")
            own[name] = voxels(name, own[name], most)


def box_matrix(box: ArrayLike) -> NDArray[np.float64]:
    given = check.floats("box", box, (2, 3), (4, 4), (3, 4))
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([np.diag(given[1] - given[0]), given[0]]) if len(given) == 2 else given[:3]
    if len(given) == 4 and not np.allclose(given[3], matrix[3], atol=1e-6):
        raise ValueError("box: its last row is not 0, 0, 0, 1; it multiplies column vectors")
    if np.linalg.det(matrix) == 0:
        raise ValueError("box: it is flat; give it a volume")
    matrix.flags.writeable = False
    return matrix


def voxels(name: str, grid: ArrayLike, most: float) -> NDArray[np.float32]:
    given = check.as_array(name, grid, ("Z", "Y", "X"), ("Z", "Y", "X", 3))
    check.whole(f"{name}: the number of voxels", int(np.prod(given.shape[:3])), 1, MAX_VOXELS)
    check.require_within(name, given, 0, most)
    copy = np.array(given, np.float32, order="C")
    copy.flags.writeable = False
    return copy


def to_core(medium: Medium) -> _core.Medium:
    return _core.make_medium(vars(medium))


def from_core(medium: _core.Medium) -> Medium:
    return Medium(**medium.fields())
