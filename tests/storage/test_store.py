import io
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from substitution_guard.errors import BadInput, GuardError
from substitution_guard.storage.packing import stored_owner
from substitution_guard.storage.pin import hash_pin, pin_matches
from substitution_guard.storage.store import FORMAT, Contents, Store

from ..rigs.disk import files_in


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "state" / "guard.db")


def test_reading_creates_nothing(store):
    assert store.read().models == {}
    assert not store.path.parent.exists()


def test_models_the_pin_and_the_secret_are_kept(store):
    first = store.read()
    store.write_facts({"pin": "hash"})
    assert store.write_models({"a": b"1", "b": b"2"}, first)
    assert store.replace_models(Contents(first.secret, 1, {"b": b"3"}))
    assert store.read() == Contents(first.secret, 2, {"b": b"3"})
    assert store.facts() == {"pin": "hash"}


def test_a_writer_that_has_missed_a_write_is_refused(store):
    stale = store.read()
    assert store.write_models({"a": b"new"}, store.read())
    assert not store.write_models({"a": b"old"}, stale)
    assert store.read().models == {"a": b"new"}


def test_a_newer_format_is_refused_untouched(store):
    store.write_facts({"pin": "hash"})
    with closing(sqlite3.connect(store.path)) as db:
        db.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = files_in(store.path.parent)
    for attempt in (store.read, store.facts, lambda: store.write_facts({})):
        with pytest.raises(GuardError, match="newer version"):
            attempt()
    assert files_in(store.path.parent) == before


def test_a_pickle_in_a_model_is_never_loaded():
    buffer = io.BytesIO()
    np.savez(buffer, devices=np.array([{}], dtype=object))
    with pytest.raises(GuardError, match="not an array of numbers or text"):
        stored_owner(Contents(models={"typing": buffer.getvalue()}))


def test_a_pin_is_salted_and_matches_only_itself():
    stored = hash_pin("caf\u00e9 42")
    assert stored.startswith("scrypt$")
    assert stored != hash_pin("caf\u00e9 42")
    assert pin_matches("cafe\u0301 42", stored)
    assert not pin_matches("cafe 42", stored)
    with pytest.raises(BadInput, match="4 to 128"):
        hash_pin("123")
