"""Scenes from files, bytes, arrays and other scenes."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _core, _lights, _materials, _media
from ._core import Error
from ._lights import Light
from ._materials import Material
from ._media import Medium

SIGNATURES = {b"glTF": "glb", b"{": "gltf", b"ply": "ply", b"Kaydara FBX": "fbx"}
ABSENT = np.empty(0, np.float32)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Every placed triangle of a scene, in world space.

    An attribute is None if no part of the scene has it. Otherwise parts without it have zeros, or white for `colors`.
    `instance`, `material` and `triangle` are each face's ids in the G-buffer, which count from 1.
    """

    vertices: NDArray[np.float64]  # [V,3]
    faces: NDArray[np.int64]  # [F,3], anticlockwise from the front
    normals: NDArray[np.float32] | None  # [V,3]
    uv: NDArray[np.float32] | None  # [V,2]
    colors: NDArray[np.float32] | None  # [V,4], linear
    instance: NDArray[np.int32]  # [F]
    material: NDArray[np.int32]
    triangle: NDArray[np.int32]


@dataclass(frozen=True)
class RenderSetup:
    """How a pbrt or Mitsuba scene asks to be rendered."""

    size: tuple[int, ...]  # (width, height)
    crop: tuple[int, ...] | None  # (left, top, width, height): the part of the frame that the file wants
    options: dict[str, Any]  # keyword arguments for Renderer.render and render_images


@dataclass(frozen=True)
class Clip:
    """One of a file's animations. Its `duration` is in seconds, from 0 to its last key."""

    name: str
    duration: float


