"""The curtain behind the prompt, judged by the pixels of a real X server under openbox."""

import asyncio
import signal
import sys
import time

import pytest
from structlog.testing import capture_logs
from Xlib import X

from substitution_guard.engine.alarm import Outcome
from substitution_guard.platforms.linux.locking.challenge import Challenge
from substitution_guard.platforms.linux.locking.curtain import Curtain
from substitution_guard.platforms.screen import Screen

from ...generated.typing import ANOTHER, STRANGER
from ...rigs.desktop import ESCAPE, adopt_environment
from ...rigs.fingerprint import FingerprintReader
from ...rigs.prompts import TYPING, WaitingPinentry, settings
from ...support import wait_for

SECRET, SLATE, LOCKER = 0xFF0001, 0x20242C, 0x0000FE
CORNER, MIDDLE = (40, 100), (512, 384)


def colour(desktop, at=CORNER):
    pixel = desktop.root.get_image(*at, 1, 1, X.ZPixmap, 0xFFFFFF).data
    return int.from_bytes(pixel if isinstance(pixel, bytes) else pixel.encode(), "little")


def await_colour(desktop, wanted):
    wait_for(lambda: colour(desktop) == wanted, f"the colour {wanted:06x}")


def open_secret(desktop):
    window = desktop.open_window(
        "Mail", size=(1024, 768), background_pixel=SECRET, event_mask=X.KeyPressMask
    )
    await_colour(desktop, SECRET)
    return window


def keys_heard(desktop):
    desktop.display.sync()
    events = [desktop.display.next_event() for _ in range(desktop.display.pending_events())]
    return sum(event.type == X.KeyPress for event in events)


def provoke(guard, desktop):
    guard.feed(STRANGER.events(100))
    await_colour(desktop, SLATE)
    wait_for(lambda: colour(desktop, MIDDLE) not in (SLATE, SECRET), "the prompt")


@pytest.mark.slow
def test_a_curtain_that_cannot_start_is_logged_and_fails_no_task(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/no/such/python")

    async def draw():
        Curtain(Screen()).draw()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    with capture_logs() as logs:
        asyncio.run(draw())
    assert [line["event"] for line in logs] == ["no curtain"]


def test_nothing_shows_until_a_finger_passes_or_the_locker_is_up(bus, desktop, trained, processes):
    reader = FingerprintReader(processes, bus)
    reader.enrol("owner")
    # As logind's Lock does where nobody listens, this takes its time.
    slow_locker = ["sh", "-c", f"sleep 0.7; exec i3lock --nofork --color {LOCKER:06x}"]
    trained.set_profile(response={"lock_command": slow_locker})
    trained.set_pin()
    trained.start()
    open_secret(desktop)

    provoke(trained, desktop)
    desktop.open_window("Popup", override_redirect=True, background_pixel=SECRET)
    wait_for(lambda: colour(desktop, (5, 5)) == SLATE, "the popup to be hidden")
    assert (trained.state(), trained.status()["notices"]) == ("challenging", [])
    reader.touch("owner")
    await_colour(desktop, SECRET)
    assert trained.status()["last_alarm"]["ended"] == "passed"
    wait_for(lambda: desktop.press(ESCAPE) or keys_heard(desktop), "the focus to be back")

    trained.feed(ANOTHER.events(200))
    desktop.await_prompt()
    await_colour(desktop, SLATE)
    desktop.press(ESCAPE)
    desktop.type("pin")
    seen = set()
    wait_for(lambda: seen.add(colour(desktop)) or LOCKER in seen, "the locker")
    assert seen <= {SLATE, LOCKER}
    assert not keys_heard(desktop)
    assert not reader.is_claimed
    wait_for(lambda: not trained.child("python"), "the curtain to go")
    assert (trained.state(), colour(desktop)) == ("locked", LOCKER)


def test_it_comes_down_when_the_guard_hangs_or_dies(desktop, trained):
    trained.set_pin()
    trained.start()
    open_secret(desktop)
    provoke(trained, desktop)
    trained.daemon.send_signal(signal.SIGSTOP)
    try:
        await_colour(desktop, SECRET)
    finally:
        trained.daemon.send_signal(signal.SIGCONT)
    desktop.await_prompt()
    desktop.type("4711\n")
    trained.await_state("guarding")

    trained.feed(ANOTHER.events(200))
    await_colour(desktop, SLATE)
    trained.kill()
    killed_at = time.monotonic()
    await_colour(desktop, SECRET)
    assert time.monotonic() - killed_at < 2.5


def test_it_does_not_go_on_hiding_a_prompt_that_it_cannot_find(desktop, processes, monkeypatch):
    pinentry = WaitingPinentry(processes)
    adopt_environment(processes, monkeypatch)
    open_secret(desktop)

    async def is_right(_):
        return True

    def person():
        await_colour(desktop, SLATE)
        await_colour(desktop, SECRET)
        pinentry.enter("4711")

    async def scene():
        prompt = Challenge(TYPING, is_right, settings(pinentry=pinentry.command), Curtain(Screen()))
        outcome, _ = await asyncio.gather(prompt.run(), asyncio.to_thread(person))
        return outcome

    assert asyncio.run(scene()) is Outcome.PASSED
