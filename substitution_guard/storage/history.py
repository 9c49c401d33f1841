"""Scores, alarms and the journal: a SQLite file of its own, bounded in time and in size."""

import json
import math
import sqlite3
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import GuardError
from .database import Database, Layout
from .journal import MOST_OF_AN_EVENT, Note, note

FORMAT = 2
MOST_ENTRIES = 300_000
MOST_ALARMS = 2_000
# Reading the whole file is too dear for every write.
CHECK_EVERY = 6 * 3600.0
# A stretch that led to an alarm began when the confidence was last this high.
SETTLED = 0.97

# In an entry, in place of a group: what set the confidence back to full, or stopped the reading.
PASSED, UNLOCKED, LOCKED = "passed", "unlocked", "locked"
# Or that a return's budget ended with nobody recognised, under a profile that lets that pass.
UNRECOGNISED = "unrecognised"

_SCHEMA = (
    """CREATE TABLE entries (
        t INTEGER NOT NULL, what TEXT NOT NULL, confidence REAL NOT NULL,
        u REAL, evidence REAL, in_use INTEGER
    )""",
    "CREATE TABLE alarms (id TEXT PRIMARY KEY, t REAL NOT NULL, json TEXT NOT NULL, checksum)",
)
# An old alarm that is answered keeps its place, by which they are pruned.
_PUT_ALARM = """INSERT INTO alarms VALUES (?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET json = excluded.json, checksum = excluded.checksum"""
_IMPOSSIBLE_ENTRY = """SELECT 1 FROM entries WHERE NOT (
    t BETWEEN 0 AND 1e11 AND typeof(what) = 'text' AND what NOT GLOB '*[^a-z]*'
    AND confidence BETWEEN 0 AND 1 AND u BETWEEN 0 AND 1 AND evidence BETWEEN 0 AND 1e6
    AND in_use IN (0, 1)
)"""


class Entry(NamedTuple):
    """A group's score and the confidence after it, or else a mark."""

    # Whole seconds: finer times would keep some of the rhythm of what was typed.
    t: int
    what: str
    confidence: float
    u: float | None = None
    evidence: float | None = None
    in_use: bool | None = None


@dataclass(frozen=True)
class Past:
    """All oldest first."""

    entries: list[Entry]
    alarms: list[dict[str, Any]]
    journal: list[Note] = field(default_factory=list)


class History:
    def __init__(self, path: Path, warn: Callable[[str], None] | None = None) -> None:
        self.path = path
        loss = "It had no good copy, so it starts afresh."
        layout = Layout(FORMAT, _create, _is_sound, loss, migrations=(_add_journal,))
        self.database = Database(path, layout, warn)
        self._checked_from = -math.inf

    def write(
        self,
        entries: Sequence[Entry],
        alarms: Sequence[dict[str, Any]],
        keep_from: float,
        notes: Sequence[Note] = (),
    ) -> None:
        """Add the entries, add or replace the alarms and notes, and drop whatever is too old."""
        checks = abs(keep_from - self._checked_from) > CHECK_EVERY

        def change(db: sqlite3.Connection) -> None:
            db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", entries)
            db.executemany(_PUT_ALARM, map(_row, alarms))
            _put_notes(db, notes)
            db.execute("DELETE FROM journal WHERE t < ?", (keep_from,))
            for table, most in (("entries", MOST_ENTRIES), ("alarms", MOST_ALARMS)):
                _prune(db, table, most, keep_from)
                if checks:  # A clock that was set back leaves old rows behind newer ones.
                    db.execute(f"DELETE FROM {table} WHERE t < ?", (keep_from,))

        self.database.write(change, checks)
        if checks:
            self._checked_from = keep_from

    def note(self, event: str, **fields: object) -> None:
        """Add to the journal with no daemon, which logs it when it next starts."""
        notes = [note(event, **fields, is_logged=False)]
        with suppress(GuardError, OSError):  # A full disk must not refuse the owner's command.
            self.database.write(lambda db: _put_notes(db, notes), checks=False)

    def unlogged(self) -> list[Note]:
        notes: list[Note] = self.database.read(_notes, [])
        return [one for one in notes if one.get("is_logged") is False]

    def last_alarm(self) -> dict[str, Any] | None:
        latest = "SELECT json FROM alarms ORDER BY rowid DESC LIMIT 1"
        row = self.database.read(lambda db: db.execute(latest).fetchone(), None)
        return None if row is None else dict(json.loads(row[0]))

    def snapshot(self) -> bytes:
        """Return the whole record, for `read_snapshot` here or in another process."""
        return self.database.read(lambda db: db.serialize(), b"")

    def erase(self) -> None:
        self.database.erase()


