"""Undoing what was learnt, and the journal's bounds."""

import time

import pytest

from substitution_guard.storage import snapshots
from substitution_guard.storage.history import History, read_snapshot
from substitution_guard.storage.journal import MOST_OF_AN_EVENT, note
from substitution_guard.storage.snapshots import DAY, MOST, Snapshots
from substitution_guard.storage.store import Contents, Store

from ..generated.typing import STRANGER
from ..rigs.guard import PIN


def test_a_year_leaves_a_few_that_reach_from_yesterday_to_weeks_ago(tmp_path, monkeypatch):
    store = Store(tmp_path / "guard.db")
    store.replace_models(Contents(models={"apps": b"apps"}))
    for day in range(365):
        for hour in (0, 12):
            now = 1.7e9 + day * DAY + hour * 3600
            monkeypatch.setattr(snapshots.time, "time", lambda now=now: now)
            Snapshots(store).take_if_due()
        ages = [(now - t) / DAY for t in Snapshots(store).times()]
        assert len(ages) == min(day + 1, MOST)
        assert day < 30 or (14 < ages[0] < 60 and ages[-2] < 4 and ages[-3] < 10), ages


@pytest.mark.parametrize("is_running", [False, True])
def test_undo_needs_the_pin_and_takes_back_what_was_learnt_since(trained, is_running):
    store = Store(trained.paths.store)
    before = store.read().models
    trained.enroll(STRANGER.events(3000))
    (taken,) = trained.paths.state.glob("*snapshot*")
    taken.rename(taken.with_name(f"guard.snapshot-{int(time.time() - 3 * DAY)}.zip"))
    trained.set_pin()
    if is_running:
        trained.start()
    assert "guardctl undo 72h" in trained.ctl("undo").stdout
    assert "no snapshot is as old" in trained.ctl("undo", "4d", stdin=PIN, status=1).stderr
    trained.ctl("undo", "2d", status=1)
    assert store.read().models != before
    trained.ctl("undo", "2d", stdin=PIN)
    assert store.read().models == before
    trained.ctl("forget", "apps", stdin=PIN)
    assert not list(trained.paths.state.glob("*snapshot*"))


def test_a_flood_of_one_event_pushes_out_no_alarm_and_no_other_event(tmp_path):
    history = History(tmp_path / "history.db")
    history.write([], [{"id": "a", "t": time.time()}], 0, [note("pause")])
    history.write([], [], 0, [note("wrong_pin") for _ in range(5000)])
    past = read_snapshot(history.snapshot())
    assert (len(past.alarms), past.journal[0]["event"]) == (1, "pause")
    assert len(past.journal) == MOST_OF_AN_EVENT + 1
