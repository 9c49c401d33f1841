"""The keyboard neither vouches for whoever types on it, nor counts against them."""

from functools import cache, partial

import numpy as np
import pytest

from substitution_guard.evaluation import remappers
from substitution_guard.evaluation.training.typing import equipment
from substitution_guard.evaluation.training.typing.recordings import record
from substitution_guard.groups.typing.model import KeyModel
from substitution_guard.groups.typing.prior import TypingPrior
from substitution_guard.groups.typing.timings import BINS, FEATURES, HOLD, LEAD_HOLD, UNMEASURED

from ...generated.person import typing_owner
from ...generated.typing import CODES, OWNER, STRANGER
from ...support import SECRET, enrolled
from .support import alarms, keys_of, opinions, samples, taught

REMAPPERS = {
    "home row": remappers.home_row_mods,
    "space": remappers.space_layer,
    "slow taps": remappers.slow_taps,
    "vowels": partial(remappers.tap_hold, dual=[CODES[key] for key in "aeiou"], tap=0.02),
    "batches": partial(remappers.batched, every=0.04),
}
every_remapper = pytest.mark.parametrize("remap", REMAPPERS.values(), ids=REMAPPERS)


@cache
def behind(remap):
    return enrolled(remap(OWNER.events(6000)))


@every_remapper
@pytest.mark.slow
def test_a_stranger_behind_the_owner_s_remapper_is_caught_and_never_recognised(remap):
    owner, theirs = behind(remap), remap(STRANGER.events(150))
    assert alarms(owner, theirs)
    assert not alarms(owner, remap(OWNER.events(1500, sitting=1)))
    said = opinions(keys_of(owner).watch(), theirs)
    assert max(opinion.u for opinion in said) < 0.5
    assert said[-1].members["hold"] < 0.5


@every_remapper
def test_a_remapper_may_come_or_go(remap):
    later = OWNER.events(1000, sitting=1)
    assert not alarms(typing_owner(), remap(later))
    assert not alarms(behind(remap), later)


def test_only_the_release_of_a_key_that_was_held_back_is_measured():
    typed = remappers.tap_hold(OWNER.events(300), dual=CODES.values(), tap=0.001)
    slots = np.concatenate([sample.slots for sample in samples(KeyModel(SECRET), typed)])
    is_measured = (slots % (BINS + 1) != UNMEASURED).any(axis=0)
    assert np.array(FEATURES)[is_measured].tolist() == ["release_gap"]


def test_a_keyboard_that_hides_nearly_everything_verifies_nobody_in_twenty_keys():
    remap = partial(remappers.tap_hold, dual=CODES.values(), tap=0.001)
    watch = taught(remap(OWNER.events(4000))).watch()
    assert opinions(watch, remap(STRANGER.events(20)))[-1].u < 0.5


def test_taps_that_the_first_release_stored_as_holds_vouch_for_nobody():
    stored = taught(remappers.space_layer(OWNER.events(6000))).dump()
    del stored["0.misjudging"]
    vocabulary, counts = TypingPrior.shipped().vocabulary, stored["0.counts"]
    for feature, keys in ((HOLD, vocabulary.second_keys), (LEAD_HOLD, vocabulary.first_keys)):
        cells = keys == vocabulary.key_cells[CODES[" "]]
        counts[feature, cells, 3] = counts[feature, cells, UNMEASURED]
        counts[feature, cells, UNMEASURED] = 0
    group = KeyModel(SECRET, stored)
    for typist, is_owner in ((OWNER, True), (STRANGER, False)):
        said = opinions(group.watch(), remappers.space_layer(typist.events(60, sitting=1)))
        assert (said[-1].u > 0.5) == (said[-1].members["hold"] > 0.5) == is_owner


@pytest.mark.parametrize("remap", [list, remappers.home_row_mods])
def test_training_measures_keys_as_a_device_does(remap):
    events, vocabulary = remap(STRANGER.events(500)), TypingPrior.shipped().vocabulary
    live = np.concatenate([sample.slots for sample in samples(KeyModel(SECRET), events)])
    recorded = record([events]).strokes.slots(vocabulary)
    assert sorted(live.tolist()) == sorted(recorded.tolist())


def test_the_training_remapper_sends_a_key_when_it_is_let_go_and_keeps_the_next_waiting():
    typed = equipment.KeySequence(np.array([1, 2, 3]), np.full(3, 0.15), np.array([1, 0.2, 0.1]))
    sent = equipment.tap_hold(np.array([2]), tap=0.01, wait=0.01, idle=0, strokes=typed)
    assert sent.gaps == pytest.approx([1, 0.35, 0.01])
    assert sent.holds == pytest.approx([0.15, 0.01, 0.09])
