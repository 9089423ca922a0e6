"""Checks and conversions of arguments. Each raises a ValueError that begins with the argument's name."""

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Path = str | os.PathLike[str]
Shape = tuple[int | str, ...]  # a name stands for any length
Kind = TypeVar("Kind")

MAX_COORDINATE = 1e12
MAX_RADIANCE = 1e18
MAX_SIDE = 65536


def to_numpy(value: Any) -> NDArray[Any]:
    """Another library's array may be on a GPU, have a gradient, or hold bfloat16, which numpy lacks."""
    is_bfloat16 = not isinstance(value, np.ndarray) and str(getattr(value, "dtype", "")).endswith("bfloat16")
    if hasattr(value, "detach"):  # PyTorch
        value = (value.float() if is_bfloat16 else value).detach().cpu()
    elif type(value).__module__ == "cupy":
        value = value.get()
    return np.asarray(value, np.float32 if is_bfloat16 else None)


def as_array(name: str, value: Any, *shapes: Shape) -> NDArray[Any]:
    """Numbers of their own type, in one of the shapes."""
    try:
        array = to_numpy(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ValueError(f"{name}: give an array of numbers ({error})") from None
    if array.dtype.kind not in "fiu":
        raise ValueError(f"{name}: give an array of floats or integers, not of {array.dtype}")
    for shape in shapes:
        if len(shape) == array.ndim and all(
            isinstance(a, str) or a == b for a, b in zip(shape, array.shape, strict=True)
        ):
            return array.astype(array.dtype.newbyteorder("="), copy=False)
    wanted = " or ".join(f"[{','.join(map(str, shape))}]" if shape else "one number" for shape in shapes)
    raise ValueError(f"{name}: its shape is [{','.join(map(str, array.shape))}]; give {wanted}")


def require_within(name: str, array: NDArray[Any], low: float, high: float) -> None:
    if array.size == 0 or (low <= array.min().item() and array.max().item() <= high):
        return
    values = array.astype(np.float64)
    place = np.unravel_index(np.argmin((values >= low) & (values <= high)), array.shape)
    index = f"[{','.join(map(str, place))}]" if place else ""
    raise ValueError(f"{name}{index} is {array[place]}; give a number from {low:.10g} to {high:.10g}")


def floats(
    name: str, value: ArrayLike, *shapes: Shape, low: float = -MAX_COORDINATE, high: float = MAX_COORDINATE
) -> NDArray[np.float64]:
    array = as_array(name, value, *shapes)
    require_within(name, array, low, high)
    return np.asarray(array, np.float64, order="C")


def number(name: str, value: float, low: float = -MAX_COORDINATE, high: float = MAX_COORDINATE) -> float:
    if type(value) in (float, int) and low <= value <= high:
        return float(value)
    return float(floats(name, value, (), low=low, high=high))


def triple(name: str, value: ArrayLike, low: float = -MAX_COORDINATE, high: float = MAX_COORDINATE) -> Any:
    return tuple(floats(name, value, (3,), low=low, high=high).tolist())


def color(name: str, value: ArrayLike, high: float = MAX_RADIANCE) -> Any:
    """One number stands for grey."""
    return tuple(np.broadcast_to(floats(name, value, (3,), (), low=0, high=high), 3).tolist())


def kelvin(name: str, value: float | None) -> float | None:
    return None if value is None else number(name, value, 2000, 25000)


def whole(name: str, value: int, low: int, high: int) -> int:
    if not isinstance(value, int | numbers.Integral) or not low <= value <= high:
        raise ValueError(f"{name} is {value!r}; give a whole number from {low} to {high}")
    return int(value)


def frame_size(size: Sequence[int]) -> tuple[int, int]:
    width, height = as_array("size", size, (2,)).tolist()
    return whole("size: the width", width, 1, MAX_SIDE), whole("size: the height", height, 1, MAX_SIDE)


def matrices(name: str, value: ArrayLike) -> NDArray[np.float64]:
    """[B,4,4], of one matrix or a batch, with or without the last row."""
    given = floats(name, value, (4, 4), (3, 4), ("B", 4, 4), ("B", 3, 4))
    given = given.reshape(-1, *given.shape[-2:])
    if given.shape[1] == 4:
        return given
    return np.concatenate([given, np.broadcast_to([0.0, 0.0, 0.0, 1.0], (len(given), 1, 4))], axis=1)


def same_count(**batches: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """Repeats each batch of one to the length of the others."""
    counts = {len(batch) for batch in batches.values()} - {1}
    if len(counts) > 1:
        found = ", ".join(f"{name} has {len(batch)}" for name, batch in batches.items())
        raise ValueError(f"the batches differ in length: {found}")
    count = counts.pop() if counts else 1
    return [batch if len(batch) == count else np.repeat(batch, count, axis=0) for batch in batches.values()]


def instance_of(name: str, value: Kind, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        raise ValueError(f"{name}: give a {kind.__name__}, not a {type(value).__name__}")
    return value


def text(name: str, value: str) -> str:
    """The binding takes UTF-8, which cannot hold the surrogates that stand for a file name's stray bytes."""
    try:
        instance_of(name, value, str).encode()
    except UnicodeEncodeError:
        raise ValueError(f"{name}: {value!r:.60} holds a lone surrogate; give valid Unicode") from None
    return value


def one_of(name: str, value: str, choices: Sequence[str]) -> int:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name}: {value!r} is none of {', '.join(choices)}")
    return choices.index(value)


def listed(value: Any) -> list[Any]:
    """One item stands for a list of it."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def names(name: str, value: Sequence[str]) -> list[str]:
    return [text(name, each) for each in listed(value)]


def items(name: str, value: Mapping[str, Kind] | None) -> list[tuple[str, Kind]]:
    if value is None:
        return []
    if not isinstance(value, Mapping):
        raise ValueError(f"{name}: give a dictionary by name, not a {type(value).__name__}")
    return [(text(name, key), each) for key, each in value.items()]


def path(name: str, value: Path) -> str:
    if not isinstance(value, str | os.PathLike) or "\0" in os.fsdecode(value):
        raise ValueError(f"{name}: give a path, not {value!r:.60}")
    return os.fsdecode(value)
