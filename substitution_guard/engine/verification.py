"""Whether the owner is known to be the one at the controls, and when proof of that is due.

While they are verified, it is for the guard to prove a stranger. Once hands may have changed,
whoever is there has a budget of use in which to be recognised.
"""

import math
from enum import StrEnum

from ..events import Event
from ..fusion.mp import confidence, modified_mp
from .presence import BUDGET_SECONDS, Budget, Presence

# Use in which nothing is recognised keeps nobody verified for longer than this.
LONGEST_STRETCH = 900.0
# The fused recognition that verifies: once, as the budget ends, and else at any moment. The second
# is far higher, since a stranger has many moments.
ENOUGH, SURE = 0.5, 0.95
# Whoever leaves before their budget ends has paid it back, if they were this like the owner.
LIKELY = 0.75
# Once this much of a budget's time is spent, the rest goes to nobody who is too unlike the owner
# to catch up: by these log odds for all of it. Its keys are too few to judge anybody on a part.
FIRST_LOOK, CATCHES_UP = 0.3, 4.0


class Lapse(StrEnum):
    """Why nobody is verified."""

    ABSENCE = "an absence"
    COMPANION = "a companion's leaving"
    STRETCH = "a long stretch of unfamiliar use"
    PAUSE = "a pause"
    LOCK = "a lock"
    START = "the guard's start"
    # The one that opens no budget: the running confidence is already on the case.
    DOUBT = "doubt"


def recognition(plain: float, bar: float) -> float:
    """Return a model's `u` with no leniency, moved so that its `bar` is at 0.5."""
    return plain * (1 - bar) / (plain * (1 - bar) + (1 - plain) * bar)


class Verification:
    def __init__(self) -> None:
        self.presence = Presence()
        self.lapse: Lapse | None = None
        self.budget: Budget | None = None
        # A companion has left since the owner was last verified.
        self.is_alone = False
        self._recognised_at = -math.inf
        # Since hands may have changed: each group's latest recognition, and its weight so far.
        self._heard: dict[str, tuple[float, float]] = {}
        self._fused: float | None = None

    def overdue(self, t: float, absence: float) -> Lapse | None:
        """Return what the passing of time has done, if `end` has not yet been told of it."""
        presence = self.presence
        if presence.input_at is None:
            presence.input_at = self._recognised_at = t
        if t - presence.input_at > absence and presence.idle_for(t) > absence:
            return None if presence.has_left else Lapse.ABSENCE
        unrecognised_for = t - max(self._recognised_at, presence.proved_at)
        return Lapse.STRETCH if unrecognised_for > max(LONGEST_STRETCH, absence) else None

    def end(self, lapse: Lapse, t: float, was_binding: bool) -> None:
        is_paid = self._fused is not None and self._fused >= LIKELY
        self._heard, self._fused = {}, None
        self.lapse, self._recognised_at = lapse, t
        self.is_alone |= lapse is Lapse.COMPANION
        self.presence.has_left |= lapse is Lapse.ABSENCE
        if self.budget is None or is_paid or not was_binding:
            self.budget = Budget()

    @property
    def spent_roughly(self) -> float:
        """In quarters, to be worth storing; rounded up, so that a restart gains nothing."""
        return math.ceil(4 * self.budget.spent) / 4 if self.budget else 0.0

    def inherit(self, spent: float, is_alone: bool) -> None:
        self.budget, self.is_alone = Budget(spent), is_alone

    def doubt(self) -> None:
        self.lapse = self.lapse or Lapse.DOUBT

    def use(self, event: Event, spends_keys: bool, spends_time: bool) -> bool:
        """Return whether it was deliberate, and so may be answered with a prompt."""
        presence, budget = self.presence, self.budget
        if presence.has_left:
            self._recognised_at = event.t
        if budget is None:
            return presence.take(event)
        keys, seconds = presence.cost(event)
        if is_deliberate := presence.take(event):
            budget.keys += keys * spends_keys
            budget.seconds += seconds * spends_time
        return is_deliberate

    def hear(self, group: str, u: float, weight: float, t: float) -> None:
        if u >= ENOUGH:
            self._recognised_at = t
        if self.lapse is not None:
            self._heard[group] = u, self._heard.get(group, (0, 1e-6))[1] + weight
            self._fused = modified_mp(*zip(*self._heard.values(), strict=True))

    def verdict(self) -> bool | None:
        """Return whether whoever is there has been recognised, or None while that is open."""
        fused, spent = self._fused, self.budget.spent if self.budget else 0.0
        if spent >= 1:
            return fused is not None and fused >= ENOUGH
        if fused is None:
            return None
        lasted = self.budget.seconds / BUDGET_SECONDS if self.budget else 0.0
        if lasted >= FIRST_LOOK and fused < confidence(-CATCHES_UP * (1 - lasted)):
            return False
        return True if fused >= SURE else None

    def verify(self) -> None:
        self.lapse = self.budget = None
        self.is_alone = False
        self._heard, self._fused = {}, None

    def proved(self, t: float) -> None:
        self.verify()
        if self.presence.input_at is None:
            self.presence.input_at = t
        self.presence.proved_at, self.presence.has_left = t, False
