"""Models to and from the bytes in the store: NumPy archives, never pickles."""

import io
import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..classifiers.arrays import Arrays
from ..engine.models import Owner
from ..errors import GuardError
from .archives import members_of
from .store import Contents

LARGEST_MODEL = 32 << 20
LONGEST_AXIS = 1 << 16
LONGEST_TEXT = 1024

# All that `np.save` writes of a model. NumPy's own reader allocates whatever a header asks for.
_HEADER = re.compile(
    rb"\x93NUMPY\x01\x00..\{'descr': '(?P<type>[<|](?:[iu][1248]|f[48]|b1|U[1-9]\d{0,8}))', "
    rb"'fortran_order': (?P<fortran>True|False), 'shape': \((?P<shape>[\d, ]{0,80})\), \} *\n",
    re.DOTALL,
)


def pack(arrays: Arrays) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(packed: bytes) -> Arrays:
    """Raises `ValueError` unless it is an archive of plain arrays, of modest size."""
    members = members_of(packed, LARGEST_MODEL)
    return {name.removesuffix(".npy"): _array(name[:40], saved) for name, saved in members.items()}


def _array(name: str, saved: bytes) -> NDArray[Any]:
    if (header := _HEADER.match(saved)) is None or not name.isascii():
        raise ValueError(f"{name} is not an array of numbers or text")
    code = header["type"].decode()
    if code[1] == "U" and int(code[2:]) > LONGEST_TEXT:
        raise ValueError(f"{name} holds text of more than {LONGEST_TEXT:,} characters")
    kind, shape = np.dtype(code), tuple(map(int, re.findall(rb"\d+", header["shape"])))
    is_modest = math.prod(max(1, length) for length in shape) <= LARGEST_MODEL
    if not is_modest or max(shape, default=0) > LONGEST_AXIS:
        raise ValueError(f"{name} is too large")
    if math.prod(shape) * kind.itemsize != len(saved) - header.end():
        raise ValueError(f"{name} is not of the size that it claims")
    flat = np.frombuffer(saved, kind, offset=header.end())
    return flat.reshape(shape, order="F" if header["fortran"] == b"True" else "C").copy()


def stored_owner(contents: Contents) -> Owner:
    try:
        models = {name: unpack(packed) for name, packed in contents.models.items()}
        return Owner(contents.secret, models)
    except (LookupError, TypeError, ValueError) as error:
        raise GuardError(
            f"a stored model does not load ({error}); `guardctl run` sets it aside"
        ) from None
