"""Whose models learn what, and who is trusted for how long, on generated people."""

import copy
from dataclasses import replace
from functools import cache

import pytest

from substitution_guard.engine.alarm import Outcome
from substitution_guard.engine.models import Owner
from substitution_guard.engine.people import ACCEPTED, MOST_TRUSTED, PEOPLE
from substitution_guard.engine.people import OWNER as OWN
from substitution_guard.engine.policy import BACK_OFF_FOR, State
from substitution_guard.engine.recogniser import News
from substitution_guard.errors import BadInput
from substitution_guard.evaluation.states import TASKS
from substitution_guard.events import Scroll
from substitution_guard.storage.packing import pack

from ..generated.apps import DAY
from ..generated.person import typing_owner
from ..generated.typing import ANOTHER, OWNER, QUICK, STRANGER
from ..support import SECRET, enrolled, profile_from
from .test_fusion_of_groups import HAND, OTHER_HAND
from .test_policy import keys_learnt
from .test_secrets import VAULT, Desk

ON_TRUST = "policy: {prove_on_return: false}"
AWAY = 600


def stored(desk, name="typing"):
    return pack(desk.engine.owner.dump(name))


def who(desk):
    return desk.engine.recogniser.who


def typist(profile="", owner=None):
    desk = Desk(profile, owner or typing_owner())
    desk.news = []
    desk.engine.recogniser.on_news = lambda *news: desk.news.append(news)
    return desk


@cache
def couple():
    owner = enrolled(OWNER.events(6000), HAND.events(1200))
    partner = STRANGER.events(4000), OTHER_HAND.events(1200)
    owner.enroll(map(owner.sample, partner), owner.people.add("Sam"))
    return owner


@pytest.mark.parametrize("profile", ["", ON_TRUST])
def test_a_strangers_own_mouse_is_never_learnt(profile):
    desk = Desk(profile, enrolled(OWNER.events(4000), HAND.events(1200, device="ours")))
    for day in range(6):
        desk.alarms_in(OWNER.events, 100, day, after=DAY)
        assert desk.alarms_in(
            OTHER_HAND.events, 300, day, after=AWAY, device="theirs", passes=False
        )
        desk.lock_and_unlock()
    assert desk.engine.owner.groups["pointer"].devices() == {"ours"}


def test_clicking_like_the_owner_does_not_get_a_strangers_mouse_learnt():
    desk = Desk(owner=enrolled(OWNER.events(4000), HAND.events(1200, device="ours")))
    clicks = {name: getattr(HAND, name) for name in ("hold", "repeat_gap", "departure")}
    theirs = replace(HAND.generated(0), **clicks)
    alarms = desk.alarms_in(theirs.events, 400, after=AWAY, device="theirs", passes=False)
    assert [cause.reason for cause in alarms] == ["a new pointer"]
    assert desk.engine.owner.groups["pointer"].devices() == {"ours"}


def test_the_owners_new_mouse_is_learnt_unasked_once_their_typing_has_verified_them():
    desk = Desk(owner=enrolled(OWNER.events(4000), HAND.events(1200, device="ours")))
    assert desk.alarms_in(HAND.events, 2, 1, device="new") == []
    assert desk.alarms_in(OWNER.events, 60, 1) == []
    assert desk.alarms_in(HAND.events, 400, 2, device="new") == []
    assert desk.engine.owner.groups["pointer"].devices() == {"ours", "new"}


def test_a_kind_of_typing_that_nobody_was_verified_for_is_not_learnt():
    def figures(typist, start):
        return TASKS["figures"](typist.events(2000, start=start))

    desk = typist(ON_TRUST)
    for after, typed in ((AWAY, STRANGER), (1, OWNER)):
        assert desk.alarms_in(figures, typed, after=after) == []
        digits = desk.engine.owner.configurable["typing"].inner.best().digits
        assert (digits > 0) is (typed is OWNER)
        desk.engine.unlocked(desk.engine.now)


