"""All four groups in one engine, on generated people: a test for each way fusion goes wrong."""

import copy
from functools import cache
from heapq import merge

import pytest

from substitution_guard.engine.engine import Engine
from substitution_guard.engine.learning import TRUSTED_DOUBT
from substitution_guard.engine.policy import decide, replay
from substitution_guard.engine.reports import describe_groups
from substitution_guard.events import Ambient, App, Command, Event, is_keystroke
from substitution_guard.fusion.mp import modified_mp
from substitution_guard.storage.packing import pack

from ..generated.apps import DAY, HOUR, MONDAY, Worker
from ..generated.mobility import Place, Resident
from ..generated.person import typing_owner
from ..generated.phone import THUMB, WALKER
from ..generated.pointer import Hand
from ..generated.typing import OWNER, STRANGER, Typist
from ..support import enrolled, profile_from

WORKER, RESIDENT, HAND = Worker.generate(1), Resident.generate(1), Hand.generated(1)
OTHER_HAND, ABROAD = Hand.generated(4), Place(900_000, 900_000)
# Types enough like the owner to last a while, so that help or hindrance from others shows.
LOOKALIKE = Typist(3, OWNER.hold, OWNER.gap)
NOON = MONDAY + 21 * DAY + 12 * HOUR


@cache
def known():
    hand = HAND.events(2500, seed=0, start=MONDAY)
    return enrolled(OWNER.events(6000), WORKER.commands(4000), RESIDENT.days(21), hand)


def together(*streams):
    return list(merge(*streams, key=lambda event: event.t))


def alarms(events, profile="", owner=None):
    settings = profile_from(profile)
    steps = replay(Engine(owner or known(), settings, learns=False), events)
    return [update for update, action in steps if action]


def keys_to_alarm(events, profile=""):
    first = alarms(events, profile)[0]
    return sum(is_keystroke(event) for event in events if event.t <= first.t)


def commands(worker, count, every, start=NOON):
    return [
        Command(start + every * n, c.name) for n, c in enumerate(worker.commands(count, seed=7))
    ]


def in_use(start, hours):
    return [App(start + 60 * minute, "") for minute in range(int(60 * hours))]


@pytest.mark.slow
def test_the_owner_is_left_alone_with_every_group_of_a_desktop_speaking():
    events = together(
        OWNER.events(3000, sitting=1, start=NOON),
        commands(WORKER, 40, 10),
        RESIDENT.work.stay(NOON, 0.2),
        HAND.events(200, seed=1, start=NOON),
    )
    profile = profile_from("")
    engine = Engine(known(), profile, learns=False)
    assert not any(action for _, action in replay(engine, events))
    speakers = ("typing", "pointer", "apps", "mobility")
    assert all(engine.voices[name].opinion.u > 0.5 for name in speakers)


def test_nothing_familiar_excuses_a_strangers_typing():
    typing = LOOKALIKE.events(1000, start=NOON)
    familiar = (
        commands(WORKER, 600, 0.3),
        RESIDENT.work.stay(NOON - HOUR, 2, every=120),
        HAND.events(200, seed=1, start=NOON - 60),
    )
    assert keys_to_alarm(together(typing, *familiar)) <= keys_to_alarm(typing)


@pytest.mark.slow
def test_a_travelling_owner_is_not_dragged_down():
    bursts = [OWNER.events(100, sitting=n, start=NOON + 120 * n) for n in range(300)]
    assert alarms(together(*bursts, ABROAD.stay(NOON, 10, every=300))) == []


def test_a_thief_in_a_strange_place_is_caught_sooner_than_by_typing_alone():
    thieves = [Typist(n, OWNER.hold, OWNER.gap).events(400, start=NOON) for n in range(3, 7)]
    setting = ABROAD.stay(NOON - HOUR, 2), commands(Worker.generate(2), 50, 5)
    away = [together(typing, *setting) for typing in thieves]
    assert sum(map(keys_to_alarm, away)) < sum(map(keys_to_alarm, thieves))


