"""A clock that is ahead or behind, within a boot or after one, loses nothing and ends no wait."""

import shutil
import time

import pytest

from substitution_guard.evaluation.tuning import Record
from substitution_guard.storage.history import Entry, History, Past, read_snapshot
from substitution_guard.storage.journal import note
from substitution_guard.storage.moments import Moment
from substitution_guard.storage.pin import hash_pin
from substitution_guard.storage.pin_gate import PinGate
from substitution_guard.storage.snapshots import DAY, MOST, Snapshots
from substitution_guard.storage.store import Contents, Store

from ..rigs.guard import PIN
from ..rigs.lockers import put_on_path
from ..support import ROOT

YEAR, KEEP = 365 * DAY, 10.5 * DAY


class Machine:
    def __init__(self, folder):
        self.now = Moment(1.7e9, "0")
        self.history, self.store = History(folder / "history.db"), Store(folder / "guard.db")
        self.written = []

    def wait(self, seconds):
        self.now = Moment(self.now.t + seconds, self.now.boot, self.now.uptime + seconds)

    def set_clock(self, by, reboots):
        self.now = self.now._replace(t=self.now.t + by)
        if reboots:
            self.now = Moment(self.now.t, str(int(self.now.boot) + 1))

    def record(self, stamped=None):
        t, name = stamped or self.now.t, str(len(self.written))
        self.written.append(name)
        entry, noted = (
            Entry(int(t), "typing", 1, 0.5, 1, True),
            note("pause") | {"id": name, "t": t},
        )
        self.history.write([entry], [{"id": name, "t": t}], self.now.t - KEEP, [noted])

    def live(self, days):
        for _ in range(days):
            self.wait(DAY)
            self.record()

    def kept(self):
        past = read_snapshot(self.history.snapshot())
        names = [one["id"] for one in past.alarms]
        assert ([one["id"] for one in past.journal], len(past.entries)) == (names, len(names))
        return names


@pytest.fixture
def machine(tmp_path, monkeypatch):
    made = Machine(tmp_path)
    monkeypatch.setattr(Moment, "now", lambda: made.now)
    monkeypatch.setattr(time, "time", lambda: made.now.t)
    return made


@pytest.mark.parametrize(
    ("by", "reboots"),
    [(YEAR, True), (YEAR, False), (5 * DAY, False), (-YEAR, True), (-YEAR, False), (-1.7e9, True)],
)
def test_the_history_keeps_its_order_and_ages_by_the_true_time(machine, by, reboots):
    machine.live(7)
    machine.set_clock(by, reboots)
    machine.record()
    machine.live(2)
    machine.set_clock(-by, reboots)
    machine.live(1)
    assert machine.kept() == machine.written
    assert Record(Past(read_snapshot(machine.history.snapshot()).entries, [])).span < 16 * DAY
    machine.live(13)
    assert machine.kept() == machine.written[-11:]


@pytest.mark.parametrize("sample", ["format-1", "format-2"])
@pytest.mark.parametrize("by", [YEAR, -YEAR])
def test_an_earlier_format_that_is_first_written_by_a_wrong_clock_ages_truly(machine, sample, by):
    def alarms():
        return [one["id"] for one in read_snapshot(machine.history.snapshot()).alarms]

    shutil.copy(ROOT / "tests/stored" / sample / "history.db", machine.history.path)
    stored = alarms()
    machine.now = Moment(machine.history.last_alarm()["t"], "0")
    machine.set_clock(by, reboots=True)
    machine.record()
    machine.set_clock(-by, reboots=False)
    machine.live(1)
    assert alarms() == stored + machine.written
    machine.live(13)
    assert machine.kept() == machine.written[-11:]


def test_an_earlier_holiday_does_not_make_a_wrong_clock_believed(machine):
    machine.live(1)
    machine.set_clock(20 * DAY, reboots=True)
    machine.live(30)
    before = machine.kept()
    machine.set_clock(YEAR, reboots=True)
    machine.record()
    assert machine.kept()[:-1] == before


