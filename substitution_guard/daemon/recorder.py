"""Gathers scores and alarms in memory, to be written to the history now and then."""

import asyncio
import secrets
import time
from collections import deque
from contextlib import suppress
from typing import Any

from ..engine.engine import Update
from ..errors import GuardError
from ..storage.history import MOST_ALARMS, Entry, History

RECENT = 60
# If the disk refuses them, the oldest are let go.
MOST_UNSAVED = 20_000


class Recorder:
    def __init__(self, history: History) -> None:
        self.history = history
        self.recent: deque[float] = deque(maxlen=RECENT)
        self.last_alarm: dict[str, Any] | None = None
        self._entries: deque[Entry] = deque(maxlen=MOST_UNSAVED)
        self._alarms: dict[str, dict[str, Any]] = {}
        self._busy = asyncio.Lock()
        with suppress(GuardError, OSError):  # The first save reports it.
            self.last_alarm = history.last_alarm()

    @property
    def has_unsaved(self) -> bool:
        return bool(self._entries or self._alarms)

    def scored(self, update: Update) -> None:
        if (score := update.score) is not None:
            self.recent.append(update.confidence)
            numbers = (update.confidence, score.u, score.evidence, score.in_use)
            self._entries.append(Entry(int(time.time()), score.group, *numbers))

    def mark(self, what: str, confidence: float) -> None:
        self._entries.append(Entry(int(time.time()), what, confidence))

    def alarm_raised(self, **fields: object) -> None:
        blank = {"id": secrets.token_hex(3), "t": time.time(), "prompt": None, "ended": None}
        self.last_alarm = blank | {"cleared_after": None} | fields
        self.amend_alarm()

    def amend_alarm(self, **fields: object) -> None:
        if self.last_alarm is not None:
            self.last_alarm |= fields
            self._alarms[self.last_alarm["id"]] = dict(self.last_alarm)
            if len(self._alarms) > MOST_ALARMS:
                del self._alarms[next(iter(self._alarms))]

    def alarm_cleared(self) -> None:
        """The owner has proved themselves, by the PIN or the password."""
        if (alarm := self.last_alarm) and alarm["ended"] and alarm["cleared_after"] is None:
            self.amend_alarm(cleared_after=max(0.0, time.time() - alarm["t"]))

    async def save(self, keep: float) -> None:
        async with self._busy:
            if not self.has_unsaved and not self.history.database.exists():
                return
            entries, alarms = self._entries, self._alarms
            self._entries, self._alarms = deque(maxlen=MOST_UNSAVED), {}
            try:
                rows = list(entries), list(alarms.values())
                await asyncio.to_thread(self.history.write, *rows, time.time() - keep)
            except BaseException:
                entries.extend(self._entries)
                self._entries, self._alarms = entries, alarms | self._alarms
                raise

    async def erase(self) -> None:
        async with self._busy:
            await asyncio.to_thread(self.history.erase)
            self.last_alarm = None
            for unsaved in (self._entries, self._alarms, self.recent):
                unsaved.clear()
