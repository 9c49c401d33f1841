"""Notices Wayland lockers that set no LockedHint, whoever started them, by their processes.

sway tells nobody of a lock, and on an empty workspace not even the focus moves. But the kernel
tells when a locker's program or a PAM configuration is opened, and when a process ends.
"""

import asyncio
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path

from ....errors import Unavailable
from ...collector import Collector
from ..connections.inotify import ATTRIB, OPEN, watching
from ..desktops.leniency import grace_of
from .locker_processes import command_of, ends_well, running

LOCKERS = ("swaylock", "hyprlock", "waylock", "gtklock")
PAM_FOLDERS = (Path("/etc/pam.d"), Path("/usr/lib/pam.d"))
# A program is opened a moment before its process bears its name.
LOOK_AFTER = (0.0, 0.05, 0.2, 0.75)


class WaylandLockers(Collector):
    name = "lockers"
    emits = ()

    async def collect(self) -> None:
        try:
            while True:
                await self._next_locker()
                await self._follow()
        except OSError as error:
            raise Unavailable(f"cannot watch for lockers: {error.strerror}") from None

    def forget(self) -> None:
        self.screen.lose(self.name)

    async def _next_locker(self) -> None:
        """Look, and wait for a reason to look again. An upgrade may have replaced a program."""
        while True:
            opened = asyncio.Event()
            programs = map(Path, filter(None, map(shutil.which, LOCKERS)))
            with ExitStack() as stack:
                for path in (*programs, *PAM_FOLDERS):
                    with suppress(FileNotFoundError, PermissionError):
                        stack.enter_context(watching(path, opened.set, OPEN | ATTRIB))
                for delay in LOOK_AFTER:
                    await asyncio.sleep(delay)
                    if _running():
                        return
                    self._report_working()
                await opened.wait()

    async def _follow(self) -> None:
        self.screen.report(self.name, True)
        self._report_working()
        self.screen.report(self.name, False, await ends_well(_running))

    def _report_working(self) -> None:
        self.report(True, f"the processes of {', '.join(LOCKERS)}")


def running_lockers_grace() -> float:
    return max((grace_of(command_of(pid)) for pid in _running()), default=0.0)


def _running() -> list[int]:
    return running(LOCKERS, "WAYLAND_DISPLAY")
