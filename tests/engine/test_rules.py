"""Exempt applications, rules by context, and a classifier that breaks."""

import copy

import pytest

from substitution_guard.engine.alarm import Action, Outcome, Proof
from substitution_guard.engine.engine import Engine
from substitution_guard.engine.reports import describe_groups
from substitution_guard.engine.rules import MOST_COMPANIONS, Rules
from substitution_guard.events import App, Companion
from substitution_guard.groups.calibration import Opinion, Reading

from ..generated.person import typing_owner
from ..generated.typing import OWNER, STRANGER, injected
from ..support import profile_from
from .test_fusion_of_groups import LOOKALIKE
from .test_policy import START, TRAINED, first_alarm, keys_learnt, live


def focused(profile, app):
    policy = live(profile)
    policy.observe(App(START, app), 0)
    return policy


def test_an_exempt_application_is_neither_judged_nor_learnt_but_injection_is_heard():
    policy = focused("policy: {exempt_apps: ['steam_*']}", "Steam_app_70")
    assert first_alarm(policy, STRANGER.events(2000)) is None
    assert keys_learnt(policy) == keys_learnt(live())
    assert first_alarm(copy.deepcopy(policy), injected(100))
    policy.observe(App(START, "editor"), 0)
    assert first_alarm(policy, STRANGER.events(300))


def test_a_rule_is_stricter_while_its_application_has_the_focus():
    profile = "policy: {rules: [{apps: [KeePassXC], lock_below: 0.9}]}"
    in_vault = first_alarm(focused(profile, "keepassxc"), LOOKALIKE.events(600))
    elsewhere = first_alarm(focused(profile, "editor"), LOOKALIKE.events(600))
    assert (in_vault[1], elsewhere[1]) == (Action.LOCK, Action.CHALLENGE)
    assert in_vault[0] < elsewhere[0]


@pytest.mark.parametrize(("place", "expected"), [(None, 0.3), (0.6, 0.3), (0.5, 0.3), (0.1, 0.7)])
def test_a_rule_for_unfamiliar_places_needs_a_sighting_and_none_loosens(place, expected):
    rules = "{unfamiliar_place: true, challenge_below: 0.7}, {apps: [x], challenge_below: 0.1}"
    settings, in_force = profile_from(f"policy: {{rules: [{rules}]}}").policy, Rules()
    in_force.follow(App(START, "x"))
    opinions = (
        [Opinion(place, {"place": place}, 1.0, Reading("mobility", 0, 1, {}))] if place else []
    )
    in_force.review(settings, opinions, has_pin=True)
    assert in_force.thresholds == (expected, 0.02)


def test_equal_thresholds_still_stop_injection():
    assert first_alarm(live("policy: {lock_below: 0.3}"), injected(100))[1] is Action.LOCK


def test_injection_while_observing_leaves_no_doubt_to_stop_the_learning():
    policy = live("extends: observe")
    first_alarm(policy, injected(100))
    assert policy.engine.belief.total == 0


def test_an_unlock_that_is_hearsay_teaches_nothing_and_earns_no_back_off():
    policy = live()
    policy.engine.set_has_pin(True)
    for now in range(4):
        assert first_alarm(policy, STRANGER.events(400, sitting=now), now)[0] < 100
        policy.locked()
        policy.unlocked(START, now, Proof.HEARSAY)
    assert keys_learnt(policy) == keys_learnt(live())


@pytest.mark.parametrize("proof", [Proof.PASSWORD, Proof.HEARSAY])
@pytest.mark.parametrize(
    ("typist", "device", "says_so", "expected"),
    [(OWNER, "desk", False, {0}), (STRANGER, "laptop", True, {1, 2, 3})],
    ids=["a new keyboard", "a bandaged hand"],
)
def test_an_owner_with_no_pin_is_in_no_lock_loop(proof, typist, device, says_so, expected):
    policy, locks = live(owner=typing_owner(device="laptop")), 0
    for key in typist.events(1000, sitting=1, device=device):
        if policy.see(key, key.t):
            locks += 1
            policy.answer(Outcome.NO_PIN, key.t)
            policy.locked()
            policy.unlocked(key.t, key.t, proof)
            if says_so:
                policy.claim(key.t)
    assert locks in expected


def test_a_stranger_at_the_keyboard_that_unlocked_is_still_judged():
    policy = live(owner=typing_owner(device="laptop"))
    policy.locked()
    policy.unlocked(START, 0, Proof.HEARSAY)
    assert first_alarm(policy, STRANGER.events(1000, device="desk"))[0] <= 20


@pytest.mark.parametrize("judge", [lambda _: 1 / 0, lambda _: Opinion(float("nan"), {}, 1.0, None)])
def test_an_error_inside_a_classifier_makes_its_group_abstain_visibly(judge):
    faults = []
    engine = Engine(TRAINED, profile_from(""), False, lambda group, _: faults.append(group))
    watch = engine.voices["typing"].latest.watches["owner"]
    working, watch.judge = watch.judge, judge
    assert not any(map(engine.observe, STRANGER.events(100)))
    assert set(faults) == {"typing"}
    assert "its classifier failed" in describe_groups(engine, engine.now)["typing"]["abstains"]
    watch.judge = working
    assert list(filter(None, map(engine.observe, OWNER.events(100, sitting=1))))
    assert describe_groups(engine, engine.now)["typing"]["abstains"] is None


def test_a_flood_of_arrivals_hides_no_departure():
    rules = Rules()
    assert not rules.follow(Companion(0, "key", False))
    for name in (*map(str, range(MOST_COMPANIONS)), "key"):
        rules.follow(Companion(1, name, True))
    assert rules.follow(Companion(2, "key", False))
