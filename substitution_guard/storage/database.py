"""A SQLite file with a copy beside it, so that damage to either loses nothing.

Each change is made to the copy and then to the file. So a crash can leave the copy one change
ahead, but never with a PIN or a model that the owner has got rid of.
"""

import fcntl
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ..errors import GuardError
from .paths import make_private

Result = TypeVar("Result")
Query = Callable[[sqlite3.Connection], Result]

BUSY_FOR = 10.0
NOTICE_LASTS = 7 * 86_400.0

# The two files hold the same while their stamps are equal.
_UPKEEP = "CREATE TABLE upkeep AS SELECT '' AS stamp, NULL AS notice, 0.0 AS noticed_at"
# These are the fault of the machine, and say nothing of what the file holds.
_NOT_DAMAGE = ("BUSY", "LOCKED", "FULL", "READONLY", "CANTOPEN", "IOERR", "PERM", "NOMEM")
_BAD_SECTOR = ("SQLITE_IOERR_READ", "SQLITE_IOERR_CORRUPTFS")


class Damaged(GuardError):
    """A file does not hold what was written to it."""


class DiskFault(GuardError):
    """A file cannot be read or written just now."""


@dataclass(frozen=True)
class Layout:
    format: int
    create: Query[None]
    is_sound: Query[bool]
    # What the owner is told when the copy is no good either.
    loss: str
    # Each brings a file from one format to the next, starting with the first.
    migrations: tuple[Query[None], ...] = ()


