"""Where the phone is, by Termux:API: its position, and the access points and cells in view."""

import math
import time
from collections.abc import Awaitable, Callable
from typing import Any

from ....errors import Unavailable
from ....events import Cell, Event, Location, Wifi
from ...collector import Collector
from ...host.clock import steady_time
from .. import advice
from ..access.api import PollSkipped
from .context import PhoneContext

EVERY = 600.0
FRUGALLY_EVERY = 1800.0
# Where the screen's state cannot be read, so long without a key is taken for a dark one.
IDLE_AFTER = 1800.0
# Timers stand still while the phone sleeps, so a long wait is taken in parts.
LONGEST_WAIT = 300.0


class Surroundings(Collector):
    name = "termux_api"
    emits = (Wifi, Cell, Location)
    remedy = advice.API

    def __init__(self, context: PhoneContext) -> None:
        super().__init__(context)
        self._api, self._phone, self._shells = context.api, context.phone, context.shells
        self._started_at = steady_time()
        self._battery_is_low = False
        self._polled_at = -math.inf
        # The health of each of the three, as `status` shows it.
        self.sources: dict[str, dict[str, Any]] = {}

    @property
    def is_frugal(self) -> bool:
        idle_for = steady_time() - max(self._started_at, self._shells.typed_at)
        is_idle = not self._phone.sees_screen and idle_for > IDLE_AFTER
        return self._battery_is_low or is_idle or not self._phone.is_awake

    def is_due(self) -> bool:
        """Nothing is read while locked, so nothing is asked."""
        every = FRUGALLY_EVERY if self.is_frugal else EVERY
        return not self._phone.screen.is_locked and steady_time() - self._polled_at >= every

    async def collect(self) -> None:
        self.report(False, "waiting for the phone to be unlocked and Termux:API to answer")
        while True:
            await self._phone.until(self.is_due, LONGEST_WAIT)
            if self.is_due():
                await self.poll()

    async def poll(self) -> None:
        self._polled_at = steady_time()
        try:
            self._battery_is_low = await self._api.battery_is_low()
            self.report(True, "the Termux:API app answers")
            await self._read("wifi", "the access points in view", self._wifi)
            await self._read("cell", "the cells in view", self._cell)
            await self._read("location", "the phone's position", self._location)
        except PollSkipped:
            pass
        except Unavailable as why:
            self.sources.clear()
            self.report(False, str(why))

    async def _read(self, source: str, what: str, read: Callable[[], Awaitable[Event]]) -> None:
        try:
            self.emit(await read())
            self.sources[source] = {"available": True, "detail": what}
        except PollSkipped:
            raise
        except Unavailable as why:
            self.sources[source] = {"available": False, "detail": str(why)}

    async def _wifi(self) -> Wifi:
        ids = await self._api.access_points()
        return Wifi(time.time(), ids, time.localtime().tm_gmtoff)

    async def _cell(self) -> Cell:
        ids = await self._api.cells()
        return Cell(time.time(), ids, time.localtime().tm_gmtoff)

    async def _location(self) -> Location:
        fix = await self._api.fix()
        return Location(time.time(), fix.lat, fix.lon, fix.accuracy, time.localtime().tm_gmtoff)
