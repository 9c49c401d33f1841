"""Goes on trying a lock that is owed, until it holds or the owner proves themselves."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ..engine.alarm import AlarmMachine, Phase
from ..platforms.host.tasks import spawn
from ..platforms.screen import Screen

# The last is long enough for an owner with no PIN, whose lock never ends well, to pause the guard.
GAPS = (1.0, 1.0, 2.0, 2.0, 4.0, 4.0, 8.0, 15.0)
# With nobody at the controls there is no hurry.
UNATTENDED_GAP = 60.0
# So many locks that come and go, and it may be the owner who keeps ending them.
ASKS_AFTER = 2


class OwedLock:
    """No retry is a new alarm, and the guard goes on judging meanwhile."""

    def __init__(
        self,
        alarms: AlarmMachine,
        screen: Screen,
        lock: Callable[[], Awaitable[object]],
        offer_pin: Callable[[], Awaitable[None]],
    ) -> None:
        self._alarms, self._screen, self._lock, self._offer_pin = alarms, screen, lock, offer_pin
        self._paying: asyncio.Task[None] | None = None
        self._is_used = asyncio.Event()
        self._tries = self._spoilt_locks = 0

    def used(self) -> None:
        self._is_used.set()

    def lock_was_spoilt(self) -> None:
        self._spoilt_locks += self._alarms.owes_lock
        self.used()

    def review(self) -> None:
        if self._alarms.alarm is None:
            self._tries = self._spoilt_locks = 0
        if self._is_due and self._paying is None:
            self._paying = spawn(self._pay())

    @property
    def _is_due(self) -> bool:
        return self._alarms.owes_lock and self._alarms.phase is Phase.IDLE

    async def _pay(self) -> None:
        try:
            while True:
                await asyncio.sleep(GAPS[min(self._tries, len(GAPS) - 1)])
                self._tries += 1
                with suppress(TimeoutError):
                    async with asyncio.timeout(UNATTENDED_GAP):
                        await self._is_used.wait()
                if not self._is_due:
                    return
                if self._screen.is_away:
                    continue
                is_hopeless = self._spoilt_locks >= ASKS_AFTER or self._tries > len(GAPS)
                if is_hopeless and self._is_used.is_set():
                    await self._offer_pin()
                self._is_used.clear()
                if self._is_due:
                    await self._lock()
        finally:
            self._paying = None
