"""What an answer to an alarm takes back, and what it must leave, on generated people."""

import pytest

from substitution_guard.engine.people import PEOPLE
from substitution_guard.storage.bundle import to_bundle
from substitution_guard.storage.packing import stored_owner, with_models
from substitution_guard.storage.store import Store

from ..generated.apps import DAY
from ..generated.typing import OWNER, QUICK, STRANGER
from ..rigs.guard import PIN
from .test_choices import answer


@pytest.fixture
def guard(simulated):
    simulated.start()
    simulated.ask("set_pin", new=PIN)
    return simulated


def visit(guard, typist):
    """The PIN is given for them, and they type enough to be stored. Return the alarm's id."""
    guard.wait(600)
    alarm = answer(guard, typist.events(200), None)
    guard.play(typist.events(600, sitting=1))
    return alarm["id"]


def disown(guard, alarm):
    return guard.ask("answer", id=alarm, answer="not me", pin=PIN)


def stored_people(guard):
    guard.ask("read_models")
    return list(stored_owner(Store(guard.paths.store).read()).people)


def change_people(guard, why, change):
    guard.ask("read_models")
    owner = stored_owner(contents := Store(guard.paths.store).read())
    change(owner.people)
    body = to_bundle(with_models(contents, owner, [PEOPLE]))
    assert guard.ask("write_models", body, size=len(body), why=why, pin=PIN)


def test_not_me_brings_back_nobody_who_was_removed(guard):
    change_people(guard, "trust", lambda people: people.add("Sam"))
    alarm = visit(guard, STRANGER)
    change_people(guard, "forget", lambda people: people.pop("Sam"))
    is_recalled = disown(guard, alarm)
    assert (stored_people(guard), is_recalled) == ([], False)


def test_not_me_removes_nobody_who_was_added_since(guard):
    alarm = visit(guard, STRANGER)
    change_people(guard, "trust", lambda people: people.add("Sam"))
    disown(guard, alarm)
    assert stored_people(guard) == ["Sam"]


def test_taking_back_a_later_visit_does_not_bring_back_an_earlier(guard):
    first = visit(guard, STRANGER)
    guard.wait(0.8 * DAY)
    second = visit(guard, QUICK)
    assert stored_people(guard) == ["way-1", "way-2"]
    assert disown(guard, first) and disown(guard, second)
    assert stored_people(guard) == []


def test_an_old_alarm_does_not_cost_what_was_learnt_since(guard):
    alarm = visit(guard, STRANGER)
    guard.wait(2 * DAY)
    visit(guard, QUICK)
    is_recalled = disown(guard, alarm)
    assert (stored_people(guard), is_recalled) == (["way-2"], False)


@pytest.mark.parametrize("restarts", [False, True])
def test_secrets_take_a_proof_until_the_refused_alarm_itself_is_claimed(guard, restarts):
    def typing_is_enough():
        guard.wait(60)
        guard.play(OWNER.events(100, sitting=1))
        return guard.app.policy.is_sure(guard.app.policy.engine.now)

    refused = answer(guard, STRANGER.events(200), None, entry="0000")["id"]
    guard.unlock()
    guard.wait(60)
    guard.machine.entries = [PIN]
    guard.ask("require")
    if restarts:
        guard.ask("approve_stop", pin=PIN)
        guard.stop()
        guard.start()
    assert not typing_is_enough()
    guard.ask("answer", id=refused, answer="me", pin=PIN)
    assert typing_is_enough()
