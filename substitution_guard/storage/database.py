"""A SQLite file with a copy beside it, so that damage to either loses nothing.

Each change is made in both, and committed to the copy first. So a crash can leave the copy one
change ahead, but never with a PIN or a model that the owner has got rid of. SQLite's own backup
would lag behind, or else rewrite the whole history at every save.
"""

import fcntl
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ..errors import GuardError
from .atomic import write_atomically
from .paths import make_private

Result = TypeVar("Result")
Query = Callable[[sqlite3.Connection], Result]

BUSY_FOR = 10.0
NOTICE_LASTS = 7 * 86_400.0
# The title under which a notice is shown.
DAMAGED = "One of the guard's files was damaged"

# The two files hold the same while their stamps are equal.
_UPKEEP = "CREATE TABLE upkeep AS SELECT '' AS stamp, NULL AS notice, 0.0 AS noticed_at"
# These are the fault of the machine, and say nothing of what the file holds.
_NOT_DAMAGE = ("BUSY", "LOCKED", "FULL", "READONLY", "CANTOPEN", "IOERR", "PERM", "NOMEM")
_BAD_SECTOR = ("SQLITE_IOERR_READ", "SQLITE_IOERR_CORRUPTFS")
# Places in a SQLite file's header: https://www.sqlite.org/fileformat.html
_WRITE_VERSION, _CHANGE_COUNTER, _USER_VERSION = 18, slice(24, 28), slice(60, 64)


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
    # Each brings a file from one format to the next, starting with the first. A last format that
    # changed no table needs none.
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

    def read(
        self, query: Query[Result], empty: Result, is_sound: Query[bool] | None = None
    ) -> Result:
        """It writes nothing but a repair, and on a disk that refuses one it reads the copy.

        A query for a part of a large file may bring a check of that part, in place of the layout's.
        """
        self.is_unreadable = False
        if not self.exists():
            return empty
        with self._lock():
            try:
                if not self._is_sound(self.path, is_sound):
                    self._mend()
                with self._opened(self.path) as db:
                    return query(db)
            except (DiskFault, OSError) as fault:
                return self._read_copy(query, empty, fault)

    def write(self, change: Query[Result], checks: bool = True) -> Result:
        """`change` is run on each file. Without `checks`, only damage that it meets is noticed."""
        make_private(self.path.parent)
        with self._lock():
            if not checks:
                with suppress(Damaged):
                    return self._change_both(change)
            self._mend()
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
                _replace(path, content)
            return result

    def keep_aside(self, notice: str) -> None:
        """Keep the file as it is now, under the name that `notice` is told at its `{}`."""
        with self._lock():
            write_atomically(aside := _aside(self.path), self.path.read_bytes())
        self.put_notice(notice.format(aside))

    def put_notice(self, notice: str) -> None:
        """Tell the owner, now and for a week."""
        self.write(_noting(notice))
        self._tell(notice)

    def erase_aside(self) -> None:
        """Erase the damaged files that were kept, and any draft that a kill has left."""
        for pattern in (f"{self.path.stem}.*damaged-*", f"*{self.path.stem}.*.new"):
            for path in self.path.parent.glob(pattern):
                path.unlink()

    def erase(self) -> None:
        with self._lock():
            for path in (self.copy, _journal(self.copy), self.path, _journal(self.path)):
                path.unlink(missing_ok=True)
            self.erase_aside()
            self.notice = None

    def _change_both(self, change: Query[Result]) -> Result:
        stamp = os.urandom(8).hex()
        with self._opened(self.path) as main, self._opened(self.copy) as copy:
            if _stamp(main) != _stamp(copy):
                raise Damaged(f"{self.copy} is out of step")
            for db in (copy, main):
                self._migrate(db)
                result = change(db)
                if db.total_changes:
                    db.execute("UPDATE upkeep SET stamp = ?", (stamp,))
        return result

    def _changed_in_memory(
        self, source: Path | None, change: Query[Result]
    ) -> tuple[Result, bytes]:
        """Return the result, and what a sound file, or else a new one, would then hold."""
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
            if source is None:
                db.execute(_UPKEEP)
                db.execute(f"PRAGMA user_version = {self._layout.format}")
                self._layout.create(db)
            else:
                db.deserialize(source.read_bytes())
                self._migrate(db)
            result = change(db)
            db.execute("PRAGMA temp_store = MEMORY")
            db.execute("VACUUM")
            return result, db.serialize()

    def _migrate(self, db: sqlite3.Connection) -> None:
        """Only a write does it, so that a disk which refuses one can still be read."""
        found = format_of(db)
        for step in self._layout.migrations[found - 1 :]:
            step(db)
        if found < self._layout.format:
            db.execute(f"PRAGMA user_version = {self._layout.format}")

    def _mend(self) -> None:
        """Leave both files sound and alike, and tell the owner of any damage."""
        both = (self.path, self.copy)
        sound = [path for path in both if self._is_sound(path)]
        asides = {path: _aside(path) for path in both if path not in sound and path.exists()}
        if len(sound) == 2:
            with self._opened(self.path) as main, self._opened(self.copy) as copy:
                if _stamp(main) == _stamp(copy):
                    return
        notice = self._describe(sound, asides)
        if notice or not sound:
            _, content = self._changed_in_memory(sound[0] if sound else None, _noting(notice))
            _replace(self.path, content, asides.get(self.path))
        if notice:
            self._tell(notice)
        _replace(self.copy, self.path.read_bytes(), asides.get(self.copy))

    def _describe(self, sound: list[Path], asides: dict[Path, Path]) -> str | None:
        """A first write is no news, and nor is a copy that is only missing or out of step."""
        kept = {path: f"was damaged, and is kept as {aside}" for path, aside in asides.items()}
        if self.path not in sound and self.exists():
            remedy = "Its last good copy is in use." if sound else self._layout.loss
            return f"{self.path.name} {kept.get(self.path, 'was missing')}. {remedy}"
        return f"{self.copy.name} {kept[self.copy]}. Nothing was lost." if kept else None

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

    def _tell(self, notice: str) -> None:
        if notice != self.notice and self._warn is not None:
            self._warn(notice)
        self.notice = notice

    def _is_sound(self, path: Path, is_sound: Query[bool] | None = None) -> bool:
        is_sound = is_sound or self._layout.is_sound
        try:
            with self._opened(path) as db:
                if not _is_well_formed(db):
                    return False
                [(_, notice, at)] = db.execute("SELECT stamp, notice, noticed_at FROM upkeep")
                is_recent = notice is not None and abs(time.time() - at) < NOTICE_LASTS
                # A damaged write version passes SQLite's check, and bars every write.
                if not is_sound(db) or _header(path)[_WRITE_VERSION] > 2:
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
            found = format_of(db)
            if found > self._layout.format and not self._is_format_damaged(path):
                raise GuardError(
                    f"{path} has format {found}, from a newer version; "
                    f"this one reads format {self._layout.format}"
                )
            if not 1 <= found <= self._layout.format:
                raise Damaged(f"{path} has no known format")
            yield db

    def _is_format_damaged(self, path: Path) -> bool:
        """Whether no write can have changed it: its twin has had as many, and is of a known one."""
        twin = self.copy if path == self.path else self.path
        header = _header(twin) if twin.exists() else b""
        is_known = 1 <= int.from_bytes(header[_USER_VERSION]) <= self._layout.format
        return is_known and header[_CHANGE_COUNTER] >= _header(path)[_CHANGE_COUNTER]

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
            db.execute("BEGIN")
            yield db
            db.execute("COMMIT")
    except (sqlite3.Error, UnicodeDecodeError) as error:
        name = getattr(error, "sqlite_errorname", "")
        is_disk = name.removeprefix("SQLITE_").startswith(_NOT_DAMAGE) and name not in _BAD_SECTOR
        raise (DiskFault if is_disk else Damaged)(f"{path}: {error}") from None


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _is_well_formed(db: sqlite3.Connection) -> bool:
    """The quick check takes a quarter of the time, and leaves out only the indices."""
    indexed = db.execute("SELECT DISTINCT tbl_name FROM sqlite_master WHERE type = 'index'")
    checks = ["quick_check(1)", *(f"integrity_check('{table}')" for (table,) in indexed)]
    return all(db.execute(f"PRAGMA {check}").fetchone() == ("ok",) for check in checks)


def _stamp(db: sqlite3.Connection) -> object:
    return db.execute("SELECT stamp FROM upkeep").fetchone()


def _noting(notice: str | None) -> Query[object]:
    values = (os.urandom(8).hex(), notice, time.time())
    return lambda db: db.execute("UPDATE upkeep SET stamp = ?, notice = ?, noticed_at = ?", values)


def _replace(path: Path, content: bytes, aside: Path | None = None) -> None:
    """In one step, so that an empty file is always damage."""
    _journal(path).unlink(missing_ok=True)  # SQLite would apply it to the new file.
    write_atomically(path, content, old_as=aside)


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(100)


def _aside(path: Path) -> Path:
    when = time.strftime("%Y%m%d-%H%M%S")
    return path.with_name(f"{path.name}.damaged-{when}-{os.urandom(2).hex()}")


def _journal(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")
