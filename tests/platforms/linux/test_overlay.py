"""The guard's own prompt in real GTK, judged by the pixels and the keys of real desktops."""

import asyncio
import os
import signal
import subprocess

import numpy as np
import pytest
from Xlib import X

from substitution_guard.platforms.host.tasks import first_of
from substitution_guard.platforms.linux.prompting.dialog import Said
from substitution_guard.platforms.linux.prompting.overlay import GtkOverlay
from substitution_guard.platforms.linux.setup.prompt_check import TEST

from ...generated.typing import ANOTHER, STRANGER
from ...rigs.desktop import ESCAPE, Desktop, adopt_environment
from ...rigs.fingerprint import FingerprintReader
from ...rigs.guard import PIN
from ...rigs.processes import stall
from ...rigs.screen_reader import ScreenReader
from ...support import wait_for

SECRET, LOCKER = 0xFF0001, 0x0000FE
TAB, DOWN = 15, 108


@pytest.fixture(params=["openbox", "i3"])
def managed(request, processes):
    return Desktop(processes, request.param)


@pytest.fixture
def guarded(trained):
    """Not yet started, with a PIN and time to give it."""
    slow_locker = ["sh", "-c", f"sleep 0.7; exec i3lock --nofork --color {LOCKER:06x}"]
    trained.set_profile(response={"pin_deadline": 60, "lock_command": slow_locker})
    trained.set_pin()
    return trained


def shows(desktop, colour):
    return (desktop.screenshot() == tuple(colour.to_bytes(3, "big"))).all(axis=2).any()


def open_secret(desktop):
    window = desktop.open_window("Mail", background_pixel=SECRET, event_mask=X.KeyPressMask)
    wait_for(lambda: desktop.focused_class() == "Mail", "the window")
    desktop.make_full_screen(window)
    wait_for(lambda: tuple(desktop.screenshot()[0, 0]) == (255, 0, 1), "it to fill the screen")
    return window


def provoke(guard, desktop, typist=STRANGER):
    guard.feed(typist.events(200))
    desktop.await_prompt()


def await_ending(guard, state):
    guard.await_state(state)
    alarm = guard.status()["last_alarm"]
    return alarm["prompt"], alarm["wrong_pins"]


def await_keys(desktop, window):
    wait_for(lambda: desktop.press(ESCAPE) or desktop.keys_heard(window), "the focus to be back")


def test_on_x11_nothing_shows_or_hears_until_the_pin_or_the_locker(managed, guarded):
    desktop = managed
    guarded.start()
    secret = open_secret(desktop)

    guarded.feed(STRANGER.events(200))
    wait_for(desktop.shows_prompt, "the prompt")
    desktop.type(f"and so\nthe rest{PIN}\n")
    assert await_ending(guarded, "guarding") == ("passed", 0)
    assert not desktop.keys_heard(secret)
    await_keys(desktop, secret)

    provoke(guarded, desktop, ANOTHER)
    popup = desktop.open_window("Popup", override_redirect=True, background_pixel=SECRET)
    wait_for(lambda: not shows(desktop, SECRET), "the popup to be hidden")
    popup.destroy()
    assert desktop.keyboard_is_grabbed() and not guarded.status()["notices"]
    desktop.press(ESCAPE)
    desktop.type("pin")
    while not shows(desktop, LOCKER):
        assert not shows(desktop, SECRET)
    assert await_ending(guarded, "locked") == ("cancelled", 0)
    wait_for(lambda: not desktop.processes.find("gtk_overlay"), "the prompt to go")
    assert not desktop.keys_heard(secret)
    desktop.unlock()
    guarded.await_state("guarding")
    await_keys(desktop, secret)


