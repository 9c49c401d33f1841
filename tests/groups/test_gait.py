"""A walk: weak evidence, which can end being verified and do no more."""

from dataclasses import replace

import pytest

from substitution_guard.engine.belief import VERIFIED_BELOW, Lapse
from substitution_guard.engine.engine import Engine
from substitution_guard.engine.policy import replay
from substitution_guard.events import App, Motion

from ..generated.phone import OTHER_WALKER, START, THUMB, WALKER, held, running, sensed
from ..support import enrolled, profile_from

KNOWN = enrolled(WALKER.walk(100), THUMB.swipes(250))


def score(events):
    return KNOWN.score(KNOWN.sample(events), profile_from("")).score


def run(events, profile=""):
    engine = Engine(KNOWN, profile_from(profile), learns=False)
    return engine, [u for u, action in replay(engine, events) if action]


@pytest.mark.parametrize("rate", [12, 15, 50])
def test_it_tells_walkers_apart_at_any_rate_with_late_stamps(rate):
    own, other = (one.walk(30, rate=rate, late=0.02, seed=1) for one in (WALKER, OTHER_WALKER))
    assert score(own) > 0.8 > 0.5 > score(other)


def test_turning_the_phone_changes_nothing():
    walk = WALKER.walk(30, seed=1)
    assert score([Motion(e.t, e.y, e.z, e.x) for e in walk]) == pytest.approx(score(walk))


@pytest.mark.parametrize(
    "events",
    [
        sensed(held(30)),
        sensed([(0, 9.8, 0)] * 500),
        sensed([(3 * x, 3 * y, z) for x, y, z in running(30)]),
        OTHER_WALKER.walk(60, rate=4),
        [e for e in OTHER_WALKER.walk(60) if (e.t - START) % 4 < 3],
        [replace(e, t=START + (e.t - START) // 2 * 2) for e in OTHER_WALKER.walk(60)],
    ],
    ids=["held", "stuck", "shaken", "slow", "stalling", "batched"],
)
def test_what_is_no_walk_is_no_evidence(events):
    assert score(events) is None


@pytest.mark.parametrize("is_in_use", [False, True])
def test_another_walk_ends_being_verified_and_raises_nothing_under_any_weight(is_in_use):
    use = [App(START + t, "") for t in range(0, 120, 10)] * is_in_use
    events = sorted([*OTHER_WALKER.walk(120), *use, App(START + 121, "")], key=lambda e: e.t)
    profile = "{extends: strict, groups: {gait: {weight: 10}}}"
    assert run(events, profile)[1] == []
    engine, alarms = run(events)
    assert (alarms, engine.belief.accused > VERIFIED_BELOW) == ([], True)


def test_the_owners_walk_verifies_nobody_but_their_swipes_do():
    assert run(WALKER.walk(60, seed=1))[0].belief.lapse(START + 60) is Lapse.ABSENCE
    walks = OTHER_WALKER.walk(60) + WALKER.walk(60, start=START + 60)
    assert run(walks)[0].belief.lapse(START + 120) is not None
    engine, alarms = run(OTHER_WALKER.walk(60) + THUMB.swipes(60, start=START + 60, seed=1))
    assert (alarms, engine.belief.lapse(engine.now)) == ([], None)
