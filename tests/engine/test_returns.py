"""Who is verified, and who must prove it, on generated people."""

import pytest

from substitution_guard.engine.alarm import Action, Do, Outcome, Proof
from substitution_guard.engine.belief import Lapse
from substitution_guard.engine.causes import Kind
from substitution_guard.engine.engine import Engine
from substitution_guard.engine.policy import replay
from substitution_guard.evaluation import remappers
from substitution_guard.evaluation.states import TASKS
from substitution_guard.events import App, Command, Companion, Key, Move, Scroll, is_keystroke

from ..generated.typing import OWNER, STRANGER, injected
from ..support import enrolled, profile_from
from .live import Live
from .test_fusion_of_groups import (
    ABROAD,
    HAND,
    LOOKALIKE,
    NOON,
    OTHER_HAND,
    RESIDENT,
    WORKER,
    commands,
    known,
)

STRICT = "extends: strict"
ON_TRUST = "policy: {prove_on_return: false}"
VAULT = "policy: {rules: [{apps: [Vault], require_proof: true}]}"
PHONE = "policy: {companions: [phone], tethers: ['usb:*']}"
BEFORE = OWNER.events(100, sitting=1, start=NOON - 60)
LEFT = BEFORE[-1].t
BACK = NOON + 600


class Run:
    def __init__(self, profile, events, owner=None, has_pin=False):
        self.engine = Engine(owner or known(), profile_from(profile), learns=False)
        self.events = list(events)
        self.engine.set_has_pin(has_pin)
        steps = replay(self.engine, [*BEFORE, *self.events])
        self.alarms = [(update, action) for update, action in steps if action]
        self.times = [update.t for update, _ in self.alarms]
        self.kinds = [update.cause.kind for update, _ in self.alarms]
        self.lapse = self.engine.belief.lapse(self.engine.now)

    @property
    def keys(self):
        return sum(is_keystroke(event) for event in self.events if event.t <= self.times[0])


def scrolling(start=BACK, turns=30, every=4):
    return [Scroll(start + every * turn + n / 20, -1) for turn in range(turns) for n in range(3)]


def shortcuts(start=BACK):
    chord = ((0, 29, True), (0.1, 15, True), (0.2, 15, False), (0.3, 29, False))
    return [Key(start + 7 * turn + at, *key) for turn in range(20) for at, *key in chord]


def bump(at):
    return [Move(at + n / 100, 2, 1) for n in range(30)]


def test_on_trust_an_absence_is_as_long_as_the_profile_says():
    belief = Run("policy: {absence: 5m, prove_on_return: false}", []).engine.belief
    assert [belief.lapse(LEFT + seconds) for seconds in (200, 310)] == [None, Lapse.ABSENCE]


def test_the_confidence_falls_with_a_pause_with_no_event_and_stops_short_of_a_prompt():
    belief = Run("", []).engine.belief
    levels = [belief.confidence(LEFT + pause) for pause in (0, 9, 30, 120, 600, 86_400)]
    assert 0.98 < levels[0] == levels[1] > levels[2] > levels[3] > levels[4] == levels[5] > 0.3
    assert levels[5] < 0.6


@pytest.mark.parametrize("profile", ["", STRICT])
@pytest.mark.parametrize(
    "events",
    [OWNER.events(25, sitting=2, start=BACK), list(HAND.events(60, seed=1, start=BACK))],
    ids=["typing", "pointing"],
)
def test_the_owner_who_returns_is_verified_and_sees_nothing(profile, events):
    run = Run(profile, events)
    assert (run.alarms, run.lapse) == ([], None)


def test_context_never_verifies():
    context = [*commands(WORKER, 200, 1, BACK), *RESIDENT.work.stay(BACK + 200, 1)]
    assert Run("", context).lapse is Lapse.ABSENCE


@pytest.mark.parametrize("profile", ["", STRICT])
@pytest.mark.parametrize("pause", [30, 120, 600])
def test_a_strangers_typing_is_stopped_by_20_keys(profile, pause):
    assert Run(profile, STRANGER.events(100, start=LEFT + pause)).keys <= 20


