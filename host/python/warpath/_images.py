"""Images on the host: EXR and PNG files, and comparing two renders."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _core
from ._bitmaps import make_bitmap

COLOR_SHAPES = (("H", "W", 3), ("H", "W", 4), (1, "H", "W", 3), (1, "H", "W", 4))


class Image:
    """Named channels of one size, as an EXR file holds them. It never changes.

    `radiance` is linear and premultiplied, [H,W,3] or [H,W,4]. `layers` adds channels by name: [H,W] gives one, and
    [H,W,C] gives NAME.X, NAME.Y and so on. Integers are stored as ids. A batch of one view is taken as that view.
    """

    def __init__(self, radiance: ArrayLike, layers: Mapping[str, ArrayLike] | None = None) -> None:
        color = radiance_of("radiance", radiance)
        planes = dict(zip("RGBA", np.moveaxis(color, -1, 0), strict=False))
        size = color.shape[:2]
        shapes = [(*batch, *size, *count) for batch in ((), (1,)) for count in ((), (1,), (2,), (3,), (4,))]
        for name, layer in check.items("layers", layers):
            if not 0 < len(name.encode()) < 250 or "\0" in name:
                raise ValueError(f"layers: {name!r} is no name for a channel")
            values = check.as_array(f'layers["{name}"]', layer, *shapes).reshape(*size, -1)
            if values.dtype.kind != "f":
                check.require_within(f'layers["{name}"]', values, 0, 2**32 - 1)
            for index, axis in enumerate("XYZW"[: values.shape[2]]):
                channel = name if values.shape[2] == 1 else f"{name}.{axis}"
                if channel in planes:
                    raise ValueError(f"layers: there are two channels named {channel}")
                planes[channel] = values[..., index]
        self._core = _core.make_image(
            [
                (name, np.ascontiguousarray(plane, np.float32 if plane.dtype.kind == "f" else np.uint32))
                for name, plane in planes.items()
            ]
        )

    @cached_property
    def channels(self) -> Mapping[str, NDArray[Any]]:
        """Each by its name, such as "R" or "GBuffer.depth": [H,W] float32, or uint32 for the G-buffer's ids."""
        channels = self._core.channels()
        for plane in channels.values():
            plane.flags.writeable = False
        return MappingProxyType(channels)

    @property
    def radiance(self) -> NDArray[np.float32]:
        """[H,W,4]. Alpha is 1 if the image has none."""
        alpha = self.channels.get("A", np.ones_like(self.channels["R"]))
        return np.stack([*(self.channels[name] for name in "RGB"), alpha], axis=-1)

    @property
    def pixel_hash(self) -> str:
        """A hash of the bits of R, G and B, as the command line reports it."""
        return self._core.pixel_hash()


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`. The metrics are over R, G and B, and leave out values that are not finite."""

    verdict: str  # "identical", "noise", "different" or "unknown"
    message: str  # why, in one line
    rmse: float
    relmse: float
    mae: float
    psnr: float
    max_abs: float
    mean_ratio: float
    flip: float | None
    non_finite: int
    p_value: float | None  # if the statistical tests gave the verdict
    warnings: tuple[str, ...]


def wrap_image(core: _core.Image) -> Image:
    image = object.__new__(Image)
    image._core = core
    return image


def pixels_of(name: str, value: ArrayLike) -> NDArray[Any]:
    array = check.as_array(name, value, *COLOR_SHAPES)
    check.whole(f"{name}: the width", array.shape[-2], 1, check.MAX_SIDE)
    check.whole(f"{name}: the height", array.shape[-3], 1, check.MAX_SIDE)
    return array.reshape(array.shape[-3:])


def radiance_of(name: str, value: ArrayLike) -> NDArray[Any]:
    pixels = pixels_of(name, value)
    if pixels.dtype.kind != "f":
        raise ValueError(f"{name}: give linear floats, not {pixels.dtype}")
    return pixels


def image_of(name: str, value: Image | ArrayLike) -> Image:
    return value if isinstance(value, Image) else Image(radiance_of(name, value))


def read_exr(path: check.Path) -> Image:
    """Reads an EXR or a PFM from any program."""
    return wrap_image(_core.read_image(check.path("path", path)))


def write_exr(path: check.Path, image: Image | ArrayLike, *, half: bool = False) -> None:
    """Writes an Image, or linear radiance [H,W,3] or [H,W,4], without loss. A failure leaves an older file whole.

    With `half`, colours are half floats, and variances are left out.
    """
    _core.write_exr(image_of("image", image)._core, check.path("path", path), bool(half))


def read_png(path: check.Path) -> NDArray[Any]:
    """The texels as they are stored, as [H,W,4] uint8 or uint16. It reads every other format of a texture too."""
    return _core.load_bitmap(check.path("path", path)).texels()


def write_png(
    path: check.Path,
    image: Image | ArrayLike,
    *,
    exposure: float | None = 0,
    tonemap: str = "linear",
    white_balance: float | None = None,
    backdrop: ArrayLike | check.Path | None = None,
) -> None:
    """Writes 8-bit sRGB, from an Image or an array [H,W,3] or [H,W,4]. A name in .jpg gets a JPEG, over white.

    uint8 is written as it is. Floats are linear and premultiplied, and pass through `exposure`, in stops, and
    `tonemap`: "linear", "neutral", "aces", "agx" or "reinhard". With `exposure=None`, one is chosen. Light of
    `white_balance` kelvin is shown as white. `backdrop` shows behind them: an sRGB colour from 0 to 1, or an image as a
    file or an array. A JPEG file is turned as its Exif data say.
    """
    file = check.path("path", path)
    if not isinstance(image, Image):
        pixels = pixels_of("image", image)
        if pixels.dtype == np.uint8:
            if backdrop is not None:
                raise ValueError("backdrop: give the image as linear floats, not uint8")
            return _core.write_texels(np.ascontiguousarray(pixels), file)
        if pixels.dtype.kind != "f":
            raise ValueError(f"image: give uint8 or linear floats, not {pixels.dtype}")
        image = Image(pixels)
    stops = None if exposure is None else check.number("exposure", exposure, -100, 100)
    color, bitmap = None, None
    if isinstance(backdrop, str | os.PathLike):
        color, bitmap = (1.0, 1.0, 1.0), _core.load_upright_bitmap(check.path("backdrop", backdrop))
    elif backdrop is not None and np.ndim(backdrop) > 1:
        color, bitmap = (1.0, 1.0, 1.0), make_bitmap("backdrop", backdrop)
    elif backdrop is not None:
        color = check.color("backdrop", backdrop, 1)
    display = (stops, check.text("tonemap", tonemap), check.kelvin("white_balance", white_balance))
    return _core.write_png(image._core, file, *display, color, bitmap)


def compare(
    test: Image | check.Path | ArrayLike,
    reference: Image | check.Path | ArrayLike | Sequence[Image | check.Path],
    *,
    flip: bool = True,
    converged: bool = False,
    tolerances: Mapping[str, float] | None = None,
) -> Comparison:
    """Tells whether two renders differ by more than their noise, as `warpath compare` does.

    Each is an Image, a file, or linear radiance. A list of references from independent seeds is averaged. Telling
    "noise" from "different" needs the variance that `Renderer.render_images` and warpath's files hold, or else
    `tolerances`: limits by metric, such as {"relmse": 0.01}. `converged` takes the reference to have no noise.
    """
    several = isinstance(reference, list | tuple) and all(isinstance(x, Image | str | os.PathLike) for x in reference)
    references: Any = reference if several else [reference]
    if len(references) == 0:
        raise ValueError("reference: the list is empty")
    images = [named_image("test", test), *(named_image("reference", each) for each in references)]
    limits = {
        name: check.number(f'tolerances["{name}"]', limit) for name, limit in check.items("tolerances", tolerances)
    }
    return Comparison(**_core.compare(images, bool(flip), bool(converged), limits))


def named_image(name: str, image: Image | check.Path | ArrayLike) -> tuple[str, _core.Image]:
    if isinstance(image, str | os.PathLike):
        return os.fsencode(image).decode(errors="replace"), read_exr(image)._core
    return f"the {name}", image_of(name, image)._core
