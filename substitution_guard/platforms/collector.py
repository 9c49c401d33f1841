"""What every collector shares: how it is built, a health report, and restarts with back-off."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from ..engine.inputs import wanted_kinds
from ..errors import Absent, Unavailable
from ..events import Event
from ..profile.models import Profile
from .host.logs import log
from .wiring import Wiring

FIRST_RETRY = 1.0
LONGEST_RETRY = 300.0
# Seconds between two reads of a pointer that is moving. Its events carry their own times, and
# waking for each would cost more than judging them. Keys never wait.
POINTER_REST = 0.05


@dataclass(frozen=True)
class Context:
    """What every collector is built from."""

    wiring: Wiring
    # Whether the profile in force has a use for events of this kind.
    wants: Callable[[type[Event]], bool]


class Collector(ABC):
    name: ClassVar[str]
    emits: ClassVar[tuple[type[Event], ...]]
    # For `doctor`: what to do if it is unavailable, and whether the guard can work without it.
    remedy = "Log in again. If it stays, see: journalctl -t substitution-guard"
    is_needed = False

    def __init__(self, context: Context) -> None:
        self.context, self.emit, self.screen = context, context.wiring.emit, context.wiring.screen
        self.available = False
        self.detail = "starting"
        self.has_tried = asyncio.Event()
        self.on_change: Callable[[], None] = lambda: None

    @abstractmethod
    async def collect(self) -> None:
        """Call `report(True, ...)` once connected, and run until the source fails."""

    def forget(self) -> None:  # noqa: B027
        """Take back what only a running `collect` can vouch for. Called whenever that ends."""

    def is_wanted(self, profile: Profile) -> bool:
        """Whether to run, if it is optional."""
        return not wanted_kinds(profile).isdisjoint(self.emits)

    def report(self, available: bool, detail: str) -> None:
        if (available, detail) != (self.available, self.detail):
            log.info("collector", name=self.name, available=available, detail=detail)
            self.available, self.detail = available, detail
            self.on_change()
        self.has_tried.set()

    def health(self) -> dict[str, Any]:
        return {"available": self.available, "detail": self.detail}

    def advice(self) -> dict[str, Any]:
        return {"needed": self.is_needed, "fix": None if self.available else self.remedy}

    async def attempt(self) -> None:
        try:
            await self.collect()
        finally:
            self.forget()

    async def supervise(self) -> None:
        wait = FIRST_RETRY
        while True:
            started = time.monotonic()
            try:
                await self.attempt()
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
