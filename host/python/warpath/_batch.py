"""What one call traces."""

from collections.abc import Mapping
from typing import Any

from . import _arguments as check
from . import _core, _worlds
from ._cameras import Cameras

SAMPLING = ("guiding", "roulette", "sampler", "strategy")
MOVED_CAMERAS = ("end_cameras", "next_cameras", "previous_cameras")


def make_batch(given: Mapping[str, Any], is_animated: bool, worlds: int, specialize: str) -> _core.Batch:
    """`given` holds, by name, the arguments that `Renderer.render` and `render_images` share."""
    cameras = check.instance_of("cameras", given["cameras"], Cameras)
    if len(cameras) == 0:
        raise ValueError("cameras: the batch is empty")
    if given["time"] is not None and not is_animated:
        raise ValueError("time: the scene has no animation; give load() animation=, a name or an index")
    batch = _core.make_batch(
        cameras._core,
        check.whole("spp", given["spp"], 1, 1 << 31),
        check.whole("seed", given["seed"], 0, (1 << 64) - 1),
        check.names("gbuffer", given["gbuffer"]),
        bool(given["transparent"]),
        check.whole("max_bounces", given["max_bounces"], 0, 1_000_000),
        check.text("filter", given["filter"]),
        None if given["clamp"] is None else check.number("clamp", given["clamp"], 0, check.MAX_RADIANCE),
        check.number("aperture", given["aperture"]),
        check.number("focus_distance", given["focus_distance"]),
        bool(given["single_scatter"]),
        specialize,
    )
    batch.set_sampling(*(check.text(name, given[name]) for name in SAMPLING))
    batch.set_compositing(bool(given["shadow_catcher"]), bool(given["transparent_glass"]))
    batch.set_motion(
        0 if given["time"] is None else check.number("time", given["time"]),
        check.number("shutter", given["shutter"]),
        check.number("fps", given["fps"]),
        _worlds.of_cameras(given["worlds"], worlds, len(cameras)),
        *(moved_cameras(name, given[name], len(cameras)) for name in MOVED_CAMERAS),
    )
    return batch


def moved_cameras(name: str, cameras: Cameras | None, count: int) -> _core.Cameras | None:
    if cameras is None:
        return None
    if len(check.instance_of(name, cameras, Cameras)) != count:
        raise ValueError(f"{name}: give one for each of the {count} cameras, not {len(cameras)}")
    return cameras._core
