"""A clock that is set during a trace. No group heeds it, since the timeline has dealt with it."""

import math
from dataclasses import replace

import numpy as np
import pytest

from substitution_guard.engine.models import Owner
from substitution_guard.evaluation.corpus import events_of, find_sets, recorded
from substitution_guard.evaluation.training.gait import polled_slower
from substitution_guard.evaluation.training.typing.recordings import record
from substitution_guard.events import App, Button, Command, Key, Move, Tap, Touch, Wifi
from substitution_guard.groups.context import local_hour
from substitution_guard.groups.pointer.sampler import FEATURES
from substitution_guard.groups.typing.timings import BINS, GAP, UNMEASURED

from ..generated.apps import DAY, HOUR, MONDAY
from ..generated.phone import WALKER
from ..generated.typing import OWNER
from ..support import SECRET, enrolled, profile_from, write_trace

either_way = pytest.mark.parametrize("jump", [-100, 10**9])


def samples(group, events):
    found = Owner(SECRET, {}).sample(events).samples[group]
    return [getattr(sample, "inner", sample) for own in found for sample in own]


def jumping(events, jump, at):
    return events[:at] + [replace(event, t=event.t + jump) for event in events[at:]]


@either_way
def test_no_pair_of_keys_spans_a_jump(jump):
    def gaps(events):
        slots = np.concatenate([sample.slots for sample in samples("typing", events)])
        return (slots[:, GAP] % (BINS + 1) != UNMEASURED).sum()

    codes = [key.code for key in OWNER.events(30) if key.down]
    keys = [Key(n / 5 + held, code, not held) for n, code in enumerate(codes) for held in (0, 0.1)]
    assert 25 < gaps(jumping(keys, jump, at=30)) == gaps(keys) - 1


@either_way
def test_no_pair_of_gaps_spans_a_jump(jump):
    taps = jumping([Tap(n / 5) for n in range(8)], jump, at=4)
    assert [len(sample.pairs) for sample in samples("typing", taps)] == [4]


@either_way
def test_a_jump_cuts_a_stroke(jump):
    moves = jumping([Move(n / 100, 3, -4) for n in range(102)], jump, at=51)
    distances = (stroke.vector[FEATURES.index("distance")] for stroke in samples("pointer", moves))
    assert [round(math.exp(distance)) for distance in distances] == [250, 250]


@either_way
def test_a_swipe_across_a_jump_is_not_measured(jump):
    swipe = [Touch(0, "down"), Touch(0.1, "move", 0, -90), Touch(0.2, "up")]
    assert len(samples("touch", swipe)) == 1
    assert samples("touch", jumping(swipe, jump, at=1)) == []


@pytest.mark.parametrize("jump", [-9 * HOUR, 9 * HOUR])
def test_a_jump_of_hours_at_the_desk_is_no_dwell(jump):
    clicks = [Button(MONDAY + n, 272, n == 1) for n in (1, 2)]
    events = [App(MONDAY, "editor"), *clicks, App(MONDAY + 3, "browser")]
    assert samples("apps", events)[1].dwell
    assert not samples("apps", jumping(events, jump, at=2))[1].dwell


def test_habits_go_by_the_hour_on_the_clock_after_it_is_set_back():
    times = [MONDAY + 9.5 * HOUR, MONDAY + 10.5 * HOUR, MONDAY - DAY + 0.5 * HOUR]
    for group, kind, seen in (("apps", Command, "ls"), ("mobility", Wifi, ("home",))):
        found = samples(group, [kind(t, seen, 3600) for t in (*times, times[-1] + HOUR)])
        assert found[-1].hour == local_hour(times[-1] + HOUR, 3600)


def test_a_walk_is_still_the_owners_after_the_clock_is_set_back():
    owner, walk = enrolled(WALKER.walk(100)), WALKER.walk(60, seed=1)
    sampled = owner.sample(jumping(walk, -DAY, at=len(walk) // 2))
    assert len(sampled.samples["gait"][0]) >= 20
    assert owner.score(sampled, profile_from("")).score > 0.8


def test_a_walk_that_is_polled_slower_stays_in_order():
    times = [event.t for event in polled_slower(WALKER.walk(10, rate=200), 1.1)]
    assert times == sorted(times)


def test_a_corpus_is_read_in_steady_time_and_an_earlier_day_is_another_sitting(tmp_path):
    for part, start in (("enroll", MONDAY), ("owner", MONDAY - DAY)):
        (folder := tmp_path / "u1" / part).mkdir(parents=True)
        write_trace(folder / "a.jsonl", jumping(OWNER.events(200, start=start), -100, at=200))
    ((person,),) = (data.people for data in find_sets(tmp_path))
    times = [event.t for event in events_of(person.enroll[0])]
    assert times == sorted(times)
    assert set(record(recorded(person)).sittings) == {0, 1}
