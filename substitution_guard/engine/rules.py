"""Which of the profile's rules and exemptions apply just now, and the proof that they demand."""

import math
from collections.abc import Sequence

from ..events import Companion, Event, by_kind
from ..groups.calibration import Opinion
from ..profile.models import PolicySettings, Rule
from .belief import Belief, Thresholds
from .causes import Cause, Kind
from .conditions import CONDITIONS, AppInFront
from .conditions.base import Facts

NEEDS_PROOF = Cause(Kind.UNVERIFIED, "a rule asks for proof here")
TOO_LOW = Cause(Kind.UNVERIFIED, "a rule asks for more confidence here")
# A prompt or a lock screen hands the focus back as it closes, which is no new visit.
FOCUS_RETURNS_WITHIN = 10.0
MOST_COMPANIONS = 256


class Rules:
    def __init__(self) -> None:
        self._conditions = {condition.key: condition() for condition in CONDITIONS}
        self._wanting = by_kind((one.kinds, one) for one in self._conditions.values())
        # The kinds of event that it follows.
        self.kinds = {Companion, *self._wanting}
        # What holds as of the last `review`.
        self.thresholds = Thresholds(0.0, 0.0)
        self.needs_proof = self.is_exempt = False
        self.proved_at = -math.inf
        self._has_turned = False
        self._near: set[str] = set()
        # So that a flood of arrivals cannot hide a real one's leaving.
        self._has_lost_count = False

    def follow(self, event: Event) -> bool:
        """Return whether it is news. The leaving of something that was never seen is not."""
        if type(event) is Companion:
            was_near = event.id in self._near or self._has_lost_count
            if not event.near:
                self._near.discard(event.id)
            elif len(self._near) < MOST_COMPANIONS:
                self._near.add(event.id)
            else:
                self._has_lost_count = True
            return event.near or was_near
        for condition in self._wanting.get(type(event), ()):
            condition.observe(event)
            self._has_turned = True
        return True

    def review(self, settings: PolicySettings, opinions: Sequence[Opinion], has_pin: bool) -> None:
        facts = Facts(opinions, has_pin)
        rules = [rule for rule in settings.rules if self._applies(rule, facts)]
        strictest: list[PolicySettings | Rule] = [settings, *rules]
        lock = max(one.lock_below for one in strictest)
        self.thresholds = Thresholds(max(lock, *(one.challenge_below for one in strictest)), lock)
        self.needs_proof = any(rule.require_proof for rule in rules)
        self.is_exempt = self._conditions[AppInFront.key].holds(settings.exempt_apps, facts)

    def demand(self, belief: Belief, t: float) -> Cause | None:
        """Somebody uses the machine. Return why a rule asks them for proof, if one does."""
        has_turned, self._has_turned = self._has_turned, False
        if self.needs_proof and belief.lapse(t):
            return NEEDS_PROOF
        if has_turned and t - self.proved_at > FOCUS_RETURNS_WITHIN:
            confidence = belief.confidence(t)
            if belief.settings.challenge_below <= confidence < self.thresholds.challenge_below:
                return TOO_LOW
        return None

    def _applies(self, rule: Rule, facts: Facts) -> bool:
        for key, condition in self._conditions.items():
            if (wanted := getattr(rule, key)) and not condition.holds(wanted, facts):
                return False
        return True
