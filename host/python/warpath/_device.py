"""The contexts that renderers share, and what a fork leaves of them."""

import atexit
import os
import re
import threading
import warnings
import weakref
from collections.abc import Callable
from typing import TypeVar

from . import _arguments as check
from . import _core
from ._core import Error

FORKED = (
    "CUDA cannot be used after fork, once the parent process has used it; start workers with "
    'multiprocessing.get_context("spawn"), or give a DataLoader multiprocessing_context="spawn"'
)
INHERITED = 'this Renderer was made before a fork; make one in the child, or start workers with "spawn"'

# CUDA's words for its state in a forked child.
NOT_INITIALISED = "initialization error"

Result = TypeVar("Result")


class Device:
    """A context, which one thread uses at a time."""

    def __init__(self, context: _core.Context) -> None:
        self.context = context
        self._process = os.getpid()
        self._lock = threading.RLock()
        self._is_busy = False
        self._retired: list[_core.DeviceScene] = []

    def use(self, work: Callable[..., Result], *arguments: object) -> Result:
        """Waits for the device. A context manager written in Python could be interrupted while it holds the lock."""
        if os.getpid() != self._process:
            raise Error(INHERITED if self.context.gpu() is None else FORKED)
        with self._lock:
            if self._is_busy:
                raise Error("a signal handler cannot use the device whose render it has interrupted")
            try:
                self._is_busy = True
                return work(*arguments)
            finally:
                self._is_busy = False
                self._retired.clear()

    def retire(self, holder: list[_core.DeviceScene]) -> None:
        """Takes the scene and frees it, now or when the device is next idle. The garbage collector must not wait."""
        self._retired.append(holder.pop())
        if self._lock.acquire(blocking=False):
            try:
                if not self._is_busy:
                    self._retired.clear()
            finally:
                self._lock.release()


# A context lives while a renderer uses it, so that the last one frees the GPU's memory.
_open: weakref.WeakValueDictionary[object, Device] = weakref.WeakValueDictionary()
_gpu_process: int | None = None


def open_device(name: str, threads: int | None, exact: bool, max_memory: int | None) -> Device:
    global _gpu_process
    parsed = re.fullmatch(r"(auto|cpu|cuda)|(cuda):([0-9]{1,4})", str(name))
    if parsed is None:
        raise ValueError(f'device: {name!r} is none of "auto", "cpu", "cuda" and "cuda:N"')
    kind = parsed[1] or parsed[2]
    choice = (
        kind,
        None if parsed[3] is None else int(parsed[3]),
        None if threads is None else check.whole("threads", threads, 1, 1 << 16),
        bool(exact),
        None if max_memory is None else check.whole("max_memory", max_memory, 1, 1 << 62),
    )
    if kind != "cpu" and _gpu_process not in (None, os.getpid()):
        raise Error(FORKED)
    if device := _open.get((os.getpid(), choice)):
        return device

    try:
        context = _core.open_context(*choice)
    except Error as error:
        if NOT_INITIALISED in str(error):
            raise Error(f"{error}. {FORKED}") from None
        raise
    if NOT_INITIALISED in (reason := context.fallback_reason()):
        raise Error(f"{reason}. {FORKED}")
    if reason:
        warnings.warn(f'rendering on the CPU: {reason}; device="cpu" hides this', RuntimeWarning, stacklevel=3)
    if context.gpu() is not None:
        _gpu_process = os.getpid()
    return _open.setdefault((os.getpid(), choice), Device(context))


atexit.register(_core.finish_calls)
os.register_at_fork(after_in_child=_core.forget_calls)
