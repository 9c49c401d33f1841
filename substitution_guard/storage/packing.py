"""Models to and from the bytes in the store: NumPy archives, never pickles."""

import io
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ..classifiers.arrays import Arrays
from ..engine.models import Owner
from ..engine.people import PEOPLE
from ..errors import GuardError
from .archives import members_of
from .store import Contents

LARGEST_MODEL = 32 << 20
LONGEST_AXIS = 1 << 16
LONGEST_TEXT = 1024
LONGEST_HEADER = 256
# NumPy's codes for booleans, integers, the two usual floats and text.
_PLAIN_TYPES = "?bBhHiIlLqQfdU"


def pack(arrays: Arrays) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(packed: bytes) -> Arrays:
    """Raises `ValueError` unless it is an archive of plain arrays, of modest size."""
    members = members_of(packed, LARGEST_MODEL)
    return {name.removesuffix(".npy"): _array(name[:40], saved) for name, saved in members.items()}


def _array(name: str, saved: bytes) -> NDArray[Any]:
    """The header is checked first, since `np.load` allocates whatever it asks for."""
    file = io.BytesIO(saved)
    try:
        version = npy.read_magic(file)
        shape, is_fortran, kind = npy.read_array_header_1_0(file, LONGEST_HEADER)
        is_plain = version == (1, 0) and kind.char in _PLAIN_TYPES and kind.isnative
    except Exception:  # It is parsed as Python, which can fail in many ways.
        is_plain = False
    if not (is_plain and kind.itemsize and name.isascii()):
        raise ValueError(f"{name} is not an array of numbers or text")
    if kind.itemsize > np.dtype(f"U{LONGEST_TEXT}").itemsize:
        raise ValueError(f"{name} holds text of more than {LONGEST_TEXT:,} characters")
    is_modest = math.prod(max(1, length) for length in shape) <= LARGEST_MODEL
    if not is_modest or not all(type(n) is int and 0 <= n <= LONGEST_AXIS for n in shape):
        raise ValueError(f"{name} is too large")
    if math.prod(shape) * kind.itemsize != len(saved) - file.tell():
        raise ValueError(f"{name} is not of the size that it claims")
    return np.frombuffer(file.read(), kind).reshape(shape, order="F" if is_fortran else "C").copy()


def stored_owner(contents: Contents) -> Owner:
    try:
        models = {name: unpack(packed) for name, packed in contents.models.items()}
        return Owner(contents.secret, models)
    except (LookupError, TypeError, ValueError) as error:
        raise GuardError(
            f"a stored model does not load ({error}); `guardctl run` sets it aside"
        ) from None


def with_models(contents: Contents, owner: Owner, names: Iterable[str]) -> Contents:
    """Return the contents with these of the owner's models in place of its own."""
    models = {**contents.models, **{name: pack(owner.dump(name)) for name in names}}
    if not owner.people:
        models.pop(PEOPLE, None)
    return replace(contents, models=models)
