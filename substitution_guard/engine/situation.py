"""The profile's exemptions and rules that depend on the focus and the place."""

from typing import NamedTuple

from ..groups.base import Opinion
from .patterns import Patterns
from .profile import PolicySettings

# A place that the mobility group rates under this is unfamiliar. 0.5 is no argument.
UNFAMILIAR_BELOW = 0.3


class Thresholds(NamedTuple):
    challenge_below: float
    lock_below: float


class Situation:
    def __init__(self, settings: PolicySettings) -> None:
        self._settings = settings
        self._usual = Thresholds(settings.challenge_below, settings.lock_below)
        self._exempt_apps = Patterns(settings.exempt_apps)
        self.focus(None)

    def focus(self, app: str | None) -> None:
        self.app = app
        self.is_exempt = app is not None and app in self._exempt_apps
        self._rules = [
            rule
            for rule in self._settings.rules
            if not rule.apps or (app is not None and app in Patterns(rule.apps))
        ]

    def thresholds(self, mobility: Opinion | None) -> Thresholds:
        """Return the strictest thresholds of the profile and of the rules that apply."""
        if not self._rules:
            return self._usual
        is_unfamiliar = mobility and mobility.members.get("place", 0.5) < UNFAMILIAR_BELOW
        rules = [rule for rule in self._rules if is_unfamiliar or not rule.unfamiliar_place]
        lock = max([self._usual.lock_below, *(rule.lock_below for rule in rules)])
        challenge = max([self._usual.challenge_below, *(rule.challenge_below for rule in rules)])
        return Thresholds(max(challenge, lock), lock)
