"""What needs the PIN, and what outlives a restart: the real daemon, fed generated typists."""

import fcntl
import json
import stat
import sys
import time
import zipfile

import pytest

from substitution_guard.cli.client import Client
from substitution_guard.errors import BadInput, GuardError, NeedsPin
from substitution_guard.events import App, Wifi
from substitution_guard.storage.pin import hash_pin
from substitution_guard.storage.pin_gate import PinGate, wait_after
from substitution_guard.storage.store import Store

from ..generated.typing import OWNER, STRANGER
from ..rigs.guard import PIN, Guard, held_until
from ..rigs.pinentry import ScriptedPinentry
from ..support import wait_for, write_trace

WEAKENING = {
    "pause": {"seconds": 60},
    "drill": {"seconds": 60},
    "set_pin": {"new": None},
    "write_models": {"size": 1, "why": "import"},
    "use_profile": {"settings": {"policy": {"respond": False}}, "source": "observe"},
    "erase_history": {},
    "approve_stop": {},
}


@pytest.fixture
def unlocked(trained, tmp_path):
    """The file whose arrival ends the lock."""
    trained.set_profile(response={"lock_command": held_until(tmp_path / "unlocked")})
    return tmp_path / "unlocked"


def test_the_daemon_itself_wants_the_pin_for_whatever_weakens_it(trained):
    trained.set_pin()
    trained.start()
    for command, fields in WEAKENING.items():
        with pytest.raises(NeedsPin):
            trained.ask(command, **fields)
    assert "wrong PIN" in trained.ctl("pause", stdin="0000", status=1).stderr
    assert trained.state() == "guarding"
    for seconds in (0, 1e9, "long", None, float("nan"), 10**400):
        with pytest.raises(BadInput):
            trained.ask("pause", seconds=seconds, pin=PIN)


def test_a_pause_reads_nothing_outlives_a_restart_and_is_resumed(trained):
    trained.set_pin()
    trained.start()
    trained.ctl("pause", "10m", stdin=PIN)
    assert trained.feed(STRANGER.events(300))["read"] == 0
    trained.stop()
    trained.start()
    assert trained.status()["pause"] == {"why": "pause", "ends_in": pytest.approx(570, abs=30)}
    assert trained.ctl("resume").stdout == "guarding\n"


def test_a_drill_shows_its_alarms_and_leaves_no_trace(trained):
    trained.start()
    before = Store(trained.paths.store).read()
    trained.ask("drill", seconds=600)
    trained.feed(OWNER.events(2000, sitting=1))
    trained.feed(STRANGER.events(300))
    status = trained.status()
    assert (status["state"], status["last_alarm"]) == ("paused", None)
    assert 2000 < status["drill"]["alarms"][0]["keys"] < 2100
    assert trained.ask("resume")["confidence"] == pytest.approx(0.53, abs=0.01)  # As at a start.
    trained.stop()
    assert Store(trained.paths.store).read() == before


def test_wrong_pins_are_counted_across_restarts_and_the_password_forgives_them(trained, unlocked):
    trained.set_pin()
    for _ in range(3):
        trained.start()
        with pytest.raises(GuardError, match="wrong PIN"):
            trained.ask("authorise", pin="0000")
        trained.kill()
    assert "too many wrong PINs" in trained.ctl("relearn", stdin=PIN, status=1).stderr
    trained.start()
    trained.feed(STRANGER.events(300))
    trained.await_state("locked")
    assert trained.status()["last_alarm"]["prompt"] == "too many wrong PINs lately"
    unlocked.touch()
    wait_for(lambda: not PinGate(Store(trained.paths.store)).barred_for, "the count to clear")
    trained.ask("authorise", pin=PIN)


def test_the_wait_doubles_up_to_an_hour_and_a_clock_set_back_does_not_stretch_it(tmp_path):
    assert [wait_after(n) for n in (2, 3, 4, 10, 10**6)] == [0, 30, 60, 3600, 3600]
    store = Store(tmp_path / "guard.db")
    store.write_facts({"pin": hash_pin(PIN), "wrong_pins": (5, time.time() + 86_400)})
    assert PinGate(store).check(PIN)


