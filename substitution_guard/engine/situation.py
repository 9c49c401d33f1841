"""Which of the profile's rules and exemptions apply just now."""

from collections.abc import Sequence
from typing import NamedTuple

from ..events import Companion, Event, by_kind
from ..profile.models import PolicySettings, Rule
from .conditions import CONDITIONS, AppInFront
from .conditions.base import Facts

MOST_COMPANIONS = 256


class Thresholds(NamedTuple):
    challenge_below: float
    lock_below: float


class Situation:
    def __init__(self) -> None:
        self._conditions = {condition.key: condition() for condition in CONDITIONS}
        self._wanting = by_kind((one.kinds, one) for one in self._conditions.values())
        # The kinds of event that it follows.
        self.kinds = {Companion, *self._wanting}
        # A rule may have come to apply, so the next use is held to it.
        self.has_turned = False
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
            if not (event.near or was_near):
                return False
        for condition in self._wanting.get(type(event), ()):
            condition.observe(event)
            self.has_turned = True
        return True

    def is_exempt(self, settings: PolicySettings) -> bool:
        apps = settings.exempt_apps
        return bool(apps) and self._conditions[AppInFront.key].holds(apps, Facts())

    def rules(self, settings: PolicySettings, facts: Facts) -> list[Rule]:
        return [rule for rule in settings.rules if self._applies(rule, facts)]

    def _applies(self, rule: Rule, facts: Facts) -> bool:
        for key, condition in self._conditions.items():
            if (wanted := getattr(rule, key)) and not condition.holds(wanted, facts):
                return False
        return True


def strictest(settings: PolicySettings, rules: Sequence[Rule]) -> Thresholds:
    if not rules:
        return Thresholds(max(settings.challenge_below, settings.lock_below), settings.lock_below)
    lock = max([settings.lock_below, *(rule.lock_below for rule in rules)])
    challenge = max([settings.challenge_below, *(rule.challenge_below for rule in rules)])
    return Thresholds(max(challenge, lock), lock)
