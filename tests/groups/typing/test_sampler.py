import gc
import random
from bisect import bisect
from collections import Counter
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest

from substitution_guard.events import Key
from substitution_guard.groups.typing import sampler as features
from substitution_guard.groups.typing.games import GameDetector
from substitution_guard.groups.typing.prior import TypingPrior
from substitution_guard.groups.typing.timings import EDGES, FEATURES, UNMEASURED, Vocabulary

from ...generated.typing import CODES, OWNER, injected

T, H, E, SHIFT, CONTROL, LEFT = CODES["t"], CODES["h"], CODES["e"], 42, 29, 105
VOCABULARY = Vocabulary([(T, H), (SHIFT, T)])
CELLS = {cell: key for key, cell in (VOCABULARY.key_cells | VOCABULARY.pair_cells).items()}


def samples(events, vocabulary=VOCABULARY):
    sampler = features.TypingSampler(vocabulary)
    return list(filter(None, [*map(sampler.push, events), sampler.flush()]))


def measured(*moves, features=FEATURES[:4]):
    """Return what is counted for (time, code, down) triples."""
    with patch.object(GameDetector, "is_writing", return_value=True):
        found = samples([Key(*move) for move in moves])
    slots = [slot for sample in found for slot in sample.slots.ravel()]
    places = (np.unravel_index(slot, VOCABULARY.shape) for slot in slots)
    return Counter(
        (FEATURES[feature], CELLS[cell], int(bin_))
        for feature, cell, bin_ in places
        if bin_ != UNMEASURED and FEATURES[feature] in features
    )


def timings(*expected):
    return Counter(
        (name, keys, bisect(EDGES[FEATURES.index(name), 1:-1], time))
        for name, keys, time in expected
    )


def taps(codes, gap=0.2, hold=0.08):
    strokes = [(gap * index, code) for index, code in enumerate(codes)]
    events = [Key(t + held, code, not held) for t, code in strokes for held in (0, hold)]
    return sorted(events, key=lambda event: event.t)


def test_a_pair_gives_every_timing():
    moves = (0, T, True), (0.08, T, False), (0.2, H, True), (0.31, H, False)
    assert measured(*moves, features=FEATURES) == timings(
        ("release_gap", (T, H), 0.23),
        ("hold_change", (T, H), 0.03),
        ("hold", T, 0.08),
        ("hold", (T, H), 0.11),
        ("lead_hold", (T, H), 0.08),
        ("flight", (T, H), 0.12),
        ("gap", (T, H), 0.2),
    )


def test_overlapping_keys_have_a_negative_flight():
    found = measured((0, SHIFT, True), (0.1, T, True), (0.17, T, False), (0.25, SHIFT, False))
    assert timings(("flight", (SHIFT, T), -0.15), ("lead_hold", (SHIFT, T), 0.25)) <= found


def test_a_pair_outside_the_vocabulary_is_not_recorded_as_a_pair():
    found = measured((0, H, True), (0.08, H, False), (0.2, E, True), (0.3, E, False))
    assert {keys for _, keys, _ in found} == {H, E}


def test_auto_repeat_is_one_keystroke():
    repeats = [(0.3 + 0.03 * n, T, True) for n in range(4)]
    found = measured((0, T, True), *repeats, (0.42, T, False), (0.6, H, True), (0.7, H, False))
    assert found == timings(("hold", T, 0.42), ("hold", H, 0.1))


def test_a_lost_release_costs_only_its_own_timings():
    found = measured((0, T, True), (0.2, H, True), (0.3, H, False), (0.5, T, True), (0.6, T, False))
    assert found == timings(
        ("gap", (T, H), 0.2), ("hold", (T, H), 0.1), ("gap", T, 0.3), ("hold", T, 0.1),
    )  # fmt: skip


def test_a_pause_breaks_the_pair():
    found = measured((0, T, True), (0.1, T, False), (5, H, True), (5.1, H, False))
    assert found == timings(("hold", T, 0.1), ("hold", H, 0.1))


def test_a_shortcut_is_not_measured_but_a_lost_modifier_blinds_only_briefly():
    assert not measured((0, CONTROL, True), (0.1, T, True), (0.2, T, False), (0.3, CONTROL, False))
    assert measured((0, CONTROL, True), (11, T, True), (11.1, T, False)) == timings(
        ("hold", T, 0.1)
    )


@pytest.mark.parametrize(
    "events",
    [
        taps([LEFT, 106, 103, 108] * 25),
        taps([CODES[letter] for letter in "wasd wdaerwsd qw1ad" * 6]),
        taps([CODES[letter] for letter in "ijklopun" * 10], gap=0.9, hold=0.8),
        taps([CODES[letter] for letter in "jjjjkkjjhhlljjjkkk" * 5]),
        injected(100),
    ],
    ids=["arrows", "wasd", "held keys", "hjkl", "injected"],
)
def test_what_is_not_writing_gives_no_sample(events):
    assert samples(events) == []


def test_prose_is_nearly_all_used_and_samples_keep_no_order():
    found = samples(OWNER.events(2000), TypingPrior.shipped().vocabulary)
    assert sum(sample.keys for sample in found) > 1900
    assert all((np.diff(sample.slots[:, 0]) >= 0).all() for sample in found)


@pytest.mark.parametrize(
    "keys", ["wasd" * 4 + " ergvtmb", "qwer" * 3 + "df12346bpg", "jjjjkkkhlwbe", "ijkl uo"]
)
def test_games_that_stray_over_the_keyboard_give_next_to_nothing(keys):
    pressed = random.Random(1).choices([CODES[letter] for letter in keys], k=3000)
    assert (
        sum(sample.keys for sample in samples(taps(pressed), TypingPrior.shipped().vocabulary))
        <= 30
    )


def test_a_key_still_down_when_a_sample_ends_is_measured_in_the_next():
    """Each key is let go after the next is pressed, so two are down at the tenth press."""
    codes = [CODES[letter] for letter in "the quick brown fox jumps"]
    with patch.object(GameDetector, "is_writing", return_value=True):
        found = samples(taps(codes, hold=0.25), Vocabulary(list(pairwise(codes))))
    bins = np.concatenate([sample.slots for sample in found]) % (UNMEASURED + 1)
    assert [len(sample.slots) for sample in found] == [8, 10, 7]
    assert (bins[:, 0] != UNMEASURED).all()
    assert (bins != UNMEASURED).all(axis=1).sum() == 24


def test_keys_that_are_never_released_do_not_pile_up():
    def presses():
        return sum(type(each) is features.KeyPress for each in gc.get_objects())

    before, sampler = presses(), features.TypingSampler(VOCABULARY)
    for event in OWNER.events(2000, text="z" + "the quick brown fox " * 100):
        if event.down:
            sampler.push(event)
    assert presses() - before < 40


def test_shell_commands_are_writing():
    text = "git status\nsudo apt install htop\nvim notes.txt\ndocker ps\nmake test\n" * 20
    typed = samples(OWNER.events(1000, text=text), TypingPrior.shipped().vocabulary)
    assert sum(sample.keys for sample in typed) > 950
