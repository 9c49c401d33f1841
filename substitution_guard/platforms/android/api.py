"""Calling Termux:API: one command at a time, under a deadline, and less often when it fails."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...errors import Unavailable
from ..host.clock import steady_time
from . import replies
from .children import NoAnswer, NotInstalled, output_of

ANSWERS_WITHIN = 10.0
FIX_WITHIN = 60.0
FIRST_REST = 900.0
LONGEST_REST = 4 * 3600.0


class GaveWay(Unavailable):
    """A poll was dropped for a prompt or a notification."""


@dataclass(frozen=True)
class _Rest:
    failure: Unavailable
    length: float
    until: float


class Api:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._polling: asyncio.Task[str] | None = None
        self._rests: dict[Sequence[str], _Rest] = {}

    async def call(self, *command: str, deadline: float | None = None) -> str:
        """Run a command that somebody is waiting for, ahead of any poll."""
        if self._polling is not None:
            self._polling.cancel()
        async with self._turn:
            return await output_of(command, deadline or ANSWERS_WITHIN)

    async def poll(self, *command: str, deadline: float | None = None) -> Any:
        """Return a command's JSON. After a failure, repeat that for a while without asking.

        Each failure may show the owner a permission dialog or an error notification.
        """
        rest = self._rests.get(command)
        if rest is not None and steady_time() < rest.until:
            raise rest.failure.with_traceback(None)
        try:
            reply = replies.decode(await self._unless_wanted(command, deadline or ANSWERS_WITHIN))
        except (replies.NothingNow, GaveWay):
            raise
        except Unavailable as failure:
            length = FIRST_REST if rest is None else min(2 * rest.length, LONGEST_REST)
            self._rests[command] = _Rest(failure, length, steady_time() + length)
            raise
        self._rests.pop(command, None)
        return reply

    async def battery_is_low(self) -> bool:
        """This needs no permission, so it is also the test of whether the app answers."""
        try:
            return replies.battery_is_low(await self.poll("termux-battery-status"))
        except NoAnswer:
            raise NoAnswer("the Termux:API app does not answer: missing, or frozen") from None
        except NotInstalled:
            raise NotInstalled("the Termux:API commands are not installed") from None
        except (replies.Refused, GaveWay):
            raise
        except Unavailable:
            return False  # Old apps fail at this command alone.

    async def fix(self, may_search: bool) -> replies.Fix:
        """Try the cheapest first: what is cached, then the network, and the satellites last."""
        failures = []
        for request in ("last", "once") if may_search else ("last",):
            for provider in ("network", "gps"):
                command = ("termux-location", "-p", provider, "-r", request)
                deadline = FIX_WITHIN if request == "once" else None
                try:
                    return replies.fix(await self.poll(*command, deadline=deadline))
                except (replies.Refused, NotInstalled, GaveWay):
                    raise
                except Unavailable as failure:
                    if isinstance(failure, NoAnswer) and request == "last":
                        raise
                    failures.append(failure)
        raise failures[-1]

    async def access_points(self) -> tuple[str, ...]:
        try:
            return replies.scanned_points(await self.poll("termux-wifi-scaninfo"), steady_time())
        except replies.NothingNow:
            return replies.connected_point(await self.poll("termux-wifi-connectioninfo"))

    async def cells(self) -> tuple[str, ...]:
        return replies.cells(await self.poll("termux-telephony-cellinfo"))

    async def _unless_wanted(self, command: Sequence[str], deadline: float) -> str:
        if self._turn.locked():  # Waiting here would put it between a fingerprint and its dialog.
            raise GaveWay
        async with self._turn:
            polling = self._polling = asyncio.create_task(output_of(command, deadline))
            try:
                await asyncio.gather(polling, return_exceptions=True)
            finally:
                self._polling = None
        if polling.cancelled():
            raise GaveWay
        return polling.result()
