"""Figures and commands get no opinion until they are learnt, and learning them harms nothing."""

from dataclasses import replace

import numpy as np
import pytest

from substitution_guard.evaluation.states import TASKS
from substitution_guard.groups.typing.kinds import TypingKind
from substitution_guard.groups.typing.model import KeyModel
from substitution_guard.groups.typing.watch import NOT_LEARNT
from substitution_guard.storage.packing import pack, unpack

from ...generated.person import typing_owner
from ...generated.typing import OWNER, STRANGER, Typist
from ...support import SECRET
from .support import alarms, keys_of, opinions, samples, score, taught

every_task = pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)


def prose():
    return keys_of(typing_owner(5000))


@every_task
def test_an_unknown_kind_gets_no_opinion_for_or_against_anybody(task):
    group = prose()
    for typist in (OWNER, STRANGER):
        typed = task(typist.events(400, sitting=1))
        assert set(opinions(group.watch(), typed)) == {NOT_LEARNT}
        assert group.score(samples(group, typed)) is None


@every_task
def test_once_learnt_and_stored_it_is_judged_and_prose_is_judged_as_before(task):
    both = taught(task(OWNER.events(3000, sitting=2)), group=prose())
    both = KeyModel(SECRET, unpack(pack(both.dump())))
    assert score(both, task(OWNER.events(200, 3))) > 0.5 > score(both, task(STRANGER.events(200)))
    assert opinions(both.watch(), task(STRANGER.events(200)))[-1].u < 0.5
    for probe in (OWNER.events(100, sitting=1), STRANGER.events(100)):
        assert opinions(both.watch(), probe) == opinions(prose().watch(), probe)


@every_task
def test_living_through_it_raises_no_alarm_and_then_a_stranger_s_does(task):
    own = task(OWNER.events(4000, sitting=1))
    theirs = task(STRANGER.events(400, start=own[-1].t + 20))
    raised = alarms(typing_owner(5000), own + theirs, learns=True)
    assert raised
    assert raised[0] > theirs[0].t


def test_hunting_for_each_key_is_still_writing():
    slow = Typist(3, hold=0.12, gap=0.8).events(500)
    assert {sample.kind for sample in samples(KeyModel(SECRET), slow)} == {TypingKind.WRITING}


def test_figures_do_not_get_a_new_keyboard_past_its_challenge():
    typed = [replace(key, device="new") for key in TASKS["figures"](STRANGER.events(50))]
    assert alarms(typing_owner(device="laptop"), typed)


@every_task
def test_a_keyboard_does_not_adopt_the_model_by_typing_what_is_not_judged(task):
    group = taught(task(STRANGER.events(600, device="other")), group=prose())
    assert not group.is_new("laptop")


def test_kinds_that_alternate_are_pooled_so_that_their_order_is_lost():
    group = KeyModel(SECRET)
    words, figures = (samples(group, form(OWNER.events(60))) for form in (list, TASKS["figures"]))
    one = group.pool(group.pool(words[0], figures[0]), words[1])
    other = group.pool(group.pool(figures[0], words[1]), words[0])
    assert one.by_kind.keys() == {TypingKind.WRITING, TypingKind.FIGURES}
    assert np.array_equal(one.slots, other.slots)


@pytest.mark.parametrize("secret", ["4929173355018264", "xq7zkv9wjp3qmz8fxk2v"])
def test_the_keys_of_one_card_number_or_password_are_not_stored_by_themselves(secret):
    group = taught(OWNER.events(len(secret), text=secret), group=prose())
    assert len(group.best().by_kind) == 2
    assert group.dump().keys() == prose().dump().keys()


@pytest.mark.parametrize("name", ["0.figures.counts", "0.misjudging"])
def test_spoilt_additions_are_refused(name):
    stored = taught(TASKS["figures"](OWNER.events(300)), group=prose()).dump()
    with pytest.raises(ValueError, match="typing"):
        KeyModel(SECRET, {**stored, name: stored[name] * np.nan})
