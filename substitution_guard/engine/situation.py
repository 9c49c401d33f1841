"""Which of the profile's rules and exemptions apply just now."""

from collections.abc import Sequence
from typing import NamedTuple

from ..events import Event, by_kind
from ..groups.base import Opinion
from .conditions import CONDITIONS, AppInFront
from .profile import PolicySettings, Rule


class Thresholds(NamedTuple):
    challenge_below: float
    lock_below: float


class Situation:
    def __init__(self) -> None:
        self._conditions = {condition.key: condition() for condition in CONDITIONS}
        self._wanting = by_kind((one.kinds, one) for one in self._conditions.values())

    def follow(self, event: Event) -> None:
        for condition in self._wanting.get(type(event), ()):
            condition.observe(event)

    def is_exempt(self, settings: PolicySettings) -> bool:
        apps = settings.exempt_apps
        return bool(apps) and self._conditions[AppInFront.key].holds(apps, ())

    def rules(self, settings: PolicySettings, opinions: Sequence[Opinion]) -> list[Rule]:
        return [
            rule
            for rule in settings.rules
            if all(self._conditions[key].holds(wanted, opinions) for key, wanted in rule.asks())
        ]


def strictest(settings: PolicySettings, rules: Sequence[Rule]) -> Thresholds:
    lock = max([settings.lock_below, *(rule.lock_below for rule in rules)])
    challenge = max([settings.challenge_below, *(rule.challenge_below for rule in rules)])
    return Thresholds(max(challenge, lock), lock)
