"""The desktop without a guard behind it: for `doctor`, and for locking once the guard has gone."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Self

from ...errors import GuardError
from ...profile.files import load_profile, own_profile, profile_from_dump
from ...profile.models import Profile
from ...storage.paths import Home
from ...storage.store import Store
from ..screen import Screen
from ..supervisor import Supervisor
from ..wiring import Wiring
from .desktop import Desktop
from .lifecycle.systemd import display_is_gone

START_WITHIN = 10.0
LOCKS_WITHIN = 30.0
# systemd allows a unit's last commands 90 seconds.
TRIES_FOR = 45.0


class Standalone:
    def __init__(self, home: Home, profile: Profile) -> None:
        self._screen = Screen()
        self._desktop = Desktop(Wiring(home, self._screen), profile)
        self.supervisor = Supervisor()

    @classmethod
    @asynccontextmanager
    async def of(cls, home: Home, profile: Profile) -> AsyncIterator[Self]:
        """Run the collectors, which alone can tell a lock. What they read is thrown away."""
        desktop = cls(home, profile)
        await desktop.supervisor.replace(desktop._desktop.make_collectors(), START_WITHIN)
        try:
            yield desktop
        finally:
            await desktop.supervisor.replace([])

    async def lock_doggedly(self) -> bool:
        """A locker that comes and goes may be waiting for a menu to close."""
        gives_up_at = time.monotonic() + TRIES_FOR
        while not (has_locked := await self.lock()):
            if not self._screen.was_spoilt or time.monotonic() > gives_up_at or display_is_gone():
                break
            await asyncio.sleep(1)
        return has_locked

    async def lock(self) -> bool:
        """Return once the lock has outlasted a locker's failure, without waiting for the unlock."""
        screen = self._screen
        return screen.is_locked or await screen.is_locked_through(
            self._desktop.lock(), LOCKS_WITHIN
        )


def stored_profile(home: Home) -> Profile:
    """Return the profile that a guard would start with, or the default if that one is spoilt."""
    with suppress(GuardError, OSError):
        facts = {} if home.system_owner else Store(home.store).facts()
        if facts.get("pin") and facts.get("profile"):
            return profile_from_dump(facts["profile"]["settings"])
        return load_profile(own_profile(home.profile))
    return load_profile()


def last_profile(home: Home) -> Profile:
    """Return the one that the last guard ran with, which `run --profile` may have named."""
    with suppress(GuardError, OSError):
        if last := Store(home.store).facts().get("profile"):
            return profile_from_dump(last["settings"])
    return stored_profile(home)
