"""The real daemon, prompt and i3lock on Xvfb, typed at in real time by generated typists."""

import os
import signal
import subprocess
import time

import pytest
from Xlib import X

from substitution_guard.errors import GuardError

from ...generated.typing import OWNER, STRANGER
from ...rigs.desktop import ESCAPE
from ...rigs.guard import PIN
from ...support import wait_for


def provoke(guard):
    guard.feed(STRANGER.events(100))


def await_i3lock(guard, desktop):
    guard.await_state("locked")
    assert guard.child("i3lock")
    time.sleep(0.5)
    assert desktop.keyboard_is_grabbed()
    wait_for(lambda: not guard.processes.find("gtk_overlay"), "the prompt to go")


def test_owner_is_left_alone_and_a_stranger_ends_at_the_locker(desktop, trained):
    guard = trained
    guard.set_pin()
    guard.start()
    desktop.open_window("Editor")

    def challenged():
        return guard.state() != "guarding"

    assert desktop.play(OWNER.events(80, sitting=1), until=challenged) == 80
    assert guard.status()["groups"]["typing"]["u"] > 0.5

    assert desktop.play(STRANGER.events(200), until=challenged) < 100
    assert guard.state() == "challenging"
    desktop.await_prompt()
    desktop.type(PIN + "\n")
    guard.await_state("guarding")
    assert guard.status()["confidence"] > 0.95
    wait_for(lambda: desktop.focused_class() == "Editor", "the editor's focus")
    assert desktop.play(OWNER.events(30, sitting=2), until=challenged) == 30

    assert desktop.play(STRANGER.events(200, sitting=1), until=challenged) < 120
    for _ in range(3):
        desktop.await_prompt()
        assert guard.state() == "challenging"
        desktop.type("0000\n")
    await_i3lock(guard, desktop)
    assert "three wrong PINs" in guard.log.read_text()

    before = guard.status()
    desktop.play(OWNER.events(20, sitting=3))
    assert guard.status()["confidence"] == before["confidence"] < 0.3
    desktop.unlock()
    guard.await_state("guarding")
    assert guard.status()["confidence"] > 0.95
    assert not desktop.keyboard_is_grabbed()


def test_the_rest_of_a_sentence_is_not_a_try(desktop, trained):
    trained.set_pin()
    trained.set_profile(response={"pin_deadline": "60s"})
    trained.start()
    provoke(trained)
    desktop.type("as i was saying\nit is late\nand so\nwe go\nhome to the house\nand sleep")
    for wrong_or_right in ("0000", "1111", PIN):
        desktop.await_prompt()
        assert trained.state() == "challenging"
        desktop.type(wrong_or_right + "\n")
    trained.await_state("guarding")
    assert trained.status()["last_alarm"]["ended"] == "passed"


def test_cancelling_the_prompt_locks(desktop, trained):
    trained.set_pin()
    trained.start()
    provoke(trained)
    desktop.await_prompt()
    desktop.press(ESCAPE)
    await_i3lock(trained, desktop)
    assert "cancelled" in trained.log.read_text()


def test_a_half_typed_pin_does_not_stop_the_deadline(desktop, trained):
    trained.set_pin()
    trained.set_profile(response={"pin_deadline": 5})
    trained.start()
    provoke(trained)
    desktop.await_prompt()
    desktop.type("4")
    await_i3lock(trained, desktop)
    assert "no answer in time" in trained.log.read_text()


def test_a_killed_locker_restores_no_confidence_and_the_next_is_tried(desktop, trained):
    trained.set_profile(response={"lock_command": ["i3lock", "--nofork"]})
    trained.start()
    provoke(trained)
    await_i3lock(trained, desktop)
    first = trained.child("i3lock")
    os.kill(first, signal.SIGKILL)
    wait_for(lambda: trained.child("i3lock") not in (None, first), "the next way")
    await_i3lock(trained, desktop)
    assert "exit status -9" in trained.log.read_text()
    assert trained.status()["confidence"] < 0.3


def test_a_locker_that_forks_is_confirmed_by_its_window(desktop, trained):
    trained.set_profile(response={"lock_command": ["i3lock"]})
    trained.start()
    provoke(trained)
    trained.await_state("locked")
    wait_for(lambda: not trained.child("i3lock"), "i3lock to fork")
    assert trained.state() == "locked"
    desktop.unlock()
    trained.await_state("guarding")
    assert trained.status()["confidence"] > 0.95
    assert "no lock" not in trained.log.read_text()


