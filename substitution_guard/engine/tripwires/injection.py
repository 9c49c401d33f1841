"""Keys that no fingers pressed."""

import math
from collections import deque

from ...events import LOST_AFTER, Key, Loss
from ...profile.models import PolicySettings
from ..causes import INJECTION, Cause
from .base import Tripwire

# The quickest burst of this many keys from 190 recorded typists took 0.67 seconds.
BURST_KEYS = 16
BURST_SECONDS = 0.5
# A keyboard's queue overflows at 16 keystrokes too. So what is left need only show that they came
# quickly, and not from fingers while the guard was held up.
LEFT_KEYS = 3
LEFT_SECONDS = 0.03
# A link that stalls while somebody types then delivers its queue at once: keys this close together,
# as many as quick fingers press meanwhile. A script gains nothing, since it could type that fast.
BUNCHED, LONGEST_STALL, KEYS_A_SECOND = 0.005, 5.0, 14
# It is believed only of a keyboard whose last few keys came at a human pace.
HUMAN_KEYS = 5


class Injection(Tripwire):
    kinds = (Key, Loss)
    is_fallible = True

    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=BURST_KEYS)
        # The latest keys to go down that are still held.
        self._down: deque[int] = deque(maxlen=2)
        self._last_code = self._run = 0
        self._lost_at = self._pressed_at = -math.inf
        self._device, self._queued, self._human_keys = "", 0.0, 0

    @staticmethod
    def is_set(settings: PolicySettings) -> bool:
        return settings.challenge_injection

    def observe(self, key: Key | Loss, settings: PolicySettings, idle: float) -> Cause | None:
        if isinstance(key, Loss):
            if key.kind is Key:
                self._lost_at = key.t
            return None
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
        if self._was_queued(key):
            return None
        times.append(key.t)
        follows_loss = key.t - self._lost_at < BURST_SECONDS
        count, seconds = (LEFT_KEYS, LEFT_SECONDS) if follows_loss else (BURST_KEYS, BURST_SECONDS)
        if len(times) < count or key.t - times[-count] >= seconds:
            return None
        times.clear()
        return INJECTION._replace(device=key.device)

    def _was_queued(self, key: Key) -> bool:
        gap, self._pressed_at = key.t - self._pressed_at, key.t
        if gap < BUNCHED and key.device == self._device:
            self._queued -= 1
            return self._queued >= 0
        self._human_keys = self._human_keys + 1 if key.device == self._device else 0
        may_have_stalled = gap <= LONGEST_STALL and self._human_keys >= HUMAN_KEYS
        self._device, self._queued = key.device, KEYS_A_SECOND * gap if may_have_stalled else 0.0
        return False
