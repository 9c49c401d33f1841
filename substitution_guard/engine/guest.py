"""A guest is neither judged nor learnt, but tethers hold, and what needs proof needs the PIN."""

import math

from ..events import Activity, Companion, Event
from .causes import Cause
from .engine import Engine
from .rules import FOCUS_RETURNS_WITHIN, NEEDS_PROOF
from .tripwires.tether import Tether
from .use import Use


class GuestRules:
    def __init__(self) -> None:
        self._use = Use()
        self._let_in_at = self._used_at = -math.inf
        self._is_inside = False

    def let_in(self, t: float) -> None:
        """The PIN opens what it was asked for, until that is left."""
        self._let_in_at = self._used_at = t
        self._is_inside = True

    def demand(self, event: Event, engine: Engine) -> Cause | None:
        if type(event) is Companion and engine.settings.respond:
            return Tether().observe(event, engine.settings, idle=0.0)
        self._is_inside &= event.t - self._used_at <= engine.settings.absence
        if self._use.cost(event, 0.0) is not None:
            self._used_at = event.t
        elif not isinstance(event, Activity):
            return None
        if engine.rules.needs_proof and engine.settings.respond:
            return None if self._is_inside else NEEDS_PROOF
        self._is_inside &= event.t - self._let_in_at <= FOCUS_RETURNS_WITHIN
        return None
