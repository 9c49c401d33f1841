"""What the protocols outside the laboratory do to a trace, and where they run."""

import pytest

from substitution_guard.evaluation.corpus import find_sets
from substitution_guard.evaluation.keystrokes import Keystroke, as_events, keystrokes
from substitution_guard.evaluation.protocols import DAILY_SET, TAKEOVER_SET, expand, plan
from substitution_guard.evaluation.remappers import tap_hold
from substitution_guard.evaluation.replaying import count_episodes
from substitution_guard.evaluation.states import STATES
from substitution_guard.events import Key

from ..generated.typing import OWNER
from .test_evaluate import write_person


def test_alarms_under_half_an_hour_apart_are_one_episode():
    assert count_episodes([]) == 0
    assert count_episodes([0, 1700, 3400, 5300, 5301]) == 2


def test_auto_repeat_and_lost_releases_make_no_keystrokes():
    moves = (0, 1, True), (0.1, 2, True), (0.3, 2, True), (0.5, 2, False), (9, 3, False)
    assert keystrokes([Key(*move) for move in moves]) == [Keystroke(0.1, 2, 0.4, "")]


def test_a_dual_role_key_is_sent_when_let_go_and_the_keys_behind_it_wait():
    typed = as_events(Keystroke(t, code, 0.15, "") for t, code in ((0, 1), (0.1, 2), (1, 3)))
    sent = keystrokes(tap_hold(typed, dual=[1], tap=0.01))
    assert [stroke.t for stroke in sent] == pytest.approx([0.15, 0.161, 1])
    assert [stroke.hold for stroke in sent] == pytest.approx([0.01, 0.089, 0.15])


def test_states_change_the_pace_or_the_keys_and_keep_the_person_s_holds():
    events = OWNER.events(200)
    usual, tired, figures = (
        keystrokes(f(events)) for f in (list, STATES["tired"], STATES["figures"])
    )
    assert tired[-1].t - tired[0].t == pytest.approx(1.3 * (usual[-1].t - usual[0].t))
    assert [s.hold for s in tired] == pytest.approx([1.1 * s.hold for s in usual], abs=1e-5)
    assert [s.hold for s in figures] == pytest.approx([s.hold for s in usual], abs=1e-5)
    assert {stroke.code for stroke in figures} == {*range(2, 12), 28}


def test_each_protocol_runs_on_the_set_that_it_is_meant_for(tmp_path):
    names = (TAKEOVER_SET, DAILY_SET, "typing-spanish")
    for name in names:
        write_person(tmp_path / name / "u1", enroll={"a": OWNER.events(20)}, owner={"b": []})
    sets = [data for name in names for data in find_sets(tmp_path / name)]
    asked = ["daily", "spanish", "remapped", *expand("states")]
    runs = {name: data.name for name, data in plan(sets, asked, ())}
    assert len(runs) == len(plan(sets, asked, ())) == 8
    assert [runs[name] for name in ("states-musing", "daily", "spanish")] == list(names)
    assert plan(sets[:1], ["daily", "spanish"], ()) == []
