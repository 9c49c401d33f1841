"""Typing known by its gaps alone."""

import re

from substitution_guard.engine.engine import Engine
from substitution_guard.engine.models import Owner
from substitution_guard.engine.policy import replay
from substitution_guard.events import Tap, as_taps
from substitution_guard.groups.typing.tap_sampler import RhythmSampler
from substitution_guard.storage.packing import pack, unpack

from ...generated.person import typing_owner
from ...generated.typing import OWNER, STRANGER, Typist
from ...support import SECRET, enrolled, profile_from

PROFILE = profile_from("")
KNOWN = enrolled(as_taps(OWNER.events(3000)))


def verdict(owner, events):
    return owner.score(owner.sample(events), PROFILE)


def test_gaps_alone_tell_people_apart_and_survive_storage():
    restored = Owner(SECRET, {"typing": unpack(pack(KNOWN.groups["typing"].dump()))})
    own, other = as_taps(OWNER.events(200, sitting=1)), as_taps(STRANGER.events(200))
    assert verdict(KNOWN, own).score > 0.5 > verdict(KNOWN, other).score
    assert verdict(restored, other) == verdict(KNOWN, other)


def test_taps_and_keys_are_separate_models():
    assert verdict(KNOWN, OWNER.events(200)).score is None
    assert verdict(enrolled(OWNER.events(3000)), as_taps(OWNER.events(200))).score is None


def test_taps_can_challenge_but_take_far_longer_than_keys():
    def first_alarm(owner, events):
        steps = replay(Engine(owner, PROFILE, learns=False), events)
        return next((update.t - events[0].t for update, action in steps if action), None)

    attack = STRANGER.events(1000)
    assert first_alarm(KNOWN, as_taps(OWNER.events(3000, sitting=1))) is None
    by_keys = first_alarm(typing_owner(), attack)
    assert first_alarm(KNOWN, as_taps(attack)) > 3 * by_keys


def test_the_finding_gives_the_change_of_pace():
    restored = Owner(SECRET, {"typing": unpack(pack(KNOWN.groups["typing"].dump()))})
    engine = Engine(restored, PROFILE, learns=False)
    for tap in as_taps(Typist(OWNER.seed, OWNER.hold, 1.5 * OWNER.gap).events(200)):
        engine.observe(tap)
    finding = engine.voices["typing"].latest.watches["owner"].findings()["rhythm"]
    percent = re.fullmatch(r"the time from key to key was (\d+)% longer than usual", finding)[1]
    assert 44 <= int(percent) <= 56


def test_auto_repeat_and_pauses_give_no_pairs():
    for times in ([n * 0.03 for n in range(99)], range(0, 500, 5)):
        sampler = RhythmSampler()
        assert not any([*(sampler.push(Tap(t)) for t in times), sampler.flush()])


def test_a_soft_keyboard_is_known_by_its_name_or_its_pace():
    def members(typist, device):
        taps = [Tap(tap.t, device) for tap in as_taps(typist.events(300))]
        return set(verdict(enrolled(taps), taps).groups["typing"].members)

    assert members(OWNER, "terminal") == {"rhythm"}
    assert members(OWNER, "touchscreen") == {"rhythm", "soft_rhythm"}
    assert members(Typist(1, hold=0.1, gap=0.45), "terminal") == {"rhythm", "soft_rhythm"}


def test_a_model_stored_without_the_soft_member_judges_on_until_that_has_caught_up():
    taps = [Tap(tap.t, "touchscreen") for tap in as_taps(OWNER.events(3000))]
    whole = enrolled(taps)
    older = {name: a for name, a in whole.groups["typing"].dump().items() if "soft" not in name}
    owner = Owner(SECRET, {"typing": older})
    rhythm = verdict(whole, taps[:200]).groups["typing"].members["rhythm"]
    assert verdict(owner, taps[:200]).groups["typing"].members == {"rhythm": rhythm}
    owner.enroll([owner.sample(taps)])
    assert "soft_rhythm" in verdict(owner, taps[:200]).groups["typing"].members
