"""A companion that leaves while nobody is at the controls."""

from ...events import Companion
from ...profile.models import PolicySettings
from ..causes import Cause, Kind
from ..patterns import is_listed
from .base import Tripwire

# A link takes longer than this to drop as its owner walks off. Sooner, and it has only flapped.
NOBODY_AFTER = 15.0


class LeftBehind(Tripwire):
    kinds = (Companion,)

    @staticmethod
    def is_set(settings: PolicySettings) -> bool:
        return bool(settings.companions) and settings.lock_when_companion_leaves

    def observe(self, event: Companion, settings: PolicySettings, idle: float) -> Cause | None:
        if not event.near and idle >= NOBODY_AFTER and is_listed(event.id, settings.companions):
            return Cause(Kind.TRIPWIRE, "a companion left", locks=True)
        return None
