"""Where a guard listens, who is at the other end, and the lock that a running guard holds."""

import fcntl
import os
import socket
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..storage.paths import APPLICATION, Home


@contextmanager
def short_address(path: Path) -> Iterator[str]:
    """Yield another name for `path`, since a socket's address holds only 107 bytes."""
    folder = os.open(path.parent, os.O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


def spare_address(home: Home) -> str:
    """Return a name that needs no file, for when the socket's cannot be made or is deleted."""
    return f"\0{APPLICATION}/{os.geteuid()}/{zlib.crc32(bytes(home.state.resolve()))}"


def peer_uid(connection: socket.socket) -> int:
    return _peer(connection)[1]


def peer_pid(connection: socket.socket) -> int:
    return _peer(connection)[0]


def _peer(connection: socket.socket) -> tuple[int, ...]:
    credentials = struct.Struct("iII")
    raw = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, credentials.size)
    return credentials.unpack(raw)


@contextmanager
def instance_lock(home: Home, how: int = fcntl.LOCK_SH) -> Iterator[None]:
    """Raise `BlockingIOError` if a guard runs: it holds this exclusively, from start to end."""
    folder = os.open(home.state, os.O_RDONLY)  # No file, since the disk may be read-only.
    try:
        fcntl.flock(folder, how | fcntl.LOCK_NB)
        yield
    finally:
        os.close(folder)
