"""What any released version stored opens, whole. Those files are never remade."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

from substitution_guard.profile.files import profile_from_dump
from substitution_guard.storage import history as history_module
from substitution_guard.storage.history import History, read_snapshot
from substitution_guard.storage.packing import stored_owner, unpack
from substitution_guard.storage.store import FORMAT, Store

from ..generated.typing import OWNER, STRANGER
from ..rigs.disk import run_sql, set_aside
from ..rigs.guard import PIN
from ..stored.make import SAMPLES
from ..support import write_trace

GROUPS = {"format-1": {"typing", "pointer", "apps", "mobility"}}
GROUPS["format-2"] = GROUPS["format-1"] | {"touch", "gait"}
GROUPS["format-3"] = GROUPS["format-2"]
GROUPS["format-4"] = GROUPS["format-3"] | {"people"}


@pytest.fixture(params=SAMPLES, ids=lambda path: path.name)
def stored(request):
    return request.param


@pytest.fixture
def restored(guard, stored):
    guard.paths.state.mkdir(parents=True)
    for path in stored.glob("*.db"):
        shutil.copy(path, guard.paths.state)
    return guard


def check_it_knows_the_owner(guard):
    traces = [
        write_trace(guard.processes.folder / name, typist.events(300, sitting=2))
        for name, typist in (("owner", OWNER), ("stranger", STRANGER))
    ]
    owner, stranger = (line["score"] for line in guard.json_lines("score", *traces))
    assert owner > 0.5 > stranger


def test_no_array_of_a_model_is_lost(restored, stored):
    contents = Store(restored.paths.store).read()
    owner = stored_owner(contents)
    assert contents.models.keys() == GROUPS[stored.name]
    for name, packed in contents.models.items():
        assert unpack(packed).keys() <= owner.dump(name).keys()
    check_it_knows_the_owner(restored)


def test_the_daemon_takes_up_the_models_the_pin_the_profile_and_the_history(restored, stored):
    restored.start()
    status = restored.status()
    mature = {name for name, group in status["groups"].items() if group["mature"]}
    assert mature == GROUPS[stored.name] - {"people"}
    assert restored.ask("read_profile")["settings"]["groups"]["pointer"]["combiner"] == "tupso"
    restored.ctl("pause", stdin="0000", status=1)
    restored.ctl("pause", stdin=PIN)
    assert not set_aside(restored.paths.state)


def test_an_old_alarm_is_explained(restored):
    explained = json.loads(restored.ctl("explain", "--json").stdout)
    assert explained["reasons"][0]["group"] == "typing"
    assert explained["reasons"][0]["findings"]
    assert min(explained["lead_up"]) < 0.5 < max(explained["lead_up"])


def test_a_history_is_read_as_it_is_and_migrates_whole_at_the_first_write(restored):
    history = History(restored.paths.history)
    before = read_snapshot(history.snapshot())
    assert before.entries and before.alarms
    history.note("pause")
    after = read_snapshot(history.snapshot())
    assert (after.entries, after.alarms) == (before.entries, before.alarms)
    assert [one["event"] for one in after.journal[len(before.journal) :]] == ["pause"]
    for path in (history.path, history.database.copy):
        assert run_sql(path, "PRAGMA user_version") == [(history_module.FORMAT,)]
    assert not set_aside(restored.paths.state)


def test_an_export_is_imported(guard, stored):
    guard.ctl("import", stored / "export.zip")
    check_it_knows_the_owner(guard)


def test_a_store_takes_todays_format_at_the_first_write_and_is_otherwise_the_same(restored):
    store = Store(restored.paths.store)
    contents, facts = store.read(), store.facts()
    store.write_facts({})
    assert (store.read(), store.facts()) == (contents, facts)
    for path in (store.path, store.database.copy):
        assert run_sql(path, "PRAGMA user_version") == [(FORMAT,)]


def names_in(settings):
    if not isinstance(settings, dict):
        return None
    return {name: names_in(value) for name, value in settings.items()}


def test_nothing_is_stored_that_a_version_of_the_same_format_has_never_seen(tmp_path):
    """If this fails, raise `store.FORMAT` and make a sample. One that is unreleased is remade."""
    store = Store(Path(shutil.copy(SAMPLES[-1] / "guard.db", tmp_path)))
    history = shutil.copy(SAMPLES[-1] / "history.db", tmp_path)
    assert run_sql(store.path, "PRAGMA user_version") == [(FORMAT,)]
    assert run_sql(history, "PRAGMA user_version") == [(history_module.FORMAT,)]
    with ZipFile(SAMPLES[-1] / "export.zip") as export:
        assert json.loads(export.read("substitution-guard.json"))["format"] == FORMAT

    settings = store.facts()["profile"]["settings"]
    assert names_in(profile_from_dump(settings).model_dump()) == names_in(settings)
    contents = store.read()
    today = {name: stored_owner(contents).dump(name).keys() for name in GROUPS["format-4"]}
    assert today == {name: unpack(packed).keys() for name, packed in contents.models.items()}