def test_a_pin_accepts_a_visitor_for_the_sitting_and_leaves_the_model_as_it_was():
    desk = typist()
    before = stored(desk)
    assert len(desk.alarms_in(STRANGER.events, 3000, after=AWAY)) == 1
    assert (who(desk), stored(desk)) == (ACCEPTED, before)
    assert desk.alarms_in(STRANGER.events, 100, 1, after=100) == []
    assert copy.deepcopy(desk).alarms_in(QUICK.events, 100, after=11)
    assert desk.alarms_in(STRANGER.events, 20, 2, after=AWAY)


def test_the_owner_is_still_accepted_beside_them():
    desk = typist()
    desk.alarms_in(STRANGER.events, 300)
    assert desk.alarms_in(OWNER.events, 300, 1) == []
    assert who(desk) == OWN
    assert desk.alarms_in(STRANGER.events, 300, 1) == []


def test_nobody_is_accepted_if_the_owner_goes_on_as_usual_or_leaves_at_once():
    for goes_on in (True, False):
        desk = typist()
        assert len(desk.alarms_in(STRANGER.events, 30)) == 1
        assert desk.alarms_in(OWNER.events, 30 if goes_on else 1, 1) == []
        assert desk.alarms_in(STRANGER.events, 100, 1, after=1 if goes_on else 30)


@pytest.mark.parametrize("second", [QUICK, ANOTHER], ids=["quicker", "slower still"])
def test_a_second_stranger_who_types_straight_after_the_pin_is_not_accepted_with_the_first(second):
    desk = typist()
    assert desk.alarms_in(STRANGER.events, 100, passes=False)
    desk.answer(Outcome.PASSED)
    assert desk.alarms_in(second.events, 300)


def test_the_pin_of_an_owner_who_comes_back_does_not_let_their_visitor_in():
    desk = typist()
    assert desk.alarms_in(STRANGER.events, 12) == []
    assert not desk.opens(after=40)
    desk.answer(Outcome.PASSED)
    assert desk.engine.recogniser.acceptance is None


def test_what_is_accepted_outlives_a_reload():
    desk = typist()
    desk.alarms_in(STRANGER.events, 100)
    desk.take_up(Owner(SECRET, {"typing": desk.engine.owner.dump("typing")}), profile_from(""))
    assert desk.alarms_in(STRANGER.events, 300, 1) == []


def test_a_way_of_typing_is_trusted_from_its_third_day_and_the_owner_is_told():
    desk, before = typist(), stored(typist())
    for day in range(3):
        assert desk.news == []
        assert len(desk.alarms_in(ANOTHER.events, 600, 2 * day, after=DAY)) == 1
        assert len(desk.alarms_in(QUICK.events, 600, day, after=AWAY)) == 1
        desk.engine.owner.people.pop("way-2", None)
    assert desk.news == [(News.TRUSTED, "way-1")]
    assert desk.alarms_in(ANOTHER.events, 600, 9, after=DAY) == []
    assert (who(desk), stored(desk)) == ("way-1", before)
    assert not desk.opens()


def test_three_sittings_of_one_day_or_three_people_on_three_days_earn_no_trust():
    desk = typist()
    for sitting in range(3):
        assert desk.alarms_in(STRANGER.events, 500, sitting, after=AWAY)
    for visitor in (ANOTHER, QUICK):
        assert desk.alarms_in(visitor.events, 500, after=DAY)
    assert [len(way.days) for way in desk.engine.owner.people.values()] == [1, 1, 1]


def test_too_few_keys_to_hide_a_password_are_never_stored():
    desk = typist()
    assert desk.alarms_in(STRANGER.events, 150)
    assert (desk.engine.owner.people, desk.engine.learner.changed) == ({}, set())


