"""The record of scores and alarms: a SQLite file of its own, bounded in time and in size."""

import json
import math
import sqlite3
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from .database import Database, Layout

FORMAT = 1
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
    """Both oldest first."""

    entries: list[Entry]
    alarms: list[dict[str, Any]]


class History:
    def __init__(self, path: Path, warn: Callable[[str], None] | None = None) -> None:
        self.path = path
        layout = Layout(FORMAT, _create, _is_sound, "It had no good copy, so it starts afresh.")
        self.database = Database(path, layout, warn)
        self._checked_from = -math.inf

    def write(
        self, entries: Sequence[Entry], alarms: Sequence[dict[str, Any]], keep_from: float
    ) -> None:
        """Add the entries, add or replace the alarms, and drop whatever is too old."""
        checks = abs(keep_from - self._checked_from) > CHECK_EVERY

        def change(db: sqlite3.Connection) -> None:
            db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", entries)
            for alarm in alarms:
                text = json.dumps(alarm)
                row = (alarm["id"], alarm["t"], text, _checksum(text))
                db.execute("REPLACE INTO alarms VALUES (?, ?, ?, ?)", row)
            for table, most in (("entries", MOST_ENTRIES), ("alarms", MOST_ALARMS)):
                _prune(db, table, most, keep_from)
                if checks:  # A clock that was set back leaves old rows behind newer ones.
                    db.execute(f"DELETE FROM {table} WHERE t < ?", (keep_from,))

        self.database.write(change, checks)
        if checks:
            self._checked_from = keep_from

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
        return Past(entries, alarms)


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


def _prune(db: sqlite3.Connection, table: str, most: int, keep_from: float) -> None:
    after_last = f"(SELECT max(rowid) + 1 FROM {table})"
    first_young = f"(SELECT rowid FROM {table} WHERE t >= ? ORDER BY rowid LIMIT 1)"
    first_kept = f"max({after_last} - ?, ifnull({first_young}, {after_last}))"
    db.execute(f"DELETE FROM {table} WHERE rowid < {first_kept}", (most, keep_from))


def _checksum(text: object) -> int:
    return zlib.crc32(ascii(text).encode())


def _is_sound(db: sqlite3.Connection) -> bool:
    alarms = db.execute("SELECT id, t, json, checksum FROM alarms")
    are_intact = all(checksum == _checksum(text) for _, _, text, checksum in alarms)
    return are_intact and db.execute(_IMPOSSIBLE_ENTRY).fetchone() is None
