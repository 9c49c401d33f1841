"""Where python-xlib is stricter than the library that other programs use."""

import os
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from Xlib import X, Xatom
from Xlib.display import Display
from Xlib.support import connect

_THIS_HOST, _ANY_HOST = 256, 65535
_SCHEME = b"MIT-MAGIC-COOKIE-1"


def open_local_display(number: str) -> Display:
    # python-xlib overlooks some cookies that other programs use, and has no way to be given one.
    connect.get_auth = _cookie
    # Naming the protocol stops python-xlib from trying TCP next.
    return Display(f"unix/:{number}")


def class_names(window: Any) -> list[str]:
    """Return a window's instance and class, or as much as it has set, in whatever type."""
    found = window.get_full_property(Xatom.WM_CLASS, X.AnyPropertyType)
    if found is None or found.format != 8:
        return []
    try:
        text = found.value.decode()
    except UnicodeDecodeError:  # What the standard asks for, and few programs send.
        text = found.value.decode("latin-1")
    return [name for name in text.split("\0")[:2] if name]


def _cookie(*connection: Any) -> tuple[bytes, bytes]:
    """As libXau chooses: an entry may be for any host, or for any display."""
    display, host = str(connection[-1]).encode(), socket.gethostname().encode()
    for family, address, number, scheme, secret in _authority():
        is_here = family == _ANY_HOST or (family, address) == (_THIS_HOST, host)
        if is_here and number in (b"", display) and scheme == _SCHEME:
            return scheme, secret
    return b"", b""


def _authority() -> Iterator[tuple[Any, ...]]:
    with suppress(OSError, struct.error):
        file = BytesIO(
            Path(os.environ.get("XAUTHORITY") or Path.home() / ".Xauthority").read_bytes()
        )

        def number() -> int:
            return int(struct.unpack(">H", file.read(2))[0])

        while True:
            yield number(), *(file.read(number()) for _ in range(4))
