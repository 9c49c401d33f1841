"""Figures and lone keys are judged by the same model as writing."""

from dataclasses import replace

import numpy as np
import pytest

from substitution_guard.evaluation.states import TASKS
from substitution_guard.groups.typing.keyboard import COUNTED_AS, DIGIT, TEXT_KEYS, TOP_ROW_DIGITS
from substitution_guard.groups.typing.kinds import TypingKind
from substitution_guard.groups.typing.model import KeyModel
from substitution_guard.groups.typing.timings import BINS, FEATURES, HOLD
from substitution_guard.groups.typing.windows import LONG

from ...generated.person import typing_owner
from ...generated.typing import OWNER, STRANGER, Typist
from ...support import SECRET
from .support import alarms, keys_of, opinions, samples, score, taught

every_task = pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)


def prose():
    return keys_of(typing_owner(5000))


def on_the_keypad(events):
    codes = dict(zip(sorted(TOP_ROW_DIGITS), (79, 80, 81, 75, 76, 77, 71, 72, 73, 82), strict=True))
    return [replace(key, code=codes.get(key.code, key.code)) for key in TASKS["figures"](events)]


@pytest.mark.parametrize("task", [*TASKS.values(), on_the_keypad], ids=[*TASKS, "keypad"])
def test_what_is_known_of_writing_judges_the_holds_of_other_kinds_for_a_while(task):
    own, theirs = (opinions(prose().watch(), task(one.events(300, 3))) for one in (OWNER, STRANGER))
    assert own[9].members.keys() == {"hold"}
    assert theirs[9].u < min(0.5, own[9].u / 2)
    assert set(own[LONG:]) == {"more of such typing says nothing new"}


@pytest.mark.parametrize("task", [TASKS["figures"], on_the_keypad], ids=["top row", "keypad"])
def test_a_few_hundred_figures_teach_it_to_judge_them_in_full(task):
    group = taught(task(OWNER.events(300, sitting=2)), group=prose())
    own = opinions(group.watch(), task(OWNER.events(300, sitting=3)))
    theirs = opinions(group.watch(), task(STRANGER.events(300)))
    assert own[-1].members.keys() == {"hold", "flight", "pattern"}
    assert own[-1].u > 0.5 > theirs[-1].u


@every_task
def test_learning_another_kind_leaves_prose_judged_as_it_was(task):
    both = taught(task(OWNER.events(3000, sitting=2)), group=prose())
    for probe in (OWNER.events(100, sitting=1), STRANGER.events(100)):
        assert score(both, probe) == pytest.approx(score(prose(), probe), abs=0.05)


@every_task
def test_another_kind_alone_makes_no_judge_of_writing(task):
    group = taught(task(OWNER.events(4000)))
    assert group.progress < 0.05
    assert set(opinions(group.watch(), STRANGER.events(100))) == {"learning"}


@every_task
def test_living_through_it_raises_no_alarm(task):
    assert alarms(typing_owner(5000), task(OWNER.events(4000, sitting=1)), learns=True) == []


def test_once_it_has_lived_through_the_owner_s_figures_a_stranger_s_raise_an_alarm():
    own = TASKS["figures"](OWNER.events(4000, sitting=1))
    theirs = TASKS["figures"](STRANGER.events(400, start=own[-1].t + 20))
    assert alarms(typing_owner(5000), own + theirs, learns=True)[0] > theirs[0].t


def test_hunting_for_each_key_is_still_writing():
    slow = Typist(3, hold=0.12, gap=0.8).events(500)
    assert {sample.kind for sample in samples(KeyModel(SECRET), slow)} == {TypingKind.WRITING}


def test_figures_do_not_get_a_new_keyboard_past_its_challenge():
    typed = [replace(key, device="new") for key in TASKS["figures"](STRANGER.events(50))]
    assert alarms(typing_owner(device="laptop"), typed)


@every_task
def test_a_keyboard_does_not_adopt_the_model_by_anything_but_writing(task):
    group = taught(task(STRANGER.events(600, device="other")), group=prose())
    assert not group.is_new("laptop")


def test_kinds_that_alternate_are_pooled_so_that_their_order_is_lost():
    group = KeyModel(SECRET)
    words, figures = (samples(group, form(OWNER.events(60))) for form in (list, TASKS["figures"]))
    one = group.pool(group.pool(words[0], figures[0]), words[1])
    other = group.pool(group.pool(figures[0], words[1]), words[0])
    assert 0 < one.written == other.written < len(one.slots)
    assert np.array_equal(one.slots, other.slots)


def test_what_is_stored_is_the_same_for_any_card_number():
    rhythm = OWNER.events(16, text="4929173355018264")
    mirrored = [replace(key, code=13 - key.code) for key in rhythm]
    one, other = (taught(keys, group=prose()).dump()["0.counts"] for keys in (rhythm, mirrored))
    assert not np.array_equal(one, prose().dump()["0.counts"])
    assert np.array_equal(one, other)


def test_a_model_that_kept_digits_and_kinds_apart_loses_no_count():
    keys = sorted(key for key in TEXT_KEYS | TOP_ROW_DIGITS if key < 60)
    stored = prose().dump()
    del stored["0.keys"]
    stored["0.pairs"] = np.array([[2, 3], [20, 35]], dtype=np.uint8)
    stored["0.counts"] = np.ones((len(FEATURES), len(keys) + 2, BINS + 1), dtype=np.float32)
    stored["0.figures.counts"] = np.ones((len(keys), BINS + 1), dtype=np.float32)
    now = KeyModel(SECRET, stored).dump()
    assert now["0.counts"].sum() == stored["0.counts"].sum() + stored["0.figures.counts"].sum()
    digits = now["0.counts"][HOLD, now["0.keys"].tolist().index(DIGIT)]
    assert digits.min() >= 2 * sum(COUNTED_AS[key] == DIGIT for key in keys)


@pytest.mark.parametrize("name", ["0.counts", "0.misjudging"])
def test_spoilt_additions_are_refused(name):
    stored = prose().dump()
    with pytest.raises(ValueError, match="typing"):
        KeyModel(SECRET, {**stored, name: stored[name] * np.nan})
