"""Whether the screen is locked, put together from sources that each know only part of it."""

import asyncio
import math
from collections.abc import Callable, Coroutine
from contextlib import suppress

from .host.clock import steady_time
from .host.tasks import first_of, spawn

# i3lock covers the screen, and gives up after so many tries to grab the keyboard. They take
# 3.5 seconds on an idle machine, and about 6 on a busy one.
GIVES_UP_WITHIN = 10.0
# Nobody gives a password this soon, so a lock that is over by then has failed.
SHORTEST_LOCK = 1.0
# From the last key of a password to the end of the lock.
UNLOCKS_WITHIN = 2.0
# From the input that dismisses a lock with no password to the end of its fading.
FADES_WITHIN = 1.0
# With Enter.
SHORTEST_PASSWORD = 4
# Keys that follow the start of a lock with no such pause may be the rest of a sentence, and may
# not even reach a locker that is still starting.
PAUSE_BEFORE_A_PASSWORD = 1.0
# Far more than a few tries at a password.
KEYS_UNDER_A_COVER = 100
# In seconds. Nobody goes on pointing at a lock screen.
POINTS_UNDER_A_LOCK = 4
# The reason for being away that a suspend gives.
ASLEEP = "asleep"


class PasswordSign:
    """A lock that needs no password ends at the first key. One that stands up to typing needs one.

    That holds for every locker, whatever its settings.
    """

    def __init__(self, locked_at: float) -> None:
        self._last_key_at, self._began_at, self._keys = locked_at, math.inf, 0
        # A finger leaves no keys.
        self.has_finger_matched = False

    def key_pressed(self, now: float) -> None:
        if now - self._last_key_at >= PAUSE_BEFORE_A_PASSWORD:
            self._began_at = min(self._began_at, now)
        self._keys += now >= self._began_at
        self._last_key_at = now

    def is_shown(self, now: float) -> bool:
        has_stood = self._keys >= SHORTEST_PASSWORD and now - self._began_at > FADES_WITHIN
        return has_stood or self.has_finger_matched


