"""The real daemon through kills, bad disks, damaged files and failing classifiers."""

import json
import os
import random
import re
import shutil
import subprocess
import time
from dataclasses import replace

import pytest

from substitution_guard.cli.client import Client
from substitution_guard.daemon import saver
from substitution_guard.errors import GuardError
from substitution_guard.groups.catalogue import GROUPS
from substitution_guard.groups.typing.watch import KeyWatch
from substitution_guard.platforms.host.checks import daemon_status
from substitution_guard.storage.checkpoint import Checkpoint
from substitution_guard.storage.database import DiskFault
from substitution_guard.storage.history import History, read_snapshot
from substitution_guard.storage.moments import Moment
from substitution_guard.storage.paths import Home
from substitution_guard.storage.pin import hash_pin
from substitution_guard.storage.store import FORMAT, Store

from ..generated.person import HAND, store_whole_owner, whole_contents
from ..generated.typing import OWNER, STRANGER
from ..rigs.disk import Disk, files_in, overwrite, run_sql, set_aside
from ..rigs.guard import PIN, held_until
from ..support import wait_for, write_trace


def typing_progress(guard):
    return guard.status()["groups"]["typing"]["progress"]


def notices(guard):
    return " ".join(guard.status()["notices"])


def test_a_hundred_kills_lose_no_model_and_no_completed_save(forked, monkeypatch):
    monkeypatch.setattr(saver, "SAVE_AFTER", 0)
    forked.set_profile(policy={"prove_on_return": False})
    store, chance = Store(forked.paths.store), random.Random(0)
    store.write_facts({"pin": (pin := hash_pin(PIN))})
    # Typing starts afresh, since a young model learns at once and its progress counts the keys.
    others = {
        name: model for name, model in whole_contents().models.items() if not GROUPS[name].rank
    }
    store.replace_models(replace(store.read(), models=others))
    saved, kills, cut_in_a_write = 0.0, 0, 0
    while kills < 100 or not cut_in_a_write:
        assert kills < 200, "no kill came during a write"
        forked.start()
        assert saved <= (saved := typing_progress(forked))
        forked.feed(OWNER.events(22, sitting=kills))
        if chance.random() < 0.3:
            forked.ask("read_history")  # It saves first.
            assert saved < (saved := typing_progress(forked))
        time.sleep(chance.uniform(0, 0.08))
        forked.kill()
        kills += 1
        cut_in_a_write += any(forked.paths.state.glob("*-journal"))
    assert others.items() < store.read().models.items()
    assert store.facts()["pin"] == pin
    assert not set_aside(forked.paths.state)


def test_a_kill_restores_neither_an_intruders_confidence_nor_their_tries(forked):
    store = Store(forked.paths.store)
    store.write_facts({"pin": hash_pin(PIN)})
    forked.start()
    forked.feed(STRANGER.events(300))
    wait_for(lambda: "could not lock" in notices(forked), "the lock to fail")
    before = forked.status()["confidence"]
    for _ in range(3):
        with pytest.raises(GuardError, match="wrong PIN"):
            forked.ask("authorise", pin="0000")
    wait_for(lambda: store.facts()["vigil"]["doubts"], "the doubt to be stored")
    forked.kill()
    # Nor does it help to wait for an hour first.
    store.write_facts({"vigil": store.facts()["vigil"] | {"at": time.time() - 3600}})
    forked.start()
    assert forked.status()["confidence"] == pytest.approx(before, abs=0.06)
    assert before < 0.3
    with pytest.raises(GuardError, match="too many wrong PINs"):
        forked.ask("authorise", pin=PIN)


@pytest.mark.parametrize(("ago", "is_inherited"), [(60, True), (3600, False)])
def test_doubt_outlives_a_quick_reboot_but_not_a_long_one(forked, ago, is_inherited):
    then = Moment(time.time() - ago, "an earlier boot")
    Store(forked.paths.store).write_facts(Checkpoint(doubts={"typing": 6}).as_facts(then))
    forked.start()
    assert (forked.status()["confidence"] < 0.3) is is_inherited


