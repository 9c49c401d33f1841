"""The access points in view, from whichever service runs the Wi-Fi. It never asks for a scan."""

import math
import time

from ....events import SHORTEST_GAP, Wifi
from ...collector import Context
from ...host.clock import steady_time
from ..connections.bus import Bus, BusError, is_owner_change
from ..connections.bus_collector import BusCollector
from .iwd import Iwd
from .networkmanager import NetworkManager

# A connected machine seldom scans, yet the hours that it stays put must count.
REPEAT_EVERY = 300.0
# A scan's results come as a burst of signals.
SETTLES_WITHIN = 2.0


class WifiScans(BusCollector):
    name = "wifi"
    emits = (Wifi,)
    remedy = "Start NetworkManager or iwd, or set groups.mobility.enabled to false in the profile."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._sent_at = -math.inf
        # NetworkManager may itself be driving iwd, and is open to more accounts.
        self._iwd = Iwd()
        self._sources = (NetworkManager(), self._iwd)

    async def follow(self, bus: Bus) -> None:
        for source in self._sources:
            await bus.watch(source.service, *source.rules)
        while True:
            await self._wait_for_news(bus, repeats=await self._look(bus))

    async def _wait_for_news(self, bus: Bus, repeats: bool) -> None:
        due = steady_time() + REPEAT_EVERY if repeats else math.inf
        while signal := await bus.next_signal(None if due == math.inf else due - steady_time()):
            self._iwd.hear(signal)
            settled = steady_time() + SETTLES_WITHIN
            # A sighting too soon after the last would be ignored, so it is put off instead.
            useful = settled if is_owner_change(signal) else self._sent_at + SHORTEST_GAP + 1
            due = min(due, max(settled, useful))

    async def _look(self, bus: Bus) -> bool:
        """Return whether to look again even if there is no news."""
        why, has_failed = "neither NetworkManager nor iwd is running", False
        for source in self._sources:
            if not bus.is_running(source.service):
                continue
            try:
                ids = await source.in_view(bus)
            except BusError:
                # Not the service's own words, which may name a network.
                why, has_failed = source.refusal, True
                continue
            if ids is None:
                why = f"{source.name} has no Wi-Fi device"
                continue
            self.report(True, f"access points from {source.name}")
            if ids:
                self._sent_at = steady_time()
                self.emit(Wifi(time.time(), ids, time.localtime().tm_gmtoff))
            return bool(ids)
        self.report(False, why)
        return has_failed