def test_short_visits_add_up():
    sips = [key for n in range(5) for key in LOOKALIKE.events(9, n, start=BACK + 190 * n)]
    assert Run("", sips).alarms


@pytest.mark.parametrize(("keys", "every"), [(3, 12), (7, 20)])
def test_resting_every_few_keys_is_no_way_through(keys, every):
    bursts = [key for n in range(50) for key in STRANGER.events(keys, n, LEFT + 1 + every * n)]
    assert Run("", bursts).keys <= 120


@pytest.mark.parametrize(
    "events",
    [
        scrolling(),
        shortcuts(),
        list(OTHER_HAND.events(100, seed=1, start=BACK)),
        TASKS["figures"](STRANGER.events(100, start=BACK)),
    ],
    ids=["scrolling", "shortcuts", "pointing", "figures"],
)
@pytest.mark.parametrize("profile", ["", STRICT])
def test_any_use_is_stopped_within_a_minute(profile, events):
    run = Run(profile, events)
    assert run.times[0] - events[0].t <= 60
    assert run.alarms[0][1] is Action.CHALLENGE


def test_pecking_is_recognised_as_nobody_even_with_the_owners_holds():
    typed, pressed_late, pecked = OWNER.events(40, sitting=2, start=BACK), {}, []
    for key in typed:
        if key.down:
            pressed_late[key.code] = 3 * (key.t - BACK)
        pecked.append(Key(key.t + pressed_late[key.code], key.code, key.down))
    assert Run("", typed).alarms == []
    assert Run("", sorted(pecked, key=lambda key: key.t)).alarms


def test_commands_alone_may_be_a_script_so_they_end_no_pause_and_cost_nothing():
    run = Run("", [Command(BACK + 3 * n, "ls") for n in range(40)])
    assert (run.alarms, run.lapse) == ([], Lapse.ABSENCE)


def test_on_trust_nobody_is_asked_for_lack_of_evidence():
    run = Run(ON_TRUST, shortcuts())
    assert (run.alarms, run.lapse) == ([], Lapse.ABSENCE)


@pytest.mark.parametrize(("pause", "is_asked"), [(300, False), (610, True)])
def test_with_a_pin_and_nothing_learnt_it_asks_as_a_ten_minute_timeout_would(pause, is_asked):
    policy = Live("", enrolled())
    policy.engine.set_has_pin(True)
    assert not any(policy.see(key, 0) for key in BEFORE)
    learnt = policy.engine.voices["typing"].group.progress
    assert any(policy.see(key, 0) for key in STRANGER.events(1, start=LEFT + pause)) is is_asked
    assert not any(policy.see(key, 0) for key in STRANGER.events(35, start=LEFT + pause + 1))
    assert (policy.engine.voices["typing"].group.progress < learnt + 0.005) is is_asked


def test_with_no_mature_hands_and_no_pin_nobody_is_asked():
    assert Run(STRICT, scrolling(), enrolled(WORKER.commands(4000))).alarms == []


def test_waiting_refills_nothing():
    visits = [step for visit in range(4) for step in scrolling(BACK + 3600 * visit, turns=4)]
    assert BACK + 3600 <= Run("", visits).times[0] < BACK + 4 * 3600


def test_a_bumped_mouse_raises_no_prompt_and_costs_the_owner_nothing():
    bumps = [move for n in range(100) for move in bump(BACK + 100 * n)]
    assert Run(STRICT, bumps).lapse is not None
    run = Run(STRICT, [*bumps, *OWNER.events(25, sitting=2, start=bumps[-1].t + 5)])
    assert (run.alarms, run.lapse) == ([], None)


def test_keys_that_a_link_has_bunched_are_no_evidence_against_the_owner():
    assert Run("", remappers.stalled(OWNER.events(3000, sitting=2, start=LEFT + 1))).alarms == []


