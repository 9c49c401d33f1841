"""What the desktop's prompt says, and when."""

import asyncio
import re
from unittest.mock import Mock

import pytest

from substitution_guard.engine.alarm import Outcome
from substitution_guard.platforms.linux.locking import challenge

from ...rigs.desktop import adopt_environment
from ...rigs.guard import PIN
from ...rigs.prompts import TYPING, WaitingPinentry, settings
from ...support import wait_for

WRONG, CHECKING = "Wrong PIN. Tries left: 2", "Checking the PIN. If this stays open, it was wrong"


@pytest.mark.parametrize(
    ("display", "check", "remarks"),
    [
        ("wayland", "quick", [WRONG]),
        ("wayland", "slow", [CHECKING]),
        ("x11", "slow", [CHECKING, WRONG]),
        ("x11", "slow, and typed over", [CHECKING]),
    ],
)
def test_a_wrong_pin_is_called_wrong_where_no_retyped_one_can_go_astray(
    processes, bus, monkeypatch, display, check, remarks
):
    pinentry = WaitingPinentry(processes)
    adopt_environment(processes, monkeypatch)
    monkeypatch.setattr(challenge, "PAUSE", 0)

    async def is_right(entry):
        if entry != PIN and check != "quick":
            await asyncio.to_thread(pinentry.await_text, CHECKING)
            if check != "slow":
                prompt.key_pressed()
        return entry == PIN

    def person():
        pinentry.enter("0000")
        pinentry.await_text(remarks[-1])
        if (display, check) == ("wayland", "slow"):
            assert wait_for(lambda: bus.notifier.shown, "the verdict")[0][1] == WRONG

    async def scene():
        asking = asyncio.create_task(prompt.run())
        await asyncio.to_thread(person)
        await asyncio.sleep(0.2)
        await asyncio.to_thread(pinentry.enter, PIN)
        return await asking

    chosen = settings(pinentry=pinentry.command)
    if display == "wayland":
        prompt, deadline = challenge.WindowedChallenge(TYPING, is_right, chosen), 10
    else:
        prompt, deadline = challenge.Challenge(TYPING, is_right, chosen, curtain=Mock()), 60
    assert asyncio.run(scene()) is Outcome.PASSED
    assert re.findall("SETERROR (.*)", "".join(pinentry.shown)) == remarks
    assert "The typing does not look like the owner's." in pinentry.shown[0]
    assert deadline - 3 <= int(re.search(r"locks in (\d+) s", pinentry.shown[0])[1]) <= deadline