@pytest.fixture
def disk(bus, processes, tmp_path):
    disk = Disk(processes)
    store_whole_owner(tmp_path / "state" / "guard.db").write_facts({"pin": hash_pin(PIN)})
    disk.put(tmp_path / "state")
    profile = {"response": {"lock_command": held_until(tmp_path / "unlocked")}}
    disk.guard.paths.profile.write_text(json.dumps(profile))
    return disk


@pytest.mark.parametrize("fault", [Disk.fill, Disk.make_read_only])
def test_on_a_bad_disk_it_guards_says_so_and_saves_once_it_can(bus, disk, tmp_path, fault):
    guard = disk.guard
    if fault is Disk.fill:
        guard.log = disk.folder / "guard.log"
    guard.start()
    guard.ask("read_history")  # It saves first.
    guard.log.write_text("")  # Else its last page would have room.
    fault(disk)
    before = disk.stored()
    guard.feed(OWNER.events(1500, sitting=1))
    guard.ask("read_history")
    assert "It is guarding, but cannot save" in " ".join(guard.ctl("status").stdout.split())
    assert wait_for(lambda: bus.notifications, "a notification") == ["The guard cannot save"]
    guard.ask("authorise", pin=PIN)
    guard.feed(STRANGER.events(300))
    guard.await_state("locked")
    (tmp_path / "unlocked").touch()
    guard.await_state("guarding")
    assert disk.stored() == before

    disk.mend()
    assert len(Client(guard.paths).past().alarms) == 1
    assert guard.status()["notices"] == []
    assert disk.stored().models["typing"] != before.models["typing"]
    assert not set_aside(guard.paths.state)
    guard.stop()


def test_it_starts_on_a_full_disk_and_guards_from_the_copy_of_a_damaged_store(disk):
    guard = disk.guard
    with guard.paths.store.open("r+b") as file:
        file.write(b"damage")
    damaged = guard.paths.store.read_bytes()
    disk.fill()
    guard.start()
    assert (guard.state(), guard.status()["pin_set"]) == ("guarding", True)
    assert "cannot be mended" in notices(guard)
    guard.feed(STRANGER.events(300))
    guard.await_state("locked")
    guard.stop()
    assert guard.paths.store.read_bytes() == damaged


@pytest.mark.parametrize("has_crashed", [False, True])
def test_commands_reach_it_where_not_even_its_socket_can_be_made(bus, disk, has_crashed):
    guard = disk.guard
    if has_crashed:  # That leaves a socket that cannot be removed.
        guard.start()
        guard.kill()
    disk.make_read_only()
    guard.start()
    wait_for(lambda: "The guard cannot save" in bus.notifications, "the notification")
    assert guard.json_lines("status")[0]["state"] == "guarding"
    assert "already running" in guard.ctl("run", status=1).stderr
    guard.ctl("pause", stdin=PIN)
    guard.stop()
    guard.ctl("status", status=3)


@pytest.mark.parametrize("fault", [Disk.fill, Disk.make_read_only])
def test_a_kill_locks_though_the_disk_took_no_checkpoint(bus, disk, tmp_path, fault):
    guard, locked = disk.guard, tmp_path / "locked"
    profile = {"response": {"lock_command": ["touch", str(locked)]}}
    guard.paths.profile.write_text(json.dumps(profile))
    fault(disk)
    guard.start()
    wait_for(guard.stop_watcher, "the deputy")
    guard.daemon.kill()
    wait_for(locked.exists, "the lock command")


