"""Damaged files, against the real store and history."""

import asyncio
import errno
import fcntl
import os
import random
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from queue import Queue
from threading import Event

import pytest

from substitution_guard.daemon.model_sync import ModelSync
from substitution_guard.errors import GuardError
from substitution_guard.storage import database
from substitution_guard.storage import history as history_module
from substitution_guard.storage.checkpoint import Checkpoint
from substitution_guard.storage.history import NO_ENTRIES, Entry, History, Stretch, read_snapshot
from substitution_guard.storage.moments import Moment
from substitution_guard.storage.packing import pack, stored_owner
from substitution_guard.storage.pin import hash_pin
from substitution_guard.storage.pin_gate import PinGate
from substitution_guard.storage.store import Contents, Store

from ..generated.person import store_whole_owner, whole_contents
from ..rigs.disk import DAMAGE, files_in, flip, overwrite, run_sql, set_aside

FACTS = {"pin": "a hash", "profile": {"source": "strict"}}
MODELS = {"typing": random.Random(0).randbytes(9000), "apps": b"apps"}
ENTRIES = [Entry(1000 + n, "typing", 0.9, 0.7, 1.0, True) for n in range(500)]
ALARM = {"id": "abc123", "t": 1200.0, "reason": "typing"}


def flip_inside(marker):
    return lambda path: flip(path, path.read_bytes().index(marker) + 2)


STORE_DAMAGE = DAMAGE | {
    "a bit of a model": flip_inside(MODELS["typing"][5000:5008]),
    "a bit of the PIN": flip_inside(b"a hash"),
    "a fact that is not JSON": lambda path: run_sql(path, "UPDATE facts SET json = '{'"),
    "a fact of another shape": lambda path: run_sql(path, "UPDATE facts SET json = '3'"),
    "a row lost": lambda path: run_sql(path, "DELETE FROM facts WHERE name = 'pin'"),
    "a table lost": lambda path: run_sql(path, "DROP TABLE models"),
}
HISTORY_DAMAGE = DAMAGE | {
    "a bit of an alarm": flip_inside(b'"reason"'),
    "an impossible score": lambda path: run_sql(path, "UPDATE entries SET u = 'x' WHERE t = 1300"),
}


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "guard.db")
    store.write_facts(FACTS)
    store.replace_models(Contents(models=MODELS))
    return store


@pytest.fixture
def history(tmp_path):
    history = History(tmp_path / "history.db")
    history.write(ENTRIES[:100], [ALARM], keep_from=0)
    history.write(ENTRIES[100:], [], keep_from=0)
    return history


@pytest.mark.parametrize("damage", STORE_DAMAGE)
@pytest.mark.parametrize("first", ["read", "write"])
def test_a_damaged_store_is_set_aside_and_its_copy_used(store, damage, first):
    good = store.read()
    STORE_DAMAGE[damage](store.path)
    damaged, told = store.path.read_bytes(), []
    later = Store(store.path, told.append)
    if first == "write":
        later.write_facts({"pin": FACTS["pin"]})
    assert (later.read(), later.facts()) == (good, FACTS)
    (aside,) = set_aside(store.path.parent)
    assert aside.read_bytes() == damaged
    assert told == [f"guard.db was damaged, and is kept as {aside}. Its last good copy is in use."]


def test_no_flipped_bit_changes_what_is_read_or_bars_a_write(store):
    good, whole = store.read(), store.path.read_bytes()
    in_use = [offset for offset, byte in enumerate(whole) if byte and offset >= 100]
    chance = random.Random(0)
    for offset in [*range(16, 32), *range(44, 64), *chance.sample(in_use, 60)]:
        store.path.write_bytes(whole)
        flip(store.path, offset, chance.randrange(8))
        later = Store(store.path)
        assert (later.read(), later.facts()) == (good, FACTS), offset
        later.write_facts(FACTS)


