"""The three standard streams, of which any may be closed, full, or without a reader.

A closed one counts as `/dev/null`, except that `feed` refuses a closed stdin. If stdout's reader
goes, the command ends quietly with status 1.
"""

import errno
import io
import os
import select
import sys
from contextlib import suppress
from typing import Any

STDIN, STDOUT = 0, 1

_closed: set[int] = set()


class _Lossy(io.FileIO):
    def write(self, data: Any, /) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)


def mend_streams() -> None:
    """Put /dev/null in place of each that is closed, before a socket or a store gets its number."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            _closed.add(number)
            _discard(number)
            setattr(sys, name, os.fdopen(number, "w" if number else "r", closefd=False))
    # A warning that nobody can read is no reason to stop.
    if sys.__stderr__ is not None and sys.stderr is sys.__stderr__:
        raw = _Lossy(2, "w", closefd=False)
        sys.stderr = io.TextIOWrapper(
            raw, sys.stderr.encoding, "backslashreplace", write_through=True
        )
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every locale can draw a bar.
        sys.stdout.reconfigure(errors="replace")
    if isinstance(sys.stdin, io.TextIOWrapper):  # Whoever reads stray bytes says what is wrong.
        sys.stdin.reconfigure(errors="surrogateescape")


def was_closed(number: int) -> bool:
    return number in _closed


def drop_unwritable_output() -> None:
    """Else Python tries it again at exit, and complains in its own words."""
    try:
        sys.stdout.flush()
    except OSError:
        _discard(STDOUT)


def sleep_while_read(seconds: float) -> None:
    """Raise `BrokenPipeError` once stdout's reader has gone, even with nothing to write."""
    watch = select.poll()
    watch.register(STDOUT, 0)  # An error and a hang-up are reported unasked.
    if was_closed(STDOUT) or watch.poll(1000 * seconds):
        raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE))


def _discard(number: int) -> None:
    if (null := os.open(os.devnull, os.O_RDWR)) != number:
        os.dup2(null, number)
        os.close(null)
    os.set_inheritable(number, True)
