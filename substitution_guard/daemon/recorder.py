"""Gathers scores, alarms and the journal in memory, to be written to the history now and then."""

import asyncio
import os
import time
from collections import deque
from contextlib import suppress
from typing import Any

import structlog

from ..engine.engine import Update
from ..errors import GuardError
from ..storage.history import MOST_ALARMS, Entry, History, Past, read_snapshot
from ..storage.journal import Note, note

log = structlog.get_logger()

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
        self._notes: dict[str, Note] = {}
        # Set by what must not wait for the next save: a kill would lose it.
        self.has_news = asyncio.Event()
        self._busy = asyncio.Lock()
        with suppress(GuardError, OSError):  # The first save reports it.
            self.last_alarm = history.last_alarm()
            for unlogged in history.unlogged():
                self._log(unlogged)
                self.amend_note(unlogged, is_logged=True)

    @property
    def has_unsaved(self) -> bool:
        return bool(self._entries or self._alarms or self._notes)

    def scored(self, update: Update) -> None:
        if (score := update.score) is not None:
            self.recent.append(update.confidence)
            numbers = (update.confidence, score.u, score.evidence, score.in_use)
            self._entries.append(Entry(int(time.time()), score.group, *numbers))

    def mark(self, what: str, confidence: float) -> None:
        self._entries.append(Entry(int(time.time()), what, confidence))

    def alarm_raised(self, **fields: object) -> None:
        blank = {"id": os.urandom(3).hex(), "t": time.time(), "prompt": None, "ended": None}
        self.last_alarm = blank | {"cleared_after": None} | fields
        self.amend_alarm()

    def amend_alarm(self, alarm: dict[str, Any] | None = None, /, **fields: object) -> None:
        """By default, the last."""
        if (alarm := alarm or self.last_alarm) is not None:
            alarm |= fields
            self._keep(self._alarms, alarm)

    async def find_alarm(self, alarm_id: str) -> dict[str, Any] | None:
        if self.last_alarm is not None and self.last_alarm["id"] == alarm_id:
            return self.last_alarm
        snapshot, unsaved = await self.everything()
        past = (await asyncio.to_thread(read_snapshot, snapshot)).followed_by(unsaved)
        return next((alarm for alarm in past.alarms if alarm["id"] == alarm_id), None)

    async def everything(self) -> tuple[bytes, Past]:
        """Return a snapshot of the history, and what the disk has yet to take."""
        async with self._busy:
            snapshot = await asyncio.to_thread(self.history.snapshot)
            unsaved = Past([*self._entries], [*self._alarms.values()], [*self._notes.values()])
            return snapshot, unsaved

    def alarm_cleared(self) -> None:
        """The owner has proved themselves, by the PIN or the password."""
        if (alarm := self.last_alarm) and alarm["ended"] and alarm["cleared_after"] is None:
            self.amend_alarm(cleared_after=max(0.0, time.time() - alarm["t"]))

    def note(self, event: str, **fields: object) -> Note:
        """Enter something that weakens or tests the guard in the journal, and in the log."""
        self._log(noted := note(event, **fields))
        self.amend_note(noted)
        return noted

    def amend_note(self, noted: Note, **fields: object) -> None:
        noted |= fields
        self._keep(self._notes, noted)

    def end_note(self, noted: Note, **fields: object) -> None:
        self.amend_note(noted, lasted=round(max(0.0, time.time() - noted["t"])), **fields)
        self._log(noted)

    def _keep(self, unsaved: dict[str, Any], record: dict[str, Any]) -> None:
        unsaved[record["id"]] = dict(record)
        if len(unsaved) > MOST_ALARMS:
            del unsaved[next(iter(unsaved))]
        self.has_news.set()

    @staticmethod
    def _log(noted: Note) -> None:
        fields = {key: value for key, value in noted.items() if key not in ("event", "is_logged")}
        log.info("journal", entry=noted["event"], **fields)

    async def save(self, keep: float) -> None:
        async with self._busy:
            if not self.has_unsaved and not self.history.database.exists():
                return
            entries, alarms, notes = self._entries, self._alarms, self._notes
            self._entries, self._alarms, self._notes = deque(maxlen=MOST_UNSAVED), {}, {}
            try:
                rows = (
                    list(entries),
                    list(alarms.values()),
                    time.time() - keep,
                    list(notes.values()),
                )
                await asyncio.to_thread(self.history.write, *rows)
            except BaseException:
                entries.extend(self._entries)
                self._entries, self._alarms = entries, alarms | self._alarms
                self._notes = notes | self._notes
                raise

    async def erase(self) -> None:
        async with self._busy:
            await asyncio.to_thread(self.history.erase)
            self.last_alarm = None
            for unsaved in (self._entries, self._alarms, self._notes, self.recent):
                unsaved.clear()