@pytest.mark.parametrize("bit", [0, 1, 2, 8, 31])
@pytest.mark.parametrize("which", ["path", "copy"])
def test_a_flipped_bit_in_the_format_is_damage_like_any_other(store, history, which, bit):
    history.note("pause")
    good, past = store.read(), read_snapshot(history.snapshot())
    for one in (store, history):
        flip(getattr(one.database, which), 63 - bit // 8, bit % 8)
    assert (store.read(), read_snapshot(history.snapshot())) == (good, past)
    store.write_facts({"pin": "another"})
    history.write([last := Entry(2000, "locked", 0.1)], [], keep_from=0)
    assert store.facts()["pin"] == "another"
    assert read_snapshot(history.snapshot()).entries == [*ENTRIES, last]
    assert len(set_aside(store.path.parent)) == 2


@pytest.mark.parametrize("copy", ["newer too", "missing", "overwritten", "left as it was"])
def test_a_format_that_a_newer_version_wrote_is_never_taken_for_damage(store, copy):
    newer = "PRAGMA user_version = 3"  # One bit from this version's.
    run_sql(store.path, newer)
    if copy == "newer too":
        run_sql(store.database.copy, newer)
    elif copy == "missing":
        store.database.copy.unlink()
    elif copy == "overwritten":
        overwrite(store.database.copy)
    before = files_in(store.path.parent)
    with pytest.raises(GuardError, match="format 3, from a newer version"):
        store.read()
    assert files_in(store.path.parent) == before


def test_a_change_that_reached_only_the_copy_is_dropped_from_it(store):
    before = store.path.read_bytes()
    store.write_facts({"pin": "cut off by a crash"})
    store.path.write_bytes(before)
    store.write_facts({"later": 1})
    assert (store.database.notice, set_aside(store.path.parent)) == (None, [])
    overwrite(store.path)
    assert store.facts() == FACTS | {"later": 1}


def test_a_store_that_has_gone_missing_comes_back(store):
    store.path.unlink()
    assert Store(store.path).facts() == FACTS


def test_damage_twice_keeps_both_files(store):
    for damage in ("overwritten", "emptied"):
        DAMAGE[damage](store.path)
        assert store.facts() == FACTS
    assert len(set_aside(store.path.parent)) == 2


@pytest.mark.parametrize("damage", ["a bit of the PIN", "overwritten"])
def test_a_damaged_copy_is_replaced_before_it_is_needed(store, damage):
    STORE_DAMAGE[damage](store.database.copy)
    store.write_facts({"pin": "another"})
    assert "guard.copy.db was damaged" in store.database.notice
    overwrite(store.path)
    assert Store(store.path).facts()["pin"] == "another"
    assert len(set_aside(store.path.parent)) == 2


def test_what_is_forgotten_or_changed_is_gone_from_the_copy_too(store):
    store.replace_models(replace(store.read(), models={"apps": b"apps"}))
    store.write_facts({"pin": "another"})
    for name, content in files_in(store.path.parent).items():
        assert b"a hash" not in content, name
        assert MODELS["typing"][5000:5008] not in content, name
    overwrite(store.path)
    later = Store(store.path)
    assert (later.read().models, later.facts()["pin"]) == ({"apps": b"apps"}, "another")


def test_with_both_files_lost_it_starts_afresh_says_so_and_a_stop_locks(store):
    for path in (store.path, store.database.copy):
        overwrite(path)
    later = Store(store.path)
    assert Checkpoint.read(later, now := Moment.now()).stop_must_lock(now)
    assert later.read().models == {}
    assert "no good copy" in later.database.notice
    assert len(set_aside(store.path.parent)) == 2


@pytest.mark.slow
def test_a_running_guard_puts_back_all_it_knows_when_both_files_are_lost(tmp_path):
    store_whole_owner(tmp_path / "guard.db").write_facts(FACTS)
    store = Store(tmp_path / "guard.db")
    models, _ = ModelSync(store), store.facts()
    for path in (store.path, store.database.copy):
        overwrite(path)
    assert not asyncio.run(models.sync({"typing"}))
    later = Store(store.path)
    assert later.facts() == FACTS
    assert later.read().secret == whole_contents().secret
    assert [group.progress for group in stored_owner(later.read()).groups.values()] == [1] * 6


def test_a_model_that_will_not_load_is_set_aside_and_the_others_go_on(tmp_path):
    store = Store(tmp_path / "guard.db")
    models = {**whole_contents().models, "apps": pack({})[:-1]}
    store.replace_models(replace(whole_contents(), models=models))
    sync = ModelSync(store)
    assert [name for name, group in sync.owner.groups.items() if group.progress < 1] == ["apps"]
    asyncio.run(sync.sync({"apps"}))
    (aside,) = set_aside(tmp_path)
    [(kept,)] = run_sql(aside, "SELECT deflated FROM models WHERE name = 'apps'")
    assert zlib.decompress(kept) == models["apps"]
    assert "apps model would not load" in store.database.notice
    assert stored_owner(store.read()).groups["typing"].progress == 1


@pytest.mark.slow
def test_writers_at_once_lose_nothing(store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: Store(store.path).write_facts({str(n): n}), range(12)))
    overwrite(store.path)
    assert store.facts() == FACTS | {str(n): n for n in range(12)}


