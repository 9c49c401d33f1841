"""Gathers scores, alarms and the journal in memory, to be written to the history now and then."""

import asyncio
import os
from collections import deque
from contextlib import suppress
from typing import Any

from ..engine.engine import Step
from ..errors import GuardError
from ..platforms.host.clock import Clock
from ..platforms.host.logs import log
from ..storage.history import MOST_ALARMS, NO_ENTRIES, USE, Entry, History, Past, read_snapshot
from ..storage.journal import Note, note

RECENT = 60
# As long as any `policy.absence`.
LONGEST_PAUSE = 86_400
# If the disk refuses them, the oldest are let go.
MOST_UNSAVED = 20_000


def entry_of(step: Step, t: float) -> Entry:
    use = (step.in_use, round(min(step.pause, LONGEST_PAUSE)), round(step.cost, 2))
    return Entry(int(t), step.group or USE, step.confidence, step.u, step.evidence, *use)


class Recorder:
    def __init__(self, history: History, clock: Clock) -> None:
        self.history, self._clock, self._loop = history, clock, asyncio.get_running_loop()
        self.recent: deque[float] = deque(maxlen=RECENT)
        self.last_alarm: dict[str, Any] | None = None
        self._entries: deque[Entry] = deque(maxlen=MOST_UNSAVED)
        self._alarms: dict[str, dict[str, Any]] = {}
        self._notes: dict[str, Note] = {}
        # Set by what must not wait for the next save: a kill would lose it.
        self.has_news = asyncio.Event()
        # Held while the history is read or written.
        self.busy = asyncio.Lock()
        with suppress(GuardError, OSError):  # The first save reports it.
            self.last_alarm = history.last_alarm()
            for unlogged in history.unlogged():
                self._log(unlogged)
                self.amend_note(unlogged, is_logged=True)

    @property
    def has_unsaved(self) -> bool:
        return bool(self._entries or self._alarms or self._notes)

    def step(self, step: Step) -> None:
        self.recent.append(step.confidence)
        self._entries.append(entry_of(step, self._clock.wall()))

    def mark(self, what: str, confidence: float) -> None:
        self._entries.append(Entry(int(self._clock.wall()), what, confidence))

    def alarm_raised(self, **fields: object) -> None:
        blank = {"id": os.urandom(3).hex(), "t": self._clock.wall(), "prompt": None, "ended": None}
        self.last_alarm = blank | {"cleared_after": None} | fields
        self.amend_alarm()

    def amend_alarm(self, alarm: dict[str, Any] | None = None, /, **fields: object) -> None:
        """By default, the last."""
        if (alarm := alarm or self.last_alarm) is not None:
            alarm |= fields
            self._keep(self._alarms, alarm)

    async def find_alarm(self, alarm_id: str) -> dict[str, Any] | None:
        """Or a visit."""
        if self.last_alarm is not None and self.last_alarm["id"] == alarm_id:
            return self.last_alarm
        async with self.busy:
            past = await asyncio.to_thread(lambda: read_snapshot(self.history.snapshot(NO_ENTRIES)))
            past = past.followed_by(Past(*self.unsaved()))
        return next((alarm for alarm in past.alarms + past.visits if alarm["id"] == alarm_id), None)

    def unsaved(self) -> tuple[list[Entry], list[dict[str, Any]], list[Note]]:
        return [*self._entries], [*self._alarms.values()], [*self._notes.values()]

    def alarm_cleared(self) -> None:
        """The owner has proved themselves, by the PIN or the password."""
        if (alarm := self.last_alarm) and alarm["ended"] and alarm["cleared_after"] is None:
            self.amend_alarm(cleared_after=max(0.0, self._clock.wall() - alarm["t"]))

    def note(self, event: str, **fields: object) -> Note:
        """Enter something that weakens or tests the guard in the journal, and in the log."""
        self._log(noted := note(event, **fields, t=self._clock.wall()))
        self.amend_note(noted)
        return noted

    def note_from_thread(self, event: str, **fields: object) -> None:
        self._loop.call_soon_threadsafe(lambda: self.note(event, **fields))

    def amend_note(self, noted: Note, **fields: object) -> None:
        noted |= fields
        self._keep(self._notes, noted)

    def end_note(self, noted: Note, **fields: object) -> None:
        self.amend_note(noted, lasted=round(max(0.0, self._clock.wall() - noted["t"])), **fields)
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
        async with self.busy:
            if not self.has_unsaved and not self.history.database.exists():
                return
            entries, alarms, notes = self.unsaved()
            keep_from = self._clock.wall() - keep
            await asyncio.to_thread(self.history.write, entries, alarms, keep_from, notes)
            for _ in range(min(len(entries), len(self._entries))):
                self._entries.popleft()
            # One that was amended meanwhile is another copy, and stays.
            for unsaved, saved in ((self._alarms, alarms), (self._notes, notes)):
                for record in saved:
                    if unsaved.get(record["id"]) is record:
                        del unsaved[record["id"]]

    def clear(self) -> None:
        self.last_alarm = None
        for unsaved in (self._entries, self._alarms, self._notes, self.recent):
            unsaved.clear()
