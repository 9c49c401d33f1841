"""What is known of whoever is at the controls. It outlives any profile and any model."""

import math
from typing import Any

from ..groups.base import Watch
from .causes import Cause
from .doubt import Doubt
from .exemptions import Exemptions
from .situation import Situation
from .tripwires import TRIPWIRES
from .verification import Verification

IN_USE_FOR = 120.0
# The keyboard that types this soon after the system password is the one that gave it.
UNLOCKING_KEYBOARD_WITHIN = 120.0


class Sitting:
    def __init__(self) -> None:
        self.situation, self.exemptions = Situation(), Exemptions()
        self.verification = Verification()
        self.tripwires = [tripwire() for tripwire in TRIPWIRES]
        # Each watch's, by its track's key.
        self.vouches: dict[object, object] = {}
        # The watches as they were at the last alarm that was not passed.
        self.set_aside: list[Watch[Any]] = []
        self.used_at = self.unlocked_at = -math.inf
        self.restore()

    def restore(self) -> None:
        self.doubt = Doubt()
        # When the hands were last judged.
        self.judged_at: float | None = None
        # An alarm that was earned while nobody was there, and waits for the next use.
        self.postponed: Cause | None = None

    def is_in_use(self, t: float) -> bool:
        return t - self.used_at <= IN_USE_FOR

    def was_just_unlocked(self, t: float) -> bool:
        return 0 <= t - self.unlocked_at <= UNLOCKING_KEYBOARD_WITHIN
