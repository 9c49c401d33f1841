"""Which windows of a real X server count as covers, and which of those as locks."""

import asyncio
import os
import threading

import pytest
from structlog.testing import capture_logs
from Xlib import X
from Xlib.ext import shape

from substitution_guard.platforms.linux.locking import locker_processes
from substitution_guard.platforms.linux.locking.x11_cover import X11Cover
from substitution_guard.platforms.screen import KEYS_UNDER_A_COVER, Screen

from ...rigs.collecting import context
from ...rigs.desktop import adopt_environment
from ...support import wait_for

WHOLE = {"size": (1024, 768), "override_redirect": True}


@pytest.fixture
def screen(desktop, processes, monkeypatch):
    adopt_environment(processes, monkeypatch)
    screen = Screen()
    screen.on_unlock = lambda clean: screen.unlocks.append(clean)
    screen.unlocks = []
    collector = X11Cover(context(screen=screen))

    async def collect():
        await asyncio.gather(collector.attempt(), return_exceptions=True)

    thread = threading.Thread(target=asyncio.run, args=[collect()])
    thread.start()
    try:
        wait_for(lambda: collector.available, "the collector")
        desktop.open_window("Editor")
        wait_for(lambda: desktop.focused_class() == "Editor", "the editor")
        yield screen
    finally:
        desktop.server.terminate()
        thread.join()


def await_cover(desktop, screen, covered):
    desktop.display.sync()
    wait_for(lambda: screen.is_covered == covered, f"covered to be {covered}", 10)


def test_a_locker_whose_process_cannot_be_followed_is_judged_by_its_window(
    desktop, screen, processes, monkeypatch
):
    monkeypatch.setattr(locker_processes, "_PIDFD_OPEN", -1)  # No such system call.
    with capture_logs() as logs:
        processes.start("i3lock", "--nofork")
        wait_for(lambda: "cannot follow" in str(logs), "the warning")
    assert screen.is_locked and "a task failed" not in str(logs)
    desktop.unlock()
    wait_for(lambda: not screen.is_locked, "the unlock")


def test_a_window_covers_only_while_it_is_on_top_whole_and_solid(desktop, screen):
    window = desktop.open_window("Overlay", **WHOLE)

    def take_input(*rectangles):
        window.shape_rectangles(shape.SO.Set, shape.SK.Input, 0, 0, 0, list(rectangles))

    await_cover(desktop, screen, True)
    for spoil, mend in (
        (lambda: window.configure(stack_mode=X.Below), window.raise_window),
        (lambda: window.configure(width=10), lambda: window.configure(width=1024)),
        (take_input, lambda: take_input((0, 0, 1024, 768))),
    ):
        spoil()
        await_cover(desktop, screen, False)
        mend()
        await_cover(desktop, screen, True)
    assert not screen.is_locked and not screen.unlocks


def test_a_compositors_overlay_and_a_full_screen_frame_are_no_covers(desktop, screen):
    desktop.root.composite_get_overlay_window()
    frame = desktop.root.create_window(0, 0, 1024, 768, 0, X.CopyFromParent, override_redirect=True)
    client = frame.create_window(0, 0, 1024, 768, 0, X.CopyFromParent)
    client.set_wm_state(state=1, icon=0)
    frame.map()
    # A locker's coming and going shows that the collector has seen all that.
    locker = desktop.open_window("i3lock", **WHOLE)
    wait_for(lambda: screen.is_locked, "the locker")
    locker.destroy()
    await_cover(desktop, screen, False)


@pytest.mark.parametrize("saver", ["XScreenSaver", "mate-screensaver"])
def test_a_screensaver_is_no_lock_unless_the_guard_asked_for_one(desktop, screen, saver):
    blank = desktop.open_window(saver, size=(512, 768), override_redirect=True)
    await_cover(desktop, screen, True)
    blank.unmap()
    await_cover(desktop, screen, False)
    assert not screen.unlocks
    screen.expects_lock = True
    blank.map()
    desktop.display.sync()
    wait_for(lambda: screen.is_locked, "the lock")


def test_a_lock_ends_with_its_locker_though_another_cover_stays(desktop, screen):
    desktop.open_window("Overlay", **WHOLE)
    locker = desktop.open_window("i3lock", **WHOLE)
    wait_for(lambda: screen.is_locked, "the locker")
    locker.destroy()
    desktop.display.sync()
    assert wait_for(lambda: screen.unlocks, "the end") == [False]
    assert screen.is_covered


def test_xtrlock_is_noticed_though_it_hides_nothing(desktop, screen, processes):
    # It insists on a password hash, which it gets from a file that only it sees.
    passwords = processes.folder / "shadow"
    passwords.write_text("root:abcdefghijklm:1::::::\n")
    as_root = ["--map-root-user"] if os.geteuid() else []
    script = 'mount --bind "$0" /etc/shadow && exec xtrlock'
    locker = processes.start("unshare", "--mount", *as_root, "sh", "-c", script, passwords)
    wait_for(lambda: screen.is_locked, "xtrlock")
    locker.terminate()
    wait_for(lambda: not screen.is_locked, "its end")


def test_the_owner_is_told_once_when_typing_goes_on_under_a_cover(bus, desktop, guard):
    guard.start()
    desktop.open_window("Overlay", **WHOLE)
    wait_for(lambda: guard.status()["notices"], "the cover to be noticed")
    for _ in range(2 * KEYS_UNDER_A_COVER + 5):
        for kind in (X.KeyPress, X.KeyRelease):
            desktop.send(kind, 38)
    assert wait_for(lambda: bus.notifications, "a notification") == ["The guard cannot see"]
