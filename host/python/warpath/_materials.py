"""Materials and their textures."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _core
from ._bitmaps import make_bitmap
from ._media import Medium

WRAPS = ("repeat", "clamp", "mirror")
ALPHA_MODES = ("opaque", "mask", "blend")
SIDES = ("inside", "outside")
RANGES = _core.material_ranges()


class Texture:
    """An image on a material. Texture coordinates start at its top left.

    `image` is a file, or an array [H,W] or [H,W,C] with 1 to 4 channels. Floats are linear; uint8 and uint16 are sRGB
    where they are colours. `wrap` is "repeat", "clamp" or "mirror", or a pair of them for u and v. `transform` is
    [2,3], and is applied to (u, v, 1).
    """

    def __init__(
        self,
        image: ArrayLike | check.Path,
        *,
        wrap: str | tuple[str, str] = "repeat",
        nearest: bool = False,
        uv_set: int = 0,
        transform: ArrayLike = ((1, 0, 0), (0, 1, 0)),
    ) -> None:
        wraps = [check.one_of("wrap", each, WRAPS) for each in check.names("wrap", wrap)]
        if len(wraps) not in (1, 2):
            raise ValueError("wrap: give one name, or one for u and one for v")
        rows = check.floats("transform", transform, (2, 3), low=-1e9, high=1e9).ravel().tolist()
        self._sampling = (wraps[0], wraps[-1], bool(nearest), check.whole("uv_set", uv_set, 0, 1), rows)
        self._bitmap = make_bitmap("image", image)

    @property
    def image(self) -> NDArray[Any]:
        """A copy of the texels, as [H,W,4]."""
        return self._bitmap.texels()


Color = float | Sequence[float] | NDArray[Any]


@dataclass(frozen=True, kw_only=True)
class Material:
    """glTF's material with its extensions, and with its defaults but for `metallic`.

    Colours are linear RGB, or one number for grey. A texture multiplies its factor, from the channels that glTF names.
    `dataclasses.replace` makes a changed copy.

    If `inside` or `outside` is given, a ray that leaves the surface is in the medium of that side, and None is a
    vacuum. Otherwise it keeps its medium.
    """

    name: str = ""

    base_color: Color = (1.0, 1.0, 1.0)
    alpha: float = 1.0
    base_color_texture: Texture | None = None
    alpha_mode: str = "opaque"  # or "mask" or "blend"; alpha counts only with those
    alpha_cutoff: float = 0.5

    metallic: float = 0.0
    roughness: float = 1.0
    metallic_roughness_texture: Texture | None = None
    normal_texture: Texture | None = None
    normal_scale: float = 1.0

    emission: Color = (0.0, 0.0, 0.0)
    emission_texture: Texture | None = None
    double_sided: bool = False  # whether the back emits
    cull_back_faces: bool = False
    unlit: bool = False

    ior: float = 1.5
    specular: float = 1.0
    specular_color: Color = (1.0, 1.0, 1.0)
    specular_texture: Texture | None = None
    specular_color_texture: Texture | None = None

    transmission: float = 0.0
    transmission_texture: Texture | None = None
    solid: bool = False  # the mesh bounds a volume and refracts; else it is a thin sheet
    attenuation_color: Color = (1.0, 1.0, 1.0)
    attenuation_distance: float = math.inf
    dispersion: float = 0.0

    clearcoat: float = 0.0
    clearcoat_roughness: float = 0.0
    clearcoat_texture: Texture | None = None
    clearcoat_roughness_texture: Texture | None = None
    clearcoat_normal_texture: Texture | None = None
    clearcoat_normal_scale: float = 1.0

    sheen_color: Color = (0.0, 0.0, 0.0)
    sheen_roughness: float = 0.0
    sheen_color_texture: Texture | None = None
    sheen_roughness_texture: Texture | None = None

    anisotropy: float = 0.0
    anisotropy_rotation: float = 0.0  # radians
    anisotropy_texture: Texture | None = None

    iridescence: float = 0.0
    iridescence_ior: float = 1.3
    iridescence_thickness_min: float = 100.0  # nanometres
    iridescence_thickness_max: float = 400.0
    iridescence_texture: Texture | None = None
    iridescence_thickness_texture: Texture | None = None

    diffuse_transmission: float = 0.0
    diffuse_transmission_color: Color = (1.0, 1.0, 1.0)
    diffuse_transmission_texture: Texture | None = None
    diffuse_transmission_color_texture: Texture | None = None

    edge_tint: Color = (1.0, 1.0, 1.0)  # multiplies a metal's reflectance at about 82 degrees
    relative_ior: bool = False  # a solid's `ior` is relative to whatever lies outside it

    inside: Medium | None = None  # behind the triangles
    outside: Medium | None = None
    null_surface: bool = False  # it only bounds the media, and rays cross it unchanged

    shadow_catcher: bool = False  # under `render(shadow_catcher=True)`, it shows only as the shadows on it

    def __post_init__(self) -> None:
        for name, default in DEFAULTS.items():
            object.__setattr__(self, name, checked(name, getattr(self, name), default))


DEFAULTS = {field.name: field.default for field in dataclasses.fields(Material)}
TEXTURES = [name for name, default in DEFAULTS.items() if default is None and name not in SIDES]


def checked(name: str, value: Any, default: Any) -> Any:
    if default is None:
        return value if value is None else check.instance_of(name, value, Medium if name in SIDES else Texture)
    if name == "alpha_mode":
        return ALPHA_MODES[check.one_of(name, value, ALPHA_MODES)]
    if isinstance(default, str):
        return check.text(name, value)
    if isinstance(default, bool):
        return bool(value)
    if isinstance(default, tuple):
        return check.color(name, value, RANGES[name][1])
    if name == "ior" and check.number(name, value) == 0:  # it stands for infinity
        return 0.0
    return check.number(name, value, *RANGES.get(name, (1e-45, math.inf)))


def textures_of(material: Material) -> list[Texture | None]:
    return [getattr(material, name) for name in TEXTURES]


def bitmaps_of(materials: Sequence[Material]) -> dict[_core.Bitmap, int]:
    """The index of each bitmap in a list that holds it once."""
    indices: dict[_core.Bitmap, int] = {}
    for material in materials:
        for texture in filter(None, textures_of(material)):
            indices.setdefault(texture._bitmap, len(indices))
    return indices


def media_of(material: Material) -> list[Medium]:
    return list(dict.fromkeys(filter(None, (material.inside, material.outside))))


def to_core(material: Material, bitmaps: dict[_core.Bitmap, int], media: Sequence[Medium]) -> _core.Material:
    fields: dict[str, Any] = vars(material) | {"alpha_mode": ALPHA_MODES.index(material.alpha_mode)}
    for name in TEXTURES:
        if texture := fields[name]:
            fields[name] = (bitmaps[texture._bitmap], *texture._sampling)
    for name in SIDES:
        if medium := fields[name]:
            if medium not in media:
                raise ValueError(f"{name}: a scene keeps its media; give one of Scene.media, or make a new scene")
            fields[name] = media.index(medium)
    return _core.make_material(fields)


def from_core(material: _core.Material, bitmaps: Sequence[_core.Bitmap], media: Sequence[Medium]) -> Material:
    fields = material.fields()
    fields["alpha_mode"] = ALPHA_MODES[fields["alpha_mode"]]
    for name in TEXTURES:
        if given := fields[name]:
            fields[name] = texture = object.__new__(Texture)
            texture._bitmap, texture._sampling = bitmaps[given[0]], given[1:]
    fields.update({name: media[fields[name]] for name in SIDES if fields[name] is not None})
    # A reader has repaired these, so they are not checked again.
    made = object.__new__(Material)
    vars(made).update({name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()})
    return made
