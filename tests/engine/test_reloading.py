"""A new profile or new models in the middle of a sitting, on generated people."""

import copy

import pytest

from substitution_guard.engine.engine import Engine
from substitution_guard.engine.models import Owner
from substitution_guard.engine.policy import replay

from ..generated.apps import HOUR
from ..generated.person import typing_owner
from ..generated.typing import OWNER, STRANGER
from ..support import SECRET, profile_from
from .test_fusion_of_groups import ABROAD, HAND, NOON, in_use, known, together

BALANCED = profile_from("")


def alarms(engine, events):
    return sum(action is not None for _, action in replay(engine, engine.settings, events))


def test_the_doubt_of_a_group_that_is_turned_off_is_kept_and_other_hands_can_clear_it():
    engine = Engine(copy.deepcopy(known()), BALANCED, learns=True)
    for key in STRANGER.events(100, start=NOON):
        if engine.doubt.total < 2.5:
            engine.observe(key)
    doubt = engine.doubt.total
    engine.take_up(engine.owner, profile_from("groups: {typing: {enabled: false}}"))
    assert engine.doubt.total == doubt > 2.5
    assert alarms(engine, HAND.events(600, seed=1, start=NOON + 60)) == 0
    assert engine.doubt.total < 0.5
    assert engine.learner.changed == {"pointer"}


def reloaded(owner, without=None):
    return Owner(SECRET, {n: group.dump() for n, group in owner.groups.items() if n != without})


RELOADS = {
    "profile": lambda e: e.take_up(e.owner, profile_from("policy: {challenge_below: 0.31}")),
    "models": lambda e: e.take_up(reloaded(e.owner), BALANCED),
}
every_reload = pytest.mark.parametrize("reload", RELOADS.values(), ids=RELOADS)


@every_reload
def test_a_vouched_place_outlives_a_reload(reload):
    engine = Engine(known(), BALANCED, learns=False)
    for day, expected in enumerate((1, 0)):
        start = NOON + 24 * HOUR * day
        assert alarms(engine, together(ABROAD.stay(start, 24), in_use(start, 24))) == expected
        reload(engine)


@every_reload
def test_a_vouched_keyboard_outlives_a_reload(reload):
    engine = Engine(typing_owner(device="laptop"), BALANCED, learns=False)
    assert alarms(engine, OWNER.events(50, sitting=1, device="desk")) == 1
    reload(engine)
    assert alarms(engine, OWNER.events(50, sitting=2, device="desk")) == 0


@pytest.mark.parametrize(("forgotten", "learnt"), [("apps", {"typing"}), ("typing", set())])
def test_what_waits_in_quarantine_outlives_a_reload_unless_it_is_to_be_forgotten(forgotten, learnt):
    engine = Engine(copy.deepcopy(known()), BALANCED, learns=True)
    assert alarms(engine, OWNER.events(300, sitting=1)) == 0
    engine.take_up(reloaded(engine.owner, without=forgotten), BALANCED)
    engine.challenge_passed()
    assert engine.learner.changed == learnt