class Screen:
    """Locked while any source says so.

    An unlock is clean unless the lock failed, and `on_unlock` is told whether it was. A clean one
    is a proof, unless it `is_doubted`. A cover is a window over the whole screen, which may or may
    not be a locker.
    """

    def __init__(self, clock: Callable[[], float] = steady_time) -> None:
        self._clock = clock
        self.on_lock: Callable[[], None] = lambda: None
        self.on_unlock: Callable[[bool], None] = lambda _: None
        self._sources: set[str] = set()
        self.locks_seen = 0
        self._clean = True
        self._locked = asyncio.Event()
        self._locked_at = self._suspect_until = self._explained_until = -math.inf
        self._lenient_until = self._pointed_at = -math.inf
        # In seconds: a lock from any source that ends sooner is unclean. See `report`.
        self.probation = 0.0
        # Whether `key_pressed` is told of the keys under a lock.
        self.sees_keys: Callable[[], bool] = lambda: False
        # Returns for how long, by its settings, a lock that began now would ask for no password.
        self.grace: Callable[[], float] = lambda: 0.0
        self._password = PasswordSign(-math.inf)
        # Of the present or the last lock: whether it may have needed no password, which sources
        # saw it, and whether the session was away meanwhile. A source may set the first.
        self.is_doubted = self.was_away = False
        self.seen_by: set[str] = set()
        self._covers: set[str] = set()
        self._keys_under_cover = self._use_under_lock = 0
        self._use_came = asyncio.Event()
        # Called once a cover, when typing goes on under one that is no lock.
        self.on_blinded: Callable[[], None] = lambda: None
        # The guard has asked for a lock, so whatever covers the screen now is the locker.
        self.expects_lock = False
        self._away: set[str] = set()
        # Called after every change of `is_locked`, `is_covered`, `is_away` or `is_asleep`.
        self.listeners: list[Callable[[], None]] = []

    @property
    def is_locked(self) -> bool:
        return bool(self._sources)

    @property
    def was_spoilt(self) -> bool:
        """Whether the last lock has ended uncleanly."""
        return not (self.is_locked or self._clean)

    def is_locked_by(self, source: str) -> bool:
        return source in self._sources

    @property
    def is_covered(self) -> bool:
        """Whether something that may be a locker is taking the keys, so they must not be read."""
        return bool(self._covers)

    @property
    def is_away(self) -> bool:
        """Whether another session has the seat, or the machine is going to sleep."""
        return bool(self._away)

    @property
    def is_asleep(self) -> bool:
        return ASLEEP in self._away

    def away(self, why: str, is_away: bool) -> None:
        before = self.is_away, self.is_asleep
        (self._away.add if is_away else self._away.discard)(why)
        self.was_away |= is_away
        if (self.is_away, self.is_asleep) != before:
            self._tell_listeners()

    def report(self, source: str, locked: bool, clean: bool = True, probation: float = 0) -> None:
        """Note what one source says.

        A source that cannot tell an unlock from a failure gives a `probation`: a lock that ends
        within so many seconds is unclean, unless `expect_unlock` has just been called.
        """
        was_locked, now = self.is_locked, self._clock()
        if locked:
            # Where a compositor stays locked after a locker's death, the next one starts afresh.
            if not was_locked or not (self._clean or source in self._sources):
                self._begin_lock(now)
            self._suspect_until = max(self._suspect_until, self._locked_at + probation)
            self._sources.add(source)
            self.seen_by.add(source)
        elif source in self._sources:
            self._sources.remove(source)
            self._clean &= clean
        if self.is_locked == was_locked:
            return
        if self.is_locked:
            self.locks_seen += 1
            self._locked.set()
            self.on_lock()
        else:
            self._clean &= not self._explained_until < now < self._suspect_until
            is_unshown = self.sees_keys() and not self._password.is_shown(now)
            self.is_doubted |= is_unshown or now <= self._lenient_until
            self._locked.clear()
            self.on_unlock(self._clean)
        self._tell_listeners()

    def _begin_lock(self, now: float) -> None:
        self._clean, self._locked_at, self._use_under_lock = True, now, 0
        self._suspect_until, self._explained_until = now + self.probation, -math.inf
        self.is_doubted, self.was_away, self.seen_by = False, self.is_away, set()
        self._password, grace = PasswordSign(now), self.grace()
        self._lenient_until = now + grace + FADES_WITHIN if grace else -math.inf

    def _tell_listeners(self) -> None:
        for listener in list(self.listeners):
            listener()

    def cover(
        self, source: str, covered: bool, by_known_locker: bool = False, probation: float = 0
    ) -> None:
        """Note a cover. It may only blank the screen, unless it is a locker or was asked for."""
        self._set_cover(source, covered)
        if not covered or by_known_locker or self.expects_lock:
            self.report(source, covered, probation=probation)

    def end_lock(self) -> None:
        """The compositor itself says so, though a locker's process may hang on."""
        for source in list(self._sources):
            self.report(source, False)

    def lose(self, source: str) -> None:
        """The source has gone, and nothing will say how its lock ended."""
        self._set_cover(source, False)
        self.report(source, False, clean=False)

    def _set_cover(self, source: str, covered: bool) -> None:
        was_covered = self.is_covered
        (self._covers.add if covered else self._covers.discard)(source)
        if self.is_covered != was_covered:
            self._keys_under_cover = 0
            self._tell_listeners()

    def expect_unlock(self) -> None:
        """If the lock ends now, it is because the password was given."""
        self._explained_until = self._clock() + UNLOCKS_WITHIN

    def finger_matched(self) -> None:
        if not self.is_away:  # Else it may be another user's.
            self._password.has_finger_matched = True
            self.expect_unlock()

    def key_pressed(self) -> None:
        """A key went down on a real keyboard. Which key is not known here."""
        if self.is_locked:
            self._password.key_pressed(self._clock())
            if self._clock() - self._locked_at >= SHORTEST_LOCK:  # Else it is no password.
                self.expect_unlock()
            self._use_under_lock += 1
            self._use_came.set()
        elif self.is_covered:
            self._keys_under_cover += 1
            if self._keys_under_cover == KEYS_UNDER_A_COVER:
                self.on_blinded()

    def pointer_used(self) -> None:
        """Count pointing as use under a lock. Only for desktops where every real lock is seen."""
        if self.is_locked and (now := self._clock()) - self._pointed_at >= 1:
            self._pointed_at = now
            self._use_under_lock += KEYS_UNDER_A_COVER // POINTS_UNDER_A_LOCK
            self._use_came.set()

    async def locks_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                return await self._locked.wait()
        return False

    async def use_belies(self, source: str) -> None:
        """Wait until so much input has come under this source's lock that it cannot be one."""
        while self._use_under_lock < KEYS_UNDER_A_COVER or self._sources != {source}:
            self._use_came.clear()
            await self._use_came.wait()

    async def holds(self) -> bool:
        """Whether the present or the last lock was real. Waits as long as a locker may give up."""
        if self.is_locked:
            with suppress(TimeoutError):
                async with asyncio.timeout(GIVES_UP_WITHIN):
                    return await self.unlocks_cleanly()
        return self.is_locked or self._clean

    async def locks_and_holds(self, within: float = math.inf) -> bool:
        """Wait for a lock that outlasts a locker's failure."""
        while await self.locks_within(within):
            if await self.holds():
                return True
        return False

    async def is_locked_through(
        self, locking: Coroutine[None, None, bool], within: float = math.inf
    ) -> bool:
        """Return as soon as it is known whether this works. It may go on until the unlock."""
        return await first_of(asyncio.shield(spawn(locking)), self.locks_and_holds(within))

    async def unlocks_cleanly(self) -> bool:
        """Wait for the end of the present or the next lock."""
        changed = asyncio.Event()
        self.listeners.append(changed.set)
        try:
            await self._locked.wait()
            while self.is_locked:
                changed.clear()
                await changed.wait()
            return self._clean
        finally:
            self.listeners.remove(changed.set)
