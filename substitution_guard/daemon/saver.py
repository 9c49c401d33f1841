"""The daemon's writes: off the loop, seldom, and never a reason to stop guarding."""

import asyncio
from collections.abc import Awaitable, Callable

from ..errors import safe_to_tell
from ..platforms.base import Platform
from ..platforms.host.clock import Clock
from ..platforms.host.logs import log
from ..platforms.host.memory import return_freed_memory
from ..platforms.host.tasks import spawn
from ..storage.database import DAMAGED
from ..storage.store import Store
from .guard import Guard
from .recorder import Recorder
from .reloader import Reloader

SAVE_AFTER = 120.0
NEWS_GATHERS_FOR = 1.0


class Saver:
    """`damage` is where the files put what they have mended, from any thread, to be told."""

    def __init__(
        self,
        store: Store,
        guard: Guard,
        reloader: Reloader,
        recorder: Recorder,
        platform: Platform,
        damage: list[str],
        clock: Clock,
    ) -> None:
        self._store, self._guard, self._reloader, self._recorder = store, guard, reloader, recorder
        self._platform, self._damage, self._clock = platform, damage, clock
        self.fault: str | None = None
        self._facts: object = None
        self._facts_busy = asyncio.Lock()
        self._facts_changed, self._due = asyncio.Event(), asyncio.Event()

    def start(self) -> None:
        self._tell_of_damage()
        self._due.set()  # The history may have aged.
        spawn(_whenever(self._due, SAVE_AFTER, self.save))
        spawn(_whenever(self._recorder.has_news, NEWS_GATHERS_FOR, self._save_history))
        spawn(_whenever(self._facts_changed, 0, self._save_at_once))

    def review(self) -> None:
        if self._reloader.has_learnt or self._recorder.has_unsaved:
            self._due.set()
        if self._facts != (facts := (self._guard.checkpoint, self._reloader.approval.facts)):
            self._facts = facts
            self._facts_changed.set()

    async def save(self) -> None:
        works = (self._save_models, self._check_clock, self._save_history, self.save_facts)
        if all([await save() for save in works]):
            self.fault = None
        return_freed_memory()

    async def save_facts(self) -> bool:
        async with self._facts_busy:
            checkpoint = self._guard.checkpoint.as_facts(self._clock.moment())
            facts = checkpoint | self._reloader.approval.facts
            return await self._attempt(asyncio.to_thread(self._store.write_facts, facts))

    async def _save_at_once(self) -> None:
        """An alarm changes the facts, and its record must outlive a kill as they do."""
        await self.save_facts()
        if self._recorder.has_news.is_set():
            await self._save_history()

    async def _save_models(self) -> bool:
        return await self._attempt(self._reloader.sync_models())

    async def _check_clock(self) -> bool:
        """Else, after a long absence, the history would outlast `history.keep`."""
        history = self._recorder.history
        if not (history.doubts_clock and await asyncio.to_thread(self._clock.is_synchronised)):
            return True
        async with self._recorder.busy:
            return await self._attempt(asyncio.to_thread(history.believe_clock))

    async def _save_history(self) -> bool:
        return await self._attempt(self._recorder.save(self._platform.profile.history.keep))

    async def _attempt(self, write: Awaitable[None]) -> bool:
        try:
            await write
        except Exception as error:
            why = safe_to_tell(error)
            was_fine, self.fault = self.fault is None, f"It is guarding, but cannot save: {why}"
            if was_fine:
                log.error("cannot save", why=why)
                self._platform.announce("The guard cannot save", self.fault)
            self._due.set()
            return False
        finally:
            self._tell_of_damage()
        return True

    def _tell_of_damage(self) -> None:
        while self._damage:
            log.warning("a file was damaged", what=(notice := self._damage.pop(0)))
            self._platform.announce(DAMAGED, notice)


async def _whenever(
    due: asyncio.Event, delay: float, save: Callable[[], Awaitable[object]]
) -> None:
    while True:
        await due.wait()
        await asyncio.sleep(delay)
        due.clear()
        await save()
