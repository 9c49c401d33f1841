"""A new profile or new models in the middle of a sitting, on generated people."""

import copy

import pytest

from substitution_guard.engine.belief import Lapse
from substitution_guard.engine.engine import Engine
from substitution_guard.engine.models import Owner
from substitution_guard.engine.policy import replay

from ..generated.apps import HOUR
from ..generated.person import typing_owner
from ..generated.typing import OWNER
from ..support import SECRET, profile_from
from .test_fusion_of_groups import ABROAD, HAND, LOOKALIKE, NOON, in_use, known, together

BALANCED = profile_from("")


def alarms(engine, events):
    return sum(action is not None for _, action in replay(engine, events))


def test_the_doubt_of_a_group_that_is_turned_off_is_kept_and_other_hands_can_clear_it():
    engine = Engine(copy.deepcopy(known()), BALANCED, learns=True)
    for key in LOOKALIKE.events(200, start=NOON):
        if engine.belief.total < 2.5:
            engine.observe(key)
    doubt = engine.belief.total
    engine.take_up(engine.owner, profile_from("groups: {typing: {enabled: false}}"))
    assert engine.belief.total == doubt > 2.5
    assert alarms(engine, HAND.events(600, seed=1, start=engine.now + 1)) == 0
    assert engine.belief.total < 0.5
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
def test_a_keyboard_that_has_been_met_is_not_new_again_after_a_reload(reload):
    engine = Engine(typing_owner(device="laptop"), BALANCED, learns=False)
    assert alarms(engine, OWNER.events(5, sitting=1, device="desk")) == 0
    assert engine.belief.lapse(engine.now) is Lapse.NEW_DEVICE
    engine.challenge_passed()
    reload(engine)
    assert alarms(engine, OWNER.events(5, sitting=2, device="desk")) == 0
    assert engine.belief.lapse(engine.now) is None


@pytest.mark.parametrize(("forgotten", "learnt"), [("apps", 300), ("typing", 650)])
def test_what_waits_in_quarantine_outlives_a_reload_unless_it_is_to_be_forgotten(forgotten, learnt):
    engine = Engine(copy.deepcopy(known()), BALANCED, learns=True)
    assert alarms(engine, OWNER.events(300, sitting=1)) == 0
    engine.take_up(reloaded(engine.owner, without=forgotten), BALANCED)
    before = engine.owner.groups["typing"].dump().get("0.totals", [0])[0]
    assert alarms(engine, OWNER.events(650, sitting=2, start=engine.now + 1)) == 0
    after = engine.owner.groups["typing"].dump()["0.totals"][0]
    assert after - before == pytest.approx(learnt, abs=20)
