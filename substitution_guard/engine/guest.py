"""A guest is neither judged nor learnt, but whatever needs proof stays behind the PIN."""

import math

from ..events import Activity, Event, Hands
from .causes import Cause
from .doorkeeper import FOCUS_RETURNS_WITHIN, NEEDS_PROOF
from .engine import Engine
from .presence import Presence


class Guest:
    def __init__(self) -> None:
        self._presence = Presence()
        self._let_in_at = -math.inf
        self._is_inside = False

    def let_in(self, t: float) -> None:
        """The PIN opens what it was asked for, until that is left."""
        self._let_in_at = self._presence.input_at = t
        self._is_inside = True

    def demand(self, event: Event, engine: Engine) -> Cause | None:
        if not (engine.settings.respond and isinstance(event, Hands | Activity)):
            return None
        self._is_inside &= self._presence.idle_for(event.t) <= engine.settings.absence
        if not self._presence.take(event):
            return None
        if any(rule.require_proof for rule in engine.door.rules(event.t, engine.has_pin)):
            return None if self._is_inside else NEEDS_PROOF
        self._is_inside &= event.t - self._let_in_at <= FOCUS_RETURNS_WITHIN
        return None
