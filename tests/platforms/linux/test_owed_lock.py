"""A lock that fails, hangs or is dismissed is still owed. Under Xvfb, with the real i3lock."""

import os
import signal
import subprocess
import time

from Xlib import X

from substitution_guard.events import Move
from substitution_guard.platforms.screen import GIVES_UP_WITHIN

from ...generated.typing import OWNER, STRANGER
from ...rigs.focus import await_collector
from ...rigs.guard import PIN, held_until
from ...rigs.input_nodes import KEYBOARD
from ...rigs.lockers import put_on_path
from ...support import wait_for


def notices(guard):
    return " ".join(guard.status()["notices"])


def nudge(desktop):
    desktop.send(X.MotionNotify, True, x=3, y=2)


def await_failure(guard):
    wait_for(lambda: "could not lock" in notices(guard), "the failure", 60)


def test_a_lock_that_a_menus_grab_prevented_comes_once_the_menu_has_closed(desktop, trained):
    trained.start()
    desktop.root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
    trained.feed(STRANGER.events(100))
    await_failure(trained)
    desktop.display.ungrab_keyboard(X.CurrentTime)

    def is_locked():
        nudge(desktop)
        return trained.state() == "locked" and desktop.keyboard_is_grabbed()

    wait_for(is_locked, "the lock")
    time.sleep(1)
    desktop.unlock()
    wait_for(lambda: not notices(trained) and trained.state() == "guarding", "the unlock")
    status = trained.status()
    assert (status["verified"], status["last_alarm"]["ended"]) == (True, "locked")
    assert trained.log.read_text().count("event='alarm'") == 1


def test_the_pin_ends_the_retries_of_a_lock_that_never_ends_well(desktop, trained, processes):
    put_on_path(processes, "i3lock", "exit 1")
    trained.set_profile(response={"lock_command": ["sh", "-c", "sleep 1.5; exit 1"]})
    trained.set_pin()
    trained.start()
    trained.feed(STRANGER.events(100))
    desktop.await_prompt()
    desktop.press(1)
    await_failure(trained)
    desktop.await_prompt()
    time.sleep(1)  # The pause that ends a sentence.
    desktop.type(f"{PIN}\n")
    wait_for(lambda: trained.status()["verified"], "the proof")
    assert trained.status()["confidence"] > 0.95


def test_a_command_that_hangs_and_then_fails_makes_way_for_a_locker(desktop, trained, tmp_path):
    script = f"echo >>{(tries := tmp_path / 'tries')}; sleep {GIVES_UP_WITHIN + 1}; exit 1"
    trained.set_profile(response={"lock_command": ["sh", "-c", script]})
    trained.start()
    trained.feed(STRANGER.events(100))
    wait_for(lambda: "without an unlock" in trained.log.read_text(), "the command's end")
    wait_for(lambda: nudge(desktop) or desktop.keyboard_is_grabbed(), "i3lock")
    assert tries.read_text() == "\n"


def test_under_a_command_that_hangs_input_is_judged_and_not_learnt(bus, nodes, trained, tmp_path):
    keyboard = nodes.plug(0, KEYBOARD)
    trained.set_profile(response={"lock_command": held_until(tmp_path / "never")})
    trained.start()
    await_collector(trained, "evdev")
    trained.feed(STRANGER.events(100))
    trained.await_state("locked")
    keyboard.type_until(lambda: trained.state() != "locked")
    await_failure(trained)
    assert trained.feed(OWNER.events(20))["read"] == 40
    assert "covers the screen" not in notices(trained)
    assert "nothing is being learnt" in notices(trained)


def test_what_follows_a_lock_that_was_not_seen_is_not_learnt(guard):
    def learnt():
        return guard.status()["groups"]["typing"]["progress"]

    guard.set_profile(response={"lock_command": ["true"]})
    guard.start()
    assert not guard.ask("lock")
    guard.feed(OWNER.events(300))
    assert learnt() == 0
    guard.ctl("feed", stdin=f'{{"t": {time.time()}, "kind": "app", "id": "editor"}}')
    guard.feed(OWNER.events(300, sitting=1))
    assert learnt() > 0 and not notices(guard)


def test_a_lock_on_request_that_fails_is_notified(bus, guard):
    guard.set_profile(response={"lock_command": ["false"]})
    guard.start()
    guard.ctl("lock", status=1)
    wait_for(lambda: "The screen is not locked" in bus.notifications, "the notification")


def test_a_command_that_locks_nothing_is_belied_by_the_mouse_alone(desktop, trained, processes):
    put_on_path(processes, "i3lock", "exit 1")
    trained.set_profile(response={"lock_command": held_until(ends := processes.folder / "ends")})
    trained.start()
    trained.feed(STRANGER.events(100))
    trained.await_state("locked")
    wait_for(lambda: nudge(desktop) or "could not lock" in notices(trained), "the failure")
    ends.touch()
    wait_for(lambda: not trained.child("python"), "the command to end")
    assert trained.status()["confidence"] < 0.3


def test_a_restart_keeps_a_lock_owed_and_observing_does_not(trained, tmp_path):
    response = {"lock_command": ["sh", "-c", f"echo >>{(tries := tmp_path / 'tries')}; exit 1"]}
    trained.set_profile(response=response)
    trained.start()
    trained.feed(STRANGER.events(100))
    wait_for(lambda: trained.checkpoint().owes_lock, "the checkpoint")
    await_failure(trained)
    trained.kill()
    tries.unlink()
    trained.start()
    wait_for(lambda: trained.feed([Move(time.time(), 1, 1)]) and tries.exists(), "a retry")
    trained.set_profile(extends="observe", response=response)
    trained.ctl("profile", "use")
    wait_for(lambda: not trained.checkpoint().owes_lock, "its end")


def test_somebody_elses_locker_that_is_killed_is_no_unlock(desktop, trained, processes):
    trained.start()
    doubted = trained.sow_doubt()
    group = processes.start("i3lock").pid
    trained.await_state("locked")
    time.sleep(2)
    desktop.type("ab")  # As if it were the password.
    newest = subprocess.check_output(["pgrep", "--newest", "--pgroup", str(group)])
    os.kill(int(newest), signal.SIGKILL)
    trained.await_state("guarding")
    assert trained.status()["confidence"] == doubted
