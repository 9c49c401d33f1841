"""A friend at the keyboard: judged as ever, while nothing locks and nothing is learnt."""

from typing import Any

from ..events import Event, is_keystroke
from ..profile.models import Profile
from .belief import Lapse
from .engine import Engine
from .models import Owner
from .reports import describe_causes

MOST_ALARMS = 200


class Drill:
    def __init__(
        self, owner: Owner, profile: Profile, ends_at: float, has_pin: bool = False
    ) -> None:
        # An observing profile is drilled as if it responded.
        self.engine = Engine(owner, profile.with_policy(respond=True), learns=False)
        self.engine.set_has_pin(has_pin)
        self.engine.leave(Lapse.ABSENCE)  # The friend sits down as an intruder would.
        self.ends_at = ends_at
        self._keys, self.lowest = 0, 1.0
        self._alarms: list[dict[str, Any]] = []

    def observe(self, event: Event) -> None:
        self._keys += is_keystroke(event)
        update = self.engine.observe(event)
        self.lowest = min(self.lowest, self.engine.confidence)
        if update is None or update.cause is None:
            return
        if len(self._alarms) < MOST_ALARMS:
            alarm = {
                "t": update.t,
                "keys": self._keys,
                "action": update.action,
                "reason": update.cause.reason,
            }
            self._alarms.append(
                alarm
                | {
                    "cause": update.cause.kind,
                    "device": update.cause.device or None,
                    "confidence": update.confidence,
                    "causes": describe_causes(self.engine),
                }
            )
        # No PIN was given for the friend, so they start again as an intruder would.
        self.engine.unlocked(update.t)
        self.engine.leave(Lapse.ABSENCE)

    def describe(self, now: float) -> dict[str, Any]:
        left = max(0.0, self.ends_at - now)
        return {"ends_in": left, "keys": self._keys, "alarms": self._alarms}
