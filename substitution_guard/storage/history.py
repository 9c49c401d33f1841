"""Scores, alarms and the journal: a SQLite file of its own, bounded in time and in size."""

import json
import math
import sqlite3
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import GuardError
from .database import Database, Layout, Query, Result, format_of
from .journal import MOST_OF_AN_EVENT, VISIT, Note, note
from .moments import Moment, SteadyClock

FORMAT = 4
MOST_ENTRIES = 300_000
MOST_ALARMS = 2_000
# Reading the whole file is too dear for every write.
CHECK_EVERY = 6 * 3600.0
# A stretch that led to an alarm began when the confidence was last this high.
SETTLED = 0.97
# An alarm is stamped just after its score, whose time is rounded down.
RAISED_WITHIN = 5

# In an entry, in place of a group: what set the confidence back to full, or stopped the reading.
PASSED, UNLOCKED, LOCKED = "passed", "unlocked", "locked"
# Or that it was moved by a pause or by use, with no evidence.
USE = "use"

_SCHEMA = (
    """CREATE TABLE entries (
        t INTEGER NOT NULL, what TEXT NOT NULL, confidence REAL NOT NULL,
        u REAL, evidence REAL, in_use INTEGER
    )""",
    "CREATE TABLE alarms (id TEXT PRIMARY KEY, t REAL NOT NULL, json TEXT NOT NULL, checksum)",
)
_TABLES = ("entries", "alarms", "journal")
# A record that is amended keeps its place and its age, by which they are pruned.
_AMEND = "ON CONFLICT (id) DO UPDATE SET json = excluded.json, checksum = excluded.checksum"
_IMPOSSIBLE_ENTRY = """SELECT 1 FROM entries WHERE rowid BETWEEN ? AND ? AND NOT (
    t BETWEEN 0 AND 1e11 AND typeof(what) = 'text' AND what NOT GLOB '*[^a-z]*'
    AND confidence BETWEEN 0 AND 1 AND u BETWEEN 0 AND 1 AND evidence BETWEEN 0 AND 1e6
    AND in_use IN (0, 1) AND {}
)"""
_POSSIBLE_USE = "pause BETWEEN 0 AND 1e6 AND use BETWEEN 0 AND 1e6"


class Entry(NamedTuple):
    """A step of the belief and the confidence after it, or else a mark."""

    # Whole seconds: finer times would keep some of the rhythm of what was typed.
    t: int
    what: str
    confidence: float
    u: float | None = None
    evidence: float | None = None
    in_use: bool | None = None
    # The seconds of any pause that it ended, and the cost of the use since the last entry.
    pause: int | None = None
    use: float | None = None

    @property
    def is_mark(self) -> bool:
        return self.in_use is None


class Stretch(NamedTuple):
    """Which entries to read: at most so many, up to the last of all or to an alarm's time."""

    most: int | None = None
    until: float | None = None

    def rowids(self, db: sqlite3.Connection) -> tuple[int, int]:
        latest = "(SELECT rowid FROM entries WHERE {} ORDER BY rowid DESC LIMIT 1)"
        raising = latest.format(f":t IS NULL OR :t - t BETWEEN 0 AND {RAISED_WITHIN}")
        # An alarm's own score may not have been saved yet.
        ends = f"SELECT coalesce({raising}, {latest.format(1)}, 0)"
        (last,) = db.execute(ends, {"t": self.until}).fetchone()
        return 0 if self.most is None else last - self.most + 1, last


ALL_ENTRIES, NO_ENTRIES = Stretch(), Stretch(0)


@dataclass(frozen=True)
class Past:
    """All oldest first."""

    entries: list[Entry]
    alarms: list[dict[str, Any]]
    journal: list[Note] = field(default_factory=list)

    @property
    def visits(self) -> list[Note]:
        return [one for one in self.journal if one["event"] == VISIT]

    @property
    def journal_proper(self) -> list[Note]:
        return [one for one in self.journal if one["event"] != VISIT]

    def followed_by(self, later: "Past") -> "Past":
        """A record of the later one replaces that with the same id."""
        alarms = {one["id"]: one for one in self.alarms + later.alarms}
        journal = {one["id"]: one for one in self.journal + later.journal}
        return Past(self.entries + later.entries, [*alarms.values()], [*journal.values()])


