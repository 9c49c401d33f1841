"""Opening an input node: the only code that asks anything of a device.

python-evdev's InputDevice cannot open one whose name is not UTF-8, and some real ones are not.
"""

import os
import struct
from collections.abc import Iterable
from fcntl import ioctl
from pathlib import Path

from evdev.ecodes import EV_ABS, EV_KEY, EV_REL, KEY_CNT

from .evdev_device import Axis, Device

# The numbers of the kernel's EVIOC requests. An event type or an axis is added to the last two.
_GET_ID, _GET_NAME, _GET_PROPERTIES, _GET_CODES, _GET_AXIS = 0x02, 0x06, 0x09, 0x20, 0x40
_SET_MASK = 0x40104593
_ID, _AXIS = struct.Struct("HHH2x"), struct.Struct("iii8xi")
_LONGEST_NAME = 255


def open_node(path: Path, ignored: Iterable[int]) -> tuple[int, Device]:
    """Open a node for reading alone, without these types of event. May raise OSError."""
    fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        # They would wake the guard, and fill its queue. A mask is this descriptor's alone.
        for kind in ignored:
            ioctl(fd, _SET_MASK, struct.pack("IIQ", kind, 0, 0))
        name = _get(fd, _GET_NAME, _LONGEST_NAME).partition(b"\0")[0]
        return fd, Device(
            name.decode(errors="replace"),
            _ID.unpack(_get(fd, _GET_ID, _ID.size)),
            _bits(fd, _GET_CODES + EV_KEY),
            _bits(fd, _GET_CODES + EV_REL),
            {code: _axis(fd, code) for code in _bits(fd, _GET_CODES + EV_ABS)},
            _bits(fd, _GET_PROPERTIES),
        )
    except OSError:
        os.close(fd)
        raise


def _get(fd: int, number: int, size: int) -> bytes:
    return ioctl(fd, 0x80004500 | size << 16 | number, bytes(size))


def _bits(fd: int, number: int) -> frozenset[int]:
    mask = int.from_bytes(_get(fd, number, KEY_CNT // 8), "little")
    return frozenset(bit for bit in range(mask.bit_length()) if mask >> bit & 1)


def _axis(fd: int, code: int) -> Axis:
    value, lowest, highest, resolution = _AXIS.unpack(_get(fd, _GET_AXIS + code, _AXIS.size))
    return Axis(value, highest - lowest, resolution, lowest)
