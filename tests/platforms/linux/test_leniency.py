"""Lock screens that open without the password: finding the setting, and believing no unlock."""

import asyncio
import math

import pytest

from substitution_guard.platforms.linux.desktops import leniency
from substitution_guard.platforms.linux.desktops.cosmic import CosmicLock
from substitution_guard.platforms.linux.desktops.kde import KDE
from substitution_guard.platforms.linux.desktops.leniency import grace_of, lockers_leniencies
from substitution_guard.platforms.linux.locking.locker_processes import ends_well
from substitution_guard.platforms.screen import Screen

from ...rigs.processes import is_running
from ...support import wait_for


@pytest.fixture
def configure(processes, monkeypatch):
    folder = processes.folder
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / ".config"))
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setattr(leniency, "SWAYLOCKS_SYSTEM_FILE", folder / "etc")
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(folder / "xdg"))

    def write(name, text):
        (path := folder / ".config" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    return write


@pytest.mark.parametrize(
    ("command", "seconds"),
    [
        ("hyprlock", 0),
        ("/usr/bin/hyprlock -q --grace 5", 5),
        ("hyprlock -g 7", 7),
        ("swaylock -f --grace=2.5", 2.5),
        ("swaylock --grace-no-mouse", 0),
        ("sh -c pidof hyprlock || hyprlock --grace 9", 9),
        ("mylock --grace 9", 0),
    ],
)
def test_a_lockers_grace_is_read_from_its_command(configure, command, seconds):
    assert grace_of(command.split()) == seconds


def test_a_grace_is_found_wherever_it_is_set_but_not_in_a_comment(configure):
    configure("swaylock/config", "# grace=60\r\ngrace=3\r\n")
    configure("hypr/hypridle.conf", "lock_cmd = pidof hyprlock || hyprlock --grace 10\n")
    configure("hypr/hyprland.lua", '-- hl.exec_cmd("hyprlock --grace 20")\n')
    assert [one.seconds for one in lockers_leniencies(["hyprlock", "-g", "4"])] == [3, 10, 4]
    assert (grace_of(["swaylock"]), grace_of(["swaylock", "--grace", "0"])) == (3, 0)


def test_only_the_file_that_swaylock_reads_counts(configure, processes):
    for seconds, name in enumerate(("../etc", "swaylock/config", "../.swaylock/config"), 1):
        configure(name, f"grace={seconds}\n")
        assert grace_of(["swaylock"]) == seconds
    configure("my lock", "grace=9\n")
    named = processes.folder / ".config/my lock"
    for options in (["-C", str(named), "-f"], [f"--config={named}", ""], ["-C~/.config/my lock"]):
        assert grace_of(["swaylock", *options]) == 9


def test_the_setting_that_hyprlock_has_dropped_counts_for_nothing(configure):
    configure("hypr/hyprlock.conf", "general {\n  grace = 30\n}")
    assert (grace_of(["hyprlock"]), list(lockers_leniencies(None))) == (0, [])


@pytest.mark.parametrize(("grace", "is_verified"), [(0, True), (600, False)])
def test_a_guard_that_sees_no_keys_goes_by_the_settings(
    configure, sway, trained, grace, is_verified
):
    """Plain swaylock stands in for swaylock-effects, so it is given the setting too late."""
    configure("../.swaylock/config", "")
    sway.open_window("editor")
    sway.processes.start("swaylock")
    sway.await_locker()
    configure("../.swaylock/config", f"grace={grace}\n")
    trained.start()
    trained.await_state("locked")
    sway.unlock(trained)
    assert trained.status()["verified"] == is_verified


@pytest.mark.parametrize(
    ("system", "own", "seconds"),
    [
        ("", "", 5),
        ("", "[Daemon]\nLockGrace=0\n", None),
        ("LockGrace=0", "[Daemon]\r\nLockGrace=300\r\n", 300),
        ("", "[Daemon]\nLockGrace=0\nRequirePassword=false", math.inf),
        ("", "[Daemon]\nLock=false", math.inf),
        ("", "[Daemon]\nLockGrace=-1", math.inf),
        ("", "[Daemon]\nAutolock=false\nLockOnResume=false", 5),
        ("[Daemon]\nRequirePassword[$i]=false\n", "", math.inf),
    ],
)
def test_plasmas_settings_are_read(configure, system, own, seconds):
    configure("../xdg/kscreenlockerrc", system)
    configure("kscreenlockerrc", own)
    assert ((found := KDE.leniency()) and found.seconds) == seconds


def test_doctor_fails_a_lock_screen_that_never_asks(configure, guard, processes):
    configure("kscreenlockerrc", "[Daemon]\nRequirePassword=false\n")
    guard.set_profile(policy={"rules": [{"apps": ["KeePassXC"], "require_proof": True}]})
    processes.env["XDG_CURRENT_DESKTOP"] = "KDE"
    said = " ".join(guard.ctl("doctor", status=1).stdout.split())
    assert """FAIL password: with Plasma's "Never require password", anybody can""" in said
    assert "warn rules: those for applications do nothing" in said


@pytest.mark.parametrize(("ends_at", "is_proof"), [(3, False), (5.5, False), (8, True)])
def test_an_unlock_within_a_grace_is_doubted(ends_at, is_proof):
    times = [0.0]
    screen = Screen(clock=lambda: times[-1])
    screen.grace = lambda: 5
    screen.report("locker", True)
    times.append(ends_at)
    screen.report("locker", False)
    assert screen.is_doubted != is_proof


def test_a_new_locker_on_a_session_that_stayed_locked_can_unlock_it():
    unlocks, screen = [], Screen()
    screen.on_unlock = unlocks.append
    screen.report("compositor", True)
    for is_clean in (False, True):
        screen.report("locker", True)
        screen.report("locker", False, is_clean)
    screen.report("compositor", False)
    assert unlocks == [True]


def test_a_lock_of_a_fifth_of_a_second_restores_nothing(bus, trained):
    trained.start()
    doubted = trained.sow_doubt()
    for is_locked in (True, False):
        bus.logind.set_locked_hint(is_locked)
    wait_for(lambda: "ended without an unlock" in trained.log.read_text(), "the end")
    assert trained.status()["confidence"] == doubted


@pytest.mark.parametrize(("script", "is_well"), [("exit 0", True), ("kill -9 $$", False)])
def test_the_end_of_another_process_is_told(processes, script, is_well):
    process = processes.start("sh", "-c", f"sleep 0.3; {script}")
    assert asyncio.run(ends_well(lambda: [process.pid] * is_running(process.pid))) == is_well


def test_cosmics_lock_is_seen_by_this_sessions_file(collecting, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("XDG_SESSION_ID", "3")
    (tmp_path / "cosmic-greeter-2.lock").touch()
    assert collecting.start(CosmicLock(collecting.context)).available
    assert not collecting.screen.is_locked
    (mark := tmp_path / "cosmic-greeter-3.lock").touch()
    collecting.until(lambda: collecting.screen.is_locked, "the lock")
    mark.unlink()
    assert collecting.until(lambda: collecting.unlocks, "the unlock") == [True]


def test_the_compositors_unlock_outranks_a_locker_that_hangs_on():
    unlocks, screen = [], Screen()
    screen.on_unlock = unlocks.append
    for source in ("locker", "compositor"):
        screen.report(source, True)
    screen.end_lock()
    assert unlocks == [True] and not screen.is_locked
