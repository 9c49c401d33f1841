"""The SQLite file that holds the models, and the few facts that must outlive a restart."""

import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import GuardError
from .database import Database, Layout, Query

# It goes up whenever an older version would misread a model, a fact or the profile.
FORMAT = 2

_TABLES = {
    "guard": "secret BLOB NOT NULL, generation INTEGER NOT NULL",
    "facts": "name TEXT PRIMARY KEY, json TEXT NOT NULL",
    "models": "name TEXT PRIMARY KEY, deflated BLOB NOT NULL",
}
_LOSS = "It had no good copy. Check with `guardctl status` that the models and the PIN are there."
_DELETED = (
    "guard.db was deleted, with its copy, so the models and the PIN are gone. "
    "If you did not do that, somebody else has been here. To set a PIN: guardctl pin set"
)


@dataclass(frozen=True)
class Contents:
    secret: bytes = field(default_factory=lambda: os.urandom(32), repr=False)
    # Counts writes of models, so that two writers notice each other.
    generation: int = 0
    models: Mapping[str, bytes] = field(default_factory=dict, repr=False)


class Store:
    """Every method is one transaction. Where there is no store, reading creates none."""

    def __init__(self, path: Path, warn: Callable[[str], None] | None = None) -> None:
        self.path = path
        self.database = Database(path, Layout(FORMAT, self._create, _is_sealed, _LOSS), warn)
        # So that a running guard keeps its PIN and profile even if both files are lost.
        self._known_facts: dict[str, str] = {}

    def read(self) -> Contents:
        def query(db: sqlite3.Connection) -> Contents:
            secret, generation = db.execute("SELECT * FROM guard").fetchone()
            rows = db.execute("SELECT * FROM models")
            return Contents(secret, generation, {name: zlib.decompress(z) for name, z in rows})

        return self.database.read(query, Contents())

    def generation(self) -> int:
        return self.database.read(_generation, 0)

    def facts(self) -> dict[str, Any]:
        stored: dict[str, str] = self.database.read(_facts, {})
        self._known_facts |= stored
        return {name: json.loads(value) for name, value in stored.items()}

    def write_facts(self, facts: Mapping[str, object]) -> None:
        rows = {name: json.dumps(value) for name, value in facts.items()}
        self.database.write(lambda db: _put_facts(db, rows))
        self._known_facts |= rows

    def replace_models(self, contents: Contents, shrinks: bool = False) -> bool:
        """Like `write_models`, but the models that `contents` lacks are deleted."""
        write = self.database.shrink if shrinks else self.database.write
        return write(_putting(contents.models, contents, keeps_others=False))

    def write_models(
        self, models: Mapping[str, bytes], basis: Contents, keeps_others: bool = True
    ) -> bool:
        """Replace these models, unless any were written since `basis` was read."""
        return self.database.write(_putting(models, basis, keeps_others))

    def note_if_deleted(self) -> None:
        """For a caller who knows that there was a store. A new one then tells of the loss."""
        with suppress(GuardError, OSError):  # On a bad disk, the first save reports that.
            if not self.database.exists():
                self.database.put_notice(_DELETED)

    def set_aside(self, names: Collection[str]) -> None:
        """Delete models that are as they were written and yet do not load, keeping the file."""

        def change(db: sqlite3.Connection) -> None:
            db.executemany("DELETE FROM models WHERE name = ?", [(name,) for name in names])
            _seal(db)

        which = " and ".join(sorted(names))
        self.database.keep_aside(
            f"The {which} model would not load, and is being learnt again. The old one is in {{}}."
        )
        self.database.write(change)

    def _create(self, db: sqlite3.Connection) -> None:
        for table, columns in _TABLES.items():
            db.execute(f"CREATE TABLE {table} ({columns})")
        db.execute("CREATE TABLE seal AS SELECT 0 AS checksum")
        db.execute("INSERT INTO guard VALUES (?, 0)", (Contents().secret,))
        _put_facts(db, self._known_facts)


def _putting(models: Mapping[str, bytes], basis: Contents, keeps_others: bool) -> Query[bool]:
    rows = [(name, zlib.compress(packed, 1)) for name, packed in models.items()]

    def change(db: sqlite3.Connection) -> bool:
        if _generation(db) != basis.generation:
            return False
        # The secret is settled by the first models that depend on it.
        db.execute("UPDATE guard SET generation = generation + 1, secret = ?", (basis.secret,))
        if not keeps_others:
            db.execute("DELETE FROM models")
        db.executemany("REPLACE INTO models VALUES (?, ?)", rows)
        _seal(db)
        return True

    return change


def _generation(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT generation FROM guard").fetchone()[0])


def _facts(db: sqlite3.Connection) -> dict[str, str]:
    return dict(db.execute("SELECT * FROM facts"))


def _put_facts(db: sqlite3.Connection, rows: Mapping[str, str]) -> None:
    db.executemany("REPLACE INTO facts VALUES (?, ?)", rows.items())
    _seal(db)


def _seal(db: sqlite3.Connection) -> None:
    db.execute("UPDATE seal SET checksum = ?", (_checksum(db),))


def _is_sealed(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT checksum FROM seal").fetchall() == [(_checksum(db),)]


def _checksum(db: sqlite3.Connection) -> int:
    """SQLite checks its own structure, but not the values in it."""
    checksum = 0
    for table in _TABLES:
        rows = db.execute(f"SELECT * FROM {table} ORDER BY 1")
        for row in ([column[0] for column in rows.description], *rows):
            for value in row:
                data = value if isinstance(value, bytes) else ascii(value).encode()
                checksum = zlib.crc32(data, checksum)
    return checksum
