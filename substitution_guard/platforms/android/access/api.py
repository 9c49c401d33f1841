"""Calling Termux:API: under a deadline, and less often when it fails.

The app serves one request at a time, and killing a command does not take its request back. So
nothing is asked of it that it may have to wait for.
"""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ....errors import Unavailable
from ...host.clock import steady_time
from . import replies
from .children import NotInstalled, TimedOut, output_of

ANSWERS_WITHIN = 10.0
FIRST_REST = 900.0
LONGEST_REST = 4 * 3600.0


class PollSkipped(Unavailable):
    """A poll was dropped for a challenge."""


@dataclass(frozen=True)
class _BackOff:
    failure: Unavailable
    length: float
    until: float


class Api:
    def __init__(self) -> None:
        self._polling = asyncio.Lock()
        self._is_reserved = False
        self._back_offs: dict[Sequence[str], _BackOff] = {}

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """Start no poll meanwhile: a permission dialog would close the guard's own."""
        self._is_reserved = True
        try:
            yield
        finally:
            self._is_reserved = False

    async def call(self, *command: str, deadline: float | None = None) -> str:
        """Run a command at once, whichever others are hanging."""
        return await output_of(command, deadline or ANSWERS_WITHIN)

    async def poll(self, *command: str) -> Any:
        """Return a command's JSON. After a failure, repeat that for a while without asking.

        Each failure may show the owner a permission dialog or an error notification.
        """
        async with self._polling:
            return await self._poll(command)

    async def _poll(self, command: Sequence[str]) -> Any:
        if self._is_reserved:
            raise PollSkipped
        rest = self._back_offs.get(command)
        if rest is not None and steady_time() < rest.until:
            raise rest.failure.with_traceback(None)
        try:
            reply = replies.decode(await self.call(*command))
        except replies.NothingNow:
            raise
        except Unavailable as failure:
            length = FIRST_REST if rest is None else min(2 * rest.length, LONGEST_REST)
            self._back_offs[command] = _BackOff(failure, length, steady_time() + length)
            raise
        self._back_offs.pop(command, None)
        return reply

    async def battery_is_low(self) -> bool:
        """This needs no permission, so it is also the test of whether the app answers."""
        try:
            return replies.battery_is_low(await self.poll("termux-battery-status"))
        except TimedOut:
            raise TimedOut("the Termux:API app does not answer: missing, or frozen") from None
        except NotInstalled:
            raise NotInstalled("the Termux:API commands are not installed") from None
        except (replies.Refused, PollSkipped):
            raise
        except Unavailable:
            return False  # Old apps fail at this command alone.

    async def fix(self) -> replies.Fix:
        """Only what Android has cached: a search holds the app's queue until it finds a fix."""
        try:
            return await self._cached_fix("network")
        except (replies.Refused, NotInstalled, TimedOut, PollSkipped):
            raise
        except Unavailable:
            return await self._cached_fix("gps")

    async def access_points(self) -> tuple[str, ...]:
        try:
            return replies.scanned_points(await self.poll("termux-wifi-scaninfo"), steady_time())
        except replies.NothingNow:
            return replies.connected_point(await self.poll("termux-wifi-connectioninfo"))

    async def cells(self) -> tuple[str, ...]:
        return replies.cells(await self.poll("termux-telephony-cellinfo"))

    async def _cached_fix(self, provider: str) -> replies.Fix:
        return replies.fix(await self.poll("termux-location", "-p", provider, "-r", "last"))
