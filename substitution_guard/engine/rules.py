"""Which of the profile's rules and exemptions apply just now, and the proof that they demand."""

import math
from collections.abc import Sequence

from ..events import App, Companion, Event, by_kind
from ..groups.calibration import Opinion
from ..groups.context import is_placeholder
from ..profile.models import PolicySettings, Rule
from .belief import Belief, Thresholds
from .causes import Cause, Kind
from .conditions import CONDITIONS, AppInFront
from .conditions.base import Facts
from .patterns import is_listed
from .people import ACCEPTED, OWNER

NEEDS_PROOF = Cause(Kind.UNVERIFIED, "a rule asks for proof here")
TOO_LOW = Cause(Kind.UNVERIFIED, "a rule asks for more confidence here")
# A prompt or a lock screen hands the focus back as it closes, which is no new visit.
FOCUS_RETURNS_WITHIN = 10.0
MOST_COMPANIONS, MOST_APPS_SEEN = 256, 30
# Windows that ask for a password.
PROMPTS = ("*pinentry*", "*polkit*", "*policykit*", "*askpass*", "gcr-prompter", "*SystemPrompter")


class Rules:
    def __init__(self) -> None:
        self._conditions = {condition.key: condition() for condition in CONDITIONS}
        self._wanting = by_kind((one.kinds, one) for one in self._conditions.values())
        # The kinds of event that it follows.
        self.kinds = {Companion, *self._wanting}
        # What holds as of the last `review`.
        self.thresholds = Thresholds(0.0, 0.0)
        # The threshold for a challenge, whichever application has the focus.
        self.least_confidence = 0.0
        self.needs_proof = self.is_exempt = self.is_private = False
        self._admits: list[str] = []
        # Whoever was let in stays in until they pause, however oddly they type a password.
        self._inside: str | None = None
        self.proved_at = -math.inf
        # The latest first, so that the owner can find what one is called.
        self.apps_seen: list[str] = []
        self.app: str | None = None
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
        if type(event) is App and not is_placeholder(event.id):
            others = (app for app in self.apps_seen if app != event.id)
            self.apps_seen = [event.id, *others][:MOST_APPS_SEEN]
        if type(event) is App:
            self.app = None if is_placeholder(event.id) else event.id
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
        everywhere = (rule.challenge_below for rule in rules if not rule.apps)
        self.least_confidence = max([settings.challenge_below, *everywhere])
        self.needs_proof = any(rule.require_proof for rule in rules)
        self._admits = [OWNER, *(name for rule in rules for name in rule.people)]
        if not (self.needs_proof and is_listed(self._inside, self._admits)):
            self.shut_out()
        in_front = self._conditions[AppInFront.key]
        self.is_exempt = in_front.holds(settings.exempt_apps, facts)
        secrets = (app for rule in settings.rules if rule.require_proof for app in rule.apps)
        self.is_private = in_front.holds([*PROMPTS, *secrets], facts)

    def shut_out(self) -> None:
        self._inside = None

    def demand(self, belief: Belief, t: float, who: str) -> Cause | None:
        """Somebody uses the machine. Return why a rule asks them for proof, if one does."""
        has_turned, self._has_turned = self._has_turned, False
        if self.needs_proof:
            if who != ACCEPTED and is_listed(who, self._admits) and belief.is_sure(t):
                self._inside = who
            if self._inside is None:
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