class History:
    """A row keeps the clock's time `t`, and ages by `t + skew`, which a wrong clock cannot move."""

    def __init__(self, path: Path, warn: Callable[[str], None] | None = None) -> None:
        self.path = path
        loss = "It had no good copy, so it starts afresh."
        layout = Layout(FORMAT, _create, _is_sound, loss, migrations=_MIGRATIONS)
        self.database = Database(path, layout, warn)
        self._checked_from = -math.inf
        # Whether, as of the last write, the clock has leapt ahead further than was believed.
        self.doubts_clock = False

    def write(
        self,
        entries: Sequence[Entry],
        alarms: Sequence[dict[str, Any]],
        keep_from: float,
        notes: Sequence[Note] = (),
    ) -> None:
        """Add the entries, add or replace the alarms and notes, and drop whatever is too old."""
        now = Moment.now()
        checks = abs(keep_from - self._checked_from) > CHECK_EVERY

        def change(db: sqlite3.Connection) -> None:
            skew = _put(db, Past([*entries], [*alarms], [*notes]), now)
            oldest, self.doubts_clock = keep_from + skew, skew < 0
            db.execute("DELETE FROM journal WHERE t + skew < ?", (oldest,))
            for table, most in (("entries", MOST_ENTRIES), ("alarms", MOST_ALARMS)):
                _prune(db, table, most, oldest)
                if checks:  # Old rows may lie behind newer ones.
                    db.execute(f"DELETE FROM {table} WHERE t + skew < ?", (oldest,))

        self.database.write(change, checks)
        if checks:
            self._checked_from = keep_from

    def believe_clock(self) -> None:
        """The clock is known to be right, so its leaps were real. The next write drops the old."""
        now = Moment.now()

        def change(db: sqlite3.Connection) -> None:
            for table in _TABLES:  # A row from the future was stamped by a clock that was wrong.
                redate = f"UPDATE {table} SET skew = min(0, ? - CAST(t AS INTEGER)) WHERE skew < 0"
                db.execute(redate, (int(now.t),))
            _store_clock(db, SteadyClock(now))

        self.database.write(change)

    def note(self, event: str, **fields: object) -> None:
        """Add to the journal with no daemon, which logs it when it next starts."""
        new, now = Past([], [], [note(event, **fields, is_logged=False)]), Moment.now()
        with suppress(GuardError, OSError):  # A full disk must not refuse the owner's command.
            self.database.write(lambda db: _put(db, new, now), checks=False)

    def notes(self) -> list[Note]:
        return self._read(_notes, [])

    def unlogged(self) -> list[Note]:
        return [one for one in self.notes() if one.get("is_logged") is False]

    def last_alarm(self) -> dict[str, Any] | None:
        latest = "SELECT json FROM alarms ORDER BY rowid DESC LIMIT 1"
        row = self._read(lambda db: db.execute(latest).fetchone(), None)
        return None if row is None else dict(json.loads(row[0]))

    def alarms(self) -> list[dict[str, Any]]:
        every = "SELECT json FROM alarms"
        return self._read(lambda db: [json.loads(row[0]) for row in db.execute(every)], [])

    def snapshot(self, stretch: Stretch = ALL_ENTRIES) -> bytes:
        """Return the alarms, the journal and those entries, for `read_snapshot` in any process."""
        return self._read(partial(_serialised, stretch=stretch), b"", stretch)

    def erase(self) -> None:
        self.database.erase()

    def _read(self, query: Query[Result], empty: Result, stretch: Stretch = NO_ENTRIES) -> Result:
        """The entries are nearly all of the file, so only those that are read are checked."""
        return self.database.read(query, empty, partial(_is_sound, stretch=stretch))


def _serialised(db: sqlite3.Connection, stretch: Stretch) -> bytes:
    db.execute("ATTACH ':memory:' AS part")
    db.execute(f"PRAGMA part.user_version = {format_of(db)}")
    copy = "CREATE TABLE part.{0} AS SELECT * FROM {0} WHERE {1} ORDER BY rowid"
    db.execute(copy.format("entries", "rowid BETWEEN ? AND ?"), stretch.rowids(db))
    for table in ("alarms", "journal")[: format_of(db)]:
        db.execute(copy.format(table, "1"))
    return db.serialize(name="part")


def read_snapshot(snapshot: bytes) -> Past:
    if not snapshot:
        return Past([], [])
    with closing(sqlite3.connect(":memory:")) as db:
        db.deserialize(snapshot)
        columns = Entry._fields if format_of(db) >= 4 else (*Entry._fields[:-2], "NULL", "NULL")
        rows = db.execute(f"SELECT {', '.join(columns)} FROM entries ORDER BY rowid")
        return Past(list(map(Entry._make, rows)), _records(db, "alarms"), _notes(db))


def lead_up(entries: list[Entry], alarm: dict[str, Any]) -> range:
    """Return the indices of the scores from the last settled one to the one that raised it."""
    raising = (
        index
        for index, entry in enumerate(entries)
        if entry.confidence == alarm["confidence"]
        and not entry.is_mark
        and 0 <= alarm["t"] - entry.t < RAISED_WITHIN
    )
    if (last := next(raising, None)) is None:
        return range(0)
    first = last
    while first and entries[first].confidence < SETTLED and not entries[first - 1].is_mark:
        first -= 1
    return range(first, last + 1)