class Database:
    def __init__(self, path: Path, layout: Layout, warn: Callable[[str], None] | None) -> None:
        self.path, self.copy = path, path.with_suffix(".copy.db")
        self._layout, self._warn = layout, warn
        # What the owner should know of the latest damage, as of the last read or write.
        self.notice: str | None = None
        # Whether the last read gave `empty` only because neither file could be read.
        self.is_unreadable = False

    def exists(self) -> bool:
        """Raises `OSError` if that cannot be told, which `Path.exists` may take for a no."""
        for path in (self.path, self.copy):
            with suppress(FileNotFoundError, NotADirectoryError):
                return bool(path.stat())
        return False

    def read(self, query: Query[Result], empty: Result) -> Result:
        """It writes nothing but a repair, and on a disk that refuses one it reads the copy."""
        self.is_unreadable = False
        if not self.exists():
            return empty
        with self._lock():
            try:
                self._mend()
                with self._opened(self.path) as db:
                    return query(db)
            except (DiskFault, OSError) as fault:
                return self._read_copy(query, empty, fault)

    def write(self, change: Query[Result], checks: bool = True) -> Result:
        """`change` is run on each file. Without `checks`, only damage that it meets is noticed."""
        make_private(self.path.parent)
        with self._lock():
            if not self.exists():
                self._replace(self.path, None)
            if not checks:
                with suppress(Damaged):
                    if self._stamp(self.path) == self._stamp(self.copy):
                        return self._change_both(change)
            self._mend()
            self._mend_copy()
            return self._change_both(change)

    def shrink(self, change: Query[Result]) -> Result:
        """Like `write`, for a change that deletes: a full disk does not refuse it."""
        with suppress(DiskFault, OSError):
            return self.write(change)
        with self._lock():
            source, spare = self.path, self.copy
            if not self._is_sound(source):
                source, spare = spare, source
                if not self._is_sound(source):
                    raise DiskFault(f"{self.path} cannot be written, and has no good copy")
            result, content = self._changed_in_memory(source, change)
            # One of the two makes room, while the other stays whole.
            spare.unlink(missing_ok=True)
            for path in (source, spare):
                with _draft(None, path) as draft:
                    draft.write_bytes(content)
                    _journal(path).unlink(missing_ok=True)
            return result

    def keep_aside(self, notice: str) -> None:
        """Keep the file as it is now, under the name that `notice` is told at its `{}`."""
        with self._lock():
            aside = _aside(self.path)
            with _draft(self.path, aside):
                pass
            self._note(self.path, notice.format(aside))

    def erase_aside(self) -> None:
        for path in self.path.parent.glob(f"{self.path.stem}.*damaged-*"):
            path.unlink()

    def erase(self) -> None:
        with self._lock():
            for path in (self.copy, self.path):
                for part in (path, _journal(path), _drafted(path)):
                    part.unlink(missing_ok=True)
            self.erase_aside()
            self.notice = None

    def _change_both(self, change: Query[Result]) -> Result:
        stamp = os.urandom(8).hex()
        for path in (self.copy, self.path):
            with self._opened(path) as db:
                self._migrate(db)
                result = change(db)
                if db.total_changes:
                    db.execute("UPDATE upkeep SET stamp = ?", (stamp,))
        return result

    def _changed_in_memory(self, path: Path, change: Query[Result]) -> tuple[Result, bytes]:
        with (
            self._opened(path) as stored,
            closing(sqlite3.connect(":memory:", isolation_level=None)) as db,
        ):
            db.deserialize(stored.serialize())
            self._migrate(db)
            result = change(db)
            db.execute("PRAGMA temp_store = MEMORY")
            db.execute("VACUUM")
            return result, db.serialize()

    def _migrate(self, db: sqlite3.Connection) -> None:
        """Only a write does it, so that a disk which refuses one can still be read."""
        (found,) = db.execute("PRAGMA user_version").fetchone()
        for step in self._layout.migrations[found - 1 :]:
            step(db)
        if found < self._layout.format:
            db.execute(f"PRAGMA user_version = {self._layout.format}")

    def _mend(self) -> None:
        if self._is_sound(self.path):
            return
        has_copy = self._is_sound(self.copy)
        aside = _aside(self.path)
        what = f"was damaged, and is kept as {aside}" if self.path.exists() else "was missing"
        remedy = "Its last good copy is in use." if has_copy else self._layout.loss
        notice = f"{self.path.name} {what}. {remedy}"
        self._replace(self.path, self.copy if has_copy else None, aside, notice)
        if not has_copy:
            self._replace(self.copy, self.path, _aside(self.copy))

    def _mend_copy(self) -> None:
        if self._is_sound(self.copy):
            if self._stamp(self.copy) != self._stamp(self.path):
                self._replace(self.copy, self.path)
            return
        aside = _aside(self.copy)
        if self.copy.exists():
            notice = f"{self.copy.name} was damaged, and is kept as {aside}. Nothing was lost."
            self._note(self.path, notice)
        self._replace(self.copy, self.path, aside)

    def _read_copy(self, query: Query[Result], empty: Result, fault: Exception) -> Result:
        unmended = f"{self.path.name} is damaged or unreadable, and cannot be mended ({fault})."
        if self._is_sound(self.copy):
            self._tell(f"{unmended} Its last good copy is in use.")
            with self._opened(self.copy) as db:
                return query(db)
        if self._is_sound(self.path):
            raise fault
        self._tell(f"{unmended} {self._layout.loss}")
        self.is_unreadable = True
        return empty

    def _replace(
        self, path: Path, source: Path | None, aside: Path | None = None, notice: str | None = None
    ) -> None:
        """Put a whole file at `path` in one step, so that an empty one is always damage."""
        with _draft(source, path) as draft:
            if source is None:
                with _transaction(draft) as db:
                    db.execute(_UPKEEP)
                    db.execute(f"PRAGMA user_version = {self._layout.format}")
                    self._layout.create(db)
            if notice is not None:
                self._note(draft, notice)
            if aside is not None:
                for old, new in ((_journal(path), _journal(aside)), (path, aside)):
                    with suppress(FileNotFoundError):
                        old.rename(new)
            _journal(path).unlink(missing_ok=True)  # SQLite would apply it to the new file.

    def _note(self, path: Path, notice: str) -> None:
        with self._opened(path) as db:
            values = (os.urandom(8).hex(), notice, time.time())
            db.execute("UPDATE upkeep SET stamp = ?, notice = ?, noticed_at = ?", values)
        self._tell(notice)

    def _tell(self, notice: str) -> None:
        if notice != self.notice and self._warn is not None:
            self._warn(notice)
        self.notice = notice

    def _stamp(self, path: Path) -> object:
        with self._opened(path) as db:
            return db.execute("SELECT stamp FROM upkeep").fetchone()

    def _is_sound(self, path: Path) -> bool:
        try:
            with self._opened(path) as db:
                if db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                    return False
                [(_, notice, at)] = db.execute("SELECT stamp, notice, noticed_at FROM upkeep")
                is_recent = notice is not None and abs(time.time() - at) < NOTICE_LASTS
                if not (self._layout.is_sound(db) and _is_writable_format(path)):
                    return False
        except (Damaged, TypeError, ValueError):  # A flipped bit can change a value's type.
            return False
        if path == self.path:
            self.notice = str(notice) if is_recent else None
        return True

    @contextmanager
    def _opened(self, path: Path) -> Iterator[sqlite3.Connection]:
        if not path.exists():
            raise Damaged(f"{path} is missing")
        with _transaction(path) as db:
            (found,) = db.execute("PRAGMA user_version").fetchone()
            if found > self._layout.format:
                raise GuardError(
                    f"{path} has format {found}, from a newer version; "
                    f"this one reads format {self._layout.format}"
                )
            if found < 1:
                raise Damaged(f"{path} is empty")
            yield db

    @contextmanager
    def _lock(self) -> Iterator[None]:
        """SQLite's own locks cover neither two files nor a rename."""
        with ExitStack() as held:
            try:
                lock = os.open(self.path.with_suffix(".lock"), os.O_RDONLY | os.O_CREAT, 0o600)
            except OSError:  # Where no file can be made, there is no writer to wait for.
                pass
            else:
                held.callback(os.close, lock)
                deadline = time.monotonic() + BUSY_FOR
                while not _try_lock(lock):
                    if time.monotonic() > deadline:
                        raise DiskFault(f"{self.path} is in use by another process")
                    time.sleep(0.01)
            yield


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def _transaction(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.execute("PRAGMA secure_delete = ON")
            # The system caches the file anyway, and the daemon's memory is dear.
            db.execute("PRAGMA cache_size = 64")
            db.execute("BEGIN")
            yield db
            db.execute("COMMIT")
    except (sqlite3.Error, UnicodeDecodeError) as error:
        name = getattr(error, "sqlite_errorname", "")
        is_disk = name.removeprefix("SQLITE_").startswith(_NOT_DAMAGE) and name not in _BAD_SECTOR
        raise (DiskFault if is_disk else Damaged)(f"{path}: {error}") from None


@contextmanager
def _draft(source: Path | None, target: Path) -> Iterator[Path]:
    """Yield a copy of `source`, or an empty file, which then takes the place of `target`."""
    draft = _drafted(target)
    try:
        for left in (draft, _journal(draft)):
            left.unlink(missing_ok=True)
        draft.touch(0o600)
        if source is not None:
            shutil.copyfile(source, draft)
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.rename(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _is_writable_format(path: Path) -> bool:
    """Damage to this byte of the header passes SQLite's check, and bars every write."""
    with path.open("rb") as file:
        return file.read(19)[18] <= 2


def _aside(path: Path) -> Path:
    when = time.strftime("%Y%m%d-%H%M%S")
    return path.with_name(f"{path.name}.damaged-{when}-{os.urandom(2).hex()}")


def _journal(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def _drafted(path: Path) -> Path:
    return path.with_name(f"{path.name}.new")