class Scene:
    """Meshes, materials, media and lights, in right-handed space with +Y up.

    A scene never changes; methods return new ones. `load`, `Scene.from_arrays` and `Scene.combine` make them.
    """

    normalization: tuple[float, NDArray[np.float64]] | None = None
    """Of a result of `normalized`, (scale, offset): the original's point p is now at p * scale + offset."""

    setup: RenderSetup | None = None
    """Of a pbrt or Mitsuba scene, as `load` gives it. `normalized` scales its lens, and `transformed` drops it."""

    _sky: _core.Lighting | None = None

    def __init__(self, core: _core.Scene) -> None:
        if not isinstance(core, _core.Scene):
            raise ValueError("make a Scene with warpath.load, Scene.from_arrays or Scene.combine")
        self._core = core

    @staticmethod
    def from_arrays(
        vertices: ArrayLike,
        faces: ArrayLike,
        *,
        uv: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        material: Material | None = None,
    ) -> "Scene":
        """One mesh, of `vertices` [V,3] and `faces` [F,3]. Face i has the G-buffer's triangle id i + 1.

        `uv` is [V,2], from the image's top left. Without `normals` [V,3], shading is flat. `colors` is [V,3] or [V,4],
        as linear floats or as uint8 sRGB, and multiplies the base colour. The default material is matte.
        """
        positions = check.floats("vertices", vertices, ("V", 3))
        count = len(positions)
        corners = check.as_array("faces", faces, ("F", 3))
        if count == 0 or len(corners) == 0:
            raise ValueError("the mesh is empty; give at least one face and its vertices")
        if corners.dtype.kind == "f":
            raise ValueError(f"faces: give integers, not {corners.dtype}")
        check.require_within("faces", corners, 0, count - 1)
        if material is None:
            material = Material(name="default", base_color=0.6 if colors is None else 1.0, specular=0)
        bitmaps = _materials.bitmaps_of([check.instance_of("material", material, Material)])
        media = _materials.media_of(material)
        scene = Scene(
            _core.make_scene(
                positions,
                np.ascontiguousarray(corners, np.uint32),
                ABSENT if normals is None else check.floats("normals", normals, (count, 3)).astype(np.float32),
                ABSENT if uv is None else check.floats("uv", uv, (count, 2), low=-1e9, high=1e9).astype(np.float32),
                ABSENT if colors is None else linear_colors(colors, count),
                _materials.to_core(material, bitmaps, media),
                list(bitmaps),
                [_media.to_core(medium) for medium in media],
            )
        )
        scene.media = tuple(media)
        return scene

    @staticmethod
    def combine(parts: Iterable["Scene | tuple[Scene, ArrayLike]"]) -> "Scene":
        """Several scenes in one. A part is a scene, or a pair of a scene and its to-world matrix, [4,4] or [B,4,4].

        Instances are numbered in the order of the parts, and a part's material ids follow the greatest before it. A
        scene that is placed many times is stored once. Lights and cameras move with their scene, and lights keep their
        intensity. Area and sphere lights are scaled too. A medium's box moves, and its extinction stays. The first
        camera medium counts.
        """
        if not isinstance(parts, Iterable):
            raise ValueError("parts: give a list of scenes")
        scenes, maps = [], []
        for part in parts:
            scene, matrix = part if isinstance(part, tuple | list) and len(part) == 2 else (part, np.eye(4))
            batch = check.matrices("matrix", matrix)
            if not np.allclose(batch[:, 3], (0, 0, 0, 1), atol=1e-6):
                raise ValueError("matrix: its last row is not 0, 0, 0, 1; it multiplies column vectors")
            scenes += [check.instance_of("parts", scene, Scene)._still()] * len(batch)
            maps.append(batch[:, :3])
        if not scenes:
            raise ValueError("parts: give at least one scene")
        return Scene(_core.combine(scenes, np.ascontiguousarray(np.concatenate(maps))))

    def transformed(self, matrix: ArrayLike) -> "Scene":
        """The scene moved by an affine matrix [4,4], which multiplies column vectors."""
        scene = Scene.combine([(self, matrix)])
        scene._sky = self._sky
        return scene

    def normalized(self) -> "Scene":
        """The scene centred on zero, with its longest side scaled to 1. Its lights light it as before."""
        core, scale, offset = self._core.normalized()
        scene = self._changed(core)
        scene.normalization = (scale, np.array(offset))
        if self.setup is not None:
            lens = {name: self.setup.options[name] * scale for name in ("aperture", "focus_distance")}
            scene.setup = replace(self.setup, options=self.setup.options | lens)
        return scene

    def with_fog(self, extinction: float, *, albedo: ArrayLike = 0.9, anisotropy: float = 0.0) -> "Scene":
        """The scene with fog in its bounds and a margin around them, wherever it had a vacuum but in solid glass.

        The arguments are those of Medium.
        """
        fog = Medium(extinction=check.number("extinction", extinction), anisotropy=anisotropy)
        return self._changed(self._core.with_fog(float(extinction), check.color("albedo", albedo, 1), fog.anisotropy))

    def with_camera_medium(self, medium: Medium | None) -> "Scene":
        """The scene with the cameras' rays starting in that medium, or in a vacuum."""
        if medium is None:
            return self._changed(self._core.with_camera_medium(None, []))
        added = [] if check.instance_of("medium", medium, Medium) in self.media else [_media.to_core(medium)]
        return self._changed(self._core.with_camera_medium((*self.media, medium).index(medium), added))

    def _changed(self, core: _core.Scene) -> "Scene":
        scene = Scene(core)
        scene._sky, scene.setup, scene.normalization = self._sky, self.setup, self.normalization
        return scene

    def at(self, time: float) -> "Scene":
        """The still scene that this one's animation shows at that many seconds."""
        if self.animation is None:
            raise ValueError("the scene has no animation; give load() animation=, a name or an index")
        return self._changed(self._core.at(check.number("time", time)))

    def _still(self) -> _core.Scene:
        if self.animation is not None:
            raise ValueError("the scene is animated; take one of its poses with Scene.at(time)")
        return self._core

    def mesh(self) -> Mesh:
        """The triangles as arrays."""
        return Mesh(**self._still().mesh())

    @property
    def bounds(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The corners (low, high) of the least box that holds every triangle."""
        low, high = self._core.bounds()
        return np.array(low), np.array(high)

    @property
    def instances(self) -> int:
        """The number of placed meshes, which is the G-buffer's greatest instance id."""
        return self._core.instances()

    @property
    def transforms(self) -> NDArray[np.float64]:
        """[N,4,4]: each instance's to-world matrix, which `Renderer.set_transforms` replaces."""
        return check.matrices("transforms", self._still().transforms())

    @property
    def animations(self) -> tuple[Clip, ...]:
        """The clips that `load` accepts as this file's `animation`."""
        return tuple(Clip(*clip) for clip in self._core.clips())

    @cached_property
    def animation(self) -> Clip | None:
        """The one that was read. The scene's bounds and `normalized` then hold for the whole clip."""
        clip = self._core.clip()
        return Clip(*clip) if clip else None

    @cached_property
    def materials(self) -> tuple[Material, ...]:
        """Those that are used."""
        return tuple(_materials.from_core(each, self._bitmaps, self.media) for each in self._core.materials())

    @cached_property
    def media(self) -> tuple[Medium, ...]:
        """The participating media."""
        return tuple(map(_media.from_core, self._core.media()))

    @property
    def camera_medium(self) -> Medium | None:
        """The one of `media` in which the cameras' rays start."""
        index = self._core.camera_medium()
        return None if index is None else self.media[index]

    @property
    def material_ids(self) -> tuple[int, ...]:
        """The G-buffer's id of each of `materials`: its place in the file, or else in that list, from 1."""
        return tuple(self._core.material_ids())

    @property
    def lights(self) -> tuple[Light, ...]:
        """The lights, apart from emitting surfaces."""
        return tuple(map(_lights.from_core, self._still().lights()))

    @property
    def variants(self) -> tuple[str, ...]:
        """The names that `load` accepts as this file's `variant`."""
        return self._core.variants()

    @property
    def warnings(self) -> tuple[str, ...]:
        """What was repaired, approximated or ignored when the file was read."""
        return self._core.warnings()

    @cached_property
    def _bitmaps(self) -> list[_core.Bitmap]:
        return self._core.bitmaps()

    def __repr__(self) -> str:
        return f"<warpath.Scene of {self.instances} instances>"


def linear_colors(colors: ArrayLike, count: int) -> NDArray[np.float32]:
    given: NDArray[Any] = check.as_array("colors", colors, (count, 3), (count, 4))
    if given.dtype.kind != "f":
        check.require_within("colors", given, 0, 255)
        given = given / 255
        rgb = given[:, :3]
        rgb[:] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    check.require_within("colors", given, 0, 1)
    rgba = np.ones((count, 4), np.float32)
    rgba[:, : given.shape[1]] = given
    return rgba


def load_file(
    file: str, confine: str | None, variant: str | None, defines: dict[str, str], animation: str | None
) -> Scene:
    core, values, sky = _core.load_scene(file, confine, variant, defines, animation)
    scene = Scene(core)
    scene._sky = sky
    if values is not None:
        size, crop, *rest = values
        names = ("spp", "max_bounces", "filter", "clamp", "aperture", "focus_distance", "transparent")
        options = dict(zip(names, rest, strict=True), single_scatter=True)
        scene.setup = RenderSetup(tuple(size), None if crop is None else tuple(crop), options)
    return scene


def load(
    source: check.Path | bytes | bytearray | memoryview,
    *,
    format: str | None = None,
    variant: str | None = None,
    confine: check.Path | None = None,
    defines: Mapping[str, str | float] | None = None,
    animation: str | int | None = None,
) -> Scene:
    """Reads a model from a file, or from a file's bytes.

    Bytes need their `format`, such as "obj", unless they are glTF, PLY or binary FBX; they can name no other file.
    `variant` chooses one of a glTF file's material variants. With `confine`, a file reads nothing outside that folder.
    `defines` sets the $parameters of a Mitsuba scene. `animation` is the name or the index of the clip to read; without
    it, the scene is still, in the file's rest pose.
    """
    clip = animation if isinstance(animation, str | None) else str(check.whole("animation", animation, 0, 1 << 32))
    values = {name: check.text("defines", str(value)) for name, value in check.items("defines", defines)}
    for name, choice in {"variant": variant, "animation": clip}.items():
        if choice is not None:
            check.text(name, choice)
    if not isinstance(source, bytes | bytearray | memoryview):
        if format is not None:
            raise ValueError("format: it is for bytes; a file's extension gives its format")
        folder = None if confine is None else check.path("confine", confine)
        return load_file(check.path("source", source), folder, variant, values, clip)

    data = bytes(source)
    start = data[:256].removeprefix(b"\xef\xbb\xbf").lstrip()
    if format is None:
        format = next((name for signature, name in SIGNATURES.items() if start.startswith(signature)), "")
    extension = check.text("format", format).removeprefix(".")
    if not extension.isalnum():
        raise ValueError('format: these bytes do not show theirs; give its extension, such as format="obj"')
    try:
        with tempfile.TemporaryDirectory(prefix="warpath-") as folder:
            file = os.path.join(folder, f"bytes.{extension}")
            with open(file, "wb") as stream:
                stream.write(data)
            return load_file(file, folder, variant, values, clip)
    except OSError as error:
        raise Error(f"the bytes could not be put in a temporary file ({error}); set TMPDIR") from None
    except Error as error:
        raise Error(str(error).replace(file, "the bytes")) from None