@pytest.mark.parametrize(
    ("group", "events"),
    [
        ("typing", STRANGER.events(200, start=NOON)),
        ("pointer", list(OTHER_HAND.events(300, seed=1, start=NOON))),
        ("apps", commands(Worker.generate(2), 300, 20)),
        ("mobility", together(ABROAD.stay(NOON, 12), in_use(NOON, 12))),
    ],
)
def test_any_one_group_can_challenge_unless_the_profile_quietens_it(group, events):
    first = alarms(events)[0]
    assert first.cause.reason == group
    assert alarms(events, f"groups: {{{group}: {{enabled: false}}}}") == []
    assert alarms(events, f"groups: {{{group}: {{weight: 5}}}}")[0].t < first.t


def test_a_repeated_observation_counts_once():
    def caught_at(every):
        return alarms(together(ABROAD.stay(NOON, 12, every), in_use(NOON, 12)))[0].t

    assert caught_at(10) == pytest.approx(caught_at(600), abs=0.5 * HOUR)


def test_idleness_never_locks_and_the_challenge_waits_for_a_hand():
    carried = ABROAD.stay(NOON, 24)
    assert alarms(carried) == []
    touch = App(NOON + DAY, "")
    assert [(a.t, a.cause.reason) for a in alarms([*carried, touch])] == [(touch.t, "mobility")]


def test_a_new_kind_of_ambient_event_is_no_sign_of_use():
    class Beacon(Ambient):
        pass

    assert alarms([*ABROAD.stay(NOON, 24), Beacon(NOON + DAY), Event(NOON + DAY)]) == []


def test_a_passed_challenge_vouches_for_the_place():
    assert len(alarms(together(ABROAD.stay(NOON, 48), in_use(NOON, 48)))) == 1


def test_an_immature_group_abstains_beside_a_mature_one():
    owner = enrolled(OWNER.events(6000), RESIDENT.days(1), WORKER.commands(100))
    strange = (ABROAD.stay(NOON, 24), commands(Worker.generate(2), 1000, 60))
    assert alarms(together(*strange), owner=owner) == []


def test_the_fused_value_is_modified_mp_of_what_status_shows_and_a_stale_group_drops_out():
    engine = Engine(known(), profile_from(""), learns=False)
    for event in together(ABROAD.stay(NOON - 660, 0.2, 600), OWNER.events(50, 1, start=NOON)):
        engine.observe(event)
    heard = [group for group in describe_groups(engine, engine.now).values() if group["weight"]]
    assert len(heard) == 2
    assert engine.judge.fused(engine.now) == modified_mp(
        [g["u"] for g in heard], [g["weight"] for g in heard]
    )
    for event in OWNER.events(50, 2, start=NOON + 2 * HOUR):
        engine.observe(event)
    groups = describe_groups(engine, engine.now)
    assert groups["mobility"]["abstains"] == "no recent input"
    assert engine.judge.fused(engine.now) == pytest.approx(groups["typing"]["u"])


@pytest.mark.slow
def test_every_group_learns_from_ordinary_use():
    engine = Engine(enrolled(), profile_from(""), learns=True)
    life = (RESIDENT.days(6), WORKER.focus(1200), HAND.events(1300, seed=0, start=MONDAY))
    phone = THUMB.swipes(320, start=MONDAY), WALKER.walk(150, start=MONDAY)
    list(replay(engine, together(*life, *phone, OWNER.events(3000, start=MONDAY))))
    assert [voice.group.progress for voice in engine.voices.values()] == [1] * 6


def test_a_familiar_setting_does_not_raise_a_strangers_score():
    typing, profile = STRANGER.events(200, start=NOON), profile_from("")
    mixed = known().score(known().sample(together(typing, RESIDENT.work.stay(NOON, 4))), profile)
    assert mixed.groups["mobility"].u > 0.5
    assert mixed.score == pytest.approx(known().score(known().sample(typing), profile).score)


