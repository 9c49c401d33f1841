import time

import pytest

from substitution_guard.daemon.recorder import entry_of
from substitution_guard.engine import policy
from substitution_guard.engine.engine import Engine
from substitution_guard.evaluation.tuning import CURVE, Record, with_challenge_below
from substitution_guard.profile.files import load_profile
from substitution_guard.storage.history import PASSED, UNLOCKED, USE, Entry, History, Past

from ..engine.test_returns import shortcuts
from ..generated.person import typing_owner
from ..generated.typing import OWNER, STRANGER
from ..rigs.guard import PIN

DAY = 86_400
BALANCED, RELAXED, STRICT = map(load_profile, ("balanced", "relaxed", "strict"))


def score(t, u, evidence, group="pointer", in_use=True, pause=0):
    return Entry(t, group, 0.98 if u else 1 / (1 + evidence), u, evidence, in_use, pause, 0.0)


def dips(*doubts, apart=DAY, start=0):
    """Return scores that raise each doubt in turn, and clear it. Balanced challenges at 4.85."""
    entries = []
    for number, doubt in enumerate(doubts):
        t = start + number * apart
        entries += [score(t, 1.0, 10.0), score(t + 1, 0.0, doubt)]
        entries += [score(t + 2, 1.0, 10.0)] * 70
    return entries


def counts(entries, profile, alarms=()):
    met = Record(Past(entries, list(alarms))).rehearse(profile)
    return met.challenges, met.locks, met.stopped


@pytest.mark.parametrize("profile", [BALANCED, STRICT])
def test_stored_steps_give_the_alarms_that_the_events_gave(profile):
    engine, entries, alarms = Engine(typing_owner(), profile, learns=False), [], 0
    engine.on_step = lambda step: entries.append(entry_of(step, engine.now))
    for visit, typist in enumerate([OWNER, STRANGER, OWNER, STRANGER, STRANGER, OWNER]):
        start = 1000.0 * visit
        events = typist.events(60, visit, start) if visit < 5 else shortcuts(start)
        alarms += sum(action is not None for _, action in policy.replay(engine, events))
    met = Record(Past(entries, [])).rehearse(profile)
    assert met.returns == met.false_alarms == alarms == 4


def test_each_profile_meets_the_dips_that_cross_its_thresholds():
    entries = dips(1, 4, 5, 6.5, 9)
    assert counts(entries, STRICT) == (4, 0, 0)
    assert counts(entries, BALANCED) == counts(entries, load_profile("observe")) == (3, 0, 0)
    assert counts(entries, RELAXED) == (1, 0, 0)


def test_a_longer_absence_asks_on_fewer_returns():
    entries = [score(0, 0.0, 2.0, pause=pause) for pause in (20, 120, 600, 6000)]
    record = Record(Past([e for one in entries for e in (one, score(0, 1.0, 10.0))], []))
    asked = [record.rehearse(BALANCED.with_policy(absence=a)).returns for a in (180.0, 3600.0)]
    assert asked == [3, 2]


def test_an_unlock_clears_doubt_but_a_pin_that_would_not_have_been_asked_does_not():
    bad = score(0, 0.0, 5.0)
    assert counts([bad, Entry(0, PASSED, 0.98), bad], RELAXED) == (1, 0, 0)
    assert counts([bad, Entry(0, UNLOCKED, 0.98), bad], RELAXED) == (0, 0, 0)


def test_doubt_from_an_idle_stretch_is_challenged_at_the_next_use():
    idle = [score(t, 0.0, 1.0, "mobility", in_use=False) for t in range(20)]
    assert counts(idle, BALANCED) == (0, 0, 0)
    use = Entry(30, USE, 0.1, in_use=True, pause=11, use=0.0)
    assert counts([*idle, use], BALANCED) == (1, 0, 0)


def test_the_scores_of_an_older_version_are_left_out():
    assert Record(Past([Entry(0, "typing", 0.1, 0.0, 9.0, True)], [])).scores == 0


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ({"cleared_after": 5}, (1, 0, 1)),
        ({"cleared_after": 3600, "answer": "me"}, (2, 0, 0)),
        ({"ended": "passed"}, (2, 0, 0)),
        ({"ended": "passed", "answer": "not me"}, (1, 0, 1)),
    ],
)
def test_only_an_alarm_shown_to_be_the_owners_is_taken_for_a_false_one(ending, expected):
    alarm = {"id": "a", "t": 1.5, "reason": "typing", "confidence": 1 / 6, "ended": "locked"}
    assert counts(dips(5, 5), BALANCED, [alarm | ending]) == expected


def test_the_proposal_is_the_strictest_that_keeps_to_the_allowance():
    # These doubts are confidences of 0.55, 0.35 and 0.12.
    record = Record(Past(dips(3.8, 4.6, 6, 6), []))
    proposed = [record.propose(BALANCED, n).policy.challenge_below for n in (2, 3, 4)]
    assert proposed == [0.3, 0.5, 0.8]
    assert Record(Past(dips(10, 10, 10), [])).propose(BALANCED, 2) is None


def test_nothing_is_proposed_from_too_little():
    assert Record(Past(dips(1, 1, 1), [])).propose(BALANCED, 1.9) is None
    assert Record(Past(dips(1, 1), [])).propose(BALANCED, 100) is None


def test_the_shipped_profiles_lie_on_the_curve():
    for profile in (RELAXED, BALANCED, STRICT):
        assert (profile.policy.challenge_below, profile.policy.absence / 60) in CURVE


def test_the_lock_threshold_follows_the_challenge_threshold():
    assert with_challenge_below(BALANCED, 0.3) == BALANCED
    assert with_challenge_below(BALANCED, 0.5).policy.lock_below == 0.045
    assert with_challenge_below(RELAXED, 0.5).policy.lock_below == 0


def store(guard, entries):
    History(guard.paths.history).write(entries, [], 0)


def test_tune_writes_only_on_request_with_the_pin_and_keeps_comments(guard):
    assert "no scores" in guard.ctl("tune", status=1).stderr
    store(guard, dips(3.8, 4.6, 6, 1, apart=5 * DAY, start=int(time.time()) - 16 * DAY))
    before = "# mine\npolicy:\n  challenge_below: 0.3  # felt right\n"
    guard.paths.profile.write_text(before)
    guard.set_pin()
    guard.start()
    text = guard.ctl("tune").stdout
    assert "In 15d of history" in text
    assert max(map(len, text.splitlines())) <= 80
    guard.ctl("tune", "--write", stdin="0000", status=1)
    assert (
        "too little history" in guard.ctl("tune", "--rate", "1/month", "--write", status=1).stdout
    )
    assert guard.paths.profile.read_text() == before

    guard.ctl("tune", "--rate", "1/week", "--write", stdin=PIN)
    after = "# mine\npolicy:\n  lock_below: 0.045\n  challenge_below: 0.5  # felt right\n"
    assert guard.paths.profile.read_text() == after
    assert guard.status()["thresholds"] == {"challenge_below": 0.5, "lock_below": 0.045}


def test_given_thresholds_are_tried_and_bad_ones_refused(guard):
    store(guard, dips(3.8, 4.6, 6))
    (result,) = guard.json_lines("tune", "--challenge-below", "0.4", "--write")
    assert {row["name"]: row["challenges"] for row in result["profiles"]}["given"] == 2
    assert "\n  challenge_below: 0.4\n" in guard.paths.profile.read_text()
    for bad in (["--rate", "often"], ["--challenge-below", "nan"], ["--lock-below", "0.9"]):
        guard.ctl("tune", *bad, status=2)
