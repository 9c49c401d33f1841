"""What `termux-sensor` prints. Pure."""

import json
import math
import re
from collections import deque
from typing import Any

from ....errors import Unavailable

Vector = tuple[float, float, float]

# The app asks Android for a value every 67 ms, and prints the latest at this interval.
PRINT_EVERY = 0.06
# Readings that arrive closer together were held up, so their times are lost.
BUNCHED_WITHIN = 0.02
GRAVITY, NEAR_GRAVITY, HARDEST = 9.81, 2.0, 1000.0
MOST_LINES = 32


def accelerometer(reply: Any) -> str:
    """Choose from the vendor's names. A comma would make two names of one."""
    listed = reply.get("sensors") if isinstance(reply, dict) else None
    names = [
        name
        for name in map(str, listed if isinstance(listed, list) else ())
        if re.search(r"accel|acc\b", name, re.I) and not re.search("linear|uncal|,", name, re.I)
    ]
    if not names:
        raise Unavailable("Termux:API lists no accelerometer")
    return min(names, key=len)


class Readings:
    """Picks the new values from a stream of JSON objects, each of several lines."""

    def __init__(self) -> None:
        self.printed = 0
        self._lines: deque[str] = deque(maxlen=MOST_LINES)
        self._last: Vector | None = None
        self._changed_at = -math.inf
        self._has_changed = self._has_gravity = False

    @property
    def fault(self) -> str:
        """Why nothing is coming."""
        if not self.printed:
            return "termux-sensor gives no readings"
        if self._has_changed and not self._has_gravity:
            return "the accelerometer does not measure gravity"
        return "the accelerometer has stalled: Android may withhold it in the background"

    def push(self, line: str, now: float) -> Vector | None:
        if line.startswith("{"):
            self._lines.clear()
        self._lines.append(line)
        if line.startswith(" ") or not line.endswith("}"):
            return None
        self.printed += 1
        vector = _vector("".join(self._lines))
        self._lines.clear()
        # A sensor that has stalled, or is withheld, repeats its last value for ever.
        if vector is None or vector == self._last:
            return None
        is_bunched, self._changed_at = now - self._changed_at < BUNCHED_WITHIN, now
        self._has_changed, self._last = self._last is not None, vector
        self._has_gravity |= abs(math.hypot(*vector) - GRAVITY) < NEAR_GRAVITY
        return vector if self._has_changed and self._has_gravity and not is_bunched else None


def _vector(text: str) -> Vector | None:
    try:
        (sensor,) = json.loads(text).values()
        x, y, z = map(float, sensor["values"][:3])
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        return None
    return (x, y, z) if math.hypot(x, y, z) < HARDEST else None