def test_a_profile_that_only_observes_learns_through_every_pause_even_with_a_pin():
    policy = Live("extends: observe", enrolled())
    policy.engine.set_has_pin(True)
    for sitting in range(9):
        assert not any(
            policy.see(key, 0) for key in OWNER.events(400, sitting, NOON + 900 * sitting)
        )
    assert policy.engine.is_mature


def test_the_guards_start_hides_no_absence_from_a_new_owners_pin():
    policy = Live("", enrolled())
    policy.engine.set_has_pin(True)
    policy.start(0, NOON)
    assert policy.see(STRANGER.events(1, start=NOON + 3600)[0], 3600)


def test_doubt_that_piled_up_while_observing_asks_before_it_locks():
    policy = Live("extends: observe", known())
    *earlier, last, _ = STRANGER.events(200)
    assert not any(policy.see(key, 0) for key in earlier)
    policy.take_up(policy.engine.owner, profile_from(""))
    assert policy.see(Key(last.t + 1, 30, True), 0).action is Action.CHALLENGE


def test_a_stricter_rule_for_the_place_still_leaves_the_owner_their_first_words():
    away = ABROAD.stay(BACK - 300, 0.05)
    assert Run(STRICT, [*away, *OWNER.events(40, sitting=2, start=BACK)]).alarms == []


def test_with_no_pin_a_young_model_never_locks():
    owner = enrolled(WORKER.commands(4000), OWNER.events(300))
    assert Run("", STRANGER.events(500, start=LEFT + 1), owner).alarms == []


def test_one_key_and_a_wait_buy_a_script_no_allowance_for_a_stall():
    events = [*injected(1, LEFT + 1, "usb"), *injected(60, LEFT + 5, "usb", gap=0.001)]
    assert Run("", events).keys <= 17


def test_a_visitors_few_keys_are_not_judged_with_the_owners_after_an_absence():
    visit = STRANGER.events(10, start=LEFT + 30)
    assert Run("", [*visit, *OWNER.events(40, sitting=2, start=BACK)]).alarms == []


def test_a_held_key_is_one_key():
    assert Run(STRICT, [Key(BACK + n / 30, 108, True) for n in range(100)]).alarms == []


@pytest.mark.parametrize("profile", ["", STRICT])
@pytest.mark.parametrize("every", [30, 1, 0.5])
def test_a_jittering_pointer_is_nobody_and_hides_no_absence(profile, every):
    jitter = [Move(LEFT + every * n, (-1) ** n, 0) for n in range(int(3600 / every))]
    empty_room = Run(profile, jitter)
    assert (empty_room.alarms, empty_room.lapse) == ([], Lapse.ABSENCE)
    assert Run(profile, [*jitter, *STRANGER.events(99, start=jitter[-1].t)]).keys <= 20


def test_an_owner_who_works_on_stays_verified():
    run = Run(STRICT, OWNER.events(9000, sitting=2, start=LEFT + 1))
    assert (run.alarms, run.lapse, run.engine.now - LEFT > 1000) == ([], None, True)


def test_real_doubt_ends_it_before_any_alarm():
    run = Run(
        "policy: {challenge_below: 0.001, lock_below: 0}", STRANGER.events(60, start=LEFT + 9)
    )
    assert (run.alarms, run.lapse) == ([], Lapse.DOUBT)


def test_a_pause_ends_it_even_if_a_proof_is_given_meanwhile():
    policy = Live("", known())
    policy.pause(100)
    policy.locked()
    policy.unlocked(NOON, 50)
    assert policy.lapse(NOON) is Lapse.PAUSE
    policy.see(Scroll(NOON + 60, 1), 110)
    assert policy.lapse(NOON + 60) is Lapse.PAUSE


@pytest.mark.parametrize("proof", [Proof.PASSWORD, Proof.HEARSAY, Proof.NOTHING])
def test_an_unlock_verifies_until_the_next_absence_and_a_failed_locker_does_not(proof):
    policy = Live("", known())
    policy.locked()
    assert policy.lapse(NOON) is Lapse.LOCK
    policy.unlocked(NOON, 0, proof)
    assert policy.lapse(BACK) is not None
    assert (policy.lapse(NOON + 1) is None) is (proof is not Proof.NOTHING)