def _create(db: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        db.execute(statement)
    for migrate in _MIGRATIONS:
        migrate(db)


def _add_journal(db: sqlite3.Connection) -> None:
    db.execute(
        "CREATE TABLE journal (id TEXT PRIMARY KEY, t REAL, json TEXT, checksum, event TEXT)"
    )


def _add_skew(db: sqlite3.Connection) -> None:
    for table in _TABLES:
        db.execute(f"ALTER TABLE {table} ADD COLUMN skew INTEGER NOT NULL DEFAULT 0")
    # Its one row is the `SteadyClock`.
    db.execute("CREATE TABLE reckoning (id TEXT PRIMARY KEY, t REAL, json TEXT, checksum)")


def _add_use(db: sqlite3.Connection) -> None:
    for column in ("pause INTEGER", "use REAL"):
        db.execute(f"ALTER TABLE entries ADD COLUMN {column}")


_MIGRATIONS = (_add_journal, _add_skew, _add_use)


def _notes(db: sqlite3.Connection) -> list[Note]:
    return _records(db, "journal") if format_of(db) >= 2 else []


def _records(db: sqlite3.Connection, table: str) -> list[dict[str, Any]]:
    order = "CAST(t + skew AS INTEGER), rowid" if format_of(db) >= 3 else "t"
    return [
        json.loads(text) for (text,) in db.execute(f"SELECT json FROM {table} ORDER BY {order}")
    ]


def _stored_clock(db: sqlite3.Connection, now: Moment) -> SteadyClock:
    for (text,) in db.execute("SELECT json FROM reckoning"):
        at, skew, leap_lasts = json.loads(text)
        return SteadyClock(Moment(*at), skew, leap_lasts)
    # It is new, or an earlier version wrote it. Whichever clock was wrong, no row is yet to come.
    for table in _TABLES:
        redate = f"UPDATE {table} SET skew = :now - CAST(t AS INTEGER) WHERE t > :now"
        db.execute(redate, {"now": int(now.t)})
    times = (db.execute(f"SELECT max(t) FROM {table}").fetchone()[0] for table in _TABLES)
    return SteadyClock(Moment(min(now.t, max(filter(None, times), default=now.t))))


def _store_clock(db: sqlite3.Connection, clock: SteadyClock) -> None:
    text = json.dumps(clock)
    db.execute("REPLACE INTO reckoning VALUES ('', ?, ?, ?)", (clock.at.t, text, _checksum(text)))


def _put(db: sqlite3.Connection, new: Past, now: Moment) -> int:
    """Return the present skew."""
    before = _stored_clock(db, now)
    after = before.advanced(now)
    _store_clock(db, after)

    def skew(t: float) -> int:
        # After a jump it is not known which clock stamped a row, only that the row is new.
        return after.skew if after.skew == before.skew else after.skew + int(now.t) - int(t)

    entries = ((*entry, skew(entry.t)) for entry in new.entries)
    columns = ", ".join((*Entry._fields, "skew"))
    db.executemany(f"INSERT INTO entries ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", entries)
    alarms = ((*_row(one), skew(one["t"])) for one in new.alarms)
    db.executemany(f"INSERT INTO alarms VALUES (?, ?, ?, ?, ?) {_AMEND}", alarms)
    notes = ((*_row(one), one["event"], skew(one["t"])) for one in new.journal)
    db.executemany(f"INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?) {_AMEND}", notes)
    _drop_floods(db, new.journal)
    return after.skew


def _drop_floods(db: sqlite3.Connection, notes: Sequence[Note]) -> None:
    kept = "SELECT rowid FROM journal WHERE event = :event ORDER BY rowid DESC LIMIT :most"
    for event in {one["event"] for one in notes}:
        flood = f"DELETE FROM journal WHERE event = :event AND rowid NOT IN ({kept})"
        db.execute(flood, {"event": event, "most": MOST_OF_AN_EVENT})


def _row(record: dict[str, Any]) -> tuple[object, ...]:
    return record["id"], record["t"], (text := json.dumps(record)), _checksum(text)


def _prune(db: sqlite3.Connection, table: str, most: int, keep_from: float) -> None:
    after_last = f"(SELECT max(rowid) + 1 FROM {table})"
    first_young = f"(SELECT rowid FROM {table} WHERE t + skew >= ? ORDER BY rowid LIMIT 1)"
    first_kept = f"max({after_last} - ?, ifnull({first_young}, {after_last}))"
    db.execute(f"DELETE FROM {table} WHERE rowid < {first_kept}", (most, keep_from))


def _checksum(text: object) -> int:
    return zlib.crc32(ascii(text).encode())


def _is_sound(db: sqlite3.Connection, stretch: Stretch = ALL_ENTRIES) -> bool:
    # The first formats each added one.
    tables = ("alarms", "journal", "reckoning")[: format_of(db)]
    # Any other table shows that the format's number is damaged.
    found = {name for (name,) in db.execute("SELECT tbl_name FROM sqlite_master")}
    if found != {"upkeep", "entries", *tables}:
        return False
    rows = (
        row for name in tables for row in db.execute(f"SELECT id, t, json, checksum FROM {name}")
    )
    are_intact = all(checksum == _checksum(text) for _, _, text, checksum in rows)
    impossible = _IMPOSSIBLE_ENTRY.format(_POSSIBLE_USE if format_of(db) >= 4 else "1")
    return are_intact and db.execute(impossible, stretch.rowids(db)).fetchone() is None
