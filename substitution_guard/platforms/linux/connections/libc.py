"""The C library, for the system calls that Python lacks."""

import asyncio
import ctypes
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


@contextmanager
def when_readable(fd: int, callback: Callable[[], object]) -> Iterator[None]:
    """Have the loop call back meanwhile, and close the descriptor afterwards."""
    loop = asyncio.get_running_loop()
    try:
        loop.add_reader(fd, callback)
        yield
    finally:
        loop.remove_reader(fd)
        os.close(fd)
