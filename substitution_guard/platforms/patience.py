"""How long input may gather unread. Waking is costly, and events carry their own times."""

import math
from collections.abc import Callable

# The most seconds that input waits while no alarm is near, and that the pointer's does when one is.
FOR_KEYS, FOR_POINTER, NEAR_AN_ALARM = 0.4, 0.2, 0.016
# Input that follows a silence may be injected. So it is read promptly for a while, and then waits
# for only a share of the time that it has lasted.
SILENCE, PROMPT_FOR, SHARE = 3.0, 1.0, 0.2


class Patience:
    """One source's."""

    def __init__(self, is_at_ease: Callable[[], bool]) -> None:
        self._is_at_ease = is_at_ease
        self._read_at = self._flows_since = -math.inf

    def rest(self, now: float, is_pointer: bool = False) -> float:
        """Something has been read and judged. Return how long to leave the source alone."""
        if now - self._read_at > SILENCE:
            self._flows_since = now
        self._read_at = now
        if (lasted := now - self._flows_since) > PROMPT_FOR and self._is_at_ease():
            return min(SHARE * lasted, FOR_POINTER if is_pointer else FOR_KEYS)
        return NEAR_AN_ALARM if is_pointer else 0.0

    def start_over(self) -> None:
        self._read_at = -math.inf
