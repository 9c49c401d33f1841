"""What the owner can choose with the PIN."""

import pytest

from substitution_guard.engine.causes import ending
from substitution_guard.errors import GuardError

from ..generated.typing import STRANGER, injected
from ..rigs.guard import PIN

XTEST = "Virtual core XTEST keyboard"


@pytest.fixture
def guard(simulated):
    simulated.set_profile(policy={"lock_below": 0})
    simulated.start()
    simulated.ask("set_pin", new=PIN)
    return simulated


def answer(guard, events, choice, entry=PIN):
    """Play until the prompt opens, and return the alarm once it has ended."""
    machine, before = guard.machine, len(guard.machine.prompts)
    machine.entries, machine.choice = [entry], choice
    for earlier, event in zip(events[:1] + events, events, strict=False):
        guard.wait(event.t - earlier.t)
        guard.play([event])
        if len(machine.prompts) > before:
            break
    assert len(machine.prompts) == before + 1
    guard.wait(1 if entry == PIN else 30)
    return guard.status()["last_alarm"]


def alarms_at(guard, events):
    before = len(guard.machine.prompts)
    guard.play(events)
    return len(guard.machine.prompts) > before


def test_its_me_accepts_whoever_was_typing(guard):
    assert answer(guard, STRANGER.events(200), None)["choice"] == "me"
    assert list(guard.machine.offered) == ["me", "guest"]
    assert not alarms_at(guard, STRANGER.events(150, sitting=1))


def test_lending_begins_a_guests_time_and_accepts_nobody(guard):
    assert answer(guard, STRANGER.events(200), "guest")["choice"] == "guest"
    assert guard.status()["pause"] == {"why": "guest", "ends_in": pytest.approx(1800, abs=5)}
    assert not alarms_at(guard, STRANGER.events(150, sitting=1))
    guard.ask("resume")
    assert alarms_at(guard, STRANGER.events(150, sitting=2))


def test_no_choice_counts_without_the_pin(guard):
    assert answer(guard, STRANGER.events(200), "guest", entry="0000")["choice"] is None
    assert (guard.state(), guard.status()["pause"]) == ("locked", None)


@pytest.mark.parametrize("choice", ["guest", "person: Sam"])
def test_a_pin_that_is_given_for_somebody_else_opens_no_secret(guard, choice):
    guard.app.policy.engine.owner.people.add("Sam")
    guard.machine.entries, guard.machine.choice = [PIN], choice
    with pytest.raises(GuardError, match="the prompt was not passed"):
        guard.ask("require")
    assert ending(guard.status()["last_alarm"]).startswith(f"passed ({choice})")

    guard.ask("resume")
    guard.machine.entries, guard.machine.choice = [PIN], "me"
    guard.ask("require")
    assert ending(guard.status()["last_alarm"]).startswith("passed after")


@pytest.mark.parametrize(("first", "backs_off"), [("me", True), ("guest", False)])
def test_a_guests_alarm_is_no_sign_that_the_model_is_wrong(guard, first, backs_off):
    for sitting, choice in enumerate((first, "me", "me")):
        assert answer(guard, STRANGER.events(200, sitting), choice)["cause"] == "scores"
        guard.ask("lock")
        guard.unlock()
    assert ("The guard will ask less for an hour" in guard.machine.notifications) == backs_off


def dictate(guard, sentences):
    """Return how many prompts they cost, each answered with the PIN."""
    before = len(guard.machine.prompts)
    for _ in range(sentences):
        guard.machine.entries = [PIN]
        guard.play(injected(80, device=XTEST))
        guard.wait(6)
    return len(guard.machine.prompts) - before


@pytest.mark.parametrize("is_exempt", [True, False])
def test_dictation_costs_one_pin_a_sitting(guard, is_exempt):
    settings = {"policy": {"lock_below": 0, "exempt_devices": [XTEST] * is_exempt}}
    guard.ask("use_profile", settings=settings, source="test", pin=PIN)
    guard.machine.choice = None if is_exempt else "allow"
    for _ in range(2):
        assert dictate(guard, 30) == 1
        assert guard.status()["last_alarm"]["choice"] == "allow"
        assert next(iter(guard.machine.offered)) == ("allow" if is_exempt else "me")
        guard.wait(3600)


def test_to_allow_one_device_allows_no_other_and_ends_at_a_lock(guard):
    answer(guard, injected(80, device=XTEST), "allow")
    assert dictate(guard, 1) == 0
    guard.ask("lock")
    guard.unlock()
    assert dictate(guard, 1) == 1
    assert answer(guard, injected(80, device="Another"), "me")["device"] == "Another"
