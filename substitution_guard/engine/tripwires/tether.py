"""A USB device or the power cord that is pulled out, as when a laptop is snatched."""

from ...events import Companion
from ...profile.models import PolicySettings
from ..causes import Cause, Kind
from ..patterns import is_listed
from .base import Tripwire


class Tether(Tripwire):
    kinds = (Companion,)

    @staticmethod
    def is_set(settings: PolicySettings) -> bool:
        return bool(settings.tethers)

    def observe(self, event: Companion, settings: PolicySettings, idle: float) -> Cause | None:
        if not event.near and is_listed(event.id, settings.tethers):
            return Cause(Kind.TRIPWIRE, "a tether was pulled", locks=True)
        return None
