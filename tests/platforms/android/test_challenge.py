"""The prompts on a stand-in phone, where a stray tap cancels one and a call may hang."""

import asyncio
from unittest.mock import Mock

import pytest

from substitution_guard.engine.alarm import Outcome
from substitution_guard.engine.causes import Cause, Kind
from substitution_guard.platforms.android.access.api import Api
from substitution_guard.platforms.android.responses import challenge

from ...rigs.guard import PIN
from ...rigs.phone import MATCHED, inside_fixture, phone_fixture

phone, inside = phone_fixture, inside_fixture


@pytest.fixture(autouse=True)
def hasty(monkeypatch):
    monkeypatch.setattr(challenge, "REOPEN_AFTER", 0.01)


def ask(deadline=30.0, has_pin=True):
    async def check_pin(entry, _):
        return entry == PIN

    shells = Mock(block=Mock(has_pin=has_pin))
    settings = Mock(pin_deadline=deadline, fingerprint=True)
    cause = Cause(Kind.SCORES, "typing")
    return asyncio.run(challenge.PhoneChallenge(Api(), shells, check_pin, cause, settings).run())


@pytest.mark.parametrize(
    ("has_pin", "reopened"), [(True, "termux-dialog"), (False, "termux-fingerprint")]
)
def test_stray_taps_neither_fail_the_owner_nor_use_up_tries(inside, has_pin, reopened):
    inside.reply("termux-fingerprint", MATCHED)
    inside.reply("termux-dialog", {"code": -1, "text": PIN})
    inside.tap_astray(5)
    assert ask(has_pin=has_pin) is Outcome.PASSED
    assert len(inside.calls("termux-")) == 6
    assert inside.calls("termux-")[-1].startswith(reopened)


@pytest.mark.parametrize("has_pin", [True, False])
def test_dismissing_every_prompt_does_not_put_off_the_deadline(inside, has_pin):
    assert ask(deadline=0.7, has_pin=has_pin) is Outcome.CANCELLED


def test_a_fingerprint_call_that_hangs_leaves_the_pin_its_whole_time(inside, monkeypatch):
    monkeypatch.setattr(challenge, "FINGER_WITHIN", 1.6)
    inside.hang("termux-fingerprint")
    inside.reply("termux-dialog", {"code": -1, "text": PIN})
    assert ask(deadline=1.5) is Outcome.PASSED
