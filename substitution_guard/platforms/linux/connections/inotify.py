"""Hearing that a file or a folder has changed, without polling."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .libc import checked, libc, when_readable

ATTRIB, OPEN, _MOVED_TO, _CREATE, _DELETE, _DELETE_SELF = 0x4, 0x20, 0x80, 0x100, 0x200, 0x400
# An entry of a folder comes, goes or gets other permissions.
ENTRIES = ATTRIB | _MOVED_TO | _CREATE | _DELETE | _DELETE_SELF


@contextmanager
def watching(
    path: Path, on_change: Callable[[], object], mask: int = ENTRIES
) -> Iterator[Callable[[Path], None]]:
    """Call back after whatever the mask names. Yields a way to add a path. May raise OSError."""
    fd = checked(libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))

    def changed() -> None:
        os.read(fd, 65_536)
        on_change()

    def add(watched: Path) -> None:
        checked(libc.inotify_add_watch(fd, bytes(watched), mask))

    with when_readable(fd, changed):
        add(path)
        yield add
