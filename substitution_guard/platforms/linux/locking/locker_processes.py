"""Notices Wayland lockers that set no LockedHint, whoever started them, by their processes.

sway tells nobody of a lock, and on an empty workspace not even the focus moves. But the kernel
tells when a locker's program or a PAM configuration is opened, and when a process ends.
"""

import asyncio
import ctypes
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ....errors import Unavailable
from ...collector import Collector
from ...screen import SHORTEST_LOCK
from ..inotify import ATTRIB, OPEN, checked, watching

LOCKERS = ("swaylock", "hyprlock", "waylock", "gtklock")
PAM_FOLDERS = (Path("/etc/pam.d"), Path("/usr/lib/pam.d"))
# A program is opened a moment before its process bears its name.
LOOK_AFTER = (0.0, 0.05, 0.2, 0.75)

# By its number, because some builds of Python have no os.pidfd_open.
_PIDFD_OPEN = 434
# Nix runs a program under another name, and the kernel keeps 15 characters.
_NAMES = {*LOCKERS, *(f".{name}-wrapped"[:15] for name in LOCKERS)}


class WaylandLockers(Collector):
    name = "lockers"
    emits = ()

    async def collect(self) -> None:
        try:
            while True:
                await self._watch()
        except OSError as error:
            raise Unavailable(f"cannot watch for lockers: {error.strerror}") from None

    def forget(self) -> None:
        self.screen.lose(self.name)

    async def _watch(self) -> None:
        """Look, and wait for a reason to look again. An upgrade may have replaced a program."""
        stirred = asyncio.Event()
        programs = map(Path, filter(None, map(shutil.which, LOCKERS)))
        with ExitStack() as stack:
            for path in (*programs, *PAM_FOLDERS):
                with suppress(FileNotFoundError, PermissionError):
                    stack.enter_context(watching(path, stirred.set, OPEN | ATTRIB))
            for delay in LOOK_AFTER:
                await asyncio.sleep(delay)
                locker = next(_running_lockers(), None)
                self.screen.report(self.name, locker is not None, probation=SHORTEST_LOCK)
                self.report(True, f"the processes of {', '.join(LOCKERS)}")
                if locker is not None:
                    try:
                        stack.enter_context(_watching_for_end(locker, stirred.set))
                    except ProcessLookupError:
                        return
                    break
            await stirred.wait()


@contextmanager
def _watching_for_end(pid: int, on_end: Callable[[], object]) -> Iterator[None]:
    fd = checked(ctypes.CDLL(None, use_errno=True).syscall(_PIDFD_OPEN, pid, 0))
    loop = asyncio.get_running_loop()
    loop.add_reader(fd, on_end)
    try:
        yield
    finally:
        loop.remove_reader(fd)
        os.close(fd)


def _running_lockers() -> Iterator[int]:
    for process in Path("/proc").iterdir():
        with suppress(OSError):
            if process.name.isdigit() and _is_locker(process) and _is_on_this_display(process):
                yield int(process.name)


def _is_locker(process: Path) -> bool:
    if (process / "comm").read_text(errors="replace").strip() not in _NAMES:
        return False
    status = (process / "status").read_text(errors="replace")
    return f"\nUid:\t{os.getuid()}\t" in status and "\nState:\tZ" not in status


def _is_on_this_display(process: Path) -> bool:
    try:
        variables = os.fsdecode((process / "environ").read_bytes()).split("\0")
    except PermissionError:  # A locker may keep its memory to itself.
        return True
    theirs = dict(variable.partition("=")[::2] for variable in variables)
    return all(
        theirs.get(name) == os.environ.get(name) for name in ("XDG_RUNTIME_DIR", "WAYLAND_DISPLAY")
    )
