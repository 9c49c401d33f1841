"""Lockers that the guard did not start: finding their processes, and telling how they end."""

import asyncio
import fcntl
import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..libc import checked, libc

# By its number, because some builds of Python have no os.pidfd_open.
_PIDFD_OPEN = 434
# PIDFD_GET_INFO, whose structure begins with what is wanted and ends with the wait status.
_GET_INFO, _INFO, _INFO_EXIT = 0xC040FF0B, struct.Struct("=Q52xi"), 8
_EXIT_CODE_FIELD = 49


def first_running(lockers: Iterable[str], display: str) -> int | None:
    """Return the oldest, whose children only help it. `display` is the variable that names ours."""
    # Nix runs a program under another name, and the kernel keeps 15 characters.
    names = {name for locker in lockers for name in (locker, f".{locker}-wrapped"[:15])}
    return next(_running(names, display), None)


def command_of(pid: int) -> list[str]:
    with suppress(OSError):
        return os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0")
    return []


async def ends_well(pid: int) -> bool:
    """Wait for its end, and return False if it is known to have failed or been killed."""
    try:
        fd = checked(libc.syscall(_PIDFD_OPEN, pid, 0))
    except ProcessLookupError:
        return True
    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(fd, ended.set)
    try:
        await ended.wait()
        return not _wait_status(pid, fd)
    finally:
        loop.remove_reader(fd)
        os.close(fd)


def _wait_status(pid: int, fd: int) -> int | None:
    """/proc has it until the parent collects it. From Linux 6.15 the descriptor has it after."""
    with suppress(OSError):
        stat = Path(f"/proc/{pid}/stat").read_bytes()
        return int(stat.rpartition(b")")[2].split()[_EXIT_CODE_FIELD])
    with suppress(OSError):
        known, status = _INFO.unpack(fcntl.ioctl(fd, _GET_INFO, _INFO.pack(_INFO_EXIT, 0)))
        return status if known & _INFO_EXIT else None
    return None


def _running(names: set[str], display: str) -> Iterator[int]:
    for process in Path("/proc").iterdir():
        with suppress(OSError):
            if process.name.isdigit() and _is_ours(process, names) and _is_on(process, display):
                yield int(process.name)


def _is_ours(process: Path, names: set[str]) -> bool:
    if (process / "comm").read_text(errors="replace").strip() not in names:
        return False
    status = (process / "status").read_text(errors="replace")
    return f"\nUid:\t{os.getuid()}\t" in status and "\nState:\tZ" not in status


def _is_on(process: Path, display: str) -> bool:
    try:
        variables = os.fsdecode((process / "environ").read_bytes()).split("\0")
    except PermissionError:  # A locker may keep its memory to itself.
        return True
    theirs = dict(variable.partition("=")[::2] for variable in variables)
    return all(theirs.get(name) == os.environ.get(name) for name in ("XDG_RUNTIME_DIR", display))
