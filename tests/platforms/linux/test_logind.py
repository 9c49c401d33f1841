"""Following the owner's session, against a stand-in for logind on a real bus."""

import os

import pytest

from substitution_guard.platforms import collector as base
from substitution_guard.platforms.linux.connections import bus as dbus
from substitution_guard.platforms.linux.connections.bus import PROPERTIES, BusError
from substitution_guard.platforms.linux.locking import logind
from substitution_guard.platforms.linux.locking.logind import Logind

from ...rigs.logind import SESSION, path_of
from ...rigs.services import Service, variants

ME, OTHER = os.getuid(), os.getuid() + 1
BOTH_MODES = pytest.mark.parametrize("owner", [None, ME], ids=["user", "system"])


@pytest.fixture
def rig(bus, collecting, monkeypatch):
    monkeypatch.setattr(base, "FIRST_RETRY", 0.05)
    return collecting


@BOTH_MODES
def test_a_lock_from_before_the_start_and_the_shortest_of_locks_are_seen(bus, rig, owner):
    bus.set_locked_hint(True)
    rig.start(Logind(rig.context, owner))
    assert rig.screen.is_locked
    for locked in (False, True, False):
        bus.set_locked_hint(locked)
    rig.until_idle()
    assert (rig.unlocks, rig.screen.is_locked) == ([True, True], False)


@BOTH_MODES
def test_sleep_and_another_users_turn_are_time_away_and_no_unlock(bus, rig, owner):
    collector = rig.start(Logind(rig.context, owner))
    for change, is_away in (
        (lambda: bus.logind.prepare_for("Sleep"), True),
        (lambda: bus.logind.prepare_for("Sleep", False), False),
        (lambda: bus.logind.log_in("2", OTHER), True),
        (lambda: bus.logind.set_locked_hint(True, "2"), True),
        (lambda: bus.logind.set_locked_hint(False, "2"), True),
        (lambda: bus.logind.switch_to("1"), False),
    ):
        change()
        rig.until(lambda is_away=is_away: rig.screen.is_away == is_away, "the change")
    rig.until_idle()
    assert collector.is_active and not rig.unlocks


def test_an_idle_screen_is_neither_sleep_nor_a_reason_to_ask_again(bus, rig):
    rig.start(Logind(rig.context))
    rig.until_idle()
    bus.logind.calls.clear()
    bus.logind.change(path_of("1"), SESSION, IdleHint=True)
    rig.until_idle()
    assert not (bus.logind.calls or rig.screen.is_away or rig.screen.is_locked)


@pytest.mark.parametrize(("inherited", "locked"), [(None, "1"), ("2", "2"), ("9", "1")])
def test_the_session_to_lock_is_found_even_from_a_service(bus, rig, monkeypatch, inherited, locked):
    bus.logind.log_in("2", ME, kind="x11")
    if inherited:
        monkeypatch.setenv("XDG_SESSION_ID", inherited)
    rig.run(rig.start(Logind(rig.context)).request_lock())
    assert bus.logind.locks == [locked]


def test_a_system_service_locks_the_owners_logins_on_the_seat_and_no_others(bus, rig):
    bus.logind.log_in("2", OTHER)
    bus.logind.log_in("3", ME, kind="tty")
    bus.logind.log_in("4", ME, kind="tty", seat="")
    bus.logind.log_in("5", ME, role="greeter")
    collector = rig.start(Logind(rig.context, ME))
    assert rig.screen.is_away
    rig.run(collector.request_lock())
    assert sorted(bus.logind.locks) == ["1", "3"]
    bus.logind.refused.add("Lock")
    with pytest.raises(BusError, match="not permitted"):
        rig.run(collector.request_lock())


@BOTH_MODES
@pytest.mark.parametrize("loss", ["logout", "logind", "bus"])
def test_a_lock_that_ends_unseen_is_no_unlock(bus, rig, owner, loss):
    bus.set_locked_hint(True)
    collector = rig.start(Logind(rig.context, owner))
    losses = {
        "logout": lambda: bus.logind.log_out("1"),
        "logind": bus.logind.stop,
        "bus": bus.daemon.terminate,
    }
    losses[loss]()
    assert rig.until(lambda: rig.unlocks, "the end") == [False]
    assert not collector.is_active


def test_leaving_a_locked_desktop_for_a_console_is_no_unlock(bus, rig):
    bus.set_locked_hint(True)
    rig.start(Logind(rig.context, ME))
    bus.logind.log_in("2", ME, kind="tty")
    assert rig.until(lambda: rig.unlocks, "the switch") == [False]
    bus.logind.switch_to("1")
    rig.until(lambda: rig.screen.is_locked, "the lock")


def test_a_logout_and_a_shutdown_are_known_as_they_begin(bus, rig, tmp_path, monkeypatch):
    monkeypatch.setattr(logind, "SESSION_FILES", tmp_path)
    collector = rig.start(Logind(rig.context, ME))
    for is_ending in (True, False):
        bus.logind.prepare_for("Shutdown", is_ending)
        rig.until(lambda is_ending=is_ending: collector.is_ending == is_ending, "the shutdown")
    rig.until_idle()
    bus.logind.begin_logout("1")
    (tmp_path / "1").touch()
    rig.until(lambda: collector.is_ending and rig.screen.is_away, "the logout")


def test_an_unlock_that_does_not_come_from_logind_is_ignored(bus, rig):
    bus.set_locked_hint(True)
    collector = rig.start(Logind(rig.context))
    address = collector._bus.connection.unique_name
    body = SESSION, variants(LockedHint=("b", False)), []
    other = bus.serve(Service).start()
    other.signal(path_of("1"), PROPERTIES, "PropertiesChanged", "sa{sv}as", *body, to=address)
    other.stop()
    rig.until_idle()
    assert rig.screen.is_locked and not rig.unlocks


def test_it_waits_for_logind_without_polling_and_outlives_the_bus(bus, rig):
    bus.logind.stop()
    collector = rig.start(Logind(rig.context))
    assert not collector.available and not rig.screen.is_away
    with pytest.raises(BusError):
        rig.run(collector.request_lock())
    rig.until_idle()
    bus.logind.start()
    rig.until(lambda: collector.available, "logind")
    bus.daemon.terminate()
    bus.daemon.wait()
    rig.until(lambda: not collector.available, "the report")
    bus.start_daemon()
    bus.logind.start()
    rig.until(lambda: collector.is_active, "the new bus")


def test_a_logind_that_is_slow_once_is_asked_again(bus, rig, monkeypatch):
    with monkeypatch.context() as patch, bus.logind.hanging():
        patch.setattr(dbus, "ANSWERS_WITHIN", 0.3)
        collector = rig.start(Logind(rig.context))
        assert not collector.available
    rig.until(lambda: collector.is_active, "the second try")


def test_a_flood_of_signals_is_cut_off_and_the_lock_after_it_is_seen(bus, rig, monkeypatch):
    monkeypatch.setattr(dbus, "MOST_UNHEARD", 10)
    collector = rig.start(Logind(rig.context))
    bus.logind.calls.clear()
    for _ in range(150):
        bus.logind.change(path_of("1"), SESSION, Active=True)
    bus.set_locked_hint(True)
    rig.until(lambda: rig.screen.is_locked and collector.available, "the lock")
    assert len(bus.logind.calls) < 100
