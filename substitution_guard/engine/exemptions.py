"""Excusing the devices that may send keys which no fingers pressed."""

import math
from collections.abc import Sequence

from ..events import Key
from .patterns import is_listed

# Enough for a one-time code or a password, and too little for a remote desktop or a script.
EXEMPT_KEYS = 200
EXEMPT_KEYS_PER_SECOND = 0.5


class Exemptions:
    """One allowance of unjudged keys, shared by the exempt devices, which refills slowly."""

    def __init__(self) -> None:
        self._allowance = float(EXEMPT_KEYS)
        self._last_at = -math.inf
        self._covering = False
        # Those that the owner has allowed with the PIN. They have no limit, until the sitting ends.
        self.allowed: set[str] = set()

    def refill(self) -> None:
        self._allowance = float(EXEMPT_KEYS)

    def covers(self, key: Key, devices: Sequence[str]) -> bool:
        if key.device in self.allowed:
            return True
        if not (devices and is_listed(key.device, devices)):
            return False
        if key.down:
            earned = (key.t - self._last_at) * EXEMPT_KEYS_PER_SECOND
            self._allowance = max(-1.0, min(EXEMPT_KEYS, self._allowance + earned) - 1)
            self._last_at = key.t
            self._covering = self._allowance >= 0
        return self._covering
