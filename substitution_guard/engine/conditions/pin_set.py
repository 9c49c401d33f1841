"""Whether a challenge could be answered with the PIN."""

from .base import Condition, Facts


class PinSet(Condition):
    key = "pin_set"
    description = "Apply only once a PIN is set."

    def holds(self, wanted: bool, facts: Facts) -> bool:
        return facts.has_pin
