"""A phone that is pulled out of a calm hand, and run off with."""

import math
from collections import deque
from typing import TYPE_CHECKING

from ...events import Motion
from ..causes import Cause, Kind
from .base import Tripwire

if TYPE_CHECKING:
    from ..profile import PolicySettings

SNATCH = Cause(Kind.TRIPWIRE, "a hard pull, and then running")


class Snatch(Tripwire):
    kinds = (Motion,)

    def __init__(self) -> None:
        self._recent: deque[tuple[float, float]] = deque(maxlen=90)

    @staticmethod
    def is_set(settings: "PolicySettings") -> bool:
        return settings.challenge_snatch

    def observe(self, event: Motion, settings: "PolicySettings", idle_for: float) -> Cause | None:
        self._recent.append((event.t, abs(math.hypot(event.x, event.y, event.z) - 9.81)))
        calm = [jolt for t, jolt in self._recent if 3 < event.t - t < 5]
        pull = [jolt for t, jolt in self._recent if 2.5 < event.t - t <= 3]
        run = [jolt for t, jolt in self._recent if 0 <= event.t - t <= 2]
        if not (calm and pull and run) or max(calm) > 4 or max(pull) < 12:
            return None
        if sum(run) < 4 * len(run):
            return None
        self._recent.clear()
        return SNATCH
