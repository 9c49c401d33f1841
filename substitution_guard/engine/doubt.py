"""The running confidence: a bounded cumulative sum of the evidence against the owner."""

import math

from ..fusion.mp import confidence
from ..groups.catalogue import GROUPS

# The log odds of the owner when there is no doubt. No run of good behaviour banks more.
FULL_TRUST = 4.0
MOST_DOUBT = 10.0

# Doubt that is no group's. Any group of the hands can clear it.
UNPROVEN = "unproven"


def rank(group: str) -> int:
    return GROUPS[group].rank if group in GROUPS else 0


def doubt_at(level: float) -> float:
    """Return the doubt that gives this confidence."""
    return FULL_TRUST - math.log(max(level, 1e-9) / (1 - level))


class Doubt:
    def __init__(self) -> None:
        self._by_group: dict[str, float] = {}
        self.total = 0.0

    @property
    def confidence(self) -> float:
        return confidence(FULL_TRUST - self.total)

    def of(self, group: str) -> float:
        return self._by_group.get(group, 0.0)

    def add(self, step: float, group: str) -> None:
        shares = self._by_group
        if step > 0:
            shares[group] = shares.get(group, 0.0) + min(step, MOST_DOUBT - self.total)
        else:
            for other, share in shares.items():
                if other == group or rank(other) < rank(group):
                    shares[other] = max(0.0, share + step)
        self.total = sum(shares.values())

    def at_least(self, doubt: float) -> None:
        """Raise doubt for a reason that is no group's, and that the owner's hands can clear."""
        if doubt > self.total:
            self.add(doubt - self.total, UNPROVEN)

    def at_most(self, doubt: float) -> None:
        if self.total > doubt:
            self._by_group = {
                name: part * doubt / self.total for name, part in self._by_group.items()
            }
            self.total = doubt