def test_passed_returns_earn_no_back_off():
    policy, asked = Live(STRICT, known()), 0
    for step in [*BEFORE, *(s for n in range(5) for s in shortcuts(BACK + 400 * n))]:
        if policy.see(step, step.t):
            asked += 1
            policy.answer(Outcome.PASSED, step.t)
    assert asked == 5
    assert not policy.backs_off


@pytest.mark.parametrize(
    ("events", "asked"),
    [
        ([App(LEFT + 5, "Vault")], []),
        ([App(BACK, "Vault")], [BACK]),
        ([App(LEFT + 5, "Vault"), *bump(BACK - 9), Scroll(BACK, 1)], [BACK]),
        ([*OWNER.events(25, sitting=2, start=BACK), App(BACK + 20, "Vault")], []),
    ],
    ids=["verified", "opened", "left open", "recognised first"],
)
def test_an_application_that_needs_proof_has_no_budget(events, asked):
    assert Run(VAULT, events).times == asked


@pytest.mark.parametrize("profile", ["", STRICT])
@pytest.mark.parametrize("has_pin", [True, False])
def test_password_managers_need_proof_once_a_pin_is_set(profile, has_pin):
    run = Run(profile, [App(BACK, "org.gnome.World.Secrets")], has_pin=has_pin)
    assert run.times == [BACK] * has_pin


def test_a_threshold_above_any_confidence_asks_once_at_each_visit():
    focus = [(1, "Vault"), (5, "Vault"), (30, "editor"), (40, "Vault")]
    profile = "policy: {rules: [{apps: [Vault], challenge_below: 1.0}]}"
    assert Run(profile, [App(LEFT + at, app) for at, app in focus]).times == [LEFT + 1, LEFT + 40]


def goes(name, at=LEFT + 1):
    return [Companion(LEFT, name, True), Companion(at, name, False)]


def test_when_a_companion_leaves_even_balanced_asks_a_stranger_and_not_the_owner():
    assert Run(PHONE, [*goes("phone"), *STRANGER.events(99, start=LEFT + 2)]).keys <= 20
    run = Run(PHONE, [*goes("phone"), *OWNER.events(99, sitting=2, start=LEFT + 2)])
    assert (run.alarms, run.lapse) == ([], None)


def test_a_companions_return_neither_verifies_nor_ends_the_budget():
    flaps = [Companion(LEFT + 2 + n, "phone", n % 2 == 0) for n in range(99)]
    events = sorted([*goes("phone"), *flaps, *scrolling(LEFT + 2)], key=lambda event: event.t)
    assert Run(PHONE, events).times[0] < LEFT + 62


@pytest.mark.parametrize("events", [goes("phone")[1:], goes("usb:key")[1:], goes("watch")])
def test_what_was_never_seen_or_is_not_listed_is_no_evidence(events):
    run = Run(PHONE, events)
    assert (run.alarms, run.lapse) == ([], None)


@pytest.mark.parametrize(("after", "actions"), [(2, []), (40, [Action.LOCK])])
def test_the_option_locks_only_if_nobody_is_at_the_controls(after, actions):
    profile = "policy: {companions: [phone], lock_when_companion_leaves: true}"
    assert [action for _, action in Run(profile, goes("phone", LEFT + after)).alarms] == actions


def test_a_tether_locks_even_while_learning_and_names_nothing():
    ((update, action),) = Run(PHONE, goes("usb:key"), enrolled()).alarms
    assert (action, update.t) == (Action.LOCK, LEFT + 1)
    assert "usb" not in repr(update)
    assert Run(f"extends: observe\n{PHONE}", goes("usb:key")).alarms == []


def test_a_tether_that_is_plugged_in_under_a_lock_counts_and_one_pulled_there_does_not():
    policy = Live(PHONE, known())
    policy.locked()
    assert not any(policy.see(event, 0) for event in [*goes("usb:a"), goes("usb:b")[0]])
    policy.unlocked(LEFT, 0)
    assert [bool(policy.see(goes(name)[1], 0)) for name in ("usb:a", "usb:b")] == [False, True]


