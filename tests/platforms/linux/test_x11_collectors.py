"""What the X11 collectors make of a real server's events."""

import asyncio
import threading
import time
from itertools import accumulate, pairwise

import pytest
from Xlib import X

from substitution_guard.events import App, Button, Key, Move, Scroll
from substitution_guard.platforms.linux.desktops.x11_focus import X11Focus
from substitution_guard.platforms.linux.input.x11_input import X11Input
from substitution_guard.platforms.linux.input.x11_raw import ServerClock

from ...generated.pointer import Hand
from ...rigs.collecting import context
from ...support import wait_for


@pytest.fixture
def heard(desktop, processes, monkeypatch):
    """Run both collectors against the test's display, and return the list that they add to."""
    monkeypatch.setenv("DISPLAY", processes.env["DISPLAY"])
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    events = []
    collectors = [X11Input(context(events.append)), X11Focus(context(events.append))]

    async def collect():
        await asyncio.gather(*(each.attempt() for each in collectors), return_exceptions=True)

    thread = threading.Thread(target=asyncio.run, args=[collect()])
    thread.start()
    try:
        wait_for(lambda: all(each.available for each in collectors), "the collectors")
        yield events
    finally:
        desktop.server.terminate()
        thread.join()


def test_a_held_key_is_one_press_and_one_release_with_linux_codes(desktop, heard):
    desktop.play([Key(0, 30, True), Key(1, 30, False)])
    wait_for(lambda: len(heard) >= 2, "the key")
    press, release = heard
    assert (press.code, press.down, release.down) == (30, True, False)
    assert press.device == "Virtual core XTEST keyboard"
    assert release.t - press.t == pytest.approx(1, abs=0.25)
    assert release.t == pytest.approx(time.time(), abs=3)


def test_keys_are_heard_again_after_the_devices_change(desktop, heard, processes):
    assert processes.start("xinput", "create-master", "Second").wait(30) == 0
    wait_for(lambda: desktop.press(30) or heard, "a key")
    assert heard[0].device == "Virtual core XTEST keyboard"


def test_keys_are_heard_while_another_program_has_grabbed_the_keyboard(desktop, heard):
    root = desktop.display.screen().root
    assert root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, 0) == X.GrabSuccess
    desktop.press(30)
    assert wait_for(lambda: heard, "the key")[0].code == 30


def test_motion_buttons_and_the_wheel(desktop, heard):
    for dx, dy in ((5, -7), (0, 3)):
        desktop.send(X.MotionNotify, True, x=dx, y=dy)
    desktop.open_window("Canvas", size=(1000, 700))
    wait_for(lambda: desktop.focused_class() == "Canvas", "the window")
    for button in (1, 3, 4, 5):
        desktop.send(X.ButtonPress, button)
        desktop.send(X.ButtonRelease, button)
    wait_for(lambda: sum(type(event) is Scroll for event in heard) == 2, "the wheel")
    assert [(e.dx, e.dy) for e in heard if type(e) is Move] == [(5, -7), (0, 3)]
    buttons = [(e.code, e.down) for e in heard if type(e) is Button]
    assert buttons == [(272, True), (272, False), (273, True), (273, False)]
    assert [e.dy for e in heard if type(e) is Scroll] == [1, -1]


def test_a_hand_makes_the_same_moves_by_position_as_by_steps(desktop, heard):
    """Software KVMs and VNC servers send positions, from a device that claims to be relative."""
    steps = [(1, 0), (12, -3), (60, 45), (-300, -200), (-170, -130), (2, 2), (2, 2)]

    def moves_of(is_relative, values):
        for x, y in values:
            desktop.send(X.MotionNotify, is_relative, x=x, y=y)
            time.sleep(0.02)  # Else they would be merged.
        desktop.send(X.ButtonPress, 4)
        desktop.send(X.ButtonRelease, 4)
        wait_for(lambda: any(type(event) is Scroll for event in heard), "the end")
        moves = [(event.dx, event.dy) for event in heard if type(event) is Move]
        heard.clear()
        return moves

    desktop.open_window("Canvas", size=(1000, 700))
    places = accumulate(steps, lambda a, b: (a[0] + b[0], a[1] + b[1]), initial=(400, 300))
    assert moves_of(False, places) == steps
    assert moves_of(True, [(-1, 0), *steps]) == [(-1, 0), *steps]


def test_focus_gives_the_class_once_and_survives_windows_that_vanish(desktop, heard):
    desktop.open_window("Mail", title="a secret subject")
    wait_for(lambda: heard, "the focus")
    for _ in range(30):
        desktop.open_window("Flash").destroy()
    desktop.open_window("Editor")
    wait_for(lambda: heard[-1].id == "Editor", "the focus")
    assert {type(event) for event in heard} == {App}
    assert heard[0].id == "Mail"
    assert all(first.id != second.id for first, second in pairwise(heard))
    assert "secret" not in repr(heard)


def test_the_daemon_learns_pointer_and_focus_from_the_server(desktop, guard):
    guard.start()
    for name in ("Mail", "Editor"):
        desktop.open_window(name)
        wait_for(lambda name=name: desktop.focused_class() == name, "the window")
    moves = [e for e in Hand().events(6, seed=1, start=0) if type(e) is Move]
    began = time.monotonic() - moves[0].t
    for move in moves:
        time.sleep(max(0, began + move.t - time.monotonic()))
        desktop.send(X.MotionNotify, True, x=int(move.dx), y=int(move.dy))
    groups = guard.status()["groups"]
    assert groups["pointer"]["progress"] > 0
    assert groups["apps"]["progress"] > 0


def test_the_server_clock_keeps_differences_and_survives_its_wrap():
    clock = ServerClock()
    first = clock.unix_time(2**32 - 100, now=1000.0)
    assert clock.unix_time(2**32 - 20, now=1000.5) - first == pytest.approx(0.08)
    assert clock.unix_time(50, now=1000.6) == pytest.approx(1000.6)


def test_a_devices_name_is_the_one_that_xinput_shows(desktop, guard, processes):
    assert processes.start("xinput", "create-master", "Zoë®s 鍵盤").wait(30) == 0
    guard.start()
    names = wait_for(lambda: guard.status()["devices"], "the devices")
    assert "Zoë®s 鍵盤 XTEST keyboard" in [one["name"] for one in names]
