"""Keeps the desktop hidden from a failed challenge until the lock screen is up."""

import asyncio

from ...host.tasks import first_of, spawn
from ...screen import Screen
from .dialog import Dialog

# Time for the ways that lock nothing to be tried before one that does.
LOCKS_WITHIN = 8.0
# A lock may be announced before its locker has drawn anything.
LOCKER_DRAWS_WITHIN = 1.0


class Handover:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._is_over = asyncio.Event()

    async def begin(self, dialog: Dialog) -> None:
        """Return once the keyboard is free, since a grab would keep a locker from starting."""
        is_hiding = False
        try:
            is_hiding = await dialog.let_go()
        finally:
            if is_hiding:
                self._is_over = asyncio.Event()
                spawn(self._hide(dialog, self._is_over), is_vital=False)
            else:
                await dialog.close()

    def end(self) -> None:
        self._is_over.set()

    async def _hide(self, dialog: Dialog, is_over: asyncio.Event) -> None:
        try:
            await first_of(is_over.wait(), self._until_locked())
        finally:
            await dialog.close()

    async def _until_locked(self) -> bool:
        if has_locked := await self._screen.locks_within(LOCKS_WITHIN):
            await asyncio.sleep(LOCKER_DRAWS_WITHIN)
        return has_locked
