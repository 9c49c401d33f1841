"""Array types, and models at rest: flat mappings that `np.savez` stores without pickle."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Indices = NDArray[np.intp]
Arrays = Mapping[str, NDArray[Any]]

# Far beyond any measurement, yet safe to square.
LARGEST = 1e100
LARGEST_STORED = 1e9


def as_rows(samples: ArrayLike) -> Floats:
    """Return a fresh matrix with a sample a row. NaN is missing; infinity is merely huge."""
    rows = np.asarray(samples, dtype=np.float64)
    if rows.ndim != 2 or rows.shape[1] == 0:
        raise ValueError(f"expected a matrix with a sample a row, got shape {rows.shape}")
    return rows.clip(-LARGEST, LARGEST)


def nest(part: str, arrays: Mapping[str, ArrayLike]) -> dict[str, NDArray[Any]]:
    """Name the arrays of one part of a model, so that parts can share a file."""
    return {f"{part}.{name}": np.asarray(array) for name, array in arrays.items()}


class Storable(Protocol):
    def dump(self) -> Arrays: ...


def nest_each(parts: Mapping[str, Storable]) -> dict[str, NDArray[Any]]:
    """Return every part's arrays, filed under its name."""
    arrays: dict[str, NDArray[Any]] = {}
    for name, part in parts.items():
        arrays |= nest(name, part.dump())
    return arrays


def unnest(part: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """Return the arrays that `nest` filed under `part`."""
    prefix = f"{part}."
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def checked(arrays: Arrays, name: str, *shape: int | None) -> Floats:
    """Return a copy of a stored array. None in `shape` stands for any modest length."""
    array = arrays.get(name)
    if array is None or array.dtype.kind != "f" or array.ndim != len(shape):
        raise ValueError(f'"{name}" is missing, or is not the array of numbers expected')
    for length, expected in zip(array.shape, shape, strict=True):
        if length != expected and not (expected is None and 0 < length <= 1024):
            raise ValueError(f'"{name}" has the wrong shape')
    numbers = array.astype(np.float64)
    if not (np.abs(numbers) <= LARGEST_STORED).all():
        raise ValueError(f'"{name}" holds a number out of range')
    return numbers


def checked_counts(stored: NDArray[Any], shape: tuple[int, ...]) -> Floats:
    """Return a copy of stored numbers. Raises `ValueError` if they could poison a model."""
    counts = np.array(stored, np.float64)
    if counts.shape != shape or not np.all((counts >= 0) & (counts < 1e15)):
        raise ValueError("a stored model holds impossible counts")
    return counts
