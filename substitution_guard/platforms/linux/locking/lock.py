"""Locking the session, and making sure of it: several ways of asking succeed and lock nothing."""

import asyncio
import os
import shutil
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, Popen

from ...host.logs import log
from ...host.sandbox import has_no_new_privileges, is_sandboxed, unconfined
from ...host.tasks import first_of, spawn
from ...host.threads import in_background
from ...screen import GIVES_UP_WITHIN, Screen
from .. import session
from ..connections.bus import BusError
from ..desktops.catalogue import current_desktop, known_lockers

# A command that is still running after this long is holding the screen.
HOLDS_AFTER = 1.0
CONFIRM_WITHIN = 2.0

Command = tuple[str, ...]
# A command, or a service's name.
Way = Command | str
Request = Callable[[], Awaitable[None]]


def installed_lockers() -> list[Sequence[str]]:
    known = current_desktop().lockers if session.has_display() else ()
    return [command for command in known if shutil.which(command[0])]


class Locker:
    """`services` are those that may lock on request, by name, in the order to ask them."""

    def __init__(
        self,
        screen: Screen,
        services: Mapping[str, Request],
        sees_every_lock: Callable[[], bool] = lambda: True,
    ) -> None:
        self._screen, self._services, self._sees_every_lock = screen, services, sees_every_lock
        self._attempt: asyncio.Task[bool] | None = None
        # The commands that are still running, each with the wait for its exit status.
        self._running: dict[Command, asyncio.Task[int]] = {}
        # Those of them that seem to hang. None is ever killed, for it might be a real lock.
        self._hung: set[Command] = set()
        # The ways that may have locked unseen. To retry them would lock the owner out in a loop.
        self._unseen: set[Way] = set()
        # The commands that ran long enough to count as a lock, and then failed, or ended with no
        # lock seen. A retry takes them last.
        self._failed_late: set[Way] = set()

    async def lock(self, command: Sequence[str] | None, is_retry: bool = False) -> bool:
        """Try each way in turn, and return whether one locked, which may be after the unlock."""
        if self._screen.is_locked:
            return True
        # A second alarm may come between a way that failed and the next.
        if self._attempt is not None and not self._attempt.done():
            return await asyncio.shield(self._attempt)
        if not is_retry:
            self._unseen.clear()
            self._failed_late.clear()
        self._attempt = asyncio.create_task(self._try_each_way(command))
        return await self._attempt

    async def lock_again(self, command: Sequence[str] | None) -> bool:
        """Lock a session that says it is locked. If it is, the new locker just gives up."""
        for request in self._services.values():
            with suppress(BusError):
                await request()
        for locker in map(tuple, filter(None, [command, *installed_lockers()])):
            if self._has_locker:
                return True
            if (ended := self._start(locker)) is None:
                continue
            # A second locker gives up, and must not be taken for the one that holds the screen.
            await asyncio.wait([ended], timeout=GIVES_UP_WITHIN)
            if not ended.done() and await self._hold(locker, ended) is not None:
                return True
        return self._screen.is_locked

    @property
    def may_have_locked_unseen(self) -> bool:
        return bool(self._unseen)

    @property
    def _has_locker(self) -> bool:
        return bool(self._running.keys() - self._hung)

    async def _try_each_way(self, command: Sequence[str] | None) -> bool:
        ways: list[Way] = [tuple(command)] if command else []
        ways += [*self._services, *map(tuple, installed_lockers())]
        self._screen.expects_lock = True
        try:
            for way in sorted(ways, key=self._failed_late.__contains__):
                # What is left of a failed locker may still count as a lock, for a moment.
                if self._screen.is_locked and await self._screen.holds():
                    return True
                if way not in self._unseen and await self._try(way):
                    return True
            return self._screen.is_locked and await self._screen.holds()
        finally:
            self._screen.expects_lock = False

    async def _try(self, way: Way) -> bool:
        if isinstance(way, tuple):
            return await self._run(way)
        try:
            await self._services[way]()
        except BusError as error:
            return _failed(way, str(error))
        return await self._confirmed(way, way)

    async def _run(self, command: Command) -> bool:
        if self._has_locker:
            return await self._screen.locks_within(GIVES_UP_WITHIN)
        if (ended := self._start(command)) is None:
            return False
        started = time.monotonic()
        await first_of(asyncio.shield(ended), self._screen.locks_within(HOLDS_AFTER))
        has_held = not ended.done()
        status = await (self._hold(command, ended) if has_held else ended)
        if status is None:
            return _failed(command[0], "it keeps running, but so does the input")
        if time.monotonic() - started >= GIVES_UP_WITHIN:
            if status > 0:  # Not one that was killed.
                self._failed_late.add(command)
            return True
        if status:
            return _failed(command[0], f"exit status {status}")
        if has_held:  # It was unlocked, or it has forked.
            return await self._screen.holds() or _failed(command[0], "the locker gave up")
        return await self._confirmed(command, command[0])

    def _start(self, command: Command) -> asyncio.Task[int] | None:
        """Return the wait for its exit status."""
        if command in self._hung:
            _failed(command[0], "it still hangs from the last time")
            return None
        if _would_refuse_the_password(command):
            _failed(command[0], "with no_new_privs set it could not check the password")
            return None
        try:
            # A locker must outlive the daemon, so it shares no session and no pipe with it.
            process = Popen(
                unconfined(command),
                stdin=DEVNULL,
                stdout=DEVNULL,
                stderr=DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            _failed(command[0], str(error.strerror))
            return None
        self._running[command] = spawn(self._await_end(command, process))
        return self._running[command]

    async def _await_end(self, command: Command, process: Popen[bytes]) -> int:
        started = time.monotonic()
        status = await in_background(process.wait)
        del self._running[command]
        self._hung.discard(command)
        has_held = time.monotonic() - started >= HOLDS_AFTER
        if status == 0 and has_held and self._screen.is_locked_by(_source(command)):
            self._screen.expect_unlock()
        is_clean = status == 0 and self._may_have_locked(command)
        self._screen.report(_source(command), False, is_clean)
        return status

    def _may_have_locked(self, command: Command) -> bool:
        """To keep running is not to lock. With no display, though, nothing else could tell."""
        screen, source = self._screen, _source(command)
        if screen.is_locked_by(source) and screen.seen_by == {source} and session.has_display():
            self._failed_late.add(command)
            screen.is_doubted = True
            return screen.was_away or not self._sees_every_lock()
        return True

    async def _hold(self, command: Command, ended: asyncio.Task[int]) -> int | None:
        """Count a running command as a lock. Return its exit status, or None if it hangs."""
        self._screen.report(_source(command), True)
        await first_of(asyncio.shield(ended), self._screen.use_belies(_source(command)))
        if ended.done():
            return ended.result()
        self._hung.add(command)
        self._unseen.add(command)
        self._screen.lose(_source(command))
        return None

    async def _confirmed(self, way: Way, name: str) -> bool:
        if await self._screen.locks_within(CONFIRM_WITHIN):
            return await self._screen.holds() or _failed(name, "the locker gave up")
        if self._screen.is_away or not self._sees_every_lock():  # As on another console.
            self._unseen.add(way)
        return _failed(name, "it reported success, but no lock was seen")


def _would_refuse_the_password(command: Sequence[str]) -> bool:
    """Whether this is a known locker, and bound by no_new_privs with no systemd to lift it."""
    is_known = Path(command[0]).name in known_lockers()
    return is_known and os.geteuid() != 0 and has_no_new_privileges() and not is_sandboxed()


def _source(command: Command) -> str:
    return f"command {command}"


def _failed(way: str, why: str) -> bool:
    log.warning("no lock", way=way, why=why)
    return False