@pytest.mark.parametrize(("guards", "commands"), [("run", ""), ("", "run"), ("run", "other")])
def test_commands_reach_it_from_another_runtime_folder(processes, monkeypatch, guards, commands):
    def home_with(runtime):
        monkeypatch.setenv("XDG_RUNTIME_DIR", runtime and str(processes.folder / runtime))
        return Home.of_user()

    processes.env["XDG_STATE_HOME"] = str(processes.folder / "state")
    monkeypatch.setenv("XDG_STATE_HOME", processes.env["XDG_STATE_HOME"])
    served = home_with(guards)
    env = {"XDG_RUNTIME_DIR": os.environ["XDG_RUNTIME_DIR"]}
    daemon = processes.start("guardctl", "run", env=env, stdin=subprocess.DEVNULL)
    wait_for(lambda: daemon_status(served), "the daemon")
    assert daemon_status(home_with(commands))["state"] == "learning"
    daemon.terminate()
    assert daemon.wait(20) == 0
    assert daemon_status(home_with(commands)) is None
    assert not os.path.lexists(served.signpost)


@pytest.mark.parametrize("fault", [Disk.fill, Disk.make_read_only])
def test_an_alarm_that_cannot_be_saved_is_listed_explained_and_answered(disk, tmp_path, fault):
    guard = disk.guard
    fault(disk)
    guard.start()
    guard.feed(STRANGER.events(300))
    guard.await_state("locked")
    (tmp_path / "unlocked").touch()
    guard.await_state("guarding")
    alarm = guard.status()["last_alarm"]["id"]
    assert alarm in guard.ctl("history").stdout
    assert len(guard.json_lines("explain")[0]["lead_up"]) > 1
    guard.ctl("answer", "not-me")
    assert [one["answer"] for one in guard.json_lines("report")[0]["alarms"]] == ["not me"]


@pytest.mark.parametrize("state", ["stopped", "running", "damaged"])
def test_forgetting_works_on_a_full_disk_and_keeps_the_pin(disk, state):
    guard = disk.guard
    if state == "running":
        guard.start()
        guard.ask("read_history")
    elif state == "damaged":
        with guard.paths.store.open("r+b") as file:
            file.write(b"damage")
    disk.fill()
    guard.ctl("forget", "typing", stdin=PIN)
    assert disk.stored().models == {
        n: m for n, m in whole_contents().models.items() if n != "typing"
    }
    (disk.folder / "filler").unlink()
    disk.fill()
    guard.ctl("forget", "--everything", stdin=PIN)
    assert disk.stored().models == {}
    assert guard.paths.store.stat().st_size < 50_000
    assert "wrong PIN" in guard.ctl("pin", "clear", stdin="0000", status=1).stderr
    if state == "running":
        assert guard.state() == "learning"


@pytest.mark.parametrize("fault", [Disk.fill, Disk.make_read_only])
def test_on_a_bad_disk_a_command_reads_or_names_the_cause_and_changes_nothing(
    disk, tmp_path, fault
):
    guard = disk.guard
    trace = write_trace(tmp_path / "trace", OWNER.events(300, sitting=1))
    guard.ctl("export", tmp_path / "export.zip", stdin=PIN)
    fault(disk)
    before = files_in(guard.paths.profile.parent), disk.stored()
    for reads in (["history"], ["undo"], ["profile", "show"], ["score", trace]):
        guard.ctl(*reads)
    for writes in (
        ["enroll", trace],
        ["import", tmp_path / "export.zip"],
        ["export", guard.home / "export.zip"],
        ["report", guard.home / "report.html"],
        ["profile", "use", "strict"],
        ["pin", "clear"],
    ):
        told = guard.ctl(*writes, stdin=PIN, status=1).stderr
        assert re.search("No space left|disk is full|Read-only|readonly", told), writes
    assert (files_in(guard.paths.profile.parent), disk.stored()) == before
    assert not list(guard.paths.state.glob("*new*"))


def test_an_alarm_is_saved_at_a_stop_though_the_models_cannot_be(forked, monkeypatch):
    def refuse(_):
        raise DiskFault("in use by another process")

    monkeypatch.setattr(saver, "NEWS_GATHERS_FOR", 3600)
    with monkeypatch.context() as in_the_daemon:
        in_the_daemon.setattr(Store, "generation", refuse)
        forked.start()
    forked.feed(STRANGER.events(300))
    forked.stop()
    assert Client(forked.paths).past().alarms


