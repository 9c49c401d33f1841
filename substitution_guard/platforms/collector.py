"""What every collector shares: a health report, and restarts with back-off."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import structlog

from ..errors import Absent, Unavailable

log = structlog.get_logger()

FIRST_RETRY = 1.0
LONGEST_RETRY = 300.0


class Collector(ABC):
    name: ClassVar[str]
    sees_surroundings: ClassVar[bool] = False

    def __init__(self) -> None:
        self.available = False
        self.detail = "starting"
        self.has_tried = asyncio.Event()
        self.on_change: Callable[[], None] = lambda: None

    @abstractmethod
    async def collect(self) -> None:
        """Call `report(True, ...)` once connected, and run until the source fails."""

    def report(self, available: bool, detail: str) -> None:
        if (available, detail) != (self.available, self.detail):
            log.info("collector", name=self.name, available=available, detail=detail)
            self.available, self.detail = available, detail
            self.on_change()
        self.has_tried.set()

    def health(self) -> dict[str, Any]:
        return {"available": self.available, "detail": self.detail}

    async def supervise(self) -> None:
        wait = FIRST_RETRY
        while True:
            started = time.monotonic()
            try:
                await self.collect()
            except Unavailable as why:
                self.report(False, str(why))
                if isinstance(why, Absent):
                    return
            except Exception as error:
                # The type alone: a message might quote what was being read.
                self.report(False, f"failed with {type(error).__name__}; it will be restarted")
            if time.monotonic() - started > LONGEST_RETRY:
                wait = FIRST_RETRY
            await asyncio.sleep(wait)
            wait = min(2 * wait, LONGEST_RETRY)
