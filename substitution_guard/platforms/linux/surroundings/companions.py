"""What the collectors of companions and tethers share."""

import asyncio
import time
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from dbus_fast import Message

from ....engine.patterns import is_listed
from ....errors import Unavailable
from ....events import Companion
from ....profile.models import Profile
from ...collector import Collector, Context
from ...host.clock import steady_time
from ..connections.bus import PROPERTIES, Bus, BusError, changes
from ..connections.bus_collector import BusCollector
from .nearby import NearbyTracker, Thing
from .sleep_watch import SleepWatch


class CompanionCollector(Collector):
    emits = (Companion,)
    # How all of its ids start.
    prefix: ClassVar[str]
    grace: ClassVar[float] = 0.0

    def __init__(self, context: Context, listed: Sequence[str]) -> None:
        super().__init__(context)
        self.listed = listed
        self._tracker = NearbyTracker(self.grace)
        self._sleep = SleepWatch(self.screen)
        self._timer: asyncio.TimerHandle | None = None

    def is_wanted(self, profile: Profile) -> bool:
        """Whether some entry could match an id that starts with the prefix."""
        heads = (entry.lower().partition("*") for entry in self.listed)
        return any(
            head.startswith(self.prefix) or (star and self.prefix.startswith(head))
            for head, star, _ in heads
        )

    def health(self) -> dict[str, Any]:
        """The count is no part of `detail`, whose every change is logged."""
        near = len(self._tracker.near)
        detail = f"{self.detail}; {near or 'none'} here" if self.available else self.detail
        return super().health() | {"detail": detail, "near": near}

    async def attempt(self) -> None:
        with self._sleep.watching():
            await super().attempt()

    def forget(self) -> None:
        if (task := asyncio.current_task()) and task.cancelling():  # By the guard, and nobody else.
            self._tracker.near.clear()
        self.see({})

    def see(self, seen: Mapping[str, bool]) -> None:
        """Take whether each id is near, leaving out those of which nothing can be told."""
        is_settled, now = self._sleep.is_settled(), steady_time()
        evidence = {
            one: is_near
            for one, is_near in seen.items()
            if is_listed(one, self.listed) and (is_near or is_settled)
        }
        if self._tracker.near - evidence.keys():
            self.context.wiring.lost_sight()
        for one, is_near in self._tracker.update(evidence, now).items():
            self.emit(Companion(time.time(), one, is_near))
        if self._timer is not None:
            self._timer.cancel()
        if (due := self._tracker.due) is not None:
            self._timer = asyncio.get_running_loop().call_later(due - now, self.see, seen)


class BusCompanionCollector(CompanionCollector, BusCollector):
    """Reads a service afresh whenever it has news."""

    service: ClassVar[str]
    rules: ClassVar[tuple[str, ...]]
    # The properties whose changes are news.
    heeds: ClassVar[frozenset[str]]
    # What `status` says while it works.
    about: ClassVar[str]
    # Otherwise it is the owner's choice whether the service runs.
    starts_on_demand: ClassVar[bool] = False

    @abstractmethod
    async def things(self, bus: Bus) -> list[Thing]:
        """Return all of which the service can tell, or raise `Unavailable`."""

    async def follow(self, bus: Bus) -> None:
        await bus.watch(self.service, *self.rules, start=self.starts_on_demand)
        while True:
            await self._look(bus)
            while not self._is_news(await bus.next_signal()):
                pass

    async def _look(self, bus: Bus) -> None:
        try:
            things = await self.things(bus)
        except Unavailable as why:
            self.forget()
            self.report(False, str(why))
        except BusError:
            # Not the service's own words, which may name a device.
            raise Unavailable(f"{self.service} refuses, or does not answer") from None
        else:
            self.see({thing.id: thing.near for thing in things})
            self.report(True, self.about)

    def _is_news(self, signal: Message | None) -> bool:
        if signal is None or signal.interface != PROPERTIES:
            return True
        return not self.heeds.isdisjoint(changes(signal))