@pytest.mark.parametrize(("keys", "state"), [((TAB, DOWN), "paused"), ((DOWN, DOWN), "guarding")])
def test_tab_and_an_arrow_choose_to_lend_it_and_scrolling_does_not(desktop, guarded, keys, state):
    guarded.start()
    guarded.feed(STRANGER.events(200))
    wait_for(lambda: guarded.prompts, "the prompt")
    desktop.await_prompt()
    for key in keys:
        desktop.press(key)
    desktop.type(PIN + "\n")
    assert await_ending(guarded, state) == ("passed", 0)


def test_the_choice_that_is_shown_is_the_one_that_the_guard_holds(
    bus, desktop, processes, monkeypatch
):
    screen_reader, overlay = ScreenReader(processes), GtkOverlay()
    adopt_environment(processes, monkeypatch)
    form = TEST._replace(choices={"me": "It's me", "guest": "Lend it"}, choice="guest")

    async def keep_showing():
        while True:
            overlay.show(form)
            await asyncio.sleep(0.25)

    def await_checked():
        wait_for(lambda: screen_reader.read() and screen_reader.checked == ["Lend it"], "its mark")

    async def ask_for_another():
        assert await overlay.hear() == (Said.READY, "")
        await asyncio.to_thread(await_checked)
        await asyncio.to_thread(lambda: desktop.click(*screen_reader.read()["It's me"]))
        assert await overlay.hear() == (Said.CHOICE, "me")
        await asyncio.to_thread(await_checked)

    async def scene():
        await overlay.start()
        await first_of(keep_showing(), ask_for_another())
        await overlay.close()

    asyncio.run(scene())


def test_it_names_the_application_that_needs_proof(bus, desktop, guarded, processes):
    screen_reader = ScreenReader(processes)
    guarded.start()
    desktop.open_window("KeePassXC")
    wait_for(lambda: desktop.type("a") or guarded.prompts, "the prompt")
    screen_reader.await_text('"KeePassXC" is protected.')


def test_on_x11_a_monitor_that_comes_meanwhile_is_hidden(desktop, guarded, processes):
    def set_width(width):
        xrandr = ("xrandr", "--output", "screen", "--off", "--fb", f"{width}x768")
        assert processes.start(*xrandr).wait(30) == 0

    desktop.open_window("Mail", size=(1024, 400), override_redirect=True, background_pixel=SECRET)
    set_width(400)
    guarded.start()
    provoke(guarded, desktop)
    set_width(1024)
    wait_for(lambda: not shows(desktop, SECRET), "the wider screen to be hidden")
    assert desktop.screenshot().shape[1] == 1024
    desktop.type(PIN + "\n")
    assert await_ending(guarded, "guarding") == ("passed", 0)


def test_it_locks_if_another_program_keeps_the_keyboard(desktop, guarded):
    guarded.set_profile(response={"pin_deadline": 300, "lock_command": ["sleep", "600"]})
    guarded.start()
    desktop.root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
    guarded.feed(STRANGER.events(200))
    assert await_ending(guarded, "locked") == ("no prompt could be shown", 0)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_the_screen_locks_if_it_dies_or_hangs(desktop, guarded, processes, number):
    guarded.set_profile(response={"pin_deadline": 300 if number == signal.SIGKILL else 6})
    guarded.start()
    provoke(guarded, desktop)
    os.kill(*processes.find("gtk_overlay"), number)
    guarded.await_state("locked")
    assert not processes.find("gtk_overlay") and guarded.child("i3lock")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_it_comes_down_when_the_guard_dies_or_hangs(desktop, guarded, processes, number):
    guarded.set_profile(response={"pin_deadline": 300})
    guarded.start()
    provoke(guarded, desktop)
    guarded.daemon.send_signal(number)
    wait_for(lambda: not processes.find("gtk_overlay"), "the prompt to go")


def test_it_stays_up_through_a_stall_of_its_own(desktop, guarded, processes):
    guarded.start()
    provoke(guarded, desktop)
    stall(*processes.find("gtk_overlay"), guarded.daemon.pid, seconds=5)
    desktop.type(f"{PIN}\n")
    assert await_ending(guarded, "guarding") == ("passed", 0)