def test_a_guest_is_not_judged_or_learnt_but_is_kept_out_of_what_needs_proof():
    policy = Live(VAULT, known())
    policy.pause(1000, is_lent=True)
    assert not any(policy.see(key, 1) for key in STRANGER.events(1000, start=NOON - 500))
    assert (policy.engine.samples, policy.engine.belief.total) == (0, 0)
    assert policy.see(App(NOON, "Vault"), 2).cause.kind is Kind.UNVERIFIED
    policy.heed(policy.alarms.answered(policy.alarms.alarm, Outcome.PASSED, 3), NOON + 5, 3)
    visit = [App(NOON + 6, "Vault"), Scroll(NOON + 30, 1), App(NOON + 40, "editor")]
    assert not any(policy.see(event, 4) for event in visit)
    assert policy.see(App(NOON + 50, "Vault"), 5)
    policy.locked()
    policy.unlocked(NOON + 60, 6)
    assert (policy.state(7), policy.lapse(NOON + 61)) == ("guarding", None)


def test_a_pin_that_a_rule_asks_for_does_not_accept_an_earlier_visitor():
    policy = Live(VAULT, known())
    assert not any(policy.see(key, 0) for key in STRANGER.events(12, start=NOON))
    assert policy.engine.samples and policy.see(App(BACK, "Vault"), 0)
    policy.answer(Outcome.PASSED)
    assert policy.engine.recogniser.acceptance is None


def test_a_link_that_flaps_again_and_again_does_not_trouble_the_owner():
    flaps = [Companion(LEFT + n / 2, "phone", n % 2 == 0) for n in range(40)]
    typing = OWNER.events(150, sitting=2, start=LEFT + 1)
    assert Run(PHONE, sorted([*flaps, *typing], key=lambda event: event.t)).alarms == []


def test_the_owner_who_types_a_few_words_at_each_return_is_not_asked():
    visits = [key for n in range(5) for key in OWNER.events(16, sitting=n, start=BACK + 600 * n)]
    assert Run(STRICT, visits).alarms == []


def test_a_tether_that_is_pulled_during_a_prompt_locks():
    policy = Live(PHONE, known())
    plugged, pulled = goes("usb:key")
    assert any(policy.see(event, 0) for event in [plugged, *STRANGER.events(99, start=LEFT)])
    assert policy.observe(pulled, 1) == [Do.REFUSE, Do.LOCK]


def test_a_guest_may_outstay_the_owners_phone_but_not_pull_a_tether():
    policy = Live(PHONE.replace("}", ", lock_when_companion_leaves: true}"), known())
    policy.pause(1000, is_lent=True)
    never_seen, (plugged, pulled) = goes("usb:other")[1], goes("usb:key")
    assert not any(policy.see(event, 1) for event in [*goes("phone", BACK), never_seen, plugged])
    assert policy.observe(pulled, 2) == [Do.RAISE, Do.REFUSE, Do.LOCK]


def test_if_its_lock_fails_a_companion_that_left_still_calls_for_proof():
    policy = Live("policy: {companions: [phone], lock_when_companion_leaves: true}", known())
    assert [bool(policy.see(event, 0)) for event in goes("phone", LEFT + 40)] == [False, True]
    policy.lock_failed(0)
    assert any(policy.see(step, 60) for step in scrolling(LEFT + 60))


def test_alarms_that_only_a_rule_raises_earn_no_back_off():
    policy = Live("policy: {rules: [{apps: [Vault], challenge_below: 0.97}]}", known())
    policy.see(App(NOON, "Vault"), 0)
    for turn in range(3):
        policy.engine.leave(Lapse.PAUSE)
        assert any(policy.see(key, turn) for key in STRANGER.events(99, start=NOON + 1))
        policy.answer(Outcome.PASSED, turn)
    assert not policy.backs_off
