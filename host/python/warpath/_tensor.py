"""Arrays on the rendering device."""

import os
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _arguments as check
from . import _core
from ._core import Error
from ._device import FORKED

DLPACK_CPU, DLPACK_CUDA = 1, 2
CUDA_DEFAULT_STREAM = 1  # as DLPack numbers it


class Tensor:
    """A dense array in the rendering device's memory, which `from_dlpack` of PyTorch, JAX, CuPy or numpy shares.

    Its values are complete when `render` returns, so any stream may read them. No later render writes to it, and it
    outlives its renderer. Its memory is reused only after the last array that shares it is gone, and the work that was
    queued on the GPU by then has finished.
    """

    def __init__(self, core: _core.Tensor) -> None:
        self._core = core
        self._process = os.getpid()

    @property
    def shape(self) -> tuple[int, ...]:
        """[B,H,W] or [B,H,W,C], with rows from the top."""
        return tuple(self._core.shape())

    @property
    def dtype(self) -> np.dtype[Any]:
        """float32, int32 or uint8."""
        return np.dtype(self._core.dtype())

    @property
    def device(self) -> str:
        """Either "cpu", or "cuda:" and the GPU's index."""
        gpu = self._core.gpu()
        return "cpu" if gpu is None else f"cuda:{gpu}"

    def numpy(self) -> NDArray[Any]:
        """The values on the host: the same memory on the CPU, and a copy from a GPU."""
        if self._gpu() is None:
            return np.asarray(SimpleNamespace(__array_interface__=self._interface(), owner=self))
        array = np.empty(self.shape, self.dtype)
        self._core.copy_to(array)
        return array

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        on_gpu = self._gpu() is not None
        if on_gpu and copy is False:
            raise ValueError(f"the tensor is on {self.device}, so numpy needs a copy")
        return self.numpy().astype(dtype or self.dtype, copy=bool(copy) and not on_gpu)

    def __dlpack_device__(self) -> tuple[int, int]:
        gpu = self._core.gpu()
        return (DLPACK_CPU, 0) if gpu is None else (DLPACK_CUDA, gpu)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        own = self.__dlpack_device__()
        wanted = own if dl_device is None else tuple(dl_device)
        if wanted == own and not copy:
            self._gpu()
            return self._core.capsule(max_version is not None and max_version[0] >= 1)
        if wanted[0] != DLPACK_CPU or copy is False:
            raise BufferError(f"the tensor can be shared on {self.device}, or copied to the CPU; copy it after sharing")
        copied: Any = self.__array__(copy=True)
        return copied.__dlpack__()

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self._gpu() is None:
            raise AttributeError("the tensor is on the CPU")
        return self._interface()

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<warpath.Tensor {list(self.shape)} {self.dtype} on {self.device}>"

    def _gpu(self) -> int | None:
        gpu = self._core.gpu()
        if gpu is not None and os.getpid() != self._process:
            raise Error(FORKED)
        return gpu

    def _interface(self) -> dict[str, Any]:
        return {"version": 3, "shape": self.shape, "typestr": self.dtype.str, "data": (self._core.address(), False)}


def borrow(name: str, array: Any, rendered: Sequence[str]) -> Any:
    """The array's DLPack capsule. Its owner makes CUDA's default stream wait for its own, and the render for that."""
    check.one_of("out", name, rendered)
    try:
        on_gpu = array.__dlpack_device__()[0] == DLPACK_CUDA
        return array.__dlpack__(stream=CUDA_DEFAULT_STREAM) if on_gpu else array.__dlpack__()
    except (AttributeError, BufferError, RuntimeError) as error:
        raise ValueError(f'out["{name}"]: give a writable array that supports DLPack ({error})') from None
