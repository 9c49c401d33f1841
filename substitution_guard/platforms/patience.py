"""How long input may gather unread. Waking is costly, and events carry their own times."""

import math
from collections.abc import Callable

# Seconds that input may wait: while no alarm is near, and the pointer's even when one is.
AT_EASE = 0.2
FOR_POINTER = 0.016
# Input that follows a silence is read promptly for a while, since it may be injected.
SILENCE, PROMPT_FOR = 3.0, 1.0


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
        if now - self._flows_since > PROMPT_FOR and self._is_at_ease():
            return AT_EASE
        return FOR_POINTER if is_pointer else 0.0

    def start_over(self) -> None:
        self._read_at = -math.inf
