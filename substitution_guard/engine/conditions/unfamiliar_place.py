"""Whether the device is away from its owner's places."""

from collections.abc import Sequence

from ...groups.base import Opinion
from .base import Condition

# 0.5 is no argument.
UNFAMILIAR_BELOW = 0.3


class UnfamiliarPlace(Condition):
    key = "unfamiliar_place"
    description = "Apply only in a place that is not yours."

    def holds(self, wanted: bool, opinions: Sequence[Opinion]) -> bool:
        return any(opinion.place < UNFAMILIAR_BELOW for opinion in opinions)