@pytest.mark.parametrize("by", [YEAR, -YEAR])
def test_what_was_waiting_to_be_saved_when_the_clock_jumped_is_kept(machine, by):
    machine.live(1)
    machine.wait(10)
    stamped = machine.now.t
    machine.set_clock(by, reboots=False)
    machine.record(stamped)
    machine.live(1)
    assert machine.kept() == machine.written


@pytest.mark.parametrize(("off_for", "left"), [(2 * DAY, 6), (30 * DAY, 2)])
def test_the_history_ages_while_the_machine_is_off(machine, off_for, left):
    for _ in range(8):
        machine.set_clock(off_for, reboots=True)
        machine.record()
    assert machine.kept() == machine.written[-left:]


@pytest.mark.parametrize(("away", "left"), [(8 * DAY, 4), (60 * DAY, 2)])
def test_a_long_absence_counts_once_the_clock_is_known_to_be_right(machine, away, left):
    machine.live(7)
    assert not machine.history.doubts_clock
    machine.set_clock(away + DAY, reboots=True)
    machine.record()  # Before the network is up.
    assert machine.kept() == machine.written and machine.history.doubts_clock
    machine.history.believe_clock()
    machine.record()
    assert machine.kept() == machine.written[-left:] and not machine.history.doubts_clock


def test_believing_a_clock_that_was_put_right_loses_nothing(machine):
    machine.live(2)
    machine.set_clock(-YEAR, reboots=True)  # It was off for an hour, with a flat battery.
    machine.record()
    machine.set_clock(YEAR + 3600, reboots=False)
    machine.record()
    assert machine.history.doubts_clock
    machine.history.believe_clock()
    machine.record()
    assert machine.kept() == machine.written


@pytest.mark.parametrize(("said", "left"), [("yes", 0), ("no", 1)])
def test_the_daemon_asks_the_system_about_its_clock(guard, processes, monkeypatch, said, left):
    put_on_path(processes, "timedatectl", f"echo {said}")
    with monkeypatch.context() as long_ago:
        long_ago.setattr(Moment, "now", lambda: Moment(then, "an earlier boot"))
        then = time.time() - 60 * DAY
        History(guard.paths.history).write([Entry(int(then), "locked", 1)], [], keep_from=0)
    guard.start()
    guard.ask("read_history")  # It saves first.
    guard.stop()
    assert len(read_snapshot(History(guard.paths.history).snapshot()).entries) == left


@pytest.mark.parametrize("by", [YEAR, -YEAR])
def test_no_snapshot_makes_way_for_a_misdated_one(machine, by):
    def take_daily(days):
        for _ in range(days):
            machine.wait(DAY)
            snapshots.take_if_due()

    snapshots = Snapshots(machine.store)
    machine.store.replace_models(Contents(models={"apps": b"apps"}))
    take_daily(30)
    before = snapshots.times()
    machine.set_clock(by, reboots=True)
    snapshots.take_if_due()
    machine.set_clock(-by, reboots=True)
    assert set(before) < set(snapshots.times())
    take_daily(30)
    ages = [age for t in snapshots.times() if (age := (machine.now.t - t) / DAY) >= 0]
    assert len(ages) == MOST and 14 < ages[0] < 60


@pytest.mark.parametrize("by", [YEAR, -YEAR, -20])
@pytest.mark.slow
def test_setting_the_clock_neither_ends_nor_stretches_the_wait_after_wrong_pins(machine, by):
    machine.store.write_facts({"pin": hash_pin(PIN), "wrong_pins": (2, machine.now.t)})
    assert not PinGate(machine.store).check("0000")
    machine.set_clock(by, reboots=False)
    machine.wait(10)
    assert PinGate(machine.store).barred_for == 20
    machine.wait(20)
    assert PinGate(machine.store).check(PIN)
