"""A pinentry as the prompt: what it says, and how it must show that it has the keys."""

import asyncio
import re
import time
from types import SimpleNamespace

import pytest
from Xlib import X

from substitution_guard.engine.alarm import Outcome
from substitution_guard.platforms.linux.prompting import pinentry as module
from substitution_guard.platforms.linux.prompting.pinentry import Pinentry

from ...generated.typing import ANOTHER, STRANGER
from ...rigs.desktop import adopt_environment
from ...rigs.guard import PIN
from ...rigs.prompts import WaitingPinentry, challenge
from ...support import wait_for

WRONG, CHECKING = "Wrong PIN. Tries left: 2", "Checking the PIN. If this stays open, it was wrong"


@pytest.mark.parametrize(
    ("display", "remark", "deadline"),
    [("WAYLAND_DISPLAY", WRONG, 10), ("DISPLAY", WRONG, 60), ("DISPLAY", CHECKING, 60)],
)
def test_a_wrong_pin_is_called_wrong_however_slow_the_check(
    processes, bus, monkeypatch, display, remark, deadline
):
    pinentry = WaitingPinentry(processes)
    adopt_environment(processes, monkeypatch)
    monkeypatch.setenv(display, "none")

    async def is_right(entry, _):
        if entry != PIN and remark == CHECKING:
            await asyncio.to_thread(pinentry.await_text, CHECKING)
        return entry == PIN

    def person():
        pinentry.enter("0000")
        pinentry.await_text(remark)
        if remark == CHECKING:
            assert wait_for(lambda: bus.notifier.shown, "the verdict")[0][1] == WRONG
        pinentry.enter(PIN)

    async def scene():
        prompt = challenge([Pinentry(pinentry.command)], is_right)
        return (await asyncio.gather(prompt.run(), asyncio.to_thread(person)))[0]

    assert asyncio.run(scene()) is Outcome.PASSED
    assert re.findall("SETERROR (.*)", "".join(pinentry.shown))[0] == remark
    assert "The typing does not look like the owner's." in pinentry.shown[0]
    assert deadline - 3 <= int(re.search(r"locks in (\d+) s", pinentry.shown[0])[1]) <= deadline


@pytest.mark.parametrize(
    ("moves", "outcome"),
    [
        (["org.gnupg.pinentry-qt"], Outcome.SILENCE),
        (["", "a-prompt-of-another-name"], Outcome.SILENCE),
        ([""], Outcome.SILENCE),
        (["pinentry-qt", "foot", "pinentry-qt"], Outcome.SILENCE),
        (["pinentry-qt", "foot"], Outcome.LEFT),
        (["gcr-prompter", "unknown"], Outcome.LEFT),
        ([], Outcome.NO_PROMPT),
    ],
)
def test_it_must_take_the_focus_and_keep_it(processes, monkeypatch, moves, outcome):
    pinentry, focus = WaitingPinentry(processes), SimpleNamespace(app="foot")
    adopt_environment(processes, monkeypatch)
    monkeypatch.setattr(module, "FOCUSED_WITHIN", 1.5)

    async def scene():
        deadline = 4 if outcome is Outcome.SILENCE else 60
        prompt = challenge([Pinentry(pinentry.command, focus)], None, pin_deadline=deadline)
        asking = asyncio.create_task(prompt.run())
        await asyncio.to_thread(pinentry.await_text, "PIN")
        for app in moves:
            focus.app = app
            await asyncio.sleep(0.2)
        return await asking

    assert asyncio.run(scene()) is outcome


def test_it_is_back_before_a_wrong_pin_has_been_checked(desktop, processes, monkeypatch):
    adopt_environment(processes, monkeypatch)
    editor = desktop.open_window("Editor", event_mask=X.KeyPressMask)
    wait_for(lambda: desktop.focused_class() == "Editor", "the editor")
    retyped = asyncio.Event()

    async def slow_check(entry, _):
        await retyped.wait()
        return entry == PIN

    async def converse():
        asking = asyncio.create_task(challenge([Pinentry(["pinentry-gtk-2"])], slow_check).run())
        for entry in ("0000", PIN):
            await asyncio.to_thread(desktop.await_pinentry)
            await asyncio.to_thread(desktop.type, entry + "\n")
        retyped.set()
        return await asking

    assert asyncio.run(converse()) is Outcome.PASSED
    assert not desktop.keys_heard(editor)


def test_it_stands_in_where_gtk_is_missing_and_takes_the_pin_after_a_sentence(
    desktop, trained, processes
):
    processes.begin_every_python_with(
        f"import {module.__package__}.overlay as it; it.SYSTEM_PYTHON = '/no/such/python'"
    )
    trained.set_pin()
    trained.start()
    said = trained.ctl("doctor").stdout
    assert "in its place" in said and "sudo apt install python3-gi gir1.2-gtk-3.0\n" in said
    trained.feed(STRANGER.events(100))
    wait_for(lambda: desktop.type("a") or "pinentry" in desktop.focused_class().lower(), "it")
    desktop.type(f"nd the rest{PIN}\n")
    trained.await_state("guarding")
    alarm = trained.status()["last_alarm"]
    assert (alarm["ended"], alarm["wrong_pins"]) == ("passed", 0)


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        ('[app_id="editor"] focus', "the focus left the prompt"),
        ("fullscreen", "no prompt could be shown"),
    ],
)
def test_on_sway_leaving_it_locks_as_does_a_full_screen_window(sway, trained, command, outcome):
    trained.set_profile(response={"pinentry": ["pinentry-qt"]})
    trained.set_pin()
    trained.start()
    sway.open_window("editor")
    trained.feed(STRANGER.events(100))
    sway.await_pinentry()
    sway.enter(PIN)
    trained.await_state("guarding")

    if command == "fullscreen":
        sway.tell(command)
    trained.feed(ANOTHER.events(200))
    if command != "fullscreen":
        sway.await_pinentry()
        time.sleep(0.5)
        sway.tell(command)
    trained.await_state("locked")
    assert trained.status()["last_alarm"]["prompt"] == outcome
    assert not trained.child("pinentry")
