"""With no systemd, stopping a guard that is guarding still locks the screen."""

import json
import os
import signal
import time

import pytest
from Xlib import X

from substitution_guard.platforms.linux.lifecycle import stop_watcher

from ...rigs.processes import is_running
from ...support import wait_for


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_locks_and_says_so(bus, desktop, trained, how):
    trained.start()
    wait_for(trained.stop_watcher, "the deputy")
    wait_for(lambda: trained.checkpoint().is_guarding, "the checkpoint")
    trained.daemon.send_signal(how)
    wait_for(desktop.keyboard_is_grabbed, "the lock")
    time.sleep(1)
    desktop.unlock()
    trained.daemon.wait(30)
    assert wait_for(lambda: bus.notifications, "the notice") == ["The guard has stopped"]
    assert "the guard was stopped" in trained.log.read_text()
    assert "while guarding" in " ".join(trained.ctl("history").stdout.split())


def test_a_kill_locks_by_the_profile_that_was_named(trained, tmp_path):
    named, locked = tmp_path / "named.yaml", tmp_path / "locked"
    named.write_text(json.dumps({"response": {"lock_command": ["touch", str(locked)]}}))
    trained.start("--profile", named)
    wait_for(trained.stop_watcher, "the deputy")
    wait_for(lambda: trained.checkpoint().is_guarding, "the checkpoint")
    trained.daemon.kill()
    wait_for(locked.exists, "the lock command")


@pytest.mark.parametrize("why", ["learning", "paused", "approved"])
@pytest.mark.slow
def test_a_guard_that_is_not_guarding_stops_quietly(request, why, tmp_path):
    guard = request.getfixturevalue("guard" if why == "learning" else "trained")
    guard.set_profile(response={"lock_command": ["touch", str(tmp_path / "locked")]})
    guard.start()
    deputy = wait_for(guard.stop_watcher, "the deputy")
    if why == "paused":
        guard.ctl("pause", "5m")
    elif why == "approved":
        guard.ask("approve_stop")
    guard.stop()
    wait_for(lambda: not is_running(deputy), "the deputy to go")
    assert not (tmp_path / "locked").exists()


def test_a_stop_under_a_menus_grab_locks_once_the_menu_has_closed(desktop, trained):
    trained.start()
    wait_for(trained.stop_watcher, "the deputy")
    desktop.root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
    trained.stop()
    assert "the guard was stopped" not in trained.log.read_text()
    desktop.display.ungrab_keyboard(X.CurrentTime)
    wait_for(desktop.keyboard_is_grabbed, "the lock")
    time.sleep(1)
    desktop.unlock()
    wait_for(lambda: "the guard was stopped" in trained.log.read_text(), "the record")


def test_a_guard_that_is_frozen_is_killed_and_the_screen_locks(forked, tmp_path, monkeypatch):
    monkeypatch.setattr(stop_watcher, "WATCHDOG", 3)
    forked.set_profile(response={"lock_command": ["touch", str(locked := tmp_path / "locked")]})
    forked.start()
    time.sleep(5)  # One that is only idle is left alone.
    assert forked.state() == "guarding" and not locked.exists()
    os.kill(forked.daemon.pid, signal.SIGSTOP)
    wait_for(locked.exists, "the lock command", 15)
    assert forked.daemon.wait(5) == -signal.SIGKILL


@pytest.mark.parametrize("deleted", ["guard*.db", "*"])
def test_deleting_the_store_before_a_kill_locks_and_the_loss_is_told(bus, trained, deleted):
    locked = trained.home / "locked"
    trained.set_profile(response={"lock_command": ["touch", str(locked)]})
    trained.start()
    deputy = wait_for(trained.stop_watcher, "the deputy")
    wait_for(lambda: trained.checkpoint().is_guarding, "the checkpoint")
    for path in trained.paths.state.glob(deleted):
        path.unlink()
    trained.daemon.kill()
    wait_for(locked.exists, "the lock command", 15)
    wait_for(lambda: not is_running(deputy), "the deputy to go")
    assert "One of the guard's files was damaged" in bus.notifications
    trained.start()
    assert "guard.db was deleted" in " ".join(trained.status()["notices"])
