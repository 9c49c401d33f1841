"""The engine and the policy together, on generated typists, with the test playing the daemon."""

import copy
import json
from dataclasses import replace

import pytest

from substitution_guard.engine.alarm import Action, Proof
from substitution_guard.engine.causes import INJECTION
from substitution_guard.engine.engine import Engine
from substitution_guard.engine.policy import State, replay
from substitution_guard.engine.reports import ReplayLines, describe_groups
from substitution_guard.events import Key
from substitution_guard.groups.typing.watch import WEIGHTS
from substitution_guard.storage.packing import pack

from ..generated.person import HAND, WORKER, typing_owner, whole_owner
from ..generated.typing import OWNER, STRANGER, injected
from ..support import enrolled, profile_from
from .live import Live

START = 1_700_000_000.0
TRAINED = typing_owner()


def live(profile="", owner=TRAINED):
    return Live(profile, owner)


def first_alarm(policy, events, now=0):
    """Return (keys pressed, action, reason), or None if there was no alarm."""
    keys = 0
    for event in events:
        keys += event.down
        if alarm := policy.see(event, now):
            return keys, alarm.action, alarm.cause.reason
    return None


def keys_learnt(policy):
    keyboards = policy.engine.owner.configurable["typing"].inner.by_device
    return sum(habits.written for habits in keyboards.values())


def test_it_learns_from_use_without_alarms_and_then_guards():
    policy = live(owner=enrolled())
    assert first_alarm(policy, OWNER.events(2000)) is None
    assert first_alarm(policy, STRANGER.events(100)) is None
    assert policy.state(0) is State.LEARNING
    assert first_alarm(policy, OWNER.events(900, sitting=1)) is None
    assert policy.state(0) is State.GUARDING
    assert first_alarm(policy, STRANGER.events(300))[1:] == (Action.CHALLENGE, "typing")


def test_a_long_good_run_banks_no_extra_trust():
    fresh, banked = live(), live()
    assert first_alarm(banked, OWNER.events(3000, sitting=1)) is None
    attack = STRANGER.events(200, start=banked.engine.now + 10)
    assert first_alarm(banked, attack)[0] <= first_alarm(fresh, attack)[0] + 10 <= 60


def test_a_long_gap_spends_trust_but_raises_no_alarm():
    def confidence_after(gap):
        policy = live()
        first_alarm(policy, OWNER.events(100, sitting=1))
        assert first_alarm(policy, STRANGER.events(5, start=policy.engine.now + gap)) is None
        return policy.engine.confidence

    assert confidence_after(8 * 3600) < confidence_after(10)


def test_thresholds_come_from_the_profile():
    def keys(profile, seed=7):
        return first_alarm(live(profile), replace(OWNER, seed=seed).events(600))

    def in_all(profile):
        return sum(keys(profile, seed)[0] for seed in range(5, 10))

    assert in_all("extends: strict") < in_all("") < in_all("extends: relaxed")
    assert keys("policy: {lock_below: 0.3}")[1] is Action.LOCK
    assert keys("extends: observe") is None


def test_status_shows_that_the_fused_value_is_the_weighted_mean_of_each_u():
    policy = live()
    first_alarm(policy, OWNER.events(50, sitting=1))
    u = describe_groups(policy.engine, policy.engine.now)["typing"]["members"]
    mean = sum(WEIGHTS[member] * u[member] for member in WEIGHTS) / sum(WEIGHTS.values())
    assert len(set(u.values())) == len(WEIGHTS) > 1
    assert policy.engine.judge.fused(policy.engine.now) == pytest.approx(mean)


def test_nothing_is_read_while_challenging_or_locked():
    policy = live()
    first_alarm(policy, STRANGER.events(200))
    low = policy.engine.confidence
    for state in (State.CHALLENGING, State.LOCKED):
        assert policy.state(0) is state
        assert first_alarm(policy, OWNER.events(200)) is None
        assert policy.engine.confidence == low
        policy.locked()


@pytest.mark.parametrize("clean", [True, False])
def test_only_a_clean_unlock_restores_confidence(clean):
    policy = live()
    first_alarm(policy, STRANGER.events(200))
    policy.locked()
    policy.unlocked(START, 0, Proof.PASSWORD if clean else Proof.NOTHING)
    assert policy.state(0) is State.GUARDING
    assert (policy.engine.confidence > 0.95) is clean


def test_a_failed_lock_leaves_it_guarding_and_trying_again():
    policy = live()
    first_alarm(policy, STRANGER.events(200))
    policy.lock_failed(now=0)
    assert policy.state(0) is State.GUARDING
    assert first_alarm(policy, STRANGER.events(20, sitting=1), now=1) is None
    assert first_alarm(policy, STRANGER.events(20, sitting=2), now=30)