def read_snapshot(snapshot: bytes) -> Past:
    if not snapshot:
        return Past([], [])
    with closing(sqlite3.connect(":memory:")) as db:
        db.deserialize(snapshot)
        entries = [Entry(*row) for row in db.execute("SELECT * FROM entries ORDER BY rowid")]
        alarms = [json.loads(text) for (text,) in db.execute("SELECT json FROM alarms ORDER BY t")]
        return Past(entries, alarms, _notes(db))


def lead_up(entries: list[Entry], alarm: dict[str, Any]) -> range:
    """Return the indices of the scores from the last settled one to the one that raised it."""
    # The alarm is stamped just after its score, whose time is rounded down.
    raising = (
        index
        for index, entry in enumerate(entries)
        if entry.confidence == alarm["confidence"]
        and entry.u is not None
        and 0 <= alarm["t"] - entry.t < 5
    )
    if (last := next(raising, None)) is None:
        return range(0)
    first = last
    while first and entries[first].confidence < SETTLED and entries[first - 1].u is not None:
        first -= 1
    return range(first, last + 1)


def _create(db: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        db.execute(statement)
    _add_journal(db)


def _add_journal(db: sqlite3.Connection) -> None:
    db.execute(
        "CREATE TABLE journal (id TEXT PRIMARY KEY, t REAL, json TEXT, checksum, event TEXT)"
    )


def _has_journal(db: sqlite3.Connection) -> bool:
    return bool(db.execute("PRAGMA user_version").fetchone()[0] >= 2)


def _notes(db: sqlite3.Connection) -> list[Note]:
    rows = db.execute("SELECT json FROM journal ORDER BY t") if _has_journal(db) else ()
    return [json.loads(text) for (text,) in rows]


def _put_notes(db: sqlite3.Connection, notes: Sequence[Note]) -> None:
    rows = [(*_row(one), one["event"]) for one in notes]
    db.executemany("REPLACE INTO journal VALUES (?, ?, ?, ?, ?)", rows)
    kept = "SELECT rowid FROM journal WHERE event = :event ORDER BY rowid DESC LIMIT :most"
    for event in {one["event"] for one in notes}:
        flood = f"DELETE FROM journal WHERE event = :event AND rowid NOT IN ({kept})"
        db.execute(flood, {"event": event, "most": MOST_OF_AN_EVENT})


def _row(record: dict[str, Any]) -> tuple[object, ...]:
    return record["id"], record["t"], (text := json.dumps(record)), _checksum(text)


def _prune(db: sqlite3.Connection, table: str, most: int, keep_from: float) -> None:
    after_last = f"(SELECT max(rowid) + 1 FROM {table})"
    first_young = f"(SELECT rowid FROM {table} WHERE t >= ? ORDER BY rowid LIMIT 1)"
    first_kept = f"max({after_last} - ?, ifnull({first_young}, {after_last}))"
    db.execute(f"DELETE FROM {table} WHERE rowid < {first_kept}", (most, keep_from))


def _checksum(text: object) -> int:
    return zlib.crc32(ascii(text).encode())


def _is_sound(db: sqlite3.Connection) -> bool:
    tables = ("alarms", "journal") if _has_journal(db) else ("alarms",)
    rows = (
        row for name in tables for row in db.execute(f"SELECT id, t, json, checksum FROM {name}")
    )
    are_intact = all(checksum == _checksum(text) for _, _, text, checksum in rows)
    return are_intact and db.execute(_IMPOSSIBLE_ENTRY).fetchone() is None
