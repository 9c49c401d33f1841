"""Keys that no fingers pressed."""

from collections import deque
from typing import TYPE_CHECKING

from ...events import LOST_AFTER, Key
from ..causes import Cause, Kind
from ..presence import Presence
from .base import Tripwire

if TYPE_CHECKING:
    from ...profile.models import PolicySettings

INJECTION = Cause(Kind.TRIPWIRE, "keys at inhuman speed")

# The quickest burst of this many keys from 190 recorded typists took 0.67 seconds.
BURST_KEYS = 16
BURST_SECONDS = 0.5


class Injection(Tripwire):
    kinds = (Key,)
    is_fallible = True

    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=BURST_KEYS)
        # The latest keys to go down that are still held.
        self._down: deque[int] = deque(maxlen=2)
        self._last_code = self._run = 0

    @staticmethod
    def is_set(settings: "PolicySettings") -> bool:
        return settings.challenge_injection

    def observe(self, key: Key, settings: "PolicySettings", presence: Presence) -> Cause | None:
        if not key.down:
            if key.code in self._down:
                self._down.remove(key.code)
            return None
        times = self._times
        if times and not 0 <= key.t - times[-1] < LOST_AFTER:
            times.clear()
            self._down.clear()
        # Auto-repeat is as quick as a script. Some sources send a release before each repeat.
        self._run = self._run + 1 if key.code == self._last_code else 1
        self._last_code = key.code
        if key.code in self._down or self._run > 2:
            return None
        self._down.append(key.code)
        times.append(key.t)
        if len(times) < BURST_KEYS or key.t - times[0] >= BURST_SECONDS:
            return None
        times.clear()
        return INJECTION._replace(device=key.device)