def three_alarms(policy, end, apart=300, events=STRANGER.events):
    """Each is in a sitting of its own, since one that is passed is accepted for the rest."""
    for turn in range(3):
        now = apart * turn
        policy.engine.unlocked(START)
        assert first_alarm(policy, events(300, sitting=turn), now)
        end(policy, now + 5)
    return now + 5


def passes(policy, now):
    policy.challenge_passed(now)


def unlocks(policy, now):
    policy.locked()
    policy.unlocked(policy.engine.now, now)


def claims(policy, now):
    unlocks(policy, now)
    policy.claim(now)


@pytest.mark.parametrize(
    ("profile", "end", "apart", "backs_off"),
    [
        ("", passes, 300, True),
        ("", claims, 300, True),
        ("", passes, 1000, False),
        ("", unlocks, 300, False),
        ("policy: {back_off: false}", passes, 300, False),
        ("extends: strict", claims, 300, False),
    ],
)
def test_three_alarms_shown_to_be_the_owners_earn_a_back_off(profile, end, apart, backs_off):
    policy = live(profile)
    three_alarms(policy, end, apart)
    assert policy.backs_off is backs_off


def test_injection_earns_no_back_off_and_is_heard_in_one():
    policy = live()
    three_alarms(policy, passes, events=lambda keys, sitting: injected(keys))
    assert not policy.backs_off
    now = three_alarms(policy, passes)
    assert policy.backs_off
    assert first_alarm(policy, injected(100), now)[1] is Action.CHALLENGE


@pytest.mark.parametrize("is_owners", [True, False])
def test_what_led_to_a_lock_is_accepted_only_if_the_owner_claims_it_and_never_learnt(is_owners):
    policy = live()
    assert first_alarm(policy, STRANGER.events(200))
    (claims if is_owners else unlocks)(policy, 5)
    again = STRANGER.events(1500, sitting=1, start=policy.engine.now + 1)
    assert (first_alarm(policy, again) is None) is is_owners
    assert keys_learnt(policy) == keys_learnt(live())


def test_typing_is_learnt_only_after_confidence_has_stayed_high():
    policy = live()
    before = keys_learnt(policy)
    first_alarm(policy, OWNER.events(500, sitting=1))
    assert keys_learnt(policy) == before
    first_alarm(policy, OWNER.events(1000, sitting=2))
    assert 500 <= keys_learnt(policy) - before <= 900


@pytest.mark.parametrize("keys", [15, 200], ids=["left before the alarm", "locked out"])
def test_an_intruder_is_never_learnt(keys):
    policy, undisturbed = live(), live()
    if first_alarm(policy, STRANGER.events(keys)):
        policy.locked()
        policy.unlocked(0, 500)
    for session in (policy, undisturbed):
        first_alarm(session, OWNER.events(3000, sitting=1, start=START + 100))

    def slow_holds(session):
        return session.engine.voices["typing"].group.dump()["0.counts"][0, :, 27:].sum()

    assert keys_learnt(policy) > keys_learnt(live()) + 1500
    assert slow_holds(policy) <= slow_holds(undisturbed) + 1


def test_whoever_types_after_an_unlock_is_judged_and_not_learnt_however_often():
    policy = live()
    before = keys_learnt(policy)
    for turn in range(10):
        policy.locked()
        policy.unlocked(START - 5, 0)
        assert first_alarm(policy, STRANGER.events(400, sitting=turn))[0] < 100
    assert keys_learnt(policy) == before


def test_claiming_an_alarm_accepts_the_keyboard_that_raised_it():
    policy = live(owner=typing_owner(device="laptop"))
    policy.engine.set_has_pin(True)
    assert first_alarm(policy, STRANGER.events(50, device="desk"))[2] == "a new keyboard"
    unlocks(policy, 5)
    policy.claim()
    assert first_alarm(policy, STRANGER.events(200, sitting=1, device="desk")) is None


def test_replay_goes_on_after_each_action_and_learns_nothing():
    profile, before = profile_from(""), pack(TRAINED.groups["typing"].dump())
    sittings = [key for n in range(15) for key in STRANGER.events(70, n, start=3600.0 * n)]
    steps = list(replay(Engine(TRAINED, profile, False), sittings))
    assert sum(action is not None for _, action in steps) >= 15
    assert pack(TRAINED.groups["typing"].dump()) == before


def test_a_new_keyboard_calls_for_proof_and_then_gets_its_own_model():
    policy = live(owner=typing_owner(device="laptop"))

    def deeper(events):  # The same fingers, on keys that stay down longer.
        moved = [event if event.down else replace(event, t=event.t + 0.03) for event in events]
        return sorted(moved, key=lambda event: event.t)

    keys, _, reason = first_alarm(copy.deepcopy(policy), STRANGER.events(50, device="desk"))
    assert (keys <= 20, reason) == (True, "a new keyboard")
    assert first_alarm(policy, OWNER.events(100, device="desk")) is None
    assert first_alarm(copy.deepcopy(policy), STRANGER.events(1000, device="desk"))
    assert first_alarm(policy, deeper(OWNER.events(4500, sitting=1, device="desk"))) is None
    assert policy.engine.owner.configurable["typing"].inner.by_device["desk"].progress >= 1
    assert first_alarm(policy, OWNER.events(300, sitting=2, device="laptop")) is None