@pytest.mark.parametrize(("profile", "backs_off"), [("", True), ("extends: strict", False)])
def test_a_back_off_accepts_that_way_of_typing_for_an_hour_and_nobody_else(profile, backs_off):
    desk = typist(profile)
    for sitting in range(3):
        assert len(desk.alarms_in(STRANGER.events, 700, sitting, after=200)) == 1
    assert (desk.backs_off, desk.state(desk.engine.now)) == (backs_off, State.GUARDING)
    assert copy.deepcopy(desk).alarms_in(QUICK.events, 40, after=200)
    assert bool(desk.alarms_in(STRANGER.events, 100, 4, after=200)) is not backs_off
    assert desk.alarms_in(STRANGER.events, 100, 5, after=BACK_OFF_FOR)


@pytest.mark.parametrize("broken", [Outcome.NO_PROMPT, Outcome.NO_PIN, Outcome.NO_TRIES])
@pytest.mark.parametrize(
    ("hands", "device"), [(STRANGER, "laptop"), (STRANGER, "new"), (OWNER, "new")]
)
def test_with_no_way_to_ask_the_password_buys_the_sitting(broken, hands, device):
    desk, locks = typist(owner=typing_owner(device="laptop")), 0
    for run in range(8):
        if desk.alarms_in(hands.events, 100, run, device=device, passes=False):
            desk.lock_and_unlock(broken)
            locks += 1
    assert locks == (0 if hands is OWNER else 2)
    assert not desk.engine.owner.people


def test_locks_after_a_prompt_buy_a_stranger_nothing():
    desk = typist()
    for run in range(5):
        assert desk.alarms_in(STRANGER.events, 40, run, passes=False)
        desk.lock_and_unlock(Outcome.SILENCE)


def test_not_me_takes_back_what_the_visit_taught_and_no_more():
    desk = typist(owner=enrolled(OWNER.events(4000)))
    desk.alarms_in(OWNER.events, 1500, 1)
    before, learnt = stored(desk, "pointer"), keys_learnt(desk)
    assert learnt > 4500
    assert desk.alarms_in(OTHER_HAND.events, 400) == []  # No model could tell yet.
    assert len(desk.alarms_in(STRANGER.events, 600)) == 1
    assert stored(desk, "pointer") != before and desk.engine.owner.people
    desk.engine.take_back(desk.engine.learner.lessons, desk.engine.now)
    assert (stored(desk, "pointer"), desk.engine.owner.people) == (before, {})
    assert learnt - 300 <= keys_learnt(desk) <= learnt  # One bag of the owner's may go with it.
    assert desk.alarms_in(STRANGER.events, 40, 1)


def test_either_of_two_people_is_recognised_by_any_hand_and_a_third_is_not():
    desk = typist(owner=couple())
    for name, keys, hand in [("Sam", STRANGER, OTHER_HAND), (OWN, OWNER, HAND)] * 2:
        for make, count in ((keys.events, 200), (hand.events, 100)):
            assert desk.alarms_in(make, count, 1, after=AWAY) == []
            assert (who(desk), desk.lapse(desk.engine.now)) == (name, None)
    assert desk.news == [(News.RECOGNISED, "Sam")] * 2
    assert desk.alarms_in(QUICK.events, 20, after=AWAY)


def test_they_may_take_turns_with_no_pause_and_each_teaches_only_their_own_models():
    desk = typist(owner=couple())
    before = stored(desk), stored(desk, PEOPLE)
    assert desk.alarms_in(OWNER.events, 200, 1) + desk.alarms_in(STRANGER.events, 1500, 1) == []
    assert (stored(desk) == before[0], (theirs := stored(desk, PEOPLE)) == before[1]) == (
        True,
        False,
    )
    assert desk.alarms_in(OWNER.events, 1500, 2) == []
    assert (stored(desk) == before[0], stored(desk, PEOPLE) == theirs) == (False, True)


