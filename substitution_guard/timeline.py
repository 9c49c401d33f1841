"""Making time steady, once, where events enter.

Clocks are set, and sensors stamp late. After `Timeline.place` no device's events go back in time,
and none lags another by more than `LATE`. So nothing further in needs to think of a wrong clock.
"""

import math
from collections import defaultdict
from dataclasses import dataclass

from .events import Button, Event, Hands, Key, Move, Scroll, Tap

# Sources are read out of turn, and a phone holds touches back until it knows what they were on.
# One that lags by more than this has another clock.
LATE = 10.0
# Kinds that come from one device, and so in order.
_GOES_WITH: dict[type, type] = {Tap: Key, Button: Move, Scroll: Move}
# Only a sensor that makes names up has more.
MOST_STREAMS = 256


@dataclass(slots=True)
class _Source:
    # What turns its stamps into steady time, and the last of them.
    offset: float = 0.0
    stamp: float = -math.inf


class Timeline:
    """It starts at `now`, or else at the first event, and moves no event that it can believe."""

    def __init__(self, now: float = -math.inf) -> None:
        self.now = now
        self._sources: dict[tuple[type, bool], _Source] = defaultdict(_Source)
        # By kind and device: two pointers are read in turn, and so overlap.
        self._latest: dict[tuple[type, str], float] = {}
        self._hands_offset, self._are_hands_live = 0.0, False

    def place(self, event: Event, is_live: bool = False) -> Event:
        """Return the event in steady time. If it `is_live`, the caller keeps `now` up to date."""
        # Every event comes through here, and a comparison takes a fraction of a call to `max`.
        t, now, kind = event.t, self.now, _GOES_WITH.get(type(event), type(event))
        source, stream = self._sources[kind, is_live], (kind, getattr(event, "device", ""))
        is_hands, last = isinstance(event, Hands), self._latest.get(stream, -math.inf)
        # Only a recording runs ahead of the present, and not while somebody is really there.
        may_leap = not is_live and (is_hands or not self._are_hands_live)
        earliest = last if last > now - LATE else now - LATE
        latest = math.inf if may_leap else now + LATE
        own, hands = source.offset, self._hands_offset
        for offset in (own, hands) if own <= hands else (hands, own):
            if earliest <= t + offset <= latest:
                break
        else:
            # Nobody knows how long a recording's step back took, so it counts as a pause as long.
            step_back = source.stamp - t if is_hands and not is_live else 0.0
            offset = now + max(0.0, step_back) - t
        source.offset, source.stamp = offset, t
        if len(self._latest) > MOST_STREAMS:
            self._latest.clear()
        self._latest[stream] = placed = t + offset
        if placed > now:
            self.now = placed
        if is_hands:
            self._hands_offset, self._are_hands_live = offset, is_live
        return _moved(event, offset) if offset else event


def _moved(event: Event, by: float) -> Event:
    """Once a clock has been set every event is moved, and `replace` would treble the cost."""
    moved = type(event)(*[getattr(event, name) for name in event.__match_args__])
    moved.t += by
    if hasattr(moved, "tz"):  # Its local time stays what it was, since habits go by the hour.
        moved.tz -= round(by)
    return moved
