import errno
import os
import stat
from pathlib import Path

import pytest

from substitution_guard.storage.atomic import write_atomically
from substitution_guard.storage.history import History
from substitution_guard.storage.snapshots import Snapshots
from substitution_guard.storage.store import Contents, Store

from ..rigs.disk import files_in


def test_the_content_is_synced_before_it_is_in_place_and_the_folder_after(tmp_path, monkeypatch):
    def sync(descriptor):
        synced.append((stat.S_ISDIR(os.fstat(descriptor).st_mode), path.read_bytes()))

    (path := tmp_path / ("long" * 63)).write_bytes(b"old")
    synced = []
    monkeypatch.setattr(os, "fsync", sync)
    write_atomically(path, b"new", 0o640)
    assert synced == [(False, b"old"), (True, b"new")]
    assert (list(tmp_path.iterdir()), stat.S_IMODE(path.stat().st_mode)) == ([path], 0o640)


def test_a_write_that_fails_changes_nothing(tmp_path, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, "full")

    (tmp_path / "file").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", refuse)
    with pytest.raises(OSError, match="full"):
        write_atomically(tmp_path / "file", b"new", old_as=tmp_path / "kept")
    assert files_in(tmp_path) == {"file": b"old"}


def test_erasing_takes_the_drafts_that_a_kill_left(tmp_path, monkeypatch):
    store, history = Store(tmp_path / "guard.db"), History(tmp_path / "history.db")
    store.replace_models(Contents(models={"apps": b"apps"}))
    with monkeypatch.context() as killed:
        killed.setattr(Path, "replace", lambda *_: None)
        killed.setattr(Path, "unlink", lambda *_, **__: None)
        Snapshots(store).take_if_due()
        write_atomically(history.path, b"alarms")
    assert (len(list(tmp_path.glob("*.new"))), Snapshots(store).times()) == (2, [])
    Snapshots(store).erase()
    history.erase()
    assert not list(tmp_path.glob("*.new"))
