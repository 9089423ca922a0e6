"""The arguments that pose worlds and choose among them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from ._tensor import CUDA_DEFAULT_STREAM, DLPACK_CUDA


def export_poses(poses: Any, instances: int, gpu: int | None) -> Any:
    """A DLPack capsule of contiguous float32. An array that is on the GPU `gpu` stays there."""
    shapes = ("W", instances, 4, 4), (instances, 4, 4)
    if gpu is None or not hasattr(poses, "__dlpack_device__") or poses.__dlpack_device__() != (DLPACK_CUDA, gpu):
        return host_poses(check.as_array("poses", poses, *shapes)).__dlpack__()
    if hasattr(poses, "detach"):  # PyTorch
        poses = poses.detach().float().contiguous()
    check.as_array("poses", np.broadcast_to(0, tuple(poses.shape)), *shapes)
    return poses.__dlpack__(stream=CUDA_DEFAULT_STREAM)


def host_poses(poses: NDArray[Any]) -> NDArray[np.float32]:
    if poses.size == 0:
        raise ValueError("poses: give at least one world")
    if (np.abs(poses[..., 3, :3]) > 1e-6).any():
        raise ValueError("poses: a last row is not 0, 0, 0, 1; the matrices multiply column vectors")
    with np.errstate(over="ignore"):
        return np.array(poses, np.float32, order="C")


def indices(worlds: ArrayLike, count: int, length: int | str = "N") -> list[int]:
    """One index or a list of them, among `count` worlds."""
    array = check.as_array("worlds", worlds, (), (length,))
    if array.dtype.kind == "f" and array.size > 0:
        raise ValueError(f"worlds: give integers, not {array.dtype}")
    check.require_within("worlds", array, 0, count - 1)
    return list(array.reshape(-1).tolist())


def of_cameras(worlds: ArrayLike | None, count: int, cameras: int) -> list[int]:
    """The world of each camera; empty if all see world 0."""
    if worlds is not None:
        chosen = indices(worlds, count, cameras)
        return chosen * (cameras // len(chosen))
    if count not in (1, cameras):
        raise ValueError(f"worlds: there are {count} worlds and {cameras} cameras, so give the world of each camera")
    return list(range(count)) if count > 1 else []