@pytest.mark.parametrize(
    ("entries", "status", "pin"),
    [(["2468"], 0, "2468"), ([], 1, PIN), ([PIN] * 3, 1, PIN)],
    ids=["confirmed", "cancelled", "the owner gives the PIN that they know"],
)
def test_a_reset_takes_the_password_and_the_new_pin_again(trained, tmp_path, entries, status, pin):
    pinentry, unlocked = ScriptedPinentry(tmp_path), tmp_path / "unlocked"
    trained.set_profile(
        response={"lock_command": held_until(unlocked), "pinentry": pinentry.command}
    )
    pinentry.will_enter(*entries)
    trained.set_pin()
    trained.start()
    script = f"echo 2468 | guardctl --home {trained.home} pin reset"
    reset = trained.processes.start("sh", "-c", script)
    trained.await_state("locked")
    assert PinGate(Store(trained.paths.store)).check(PIN)
    unlocked.touch()
    assert reset.wait(30) == status
    assert "Somebody asked to replace" in pinentry.shown
    trained.ask("authorise", pin=pin)
    assert (trained.state(), trained.status()["last_alarm"]) == ("guarding", None)


def test_with_no_lock_to_pass_the_pin_is_not_reset(trained):
    trained.set_pin()
    trained.start()
    assert "unchanged" in trained.ctl("pin", "reset", stdin="2468", status=1).stderr
    trained.ask("authorise", pin=PIN)


def test_a_changed_profile_applies_by_itself_until_a_pin_is_set(trained):
    def threshold():
        return trained.status()["policy"]["challenge_below"]

    trained.start()
    trained.set_profile(policy={"challenge_below": 0.5}, groups={"pointer": {"enabled": False}})
    assert threshold() == 0.5
    assert "pointer" not in trained.status()["groups"]
    trained.set_profile(policy={"challenge_below": 7})
    assert threshold() == 0.5
    assert "line 1: policy.challenge_below" in trained.status()["notices"][0]

    trained.set_pin()
    trained.set_profile(policy={"challenge_below": 0.1})
    for _ in range(2):
        assert threshold() == 0.5
        assert "guardctl profile use" in trained.status()["notices"][0]
        trained.stop()
        trained.start()
    trained.ask("use_profile", settings={"policy": {"challenge_below": 0.1}}, source="x", pin=PIN)
    assert (threshold(), trained.status()["notices"]) == (0.1, [])


def test_a_change_to_a_file_that_the_profile_extends_applies_too(guard, tmp_path):
    (base := tmp_path / "base.yaml").write_text("policy: {challenge_below: 0.5}")
    guard.set_profile(extends=str(base))
    guard.start()
    base.write_text("policy: {challenge_below: 0.55}")
    assert guard.status()["policy"]["challenge_below"] == 0.55


