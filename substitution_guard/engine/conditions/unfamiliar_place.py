"""Whether the device is away from its owner's places."""

from .base import Condition, Facts

# 0.5 is no argument.
UNFAMILIAR_BELOW = 0.3


class UnfamiliarPlace(Condition):
    key = "unfamiliar_place"

    def holds(self, wanted: bool, facts: Facts) -> bool:
        return any(one.members.get("place", 0.5) < UNFAMILIAR_BELOW for one in facts.opinions)
