"""The wall clock jumping, a change of time zone and a night's suspend."""

import signal
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from substitution_guard.cli.client import Client
from substitution_guard.engine.engine import Engine
from substitution_guard.engine.policy import replay
from substitution_guard.platforms.host.clock import follow_time_zone
from substitution_guard.profile.files import load_profile
from substitution_guard.storage.packing import stored_owner
from substitution_guard.storage.store import Store
from substitution_guard.storage.traces.records import to_event

from ..generated.apps import DAY, HOUR, MONDAY
from ..generated.person import HAND, RESIDENT, WORKER, store_whole_owner, taps, whole_contents
from ..generated.typing import OWNER, STRANGER

START = MONDAY + 28 * DAY
PROFILE = load_profile().with_policy(prove_on_return=False)


def stepped(by):
    return lambda event: replace(event, t=event.t + by)


def rezoned(tz):
    return lambda event: replace(event, tz=tz) if hasattr(event, "tz") else event


CHANGES = {
    "a second back": stepped(-1),
    "an hour back": stepped(-HOUR),
    "back to 1970": stepped(-START),
    "an hour on": stepped(HOUR),
    "a night's suspend": stepped(10 * HOUR),
    "ten years on": stepped(3650 * DAY),
    "nine hours east": rezoned(9 * 3600),
    "eight hours west": rezoned(-8 * 3600),
}


@cache
def owners_traces():
    keys = OWNER.events(500, sitting=1, start=START)
    context = WORKER.focus(600, START, seed=1) + RESIDENT.days(2, START, seed=1)
    return {
        "keys": keys,
        "taps": taps(keys),
        "pointer": HAND.events(80, seed=1, start=START),
        # With no typing to speak for the owner, this is where a strange hour would tell.
        "apps and places": sorted(context, key=lambda event: event.t),
    }


@cache
def owner():
    return stored_owner(whole_contents())


def actions(events, change, at):
    changed = events[:at] + [CHANGES[change](event) for event in events[at:]]
    engine = Engine(owner(), PROFILE, learns=False)
    engine.set_has_pin(True)
    return [action for _, action in replay(engine, changed)]


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.slow
def test_the_owner_hears_no_alarm_and_a_stranger_still_does(change):
    for name, events in owners_traces().items():
        assert set(actions(events, change, at=len(events) // 4 + 1)) == {None}, name
    assert any(actions(STRANGER.events(150, start=START), change, at=21))


def test_a_new_time_zone_is_taken_up_without_a_restart(monkeypatch):
    with monkeypatch.context() as changed:
        for zone, offset in (("UTC0", 0), ("JST-9", 9 * 3600)):
            changed.setenv("TZ", zone)
            follow_time_zone()
            assert to_event({"t": START, "kind": "app", "id": "editor"}).tz == offset
    follow_time_zone()


# libfaketime 0.9.10 spoils the absolute deadline that `time.sleep` gives the kernel: EINVAL.
SLEEP_BY_SELECT = """import select, time
time.sleep = lambda seconds: select.select([], [], [], seconds) and None
"""


@pytest.fixture
def set_clock(processes, tmp_path):
    """Ask for this after whatever is to keep the true time."""

    def set_clock(offset):
        (tmp_path / "draft").write_text(offset)
        (tmp_path / "draft").rename(tmp_path / "clock")

    set_clock("+0")
    processes.begin_every_python_with(SLEEP_BY_SELECT)
    processes.env |= {
        "LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))),
        "FAKETIME_TIMESTAMP_FILE": str(tmp_path / "clock"),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        # With this on, threads spin as they wait for Python's lock, and a start can take 30 s.
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
    }
    return set_clock


def test_a_run_with_the_wrong_date_loses_and_ends_nothing(trained, set_clock):
    def records():
        past = Client(trained.paths).past()
        return [one["id"] for one in past.alarms], [one["id"] for one in past.journal]

    trained.start()
    trained.feed(STRANGER.events(300))
    trained.ask("pause", seconds=600)
    trained.stop()
    models, (alarms, journal) = Store(trained.paths.store).read().models, records()
    assert alarms
    for offset in ("+365d", "-365d"):
        set_clock(offset)
        trained.start()
        assert 400 < trained.status()["pause"]["ends_in"] <= 601
        trained.stop()
        alarms_now, journal_now = records()
        assert (alarms_now, journal_now[: len(journal)]) == (alarms, journal)
        journal = journal_now
    assert Store(trained.paths.store).read().models == models


def test_the_daemons_own_clock_jumps_while_the_owner_types(desktop, guard, set_clock):
    store_whole_owner(guard.paths.store)
    guard.start()
    keys = OWNER.events(45, sitting=1)
    desktop.play(keys[:31])
    set_clock("-365d")
    desktop.play(keys[31:61])
    guard.daemon.send_signal(signal.SIGSTOP)  # As near to a suspend as one process comes.
    set_clock("+10h")
    guard.daemon.send_signal(signal.SIGCONT)
    desktop.play(keys[61:])
    status = guard.status()
    assert (status["state"], status["last_alarm"]) == ("guarding", None)
    assert status["groups"]["typing"]["u"] is not None

    guard.ask("pause", seconds=600)
    set_clock("+20h")
    assert guard.status()["pause"]["ends_in"] == pytest.approx(570, abs=30)
    guard.ask("resume")
    guard.feed(STRANGER.events(300))
    assert guard.status()["last_alarm"]["t"] == pytest.approx(time.time() + 20 * HOUR, abs=60)
