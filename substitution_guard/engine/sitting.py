"""What is known of whoever is at the controls. It outlives any profile and any model."""

import math

from .alarm import Proof
from .causes import Cause
from .doubt import Doubt
from .exemptions import Exemptions
from .situation import Situation
from .tripwires import TRIPWIRES
from .verification import Verification

IN_USE_FOR = 120.0
# Whoever types this soon after giving the system password is the owner.
GRACE_KEYS = 200
GRACE_SECONDS = 120.0


class Sitting:
    def __init__(self) -> None:
        self.situation, self.exemptions = Situation(), Exemptions()
        self.verification = Verification()
        # A rule may have come to apply, so the next use is held to its thresholds.
        self.has_turned = False
        self.tripwires = [tripwire() for tripwire in TRIPWIRES]
        # Each watch's, by its track's key.
        self.vouches: dict[object, object] = {}
        self.used_at = self.unlocked_at = -math.inf
        self.grace_keys, self.unlocked_by = -1, Proof.NOTHING
        self.restore()

    def restore(self) -> None:
        self.doubt = Doubt()
        # When the hands were last judged.
        self.judged_at: float | None = None
        # An alarm that was earned while nobody was there, and waits for the next use.
        self.postponed: Cause | None = None

    def unlocked(self, t: float, proof: Proof) -> None:
        self.unlocked_at, self.unlocked_by, self.grace_keys = t, proof, GRACE_KEYS

    def is_in_use(self, t: float) -> bool:
        return abs(t - self.used_at) <= IN_USE_FOR

    def is_in_grace(self, t: float) -> bool:
        return self.grace_keys >= 0 and 0 <= t - self.unlocked_at <= GRACE_SECONDS