@pytest.mark.parametrize("damage", HISTORY_DAMAGE)
def test_a_damaged_history_is_set_aside_and_its_copy_used(history, damage):
    HISTORY_DAMAGE[damage](history.path)
    damaged = history.path.read_bytes()
    later = History(history.path)
    assert later.last_alarm() == ALARM
    assert read_snapshot(later.snapshot()).entries == ENTRIES
    assert [path.read_bytes() for path in set_aside(history.path.parent)] == [damaged]
    assert "last good copy" in later.database.notice


@pytest.mark.parametrize(
    ("stretch", "entries"),
    [
        (NO_ENTRIES, []),
        (Stretch(3), ENTRIES[-3:]),
        (Stretch(3, until=1301.5), ENTRIES[299:302]),
        (Stretch(3, until=9999.0), ENTRIES[-3:]),
    ],
)
@pytest.mark.parametrize("damage", HISTORY_DAMAGE)
def test_no_damage_shows_in_a_part_of_the_history(history, damage, stretch, entries):
    HISTORY_DAMAGE[damage](history.path)
    past = read_snapshot(History(history.path).snapshot(stretch))
    assert (past.entries, past.alarms) == (entries, [ALARM])


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_history_damaged_between_writes_takes_each_entry_once(history, damage):
    DAMAGE[damage](history.path)
    history.write([last := Entry(2000, "locked", 0.1)], [], keep_from=0)
    assert read_snapshot(history.snapshot()).entries == [*ENTRIES, last]


def test_damage_that_a_write_meets_halfway_doubles_no_entry(history):
    run_sql(history.path, "DROP TABLE alarms")
    history.write([last := Entry(2000, "locked", 0.1)], [], keep_from=0)
    assert read_snapshot(history.snapshot()).entries == [*ENTRIES, last]


def test_erasing_the_history_leaves_no_copy(history):
    overwrite(history.path)
    history.snapshot()
    history.erase()
    assert not any(files_in(history.path.parent).values())
    assert history.last_alarm() is None


def test_a_newer_history_is_refused_untouched(history):
    run_sql(history.path, f"PRAGMA user_version = {history_module.FORMAT + 1}")
    before = files_in(history.path.parent)
    for attempt in (history.snapshot, lambda: history.write(ENTRIES, [], 0)):
        with pytest.raises(GuardError, match="newer version"):
            attempt()
    assert files_in(history.path.parent) == before


def test_the_history_is_bounded_in_age_and_number(history, monkeypatch):
    history.write([], [], keep_from=1100)
    assert read_snapshot(history.snapshot()).entries == ENTRIES[100:]
    monkeypatch.setattr(history_module, "MOST_ENTRIES", 50)
    history.write([], [], keep_from=1300)
    overwrite(history.path)
    past = read_snapshot(history.snapshot())
    assert (past.entries, past.alarms) == (ENTRIES[-50:], [])


@pytest.mark.parametrize("fault", ["busy", "damaged on a full disk", "forbidden"])
def test_a_pin_that_cannot_be_read_is_not_taken_for_none(store, monkeypatch, fault):
    def refuse(*_, **__):
        raise OSError(errno.EACCES if fault == "forbidden" else errno.ENOSPC, "refused")

    store.write_facts({"pin": hash_pin("4711")})
    saved = {path: path.read_bytes() for path in (store.path, store.database.copy)}
    with monkeypatch.context() as patch, store.path.with_suffix(".lock").open() as lock:
        if fault == "busy":
            patch.setattr(database, "BUSY_FOR", 0)
            fcntl.flock(lock, fcntl.LOCK_EX)
        elif fault == "forbidden":
            patch.setattr(Path, "stat", refuse)
        else:
            patch.setattr(os, "fsync", refuse)
            for path in saved:
                path.write_bytes(b"rubbish" * 1000)
        gate = PinGate(Store(store.path))
        assert gate.is_set and not gate.check("4711")
        with pytest.raises(GuardError, match="cannot read whether a PIN is set"):
            gate.require(None)
    for path, content in saved.items():
        path.write_bytes(content)
    assert gate.check("4711")


def test_a_slow_disk_holds_up_no_pin_and_loses_no_count(store, monkeypatch):
    monkeypatch.setattr("substitution_guard.storage.pin_gate.COUNTED_WITHIN", 0.01)
    store.write_facts({"pin": hash_pin("4711")})
    gate, may_write, written = PinGate(store, lambda *_, **__: None), Event(), Queue()

    def write_slowly(facts):
        assert may_write.wait(10)
        written.put(facts["wrong_pins"][0])

    monkeypatch.setattr(store, "write_facts", write_slowly)
    assert (gate.check("0000"), gate.check("4711"), written.empty()) == (False, True, True)
    may_write.set()
    assert [written.get(timeout=10) for _ in range(3)] == [1, 2, 0]
