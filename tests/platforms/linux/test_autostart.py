"""User mode with no systemd. GLib starts the entry, as it does for a desktop."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from substitution_guard.platforms.host.checks import daemon_status
from substitution_guard.platforms.linux.setup import autostart

from ...generated.person import store_whole_owner
from ...rigs.guard import PIN, Guard
from ...rigs.lockers import put_on_path
from ...support import wait_for

QUIETLY = ("setup", "--yes", "--no-lock-test")


@pytest.fixture
def guard(processes, tmp_path):
    put_on_path(processes, "systemctl", "exit 127")
    put_on_path(processes, "loginctl", "exit 127")
    rig = Guard(processes, tmp_path / 'a "home" of $5, `5%` or \\5')
    rig.entry = tmp_path / ".config/autostart/substitution-guard.desktop"
    yield rig
    if found := autostart.running(rig.paths):
        for pid in found:
            os.kill(pid, signal.SIGKILL)


def service_check(guard):
    command = ("guardctl", "--home", guard.home, "doctor", "--json")
    said = subprocess.run(command, env=guard.processes.env, capture_output=True).stdout
    return next(check for check in json.loads(said)["checks"] if check["name"] == "service")


def test_it_is_set_up_restarted_and_removed_with_no_lock(guard, desktop, tmp_path):
    store_whole_owner(guard.paths.store)
    assert "--yes" in guard.ctl("setup", status=2).stderr
    assert not guard.entry.exists()
    assert "keep-running.sh" in guard.ctl(*QUIETLY, stdin=PIN).stdout
    assert service_check(guard)["detail"] == "user mode without systemd, guarding"

    for command in ("restart", "uninstall"):
        assert "a PIN is set" in guard.ctl(command, status=1).stderr
        elsewhere = Guard(guard.processes, tmp_path / "no PIN here")
        assert "--home" in elsewhere.ctl(command, status=1).stderr
    display = guard.processes.env.pop("DISPLAY")  # As on a text console.
    for command in (["restart"], QUIETLY):
        before = autostart.running(guard.paths)
        guard.ctl(*command, stdin=PIN)
        assert autostart.running(guard.paths).guard != before.guard
    guard.processes.env["DISPLAY"] = display
    assert guard.status()["collectors"]["x11"]["available"]

    guard.ctl("uninstall", "--purge", stdin=PIN)
    assert not desktop.keyboard_is_grabbed()
    assert not autostart.running(guard.paths) and not guard.entry.exists()
    assert not list(guard.home.rglob("*")) and not list(tmp_path.rglob("*.sh"))


def test_a_login_starts_it_once_a_kill_locks_and_it_ends_with_the_display(guard, desktop):
    store_whole_owner(guard.paths.store)
    display = guard.processes.env.pop("DISPLAY")
    assert "next login" in " ".join(guard.ctl(*QUIETLY, "--no-pin").stdout.split())
    assert "no display" in guard.ctl("restart", status=1).stderr
    guard.processes.env["DISPLAY"] = display
    assert not service_check(guard)["ok"]

    guard.processes.start("gio", "launch", guard.entry)
    wait_for(lambda: daemon_status(guard.paths), "the guard")
    wait_for(lambda: guard.checkpoint().is_guarding, "it to guard")
    first = autostart.running(guard.paths)
    again = guard.processes.start("gio", "launch", guard.entry, stdout=subprocess.PIPE)
    again.communicate(timeout=60)  # The pipe ends with what it started.
    assert autostart.running(guard.paths) == first and not desktop.keyboard_is_grabbed()

    os.kill(first.guard, signal.SIGKILL)
    wait_for(desktop.keyboard_is_grabbed, "the lock")
    wait_for(lambda: daemon_status(guard.paths), "another guard")
    desktop.server.terminate()
    wait_for(lambda: not autostart.running(guard.paths), "the end")
    assert daemon_status(guard.paths) is None


def test_it_ends_with_an_x_server_that_resets_in_place(guard, desktop):
    guard.ctl(*QUIETLY, "--no-pin")
    desktop.server.send_signal(signal.SIGHUP)  # As xdm does at a logout.
    wait_for(lambda: not autostart.running(guard.paths), "the end", 10)
    assert desktop.server.poll() is None and daemon_status(guard.paths) is None


def test_removing_the_package_stops_its_guards_and_no_other(guard, desktop, tmp_path, monkeypatch):
    store_whole_owner(guard.paths.store)
    # Only root can write the real one, which would also speak for other tests' guards.
    approval = tmp_path / "approved"
    monkeypatch.setattr("substitution_guard.storage.checkpoint.ROOTS_APPROVAL", approval)
    guard.processes.begin_every_python_with(
        "import pathlib, substitution_guard.storage.checkpoint as module\n"
        f"module.ROOTS_APPROVAL = pathlib.Path({str(approval)!r})"
    )
    (program := tmp_path / "bin/guardctl").symlink_to(Path(sys.executable).with_name("guardctl"))
    guard.ctl(*QUIETLY, "--no-pin")
    wait_for(lambda: guard.checkpoint().is_guarding, "it to guard")
    assert autostart.stop_all_of(tmp_path / "another/guardctl") == []
    assert daemon_status(guard.paths)
    assert autostart.stop_all_of(program) == []
    assert not autostart.running(guard.paths) and daemon_status(guard.paths) is None
    assert not desktop.keyboard_is_grabbed() and not approval.exists()


def test_a_guard_that_does_not_start_is_taken_back(guard, desktop, tmp_path):
    # The entry's `env` spoils a library. Status 2 is a fault that will not mend itself.
    (tmp_path / "Xlib.py").write_text("import os; os.write(2, b'it went wrong'); os._exit(2)")
    put_on_path(guard.processes, "env", f'PYTHONPATH={tmp_path} exec /usr/bin/env "$@"')
    guard.processes.env["XDG_STATE_HOME"] = str(tmp_path)
    assert "it went wrong" in guard.ctl(*QUIETLY, "--no-pin", status=1).stderr
    assert not guard.entry.exists() and not autostart.running(guard.paths)
