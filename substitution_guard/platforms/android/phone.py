"""What is known of the phone just now, shared by the collectors and the responses."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from ...errors import Unavailable
from ..screen import Screen
from . import dumps
from .levels import Level
from .routes import Console


class Phone:
    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.console: Console | None = None
        self.is_locked = False
        # At the first level this is never known, and taken to be true.
        self.is_awake = True
        self.app: str | None = None
        # Counts the moments at which a lock screen or a prompt may have come or gone.
        self.disturbances = 0
        # Set by whoever has a reason to doubt `is_locked`.
        self.wants_look = asyncio.Event()
        self._changed = asyncio.Event()
        screen.listeners.append(self.disturb)

    @property
    def level(self) -> Level:
        return Level.API if self.console is None else self.console.route.level

    def connect(self, console: Console | None) -> None:
        self.console = console
        self.disturb()

    def lose_sight(self) -> None:
        """Nothing will tell of the next unlock, so the guard must not wait for it."""
        self.is_locked, self.is_awake, self.app = False, True, None
        self.screen.lose("keyguard")
        self.disturb()

    def disturb(self) -> None:
        self.disturbances += 1
        self._changed.set()
        self._changed = asyncio.Event()

    async def until(self, condition: Callable[[], bool], seconds: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await self._changed.wait()

    async def look(self) -> None:
        if self.console is None:
            raise Unavailable("the screen's state cannot be read at this level")
        dump = await self.console.ask(f"{dumps.LOCK}; {dumps.WAKEFULNESS}")
        if (is_locked := dumps.is_locked(dump)) is None:
            raise Unavailable("dumpsys no longer tells whether the phone is locked")
        state = is_locked, dumps.is_awake(dump) is not False
        if state != (self.is_locked, self.is_awake):
            self.is_locked, self.is_awake = state
            self.screen.report("keyguard", is_locked)
            self.disturb()