def test_an_unlock_does_not_vouch_for_the_keyboard_that_caused_the_lock():
    policy = live(owner=typing_owner(device="laptop"))
    for start in (START, START + 1000, START + 2000):
        assert first_alarm(policy, STRANGER.events(30, start=start, device="theirs"))[0] <= 20
        policy.locked()
        policy.unlocked(policy.engine.now, 0)
    assert policy.engine.owner.groups["typing"].devices() == {"laptop"}


def test_a_model_without_a_device_is_adopted_by_the_one_that_matches_it():
    policy = live()
    assert first_alarm(policy, OWNER.events(100, device="desk")) is None
    assert first_alarm(policy, OWNER.events(1500, sitting=1, device="laptop")) is None
    assert first_alarm(policy, OWNER.events(100, sitting=2)) is None
    assert first_alarm(policy, STRANGER.events(100, device="other"))[2] == "a new keyboard"


@pytest.mark.parametrize("gap", [0, 0.008, 0.03])
def test_injected_keys_are_challenged_within_20(gap):
    keys, action, reason = first_alarm(live(), injected(100, gap=gap))
    assert (keys <= 20, action, reason) == (True, Action.CHALLENGE, INJECTION.reason)


@pytest.mark.parametrize("has_pin", [True, False])
def test_while_learning_injection_is_challenged_only_with_a_pin(has_pin):
    policy = live(owner=enrolled())
    policy.engine.set_has_pin(has_pin)
    assert bool(first_alarm(policy, injected(100))) is has_pin
    assert keys_learnt(policy) == 0


def test_auto_repeat_is_not_injection():
    two_held = [Key(START + n / 60, 30 + n % 2, True) for n in range(200)]
    with_releases = [Key(START + n / 80, 14, n % 2 == 0) for n in range(200)]
    assert first_alarm(live(), two_held + with_releases) is None


def test_a_proof_fills_an_exempt_scanners_allowance_again():
    policy, scanner = live("policy: {exempt_devices: ['*Scanner']}"), "Barcode Scanner"
    assert first_alarm(policy, injected(300, START, scanner))
    policy.challenge_passed(START + 5)
    for scan in range(6):
        assert first_alarm(policy, injected(30, START + 10 + 5 * scan, scanner)) is None


def test_a_device_stays_allowed_through_a_later_pin():
    policy = live()
    policy.engine.exemptions.allowed.add("Dictation")
    assert first_alarm(policy, injected(30, START, "Another"))
    policy.challenge_passed(START + 5)
    assert first_alarm(policy, injected(300, START + 10, "Dictation")) is None


def test_an_exempt_device_is_excused_for_short_bursts_only():
    policy = live("policy: {exempt_devices: ['Yubico *']}")
    for minute in range(0, 50, 5):
        assert first_alarm(policy, injected(44, START + 60 * minute, "Yubico YubiKey OTP")) is None
    assert first_alarm(policy, injected(1000, START + 4000, "Yubico YubiKey OTP"))[0] < 230


def test_injection_without_releases_is_challenged_too():
    assert first_alarm(live(), [event for event in injected(100) if event.down])[0] <= 20


def test_observing_learns_a_new_keyboard_without_a_challenge():
    policy = live("extends: observe", typing_owner(device="laptop"))
    first_alarm(policy, OWNER.events(1500, sitting=1, device="desk"))
    assert "desk" in policy.engine.owner.configurable["typing"].inner.by_device


def test_a_few_unnamed_keys_do_not_displace_a_named_model():
    owner = enrolled(OWNER.events(2500, device="laptop"), OWNER.events(20, start=START + 1e4))
    owner.enroll([owner.sample(OWNER.events(500, sitting=1, device="laptop"))])
    assert owner.groups["typing"].progress == 1


@pytest.mark.slow
def test_a_replays_lines_are_the_json_of_the_same_description_as_status():
    profile = profile_from("")
    engine = Engine(whole_owner(), profile, learns=False)
    lines, actions = ReplayLines(engine, 'a "trace"'), set()
    events = [*STRANGER.events(100), *WORKER.focus(20, seed=1), *HAND.events(30, seed=1)]
    for update, action in replay(engine, events):
        actions.add(action)
        assert json.loads(lines.line(update, action)) == {
            "trace": 'a "trace"',
            "t": update.t,
            "confidence": update.confidence,
            "verified": engine.belief.lapse(update.t) is None,
            "groups": describe_groups(engine, engine.now),
            "action": action,
        }
    assert actions >= {None, Action.CHALLENGE}
    assert describe_groups(engine, engine.now)["pointer"]["age"] is not None
