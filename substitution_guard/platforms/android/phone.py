"""What is known of the phone just now, shared by the collectors and the responses."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from ...errors import Unavailable
from ..screen import Screen
from .access import dumps
from .access.children import output_of
from .access.levels import Level
from .access.routes import Console

GETPROP_WITHIN = 3.0


async def read_screen() -> bool | None:
    """Return whether the screen is lit, if this phone tells an app with no privilege."""
    with suppress(Unavailable):
        return dumps.is_lit(await output_of(dumps.SCREEN_STATE, GETPROP_WITHIN))
    return None


class Phone:
    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.console: Console | None = None
        self.is_locked = False
        # Where this cannot be read, it is taken to be true.
        self.is_awake, self.sees_screen = True, False
        # No route is open, and it is not yet known that none will open.
        self.is_seeking = True
        self.highest_level = self._settled_level = Level.API
        self.on_fall: Callable[[], None] = lambda: None
        self.app: str | None = None
        # Counts the calls of `disturb`.
        self.disturbances = 0
        # Set by whoever has a reason to doubt `is_locked`.
        self.wants_look = asyncio.Event()
        self._changed = asyncio.Event()
        screen.listeners.append(self.disturb)

    @property
    def level(self) -> Level:
        return Level.API if self.console is None else self.console.route.level

    def connect(self, console: Console | None) -> None:
        self.console, self.is_seeking, self.sees_screen = console, console is None, False
        if console is not None:
            self._settle()
        self.disturb()

    def lose_route(self) -> None:
        """Nothing will tell of the next unlock, so the guard must not wait for it."""
        self.is_locked, self.is_awake, self.app, self.is_seeking = False, True, None, False
        self.screen.lose("keyguard")
        self._settle()
        self.disturb()

    def _settle(self) -> None:
        """The level is now known. Tell if it is lower than the last one."""
        before, self._settled_level = self._settled_level, self.level
        self.highest_level = max(self.highest_level, self.level)
        if self.level < before:
            self.on_fall()

    def disturb(self) -> None:
        """A lock screen or a prompt may have come or gone, so touches around now may be secret."""
        self.disturbances += 1
        self.stir()

    def stir(self) -> None:
        """Have those in `until` try their conditions again."""
        self._changed.set()
        self._changed = asyncio.Event()

    async def until(self, condition: Callable[[], bool], seconds: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await self._changed.wait()

    async def look_at_screen(self) -> None:
        """At the first level only whether the screen is lit can be read, and not the lock."""
        is_lit = await read_screen()
        self.is_awake, self.sees_screen = is_lit is not False, is_lit is not None
        self.stir()

    async def look(self) -> None:
        if self.console is None:
            raise Unavailable("the screen's state cannot be read at this level")
        dump = await self.console.ask(f"{dumps.LOCK}; {dumps.WAKEFULNESS}")
        if (is_locked := dumps.is_locked(dump)) is None:
            raise Unavailable("dumpsys no longer tells whether the phone is locked")
        state = is_locked, dumps.is_awake(dump) is not False
        if state != (self.is_locked, self.is_awake) or not self.sees_screen:
            (self.is_locked, self.is_awake), self.sees_screen = state, True
            self.screen.report("keyguard", is_locked)
            self.disturb()