def test_a_changed_profile_applies_while_the_store_is_busy_and_is_stored_later(guard):
    guard.start()
    store = Store(guard.paths.store)
    wait_for(lambda: store.facts().get("profile"), "the first profile to be stored")
    with store.path.with_suffix(".lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        guard.set_profile(policy={"challenge_below": 0.55})
        assert guard.status()["policy"]["challenge_below"] == 0.55
    wait_for(lambda: store.facts()["profile"]["source"] != "balanced", "the new one to be stored")


def test_a_restart_does_not_restore_an_intruders_confidence(trained):
    trained.start()
    trained.feed(STRANGER.events(300))
    wait_for(lambda: trained.status()["notices"], "the lock to fail")
    store = Store(trained.paths.store)
    wait_for(lambda: store.facts()["vigil"]["doubts"], "the doubt to be stored")
    trained.kill()
    trained.start()
    assert trained.status()["confidence"] < 0.4


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_ending_the_daemon_is_no_way_out_of_a_prompt(trained, tmp_path, how):
    locked = tmp_path / "locked"
    response = {"pinentry": ["timeout", "20", "cat"], "lock_command": ["touch", str(locked)]}
    trained.set_profile(response=response)
    trained.set_pin()
    trained.start()
    trained.feed(STRANGER.events(300))
    store = Store(trained.paths.store)
    wait_for(lambda: store.facts().get("vigil", {}).get("alarm_is_open"), "the alarm")
    assert not locked.exists()
    getattr(trained, how)()
    if how == "kill":
        trained.start()
    wait_for(locked.exists, "the lock")


def test_a_profile_that_is_chosen_during_a_lock_is_said_to_wait_for_its_end(trained, unlocked):
    trained.set_profile(response={"lock_command": held_until(unlocked)})
    trained.start()
    trained.feed(STRANGER.events(300))
    trained.await_state("locked")
    told = " ".join(trained.ctl("protect", "Signal").stdout.split())
    assert "is in force once the alarm or the lock is over" in told
    unlocked.touch()
    trained.await_state("guarding")
    assert "once the alarm" not in " ".join(trained.ctl("protect", "Mail").stdout.split())


def test_an_alarm_runs_the_profiles_command_and_enters_the_history(trained, unlocked, tmp_path):
    told = tmp_path / "told"
    script = "import os, sys; open(sys.argv[1], 'w').write(os.environ['GUARD_REASON'])"
    command = [sys.executable, "-c", script, str(told)]
    trained.set_profile(response={"lock_command": held_until(unlocked), "alarm_command": command})
    trained.start()
    trained.feed(STRANGER.events(300))
    trained.await_state("locked")
    assert wait_for(lambda: told.exists() and told.read_text(), "the command") == "typing"
    unlocked.touch()
    trained.await_state("guarding")
    past = Client(trained.paths).past()
    (alarm,) = past.alarms
    assert alarm["ended"] == "locked"
    assert [cause["group"] for cause in alarm["causes"]] == ["unproven", "typing"]
    assert alarm["cleared_after"] > 0
    assert [entry.what for entry in past.entries[-3:]] == ["typing", "locked", "unlocked"]

    trained.ctl("forget", "--everything")
    assert Client(trained.paths).past().alarms == []
    assert trained.state() == "learning"


def test_relearning_drops_the_doubt_that_would_keep_it_from_learning(trained):
    trained.start()
    trained.feed(STRANGER.events(300))
    wait_for(lambda: trained.status()["notices"], "the lock to fail")
    trained.ctl("relearn", "typing")
    trained.feed(STRANGER.events(3000, sitting=1))
    assert trained.state() == "guarding"


def test_forgetting_a_device_keeps_the_others(guard):
    guard.enroll(OWNER.events(500, device="laptop") + OWNER.events(500, 1, 2e9, "old keyboard"))
    assert "did you mean laptop" in guard.ctl("forget", "--device", "labtop", status=2).stderr
    guard.ctl("forget", "--device", "old keyboard")
    stored = Store(guard.paths.store).read().models["typing"]
    assert "laptop".encode("utf-32-le") in stored
    assert "old keyboard".encode("utf-32-le") not in stored


def test_an_export_judges_alike_elsewhere_and_leaves_places_out(trained, processes, tmp_path):
    sightings = [Wifi(1e9 + 600 * n, ("a", "b")) for n in range(50)]
    trained.enroll([*sightings, *(App(2e9 + 60 * n, f"app{n % 3}") for n in range(50))])
    trace = write_trace(tmp_path / "trace.jsonl", OWNER.events(300, sitting=1))
    plain, whole = tmp_path / "plain.zip", tmp_path / "whole.zip"
    trained.ctl("export", plain)
    trained.ctl("export", "--places", whole)
    assert "File exists" in trained.ctl("export", plain, status=2).stderr
    assert stat.S_IMODE(plain.stat().st_mode) == 0o600
    secret = Store(trained.paths.store).read().secret.hex()
    for path, has_places in ((plain, False), (whole, True)):
        with zipfile.ZipFile(path) as archive:
            index = json.loads(archive.read("substitution-guard.json"))
            assert ("mobility.npz" in archive.namelist()) is has_places
            assert (index["secret"] == secret) is has_places

    other = Guard(processes, tmp_path / "other")
    other.start()
    other.ctl("import", whole)
    assert other.state() == "guarding"
    places = write_trace(tmp_path / "places.jsonl", sightings)
    assert other.json_lines("score", trace, places) == trained.json_lines("score", trace, places)