def test_the_lock_outlives_the_daemon_and_a_new_daemon_sees_it(desktop, trained):
    trained.start()
    provoke(trained)
    await_i3lock(trained, desktop)
    trained.stop()
    assert desktop.keyboard_is_grabbed()
    trained.start()
    assert trained.state() == "locked"
    desktop.unlock()
    trained.await_state("guarding")


def test_nothing_typed_at_somebody_elses_locker_is_read(desktop, guard, processes):
    guard.start()
    processes.start("i3lock", "--nofork")
    guard.await_state("locked")
    desktop.play(OWNER.events(25))
    desktop.unlock()
    guard.await_state("learning")
    assert guard.status()["groups"]["typing"]["progress"] == 0
    desktop.play(OWNER.events(25))
    assert guard.status()["groups"]["typing"]["progress"] > 0


def test_an_unknown_cover_is_not_read_under_and_is_no_unlock(desktop, trained):
    trained.start()
    doubted = trained.sow_doubt()
    cover = desktop.open_window("Screenshot", size=(1024, 768), override_redirect=True)
    wait_for(lambda: trained.status()["notices"], "the cover to be noticed")
    assert trained.feed(OWNER.events(20)) == {"read": 0, "ignored": 40}
    cover.destroy()
    desktop.display.sync()
    wait_for(lambda: not trained.status()["notices"], "the cover to go")
    assert trained.status()["confidence"] == doubted


def test_logind_locks_through_a_listener(bus, desktop, trained, processes):
    listener = processes.start("xss-lock", "--", "i3lock", "--nofork", stderr=subprocess.DEVNULL)
    wait_for(lambda: "GetSessionByPID" in bus.logind.calls, "xss-lock")
    trained.start()
    provoke(trained)
    trained.await_state("locked")
    wait_for(lambda: bus.locked_hint, "LockedHint")
    assert bus.lock_requests == 1
    assert listener.poll() is None
    assert not trained.child("i3lock")
    desktop.unlock()
    trained.await_state("guarding")
    assert trained.status()["confidence"] > 0.95


def test_a_listeners_locker_that_cannot_grab_is_no_unlock(bus, desktop, trained, processes):
    processes.start("xss-lock", "--", "i3lock", "--nofork", stderr=subprocess.DEVNULL)
    wait_for(lambda: "GetSessionByPID" in bus.logind.calls, "xss-lock")
    trained.start()
    desktop.root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
    provoke(trained)
    wait_for(lambda: "the locker gave up" in trained.log.read_text(), "the first way to fail")
    desktop.display.ungrab_keyboard(X.CurrentTime)
    desktop.display.sync()
    await_i3lock(trained, desktop)
    assert trained.status()["confidence"] < 0.3


def test_ways_that_lock_nothing_fall_through_to_a_known_locker(bus, desktop, trained):
    trained.set_profile(response={"lock_command": ["true"]})
    trained.start()
    provoke(trained)
    await_i3lock(trained, desktop)
    assert bus.lock_requests == 1
    assert trained.log.read_text().count("reported success, but no lock was seen") == 2


def test_losing_the_display_is_reported_and_is_no_alarm(desktop, trained):
    trained.start()
    assert trained.status()["collectors"]["x11"]["available"]
    desktop.server.terminate()
    wait_for(lambda: not trained.status()["collectors"]["x11"]["available"], "the report")
    assert trained.state() == "guarding"


@pytest.mark.parametrize("then", ["a device changes", "a script asks"])
def test_injected_keys_are_not_outrun(desktop, trained, processes, then):
    trained.set_pin()
    trained.start()
    trained.feed(OWNER.events(150, sitting=1, start=time.time() - 40))
    assert trained.status()["verified"]
    for number in range(30):
        for kind in (X.KeyPress, X.KeyRelease):
            desktop.send(kind, 24 + number % 10)
    if then == "a device changes":
        processes.start("xinput", "create-master", "Second").wait(30)
    else:
        with pytest.raises(GuardError, match="does not answer"):
            trained.ask("require", patience=1)
    assert "inhuman" in wait_for(lambda: trained.status()["last_alarm"], "the alarm")["reason"]
