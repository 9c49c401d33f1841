"""Swipes: what is measured of them, and what the engine makes of it."""

from dataclasses import replace

import numpy as np
import pytest

from substitution_guard.engine.engine import Engine
from substitution_guard.engine.policy import replay
from substitution_guard.events import Touch
from substitution_guard.groups.touch.sampler import FEATURES, SwipeSampler

from ..generated.phone import OTHER_THUMB, START, THUMB
from ..support import enrolled, profile_from

KNOWN = enrolled(THUMB.swipes(250))
STRICT = "policy: {prove_on_return: true}"


def run(events, profile=""):
    engine = Engine(KNOWN, profile_from(profile), learns=False)
    return engine, [u for u, action in replay(engine, events) if action]


def swipes(events):
    return list(filter(None, map(SwipeSampler().push, events)))


def test_ten_swipes_tell_people_apart():
    own, other = (
        KNOWN.score(KNOWN.sample(finger.swipes(10, seed=1)), profile_from("")).score
        for finger in (THUMB, OTHER_THUMB)
    )
    assert own > 0.8 > 0.4 > other


def test_the_owner_is_left_alone_and_a_stranger_is_challenged():
    assert run(THUMB.swipes(300, seed=1))[1] == []
    assert [alarm.cause.reason for alarm in run(OTHER_THUMB.swipes(50))[1]] == ["touch"]


def test_a_grip_that_passed_a_challenge_is_excused_until_the_owner_leaves():
    sitting = OTHER_THUMB.swipes(150)
    assert len(run(sitting)[1]) == 1
    assert len(run(sitting + OTHER_THUMB.swipes(50, start=sitting[-1].t + 600))[1]) == 2


def test_swipes_verify_the_owner_on_a_return_and_nobody_else():
    def returns(comes):
        return run(THUMB.swipes(5) + comes, STRICT)

    engine, alarms = returns(THUMB.swipes(80, start=START + 600, seed=1))
    assert (alarms, engine.belief.lapse(engine.now)) == ([], None)
    taps = [Touch(START + 600 + t, phase) for t in range(60) for phase in ("down", "up")]
    for comes in (OTHER_THUMB.swipes(20, start=START + 600), taps):
        assert returns(comes)[1][0].t < START + 660


def test_the_finding_says_how_the_swipes_differed():
    engine, _ = run(replace(THUMB, slant=-0.4).swipes(12))
    findings = engine.voices["touch"].latest.watches["owner"].findings()
    assert findings["up"] == "swipes up were slanted further anticlockwise than yours"


def test_a_quicker_screen_measures_nearly_the_same():
    slow, quick = (
        np.mean([swipe.vector for swipe in swipes(THUMB.swipes(40, rate=rate))], axis=0)
        for rate in (60, 240)
    )
    assert dict(zip(FEATURES, quick, strict=True)) == pytest.approx(
        dict(zip(FEATURES, slow, strict=True)), abs=0.6
    )


@pytest.mark.parametrize(
    ("steps", "count"),
    [
        ([(0, "down"), (0.02, "move", 0, -90), (0.02, "up")], 1),
        ([(0, "down"), (0, "move", 0, -90), (0, "move", 9, -90), (0.02, "up")], 1),
        ([(0, "down"), (0, "move", 0, -90), (0, "move", 9, -90), (0, "up")], 0),
        ([(0, "down"), (0.1, "move", 9000, 1e-320), (0.1, "up")], 1),
        ([(0, "down"), (0.1, "move", 2, 3), (0.1, "up")], 0),
        ([(0, "move", 0, -90), (0.1, "up")], 0),
        ([(0, "down"), (0.1, "move", 0, -90), (1, "down"), (1.1, "up")], 0),
        ([(0, "down"), (0.1, "move", 0, -90), (60, "up")], 0),
    ],
    ids=[
        "flick",
        "one stamp",
        "no time",
        "underflow",
        "tap",
        "lost down",
        "lost up",
        "resting",
    ],
)
def test_odd_contacts_give_a_finite_swipe_or_none(steps, count):
    found = swipes(Touch(*step) for step in steps)
    assert [np.isfinite(swipe.vector).all() for swipe in found] == [True] * count


def test_what_is_stored_does_not_depend_on_the_order_of_swipes():
    sampled, backward = KNOWN.sample(THUMB.swipes(40)), enrolled()
    for swipe in reversed(sampled.samples["touch"][0]):
        backward.groups["touch"].models[0].learn(swipe)
    stored = backward.groups["touch"].dump()
    for name, array in enrolled(THUMB.swipes(40)).groups["touch"].dump().items():
        assert name == "devices" or np.allclose(array, stored[name])
