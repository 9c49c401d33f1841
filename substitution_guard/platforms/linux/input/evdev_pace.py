"""How long an input node may go unread. The kernel drops all that is queued once it is full."""

import math
from collections.abc import Callable, Sequence

from ....engine.tripwires.injection import BURST_SECONDS
from ....events import Event, Key
from ...patience import Patience
from .evdev_decoder import begins_with_a_loss

# A mouse's queue holds 3,072 bytes, or 42 ms of the reports of one at 1,000 Hz.
BYTES_PER_READ = 2016
SHORTEST_REST, LONGEST_REST = 0.001, 0.028
# A quicker mouse, or a busy machine, shows itself by a loss. Its rests are then this long at most.
CAREFUL_REST = 0.016
# A keyboard's queue is full at 16 keystrokes, or this many bytes.
KEYBOARD_QUEUE = 1536
# So that a read which is a little late is still within a burst's time.
KEYBOARD_REST = 0.35
TAKING_TURNS_LASTS = 300.0


class PointerPace:
    def __init__(self, is_at_ease: Callable[[], bool]) -> None:
        self._patience = Patience(is_at_ease)
        self._rest, self._longest = SHORTEST_REST, LONGEST_REST
        self._read_at = 0.0

    def holds_for(self, data: bytes, now: float) -> float:
        """Find the rest in which the queue fills by two thirds, whatever the device's rate."""
        if begins_with_a_loss(data):
            self._rest, self._longest = SHORTEST_REST, CAREFUL_REST
        elif (since := now - self._read_at) < self._rest + CAREFUL_REST:  # Else it is a new motion.
            fitting = since * BYTES_PER_READ / len(data)
            self._rest = max(SHORTEST_REST, min(fitting, 2 * self._rest, self._longest))
        self._read_at = now
        return self._rest

    def is_burst(self, left: Sequence[Event], now: float) -> bool:
        return False

    def rest(self, size: int, has_lost: bool, now: float) -> float:
        return self._patience.rest(now, is_pointer=True)


class Keyboards:
    """While two are in use neither may rest, or their keys would come out of order."""

    def __init__(self) -> None:
        self._latest: KeyPace | None = None
        self._took_turns_at = -math.inf

    def typed_on(self, keyboard: "KeyPace", now: float) -> None:
        if self._latest not in (None, keyboard):
            self._took_turns_at = now
        self._latest = keyboard

    def are_taking_turns(self, now: float) -> bool:
        return now - self._took_turns_at <= TAKING_TURNS_LASTS


class KeyPace:
    """A queue that overflows in one rest has had as many keys as the injection tripwire needs."""

    holds_for = None

    def __init__(self, is_at_ease: Callable[[], bool], keyboards: Keyboards) -> None:
        self._patience, self._keyboards = Patience(is_at_ease), keyboards
        self._resting_since = -math.inf

    def is_burst(self, left: Sequence[Event], now: float) -> bool:
        """Whether a loss that is found now shows one, given the events that are left.

        It doesn't if the guard has been held up, or if it may be one key, as from a volume wheel.
        """
        codes = {event.code for event in left if type(event) is Key}
        return now - self._resting_since < BURST_SECONDS and len(codes) > 1

    def rest(self, size: int, has_lost: bool, now: float) -> float:
        if has_lost or size > 0.75 * KEYBOARD_QUEUE:
            self._patience.start_over()
        self._keyboards.typed_on(self, now)
        longest = 0.0 if self._keyboards.are_taking_turns(now) else KEYBOARD_REST
        rest = min(self._patience.rest(now), longest)
        self._resting_since = now if rest else -math.inf
        return rest
