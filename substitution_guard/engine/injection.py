"""Keys that no fingers pressed: noticing them, and excusing the devices that may send them."""

import math
from collections import deque
from collections.abc import Sequence

from ..events import LOST_AFTER, Key
from .patterns import Patterns

# The quickest burst of this many keys from 190 recorded typists took 0.67 seconds.
BURST_KEYS = 16
BURST_SECONDS = 0.5

# Enough for a one-time code or a password, and too little for a remote desktop or a script.
EXEMPT_KEYS = 200
EXEMPT_KEYS_PER_SECOND = 0.5


class Tripwire:
    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=BURST_KEYS)
        # The latest keys to go down that are still held.
        self._down: deque[int] = deque(maxlen=2)
        self._last_code = self._run = 0

    def trips_on(self, key: Key) -> bool:
        if not key.down:
            if key.code in self._down:
                self._down.remove(key.code)
            return False
        times = self._times
        if times and not 0 <= key.t - times[-1] < LOST_AFTER:
            times.clear()
            self._down.clear()
        # Auto-repeat is as quick as a script. Some sources send a release before each repeat.
        self._run = self._run + 1 if key.code == self._last_code else 1
        self._last_code = key.code
        if key.code in self._down or self._run > 2:
            return False
        self._down.append(key.code)
        times.append(key.t)
        if len(times) < BURST_KEYS or key.t - times[0] >= BURST_SECONDS:
            return False
        times.clear()
        return True


class Exemptions:
    """One allowance of unjudged keys, shared by the exempt devices, which refills slowly."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._devices = Patterns(patterns)
        self._allowance = float(EXEMPT_KEYS)
        self._last_at = -math.inf
        self._covering = False

    def covers(self, key: Key) -> bool:
        if key.device not in self._devices:
            return False
        if key.down:
            earned = max(0.0, key.t - self._last_at) * EXEMPT_KEYS_PER_SECOND
            self._allowance = max(-1.0, min(EXEMPT_KEYS, self._allowance + earned) - 1)
            self._last_at = key.t
            self._covering = self._allowance >= 0
        return self._covering
