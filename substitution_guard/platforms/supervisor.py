"""Running a set of collectors, each under its own supervision."""

import asyncio
from collections.abc import Callable, Iterable

from .collector import Collector
from .host.tasks import spawn


class Supervisor:
    def __init__(self, on_change: Callable[[], None] = lambda: None) -> None:
        self._on_change = on_change
        self.collectors: list[Collector] = []
        self._tasks: list[asyncio.Task[None]] = []

    async def replace(self, collectors: Iterable[Collector], start_within: float = 2.0) -> None:
        """A hung display or bus does not hold this up for longer than `start_within`."""
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=start_within)
        self.collectors = list(collectors)
        for collector in self.collectors:
            collector.on_change = self._on_change
        self._tasks = [spawn(collector.supervise()) for collector in self.collectors]
        if tried := [asyncio.create_task(one.has_tried.wait()) for one in self.collectors]:
            await asyncio.wait(tried, timeout=start_within)
        for waiting in tried:
            waiting.cancel()

    def emitted(self) -> set[type]:
        """Return the kinds of event that some collector can now supply."""
        return {kind for one in self.collectors if one.available for kind in one.emits}

    def offered(self) -> set[type]:
        """Return the kinds that some collector is there for, working just now or not."""
        return {kind for one in self.collectors for kind in one.emits}

    def health(self) -> dict[str, dict[str, object]]:
        return {one.name: one.health() | one.advice() for one in self.collectors}
