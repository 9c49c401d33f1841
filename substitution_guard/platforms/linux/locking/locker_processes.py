"""Lockers that the guard did not start: finding their processes, and telling how they end."""

import asyncio
import fcntl
import os
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ...host.programs import environment_of
from ...host.tasks import abandon
from ..connections.libc import checked, libc, when_readable

# By its number, because some builds of Python have no os.pidfd_open.
_PIDFD_OPEN = 434
# PIDFD_GET_INFO, whose structure begins with what is wanted and ends with the wait status.
_GET_INFO, _INFO, _INFO_EXIT = 0xC040FF0B, struct.Struct("=Q52xi"), 8
_EXIT_CODE_FIELD = 49


def running(lockers: Iterable[str], display: str) -> list[int]:
    """`display` is the variable that names ours."""
    # Nix runs a program under another name, and the kernel keeps 15 characters.
    names = {name for locker in lockers for name in (locker, f".{locker}-wrapped"[:15])}
    return list(_running(names, display))


def command_of(pid: int) -> list[str]:
    with suppress(OSError):
        return os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0")
    return []


async def ends_well(find: Callable[[], list[int]]) -> bool:
    """Wait until a locker has no process left, or one is known to have died of a signal.

    It may have a helper of the same name, and may fork and leave its child in its place.
    """
    ends: dict[int, asyncio.Task[bool]] = {}
    try:
        while True:
            ends |= {pid: asyncio.create_task(_is_killed(pid)) for pid in find() if pid not in ends}
            if not ends:
                return True
            await asyncio.wait(ends.values(), return_when=asyncio.FIRST_COMPLETED)
            if any(ends.pop(pid).result() for pid in list(ends) if ends[pid].done()):
                return False
    finally:
        await abandon(*ends.values())


async def _is_killed(pid: int) -> bool:
    try:
        fd = checked(libc.syscall(_PIDFD_OPEN, pid, 0))
    except ProcessLookupError:
        return False
    ended = asyncio.Event()
    with when_readable(fd, ended.set):
        await ended.wait()
        return os.WIFSIGNALED(_wait_status(pid, fd) or 0)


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
        theirs = environment_of(process)
    except PermissionError:  # A locker may keep its memory to itself.
        return True
    return all(theirs.get(name) == os.environ.get(name) for name in ("XDG_RUNTIME_DIR", display))
