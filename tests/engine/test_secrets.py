"""What it takes to open a password manager, on generated people."""

import pytest

from substitution_guard.engine.alarm import Outcome
from substitution_guard.engine.belief import WARY_FOR
from substitution_guard.engine.rules import NEEDS_PROOF
from substitution_guard.evaluation.states import TASKS
from substitution_guard.events import App, Scroll

from ..generated.person import typing_owner
from ..generated.typing import OWNER, STRANGER
from ..support import enrolled
from .live import Live
from .test_fusion_of_groups import HAND, NOON, known
from .test_policy import keys_learnt

VAULT = "org.keepassxc.KeePassXC"


class Desk(Live):
    """The owner has a PIN, and has just unlocked."""

    def __init__(self, profile="", owner=None):
        super().__init__(profile, owner or known())
        self.engine.set_has_pin(True)
        self.engine.unlocked(NOON)

    def alarms_in(self, make, *arguments, after=1, passes=True, **options):
        """Return the alarms in what `make` generates, so long after the last event."""
        raised = []
        for event in make(*arguments, start=self.engine.now + after, **options):
            if alarm := self.see(event, event.t):
                raised.append(alarm.cause)
                if not passes:
                    break
                self.answer(Outcome.PASSED, event.t)
        return raised

    def opens(self, app=VAULT, after=1):
        alarm = self.see(App(t := self.engine.now + after, app), t)
        assert alarm is None or alarm.cause == NEEDS_PROOF
        return alarm is None

    def lock_and_unlock(self, outcome=Outcome.SILENCE):
        self.answer(outcome, t := self.engine.now)
        self.locked()
        self.see(App(t, ""), t)
        self.unlocked(t + 5, t + 5)


@pytest.mark.parametrize("profile", ["", "policy: {prove_on_return: false}", "extends: relaxed"])
@pytest.mark.parametrize(("pause", "opens"), [(15, True), (30, False)])
def test_a_short_pause_closes_it_under_any_profile(profile, pause, opens):
    assert Desk(profile).opens(after=pause) is opens


@pytest.mark.parametrize("pause", [30, 600])
def test_the_owners_typing_opens_it_and_their_pointing_does_not(pause):
    desk = Desk()
    assert desk.alarms_in(HAND.events, 150, 1, after=pause) == []
    assert desk.lapse(desk.engine.now) is None
    assert not desk.opens()
    desk = Desk()
    assert desk.alarms_in(OWNER.events, 40, 1, after=pause) == []
    assert desk.opens()


@pytest.mark.parametrize(("learnt", "verifies"), [(1, False), (1500, True)])
def test_figures_verify_only_once_they_are_learnt_and_never_open_it(learnt, verifies):
    def figures(keys, start):
        return TASKS["figures"](OWNER.events(keys, sitting=keys, start=start))

    desk = Desk(owner=enrolled(OWNER.events(5000), figures(learnt, 0)))
    for _ in range(10):
        desk.alarms_in(figures, 120, after=12 if _ else 30, passes=False)
    assert (desk.lapse(desk.engine.now) is None) is verifies
    assert not desk.engine.belief.is_sure(desk.engine.now)


def test_a_young_model_opens_nothing():
    desk = Desk(owner=enrolled(OWNER.events(1500)))
    assert desk.alarms_in(OWNER.events, 200, 1, after=30) == []
    assert not desk.opens()


def test_after_one_refusal_it_takes_a_proof_for_a_week():
    desk = Desk()
    assert not desk.opens(after=600)
    desk.lock_and_unlock()
    assert desk.opens() and desk.opens("editor")
    for wait, opens in ((600, False), (WARY_FOR, True)):
        assert desk.alarms_in(OWNER.events, 80, 1, after=wait) == []
        assert desk.is_sure(desk.engine.now) is opens


def test_whoever_was_let_in_may_type_a_password_oddly_but_not_walk_away():
    desk = Desk()
    assert not desk.opens(after=600)
    desk.answer(Outcome.PASSED)
    assert desk.alarms_in(STRANGER.events, 14) == []
    assert desk.see(Scroll(desk.engine.now + 12, 1), 0) is None
    assert desk.see(Scroll(desk.engine.now + 30, 1), 0).cause == NEEDS_PROOF


def test_a_visitor_whom_the_pin_was_given_for_gets_no_secret():
    desk = Desk()
    assert len(desk.alarms_in(STRANGER.events, 4000, after=600)) == 1
    assert not desk.opens()


@pytest.mark.parametrize(
    ("app", "is_learnt"),
    [("editor", True), (VAULT, False), ("Pinentry-gtk-2", False), ("Polkit-gnome-agent", False)],
)
def test_what_is_typed_at_a_secret_or_a_password_prompt_is_not_learnt(app, is_learnt):
    desk = Desk(owner=typing_owner(1000))
    before = keys_learnt(desk)
    assert desk.opens(app)
    assert desk.alarms_in(OWNER.events, 25, 1) == []
    assert desk.opens("editor")
    assert desk.alarms_in(OWNER.events, 8, 2) == []
    assert (keys_learnt(desk) > before) is is_learnt