@pytest.mark.parametrize("when", ["before it starts", "while it runs"])
def test_the_owner_is_told_of_a_damaged_store_once(bus, forked, when):
    if when == "while it runs":
        forked.start()
        forked.ask("read_history")
    overwrite(forked.paths.store)
    damaged = forked.paths.store.read_bytes()
    forked.start() if when == "before it starts" else forked.ask("read_history")
    wait_for(lambda: bus.notifications, "a notification")
    forked.stop()
    forked.start()
    (aside,) = set_aside(forked.paths.state)
    assert aside.read_bytes() == damaged
    assert f"kept as {aside}. Its last good copy is in use." in notices(forked)
    assert forked.state() == "guarding"
    assert bus.notifications == ["One of the guard's files was damaged"]
    forked.ask("erase_history")
    assert not set_aside(forked.paths.state)


def test_a_store_that_went_while_no_guard_ran_is_missed(simulated):
    simulated.start()
    simulated.stop()
    for path in simulated.paths.state.glob("guard.*"):
        path.unlink()
    simulated.start()
    assert "guard.db was deleted" in notices(simulated)
    assert simulated.machine.notifications == ["One of the guard's files was damaged"]


@pytest.mark.slow
def test_an_alarm_is_stored_at_once_and_a_kill_does_not_leave_it_open(
    simulated, tmp_path, monkeypatch
):
    monkeypatch.setattr(saver, "NEWS_GATHERS_FOR", 3600)
    Store(simulated.paths.store).write_facts({"pin": hash_pin(PIN)})
    simulated.start()
    for event in STRANGER.events(300):
        simulated.feed([event])
        if simulated.machine.prompts:
            break
    simulated.wait(0.01)
    shutil.copytree(
        simulated.paths.state, left := tmp_path / "left", ignore=lambda *_: ["guard.sock"]
    )
    simulated.stop()
    shutil.copytree(left, simulated.paths.state, dirs_exist_ok=True)  # All that a kill leaves.
    simulated.start()
    simulated.wait(5)
    alarms = read_snapshot(History(simulated.paths.history).snapshot()).alarms
    assert [(one["reason"], one["ended"]) for one in alarms] == [
        ("typing", "interrupted"),
        ("the guard was stopped during an alarm", "locked"),
    ]


def test_a_command_tells_of_damage_and_forgetting_leaves_no_damaged_copy(forked):
    overwrite(forked.paths.store)
    assert "guard.db was damaged" in forked.ctl("forget", "--everything").stderr
    assert not set_aside(forked.paths.state)


def test_a_newer_store_stops_the_daemon_and_is_left_untouched(forked):
    run_sql(forked.paths.store, f"PRAGMA user_version = {FORMAT + 1}")
    before = files_in(forked.paths.state)
    for command in (["run"], ["forget", "--everything"]):
        told = forked.ctl(*command, status=1).stderr
        assert f"guard.db has format {FORMAT + 1}, from a newer" in told
    assert files_in(forked.paths.state) == before


def test_a_classifiers_error_makes_its_group_abstain_visibly(forked, monkeypatch, tmp_path):
    def judge(watch, sample, real=KeyWatch.judge):
        if not (tmp_path / "mended").exists():
            raise ZeroDivisionError("what was typed")
        return real(watch, sample)

    monkeypatch.setattr(KeyWatch, "judge", judge)
    forked.set_profile(policy={"prove_on_return": False})
    forked.start()
    keys = STRANGER.events(300)
    forked.feed(keys + HAND.events(60, seed=1, start=keys[-1].t))
    status = forked.status()
    assert (status["state"], status["last_alarm"]) == ("guarding", None)
    assert status["groups"]["typing"]["u"] is None
    assert status["groups"]["pointer"]["u"] > 0.5
    assert "failed with ZeroDivisionError" in " ".join(forked.ctl("status").stdout.split())
    assert forked.log.read_text().count("a classifier failed") == 1
    assert "what was typed" not in forked.log.read_text()
    (tmp_path / "mended").touch()
    forked.feed(keys)
    assert forked.status()["last_alarm"]["reason"] == "typing"
