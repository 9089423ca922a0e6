"""Rendering batches of views."""

import dataclasses
import warnings
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from . import _arguments as check
from . import _core, _lights, _materials, _worlds
from ._batch import make_batch
from ._cameras import Cameras
from ._device import open_device
from ._images import Image, wrap_image
from ._lights import Light
from ._material_table import MaterialTable
from ._materials import Material
from ._scene import Scene
from ._sky import make_lighting
from ._tensor import Tensor, borrow

COLORS = ("radiance", "rgba")


class Renderer:
    """A scene on a device, with a sky, lights and materials that may change between renders.

    `device` is "auto", "cpu", "cuda" or "cuda:N"; "auto" warns if it takes the CPU. `sky` is as for `set_sky`. Without
    it, a pbrt or Mitsuba scene has its file's sky, and a scene that has no lights of its own gets the neutral sky.
    `culling=False` shows the back faces of single-sided glTF materials. With `exact`, every device gives the same bits,
    more slowly. `threads` limits the CPU's threads, and `max_memory` the device's bytes. `specialize` is "auto", "on"
    or "off": whether NVRTC compiles a kernel for this scene in the background, before the first render, or never.

    Renderers with the same device options share their kernels and memory. Any thread may use them, and they take turns.
    """

    def __init__(
        self,
        scene: Scene,
        device: str = "auto",
        *,
        sky: ArrayLike | check.Path | None = None,
        culling: bool = True,
        exact: bool = False,
        threads: int | None = None,
        max_memory: int | None = None,
        specialize: str = "auto",
    ) -> None:
        self._scene = check.instance_of("scene", scene, Scene)
        check.one_of("specialize", specialize, ("auto", "on", "off"))
        self._specialize = specialize
        lighting = (scene._sky or _core.default_lighting(scene._core)) if sky is None else make_lighting(sky, 0, 1)
        self._device = open_device(device, threads, exact, max_memory)
        # The device takes it out of this list to free it.
        self._holder = [self._device.use(self._device.context.compile, scene._core, lighting)]
        weakref.finalize(self, self._device.retire, self._holder).atexit = False  # type: ignore[misc]
        self._table: MaterialTable | None = None  # absent while the materials are the scene's
        # The first set_transforms() compiles the scene again, and repeats these edits.
        self._has_worlds = False
        self._lighting = lighting
        self._rotation: float | None = None
        self._lights: tuple[list[_core.Light], float] | None = None
        if not culling:
            self.set_materials([dataclasses.replace(each, cull_back_faces=False) for each in self.materials])

    @property
    def device(self) -> str:
        """Either "cpu", or "cuda:" and the GPU's index."""
        gpu = self._device.context.gpu()
        return "cpu" if gpu is None else f"cuda:{gpu}"

    @property
    def device_name(self) -> str:
        """Such as "NVIDIA H100 80GB HBM3"."""
        return self._device.context.name()

    @property
    def materials(self) -> tuple[Material, ...]:
        """The scene's, as they have been changed."""
        return (self._table or self._scene).materials

    @property
    def worlds(self) -> int:
        """How many `set_transforms` was last given; 1 before that."""
        return self._holder[0].worlds()

    def render(
        self,
        cameras: Cameras,
        spp: int = 16,
        seed: int = 0,
        gbuffer: Sequence[str] = (),
        *,
        transparent: bool = False,
        shadow_catcher: bool = False,
        transparent_glass: bool = False,
        max_bounces: int = 1024,
        filter: str = "box",
        clamp: float | None = None,
        aperture: float = 0,
        focus_distance: float = 1,
        single_scatter: bool = False,
        color: Sequence[str] = COLORS,
        exposure: float = 0,
        tonemap: str = "linear",
        white_balance: float | None = None,
        out: Mapping[str, Any] | None = None,
        time: float | None = None,
        shutter: float = 0,
        fps: float = 24,
        worlds: ArrayLike | None = None,
        end_cameras: Cameras | None = None,
        next_cameras: Cameras | None = None,
        previous_cameras: Cameras | None = None,
        guiding: str = "auto",
        roulette: str = "auto",
        sampler: str = "sobol",
        strategy: str = "mis",
    ) -> dict[str, Tensor]:
        """Traces `spp` samples of each pixel. View i has the bits that it has alone with `seed` + i.

        The result holds each name of `color` and `gbuffer`:

            radiance                            [B,H,W,4] float32   linear, premultiplied
            rgba                                [B,H,W,4] uint8     sRGB after `exposure` and `tonemap`, straight alpha
            depth, distance                     [B,H,W]   float32   along the camera's axis; from the eye
            position, normal, geometric_normal  [B,H,W,3] float32   in world space; normals face the viewer
            camera_normal                       [B,H,W,3] float32   in OpenCV's camera axes
            albedo                              [B,H,W,3] float32
            roughness, metallic                 [B,H,W]   float32
            uv                                  [B,H,W,2] float32
            instance, material, triangle        [B,H,W]   int32     from 1
            flow, flow_backward                 [B,H,W,2] float32   pixels to the same point 1 / fps later; earlier

        The G-buffer comes from the ray through each pixel's centre, and is 0 where that meets nothing. The sky shows
        behind the model unless `transparent`. `filter` is "box", "tent", "gaussian" or "blackman-harris". `clamp`
        limits a sample's strongest channel. `aperture` is a thin lens's radius. `single_scatter` leaves out the light
        that microfacets reflect more than once. `exposure` is in stops, and `tonemap` is "linear", "neutral", "aces",
        "agx" or "reinhard". Light of `white_balance` kelvin is shown as white.

        With `shadow_catcher`, a Material that is one shows only as shadow in alpha. With `transparent_glass`, smooth
        glass lowers alpha. Either implies `transparent`.

        `guiding`, `roulette`, `sampler` and `strategy` are the command line's. They change only the noise.

        `out` maps names to contiguous arrays of your own on the rendering device. They are filled after the work that
        is queued on their current stream, and are left out of the result.

        An animated scene is posed at `time` seconds, or else at 0. The shutter is open for `shutter` seconds from then,
        while the cameras move to any `end_cameras`. The flow leads to `next_cameras` and `previous_cameras`, if they
        are given. After `set_transforms`, `worlds` names the world of each camera, or of all; without it, camera i sees
        world i.
        """
        gbuffer = check.names("gbuffer", gbuffer)
        batch = self._batch(locals())
        colors = [COLORS[check.one_of("color", name, COLORS)] for name in check.names("color", color)]
        into = {name: borrow(name, array, colors + gbuffer) for name, array in check.items("out", out)}
        display = (
            check.number("exposure", exposure, -100, 100),
            check.text("tonemap", tonemap),
            check.kelvin("white_balance", white_balance),
        )
        tensors, notes = self._device.use(
            self._holder[0].render_frames, batch, "radiance" in colors, "rgba" in colors, *display, into
        )
        warn_of(notes)
        return {name: Tensor(tensor) for name, tensor in tensors.items()}

    def render_images(
        self,
        cameras: Cameras,
        spp: int = 16,
        seed: int = 0,
        gbuffer: Sequence[str] = (),
        *,
        transparent: bool = False,
        shadow_catcher: bool = False,
        transparent_glass: bool = False,
        max_bounces: int = 1024,
        filter: str = "box",
        clamp: float | None = None,
        aperture: float = 0,
        focus_distance: float = 1,
        single_scatter: bool = False,
        time: float | None = None,
        shutter: float = 0,
        fps: float = 24,
        worlds: ArrayLike | None = None,
        end_cameras: Cameras | None = None,
        next_cameras: Cameras | None = None,
        previous_cameras: Cameras | None = None,
        guiding: str = "auto",
        roulette: str = "auto",
        sampler: str = "sobol",
        strategy: str = "mis",
    ) -> list[Image]:
        """As `render`, but to the host, as the command line's EXR files have them.

        Each image holds its variance and a record of how it was made, so `compare` can tell noise from a difference.
        """
        batch = self._batch(locals())
        images, notes = self._device.use(self._holder[0].render_images, batch)
        warn_of(notes)
        return [wrap_image(image) for image in images]

    def set_sky(
        self, sky: ArrayLike | check.Path, *, rotation: float = 0, scale: float = 1, worlds: ArrayLike | None = None
    ) -> None:
        """Replaces the sky with a colour, "neutral", "studio", or a latitude-longitude map in a file or an array.

        A map's top row is +Y. Floats are linear, with 0 for negative ones, and integers sRGB. `rotation` is in degrees
        about +Y, anticlockwise from above, and `scale` multiplies the radiance.

        With `worlds`, only those get it; without, all do.
        """
        lighting = make_lighting(sky, rotation, scale)
        if worlds is not None:
            self._device.use(self._holder[0].set_world_sky, self._own_worlds(worlds), lighting)
            return
        self._device.use(self._holder[0].set_sky, lighting)
        self._lighting, self._rotation = lighting, None

    def set_sky_rotation(self, degrees: float) -> None:
        """Turns the sky that is there, and uploads nothing. A world's own sky stays."""
        degrees = check.number("degrees", degrees, -1e6, 1e6)
        self._device.use(self._holder[0].set_sky_rotation, degrees)
        self._rotation = degrees

    def set_lights(self, lights: Iterable[Light], *, scale: float = 1, worlds: ArrayLike | None = None) -> None:
        """Replaces all the lights but emitting surfaces, or those of some `worlds`. `scale` multiplies them."""
        given = [_lights.to_core(light) for light in check.listed(lights)]
        scale = check.number("scale", scale, 0, check.MAX_RADIANCE)
        if worlds is not None:
            self._device.use(self._holder[0].set_world_lights, self._own_worlds(worlds), given, scale)
            return
        self._device.use(self._holder[0].set_lights, given, scale)
        self._lights = given, scale

    def set_transforms(self, poses: Any) -> None:
        """Makes the scene many worlds, from [worlds,instances,4,4]: each instance's to-world matrix in each world.

        [instances,4,4] is one world. Matrices multiply column vectors, and one of zeros hides its instance. A tensor on
        the rendering GPU is read there, after the work on its current stream, and its last rows are not checked. The
        first call compiles the scene again; later ones build only the top of each world's tree, on the device. Worlds
        keep their own skies and lights.
        """
        if self._scene.animation is not None:
            raise ValueError("an animated scene cannot have worlds; take one of its poses with Scene.at(time)")
        self._device.use(
            self._set_worlds, _worlds.export_poses(poses, self._scene.instances, self._device.context.gpu())
        )

    def set_material(self, which: int | str, material: Material | None = None, **changes: Any) -> None:
        """Changes the material of that index, or all of that name: to `material`, or in the fields of `changes`.

        A `material` with no name takes that of the one that it replaces.
        """
        if unknown := changes.keys() - _materials.DEFAULTS.keys():
            raise ValueError(f"a Material has no field {min(unknown)!r}")
        if material is not None:
            check.instance_of("material", material, Material)
        if isinstance(which, str):
            indices = [index for index, each in enumerate(self.materials) if each.name == which]
        else:
            indices = [check.whole("which", which, 0, len(self.materials) - 1)]
        if not indices:
            raise ValueError(f"which: no material is named {which!r}; see Renderer.materials")
        changed = {}
        for index in indices:
            old = self.materials[index]
            new = material or old
            changed[index] = dataclasses.replace(new, **{"name": new.name or old.name, **changes})
        self._device.use(self._replace_materials, changed)

    def set_materials(self, materials: Iterable[Material]) -> None:
        """Replaces all the materials, in the order of `Scene.materials`.

        Textures are uploaded again only if one changes. The geometry's tree is built again only if a material gains or
        loses alpha, glass, a coating or emission.
        """
        given = tuple(check.instance_of("materials", each, Material) for each in check.listed(materials))
        if len(given) != len(self.materials):
            raise ValueError(f"materials: {len(given)} were given for a scene that has {len(self.materials)}")
        self._device.use(self._replace_materials, dict(enumerate(given)))

    def _set_worlds(self, poses: Any) -> None:
        core = self._holder[0]
        if not self._has_worlds:
            core = self._device.context.compile(self._scene._core.all_dynamic(), self._lighting)
            if self._rotation is not None:
                core.set_sky_rotation(self._rotation)
            if self._lights is not None:
                core.set_lights(*self._lights)
            if self._table is not None:
                core.set_materials(self._table.core, list(self._table.bitmaps))
        core.set_worlds(poses)
        self._holder[0], self._has_worlds = core, True

    def _own_worlds(self, worlds: ArrayLike) -> list[int]:
        if not self._has_worlds:
            raise ValueError("worlds: there are none before set_transforms()")
        return _worlds.indices(worlds, self.worlds)

    def _replace_materials(self, given: dict[int, Material]) -> None:
        before = self._table or MaterialTable.of(self._scene)
        table = before.replaced(given, self._scene)
        self._holder[0].set_materials(table.core, None if table.bitmaps is before.bitmaps else list(table.bitmaps))
        self._table = table

    def _batch(self, arguments: Mapping[str, Any]) -> _core.Batch:
        return make_batch(arguments, self._scene.animation is not None, self.worlds, self._specialize)

    def __repr__(self) -> str:
        return f"<warpath.Renderer on {self.device}>"


def warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, RuntimeWarning, stacklevel=3)
