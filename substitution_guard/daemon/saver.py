"""The daemon's writes: off the loop, seldom, and never a reason to stop guarding."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import asdict

import structlog

from ..errors import GuardError
from ..platforms.host.memory import return_freed_memory
from ..storage.checkpoint import Checkpoint
from ..storage.moments import Moment
from ..storage.store import Store

log = structlog.get_logger()

SAVE_AFTER = 120.0
NEWS_GATHERS_FOR = 1.0


class Saver:
    """`damage` is where the files put what they have mended, from any thread, to be told."""

    def __init__(
        self,
        store: Store,
        sync: Callable[[], Awaitable[None]],
        damage: list[str],
        notify: Callable[[str, str], None],
    ) -> None:
        self._store, self._sync, self._damage, self._notify = store, sync, damage, notify
        self.fault: str | None = None
        self.checkpoint = Checkpoint()
        self._unsaved: dict[str, object] = {}
        self._facts_busy = asyncio.Lock()
        self._facts_changed, self._due = asyncio.Event(), asyncio.Event()

    def save_soon(self) -> None:
        self._due.set()

    def note(self, checkpoint: Checkpoint) -> None:
        if checkpoint != self.checkpoint:
            self.checkpoint = checkpoint
            self._facts_changed.set()

    def remember(self, **facts: object) -> None:
        self._unsaved |= facts
        self._facts_changed.set()

    async def keep_saved(self) -> None:
        self._tell_of_damage()
        while True:
            await self._due.wait()
            await asyncio.sleep(SAVE_AFTER)
            self._due.clear()
            await self.save()

    async def keep_news(self, has_news: asyncio.Event, save: Callable[[], Awaitable[None]]) -> None:
        while True:
            await has_news.wait()
            await asyncio.sleep(NEWS_GATHERS_FOR)
            has_news.clear()
            await self._attempt(save())

    async def keep_facts(self) -> None:
        while True:
            await self._facts_changed.wait()
            self._facts_changed.clear()
            await self.save_facts()

    async def save(self) -> None:
        has_synced = await self._attempt(self._sync())
        if await self.save_facts() and has_synced:
            self.fault = None
        return_freed_memory()

    async def save_facts(self) -> bool:
        async with self._facts_busy:
            now = Moment.now()
            vigil = asdict(self.checkpoint) | {"at": now.t, "boot": now.boot, "uptime": now.uptime}
            facts, self._unsaved = self._unsaved, {}
            write = asyncio.to_thread(self._store.write_facts, facts | {"vigil": vigil})
            if not (is_saved := await self._attempt(write)):
                self._unsaved = facts | self._unsaved
            return is_saved

    async def _attempt(self, write: Awaitable[None]) -> bool:
        try:
            await write
        except Exception as error:
            # Any other error's message might quote what was being read.
            why = str(error) if isinstance(error, GuardError | OSError) else type(error).__name__
            was_fine, self.fault = self.fault is None, f"It is guarding, but cannot save: {why}"
            if was_fine:
                log.error("cannot save", why=why)
                self._notify("The guard cannot save", self.fault)
            self.save_soon()
            return False
        finally:
            self._tell_of_damage()
        return True

    def _tell_of_damage(self) -> None:
        while self._damage:
            log.warning("a file was damaged", what=(notice := self._damage.pop(0)))
            self._notify("One of the guard's files was damaged", notice)
