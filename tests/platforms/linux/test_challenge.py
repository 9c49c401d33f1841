"""What the desktop's prompt says, and when."""

import asyncio
import re

import pytest

from substitution_guard.engine.alarm import Outcome
from substitution_guard.platforms.linux.locking import challenge

from ...rigs.desktop import adopt_environment
from ...rigs.guard import PIN
from ...rigs.prompts import TYPING, ScriptedPinentry, settings


@pytest.mark.parametrize(
    ("check", "remarks"),
    [
        ("quick", ["Wrong PIN. Tries left: 2"]),
        ("slow", ["Checking the PIN", "Wrong PIN. Tries left: 2"]),
        ("slow, and typed over", ["Checking the PIN"]),
    ],
)
def test_a_wrong_pin_is_called_wrong_unless_the_next_is_being_typed(
    processes, monkeypatch, check, remarks
):
    pinentry = ScriptedPinentry(processes)
    adopt_environment(processes, monkeypatch)
    monkeypatch.setattr(challenge, "PAUSE", 0)

    async def is_right(entry):
        if entry != PIN and check != "quick":
            await asyncio.to_thread(pinentry.await_text, "Checking")
            if check != "slow":
                prompt.key_pressed()
        return entry == PIN

    async def scene():
        asking = asyncio.create_task(prompt.run())
        await asyncio.to_thread(pinentry.enter, "0000")
        await asyncio.to_thread(pinentry.await_text, remarks[-1])
        await asyncio.sleep(0.2)
        await asyncio.to_thread(pinentry.enter, PIN)
        return await asking

    prompt = challenge.WindowedChallenge(TYPING, is_right, settings(pinentry=pinentry.command))
    assert asyncio.run(scene()) is Outcome.PASSED
    assert re.findall("SETERROR (.*)", "".join(pinentry.shown)) == remarks
    assert "The typing does not look like the owner's." in pinentry.shown[0]
    assert re.search(r"locks in (10|9|8) s", pinentry.shown[0])  # Wayland's, not the profile's.
