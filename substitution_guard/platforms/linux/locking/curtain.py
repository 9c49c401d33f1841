"""Hides an X11 desktop from the moment a prompt opens until it is passed, or the screen locks.

The window belongs to a child process, which can take it down even if this one is frozen.
"""

import asyncio
import sys
from contextlib import suppress
from subprocess import DEVNULL, PIPE

from ...host.logs import log
from ...host.tasks import first_of, spawn
from ...screen import Screen
from ..desktops.catalogue import current_desktop
from ..desktops.curtain_terms import ASKING, LOCKING, SHELL_DRAWS_PROMPT

BEAT = 0.5
# Time for the ways that lock nothing to be tried before one that does.
LOCKS_WITHIN = 8.0
# A lock may be announced before its locker has drawn anything.
LOCKER_DRAWS_WITHIN = 1.0
LEAVES_WITHIN = 1.0


class Curtain:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._hanging: asyncio.Task[None] | None = None
        self._has_failed = asyncio.Event()

    def draw(self) -> None:
        self.lift()
        self._has_failed = asyncio.Event()
        self._hanging = spawn(self._hang(self._has_failed), is_vital=False)

    def lift(self) -> None:
        if self._hanging is not None:
            self._hanging.cancel()
            self._hanging = None

    def leave_for_the_locker(self) -> None:
        self._has_failed.set()

    async def _hang(self, has_failed: asyncio.Event) -> None:
        command = [sys.executable, "-P", "-m", f"{__name__}_window"]
        if current_desktop().draws_prompt:
            command.append(SHELL_DRAWS_PROMPT)
        try:
            child = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=DEVNULL, start_new_session=True
            )
        except OSError as error:  # As once Python has been replaced. The prompt goes on without.
            log.warning("no curtain", why=error.strerror)
            return
        assert child.stdin is not None
        try:
            await first_of(_beat(child.stdin, ASKING), has_failed.wait())
            await first_of(_beat(child.stdin, LOCKING), self._until_locked())
        finally:
            child.stdin.close()
            try:
                with suppress(TimeoutError):
                    async with asyncio.timeout(LEAVES_WITHIN):
                        await child.wait()
            finally:
                with suppress(ProcessLookupError):
                    child.kill()

    async def _until_locked(self) -> None:
        if await self._screen.locks_within(LOCKS_WITHIN):
            await asyncio.sleep(LOCKER_DRAWS_WITHIN)


async def _beat(pipe: asyncio.StreamWriter, state: bytes) -> None:
    while not pipe.is_closing():
        pipe.write(state)
        await asyncio.sleep(BEAT)