@pytest.mark.parametrize("rule", ["majority", "weighted_vote_product", "max", "product"])
def test_a_profile_chooses_the_fuser(rule):
    def fused(profile):
        engine = Engine(copy.deepcopy(known()), profile_from(profile), learns=False)
        for event in together(ABROAD.stay(NOON - 660, 0.2, 600), OWNER.events(50, 1, start=NOON)):
            engine.observe(event)
        return engine.judge.fused(engine.now)

    assert fused(f"fuser: {rule}") != pytest.approx(fused(""), abs=1e-3)
    assert alarms(STRANGER.events(200), f"fuser: {rule}")
    assert not alarms(OWNER.events(500, sitting=1), f"fuser: {rule}")


def after_a_lock(before, unlock_at, after):
    """Return the alarms in `after`, when `before` ended in a lock that the owner opened."""
    profile = profile_from("")
    engine = Engine(known(), profile, learns=False)
    assert any(decide(u, profile.policy) for e in before if (u := engine.observe(e)))
    engine.unlocked(unlock_at)
    return [update for update, action in replay(engine, after) if action]


def test_an_unlock_vouches_for_where_the_owner_is_and_not_for_where_the_thief_was():
    def abroad(start):
        return together(ABROAD.stay(start, 12), in_use(start, 12))

    back = NOON + DAY
    assert after_a_lock(abroad(NOON), back, RESIDENT.home.stay(back, 1) + abroad(back + HOUR))
    assert not after_a_lock(STRANGER.events(200, start=NOON), back, abroad(back))


def test_an_unlock_does_not_vouch_for_an_intruders_programs():
    theirs = [Command(NOON + 20 * n, f"tool-{n % 40}") for n in range(200)]
    assert after_a_lock(theirs, NOON, theirs)[0].t == alarms(theirs)[0].t


def test_a_strange_day_spent_idle_earns_a_challenge_and_not_a_lock():
    profile = profile_from("")
    events = [*ABROAD.stay(NOON, 48), App(NOON + 2 * DAY, "")]
    steps = replay(Engine(known(), profile, learns=False), events)
    assert [action for _, action in steps if action] == ["challenge"]


def test_a_mild_doubt_never_waters_down_a_grave_one():
    typing = LOOKALIKE.events(1000, start=NOON)
    away = together(typing, ABROAD.stay(NOON - 60, 1))
    assert keys_to_alarm(away, "fuser: max") <= keys_to_alarm(typing, "fuser: max")


def typist_only():
    return Engine(typing_owner(), profile_from(""), learns=True)


def test_a_young_group_does_not_learn_the_stretch_before_a_lock():
    engine = typist_only()
    for event in together(OTHER_HAND.events(60, start=NOON), STRANGER.events(60, start=NOON + 200)):
        engine.observe(event)
    engine.refused()
    assert engine.voices["pointer"].group.progress == 0


def test_a_young_group_learns_nothing_while_the_hands_are_in_doubt():
    engine = typist_only()
    for event in [*STRANGER.events(35, start=NOON), *HAND.events(400, start=NOON + DAY)]:
        engine.observe(event)
    assert engine.belief.total > TRUSTED_DOUBT
    assert engine.voices["pointer"].group.progress == 0
    engine.unlocked(NOON + 2 * DAY)
    list(replay(engine, HAND.events(400, start=NOON + 2 * DAY)))
    assert engine.voices["pointer"].group.progress > 0.2


def test_the_stored_context_models_hold_no_order():
    def stored(names, places):
        stays = [e for n, place in enumerate(places) for e in place.stay(NOON + DAY * n, 1, 600)]
        uses = [Command(NOON + n, name) for n, name in enumerate(["ls"] * 128 + names)]
        owner = enrolled(uses, stays)
        return owner.groups["apps"].dump(), owner.groups["mobility"].dump()

    places = [RESIDENT.home, ABROAD, RESIDENT.work]
    apps, mobility = stored(["git", "ssh", "gpg", "tor"], places)
    assert pack(apps) == pack(stored(["tor", "git", "gpg", "ssh"], places)[0])
    keys = [array.tolist() for name, array in mobility.items() if name.endswith(".keys")]
    assert any(keys)
    assert keys == [sorted(each) for each in keys]