@pytest.mark.parametrize(("people", "opens"), [("[]", False), ("[sam]", True)])
def test_secrets_stay_the_owners_unless_a_rule_says_otherwise(people, opens):
    rule = f"{{apps: [{VAULT}], require_proof: true, people: {people}}}"
    desk = typist(f"policy: {{rules: [{rule}]}}", couple())
    assert desk.alarms_in(STRANGER.events, 100, 1, after=AWAY) == []
    assert not desk.is_sure(desk.engine.now)
    assert desk.opens() is opens


def test_somebody_who_is_introduced_is_learnt_until_known_and_gets_no_secret_meanwhile():
    desk = typist()
    before = stored(desk)
    desk.engine.owner.people.add("Sam")
    desk.engine.introduce("Sam", desk.engine.now)
    assert desk.alarms_in(STRANGER.events, 1000, after=100, device="theirs") == []
    assert not copy.deepcopy(desk).opens()
    assert copy.deepcopy(desk).alarms_in(QUICK.events, 100, after=AWAY)
    assert desk.alarms_in(STRANGER.events, 2500, 1, device="theirs") == []
    assert (desk.engine.recogniser.pupil, stored(desk)) == (None, before)
    assert desk.alarms_in(STRANGER.events, 100, 2, after=AWAY, device="theirs") == []
    assert desk.alarms_in(QUICK.events, 100, after=11, device="theirs")


def test_names_and_their_number_are_limited():
    people = enrolled().people
    for name in ("", " Sam", "Owner", "way-3", "a\nb", "x" * 41, "\x1b[2J"):
        with pytest.raises(BadInput, match="cannot be a new name"):
            people.add(name)
    assert people.add("Zoë O'Neil") is people.add("zoë o'neil")
    for number in range(MOST_TRUSTED - 1):
        people.add(f"p{number}")
    with pytest.raises(BadInput, match="at most"):
        people.add("one more")


def test_somebody_let_into_one_secret_cannot_turn_from_it_to_another():
    desk = typist(
        "policy: {rules: [{apps: [Signal], require_proof: true, people: [Sam]}]}", couple()
    )
    assert desk.alarms_in(STRANGER.events, 100, 1, after=AWAY) == []
    assert desk.opens("Signal")
    assert not desk.opens()


def test_the_owners_pin_ends_a_lesson_and_is_asked_for_once():
    desk = typist()
    desk.engine.owner.people.add("Sam")
    desk.engine.introduce("Sam", desk.engine.now)
    assert desk.alarms_in(STRANGER.events, 100) == []
    assert not desk.opens()
    desk.answer(Outcome.PASSED)
    assert (desk.alarms_in(OWNER.events, 40), who(desk)) == ([], OWN)


def test_accepted_hands_may_go_on_after_a_pause_with_a_mouse_that_no_model_knows():
    desk = typist()
    assert len(desk.alarms_in(STRANGER.events, 600)) == 1
    desk.see(Scroll(desk.engine.now + 15, 1), 0)
    assert desk.alarms_in(OTHER_HAND.events, 100) == []
    assert desk.engine.recogniser.acceptance.person.groups["pointer"].progress > 0
    assert desk.engine.owner.groups["pointer"].progress == 0


@pytest.mark.parametrize("name", ["राम", "สุดา", "Zoe\u0308", "O\u2019Neil"])
def test_a_name_may_be_in_any_script(name):
    owner = enrolled()
    owner.people.add(name)
    assert list(Owner(SECRET, {PEOPLE: owner.dump(PEOPLE)}).people) == [name]


def test_a_way_that_loses_its_trust_leaves_no_more_people_than_will_load():
    owner = enrolled()
    for days in ([1, 2, 9], [3], [4], [5]):
        owner.people.note(way := owner.people.stranger())
        way.days = [day * DAY for day in days]
    owner.people.disown(9 * DAY)
    for number in range(MOST_TRUSTED):
        owner.people.add(f"p{number}")
    assert list(Owner(SECRET, {PEOPLE: owner.dump(PEOPLE)}).people) == list(owner.people)
