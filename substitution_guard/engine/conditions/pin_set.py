"""Whether a challenge could be answered with the PIN."""

from .base import Condition, Facts


class PinSet(Condition):
    key = "pin_set"

    def holds(self, wanted: bool, facts: Facts) -> bool:
        return facts.has_pin
