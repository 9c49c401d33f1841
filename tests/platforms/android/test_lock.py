"""Locking through Key Mapper, as the manual has it, and when a route dies on the way."""

import re
import time

import pytest
import yaml

from substitution_guard.events import Move
from substitution_guard.platforms.android.access.routes import Routes
from substitution_guard.platforms.android.collectors.screen import AndroidScreen
from substitution_guard.platforms.android.phone import Phone
from substitution_guard.platforms.android.responses import lock
from substitution_guard.platforms.android.responses.lock import Locking
from substitution_guard.platforms.android.setup import checks
from substitution_guard.platforms.screen import Screen

from ...generated.typing import STRANGER
from ...rigs.collecting import phone_kit
from ...rigs.phone import inside_fixture, phone_fixture
from ...support import ROOT, wait_for

phone, inside = phone_fixture, inside_fixture

MANUAL = (ROOT / "docs/guide.md").read_text()
EXAMPLE = re.search(r"## Locking without.*?```yaml\n(.*?)```", MANUAL, re.DOTALL)[1]
KEY_MAPPER = yaml.safe_load(EXAMPLE)["response"]["lock_command"]


def watched(collecting):
    state = Phone(Screen())
    collecting.start(AndroidScreen(phone_kit(lambda _: None, state, None, routes=Routes())))
    return state


@pytest.mark.parametrize(
    ("files", "result"),
    [
        ({"key_map": "UID", "granted": ""}, Locking.BY_COMMAND),
        ({"granted": ""}, Locking.FAILED),
        ({"rooted": ""}, Locking.BY_SHELL),
        ({"key_map": "UID", "tells_screen": ""}, Locking.WENT_DARK),
        ({"tells_screen": ""}, Locking.STAYED_LIT),
        ({"key_map": "UID"}, Locking.REQUESTED),
    ],
)
def test_no_more_is_claimed_than_the_level_can_see(inside, collecting, monkeypatch, files, result):
    monkeypatch.setattr(lock, "CONFIRM_WITHIN", 0)
    inside.set(**files)
    state = watched(collecting)
    assert collecting.run(lock.lock_phone(state, KEY_MAPPER)) is result
    assert state.screen.is_locked == result.is_confirmed


def test_a_route_that_has_just_died_is_replaced_within_the_lock(inside, collecting):
    inside.open_route("adb")
    state = watched(collecting)
    inside.cut_routes()
    inside.open_route("su")
    assert collecting.run(lock.lock_phone(state, None)) is Locking.BY_SHELL
    assert state.console.route.name == "su"


def test_doctor_and_status_call_an_unconfirmed_lock_a_request(inside, guard):
    inside.set(key_map="UID", tells_screen="")
    guard.set_profile(response={"lock_command": KEY_MAPPER})
    guard.set_pin()
    guard.start()
    check = checks.try_lock(guard.paths, has_lock_command=True)
    assert inside.lines("locked") == ["1"]
    assert (check.ok, check.needed) == (False, False)
    for told in (check.detail, guard.status()["notices"][0]):
        assert "cannot be confirmed" in told and "shells are blocked" in told


def test_a_lock_that_cannot_be_confirmed_is_not_retried(inside, trained):
    inside.set(key_map="UID", tells_screen="")
    trained.set_profile(response={"lock_command": KEY_MAPPER}, policy={"lock_below": 0.29})
    trained.start()
    trained.feed(STRANGER.events(100))
    wait_for(lambda: (trained.status()["last_alarm"] or {}).get("ended"), "the attempt")
    for _ in range(8):  # Longer than the first two gaps.
        trained.feed([Move(time.time(), 1, 1)])
        time.sleep(0.4)
    assert inside.lines("locked") == ["1"]