def test_a_screen_reader_reads_it_and_a_finger_or_the_keypad_answers(
    bus, desktop, guarded, processes
):
    reader, screen_reader = FingerprintReader(processes, bus), ScreenReader(processes)
    reader.enrol("owner")
    guarded.start()
    provoke(guarded, desktop)
    read = screen_reader.await_text("Or use the fingerprint reader")
    assert {"Substitution Guard", "The typing does not look like the owner's."} <= read.keys()
    assert "password text PIN" in screen_reader.focused
    (first,) = (text for text in read if text.startswith("The screen locks in"))
    wait_for(lambda: first not in screen_reader.read(), "the countdown to tick")
    reader.touch("owner")
    assert await_ending(guarded, "guarding") == ("passed", 0)

    provoke(guarded, desktop, ANOTHER)
    for name in ("0", "OK"):
        desktop.click(*screen_reader.await_text(name)[name])
    places = screen_reader.await_text("Wrong PIN. Tries left: 2")
    for name in ("9", "Erase", *PIN, "OK"):
        desktop.click(*places[name])
    assert await_ending(guarded, "guarding") == ("passed", 1)
    wait_for(lambda: not reader.is_claimed, "the reader's release")


@pytest.mark.parametrize(("scheme", "is_dark"), [("default", False), ("prefer-dark", True)])
def test_it_is_light_or_dark_as_the_desktop_is(desktop, guarded, processes, scheme, is_dark):
    processes.env["GSETTINGS_BACKEND"] = "keyfile"
    setting = ("gsettings", "set", "org.gnome.desktop.interface", "color-scheme", scheme)
    assert processes.start(*setting).wait(30) == 0
    guarded.start()
    provoke(guarded, desktop)
    assert (np.median(desktop.screenshot()) < 128) == is_dark


def test_on_sway_it_lies_over_a_full_screen_window_and_every_monitor(sway, guarded):
    guarded.set_profile(response={"pin_deadline": 60})
    guarded.start()
    typed = sway.open_window("editor", colour=SECRET)
    sway.tell("fullscreen")
    sway.tell("bindsym F5 kill")
    wait_for(lambda: shows(sway, SECRET), "the window")

    provoke(guarded, sway)
    one = sway.screenshot()
    assert not shows(sway, SECRET)
    sway.tell("create_output")
    sway.tell("output HEADLESS-2 scale 2")

    def is_all_hidden():
        both = sway.screenshot()
        return both.shape[1] > one.shape[1] and (both[1, -1] == one[0, 0]).all()

    wait_for(is_all_hidden, "the new monitor to be hidden")
    sway.enter("0000")
    subprocess.run(("wtype", "-s", "200", "-k", "F5"), env=sway.processes.env, check=True)
    sway.enter(PIN)
    assert await_ending(guarded, "guarding") == ("passed", 1)
    sway.tell('[app_id="editor"] focus')

    provoke(guarded, sway, ANOTHER)
    for _ in range(3):
        sway.enter("0000")
    assert await_ending(guarded, "locked") == ("three wrong PINs", 3)
    wait_for(lambda: not sway.processes.find("gtk_overlay"), "the prompt to go")
    sway.unlock(guarded)
    assert guarded.status()["confidence"] > 0.95
    sway.enter("back")
    assert wait_for(typed.read_text, "the editor to be typed at").lstrip("\n") == "back\n"


def test_on_sway_it_locks_if_another_overlay_keeps_the_keyboard(sway, guarded, processes):
    guarded.set_profile(response={"pin_deadline": 300})
    guarded.start()
    sway.open_window("editor")
    processes.start("guardctl", "--home", processes.folder / "other", "doctor", "--prompt")
    sway.await_prompt()
    guarded.feed(STRANGER.events(200))
    assert await_ending(guarded, "locked") == ("no prompt could be shown", 0)
