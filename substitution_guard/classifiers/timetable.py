"""How much each key is seen at each hour of the week, fading and in bounded space."""

from collections.abc import Sequence

import numpy as np

from .arrays import Arrays, Floats, Singles, checked_counts
from .counts import most_used

HOURS = 7 * 24


def _closeness(period: int, width: float) -> Floats:
    """Return a Gaussian of each hour's distance from the first, around a cycle, for two weeks."""
    apart = (np.arange(2 * HOURS) + period // 2) % period - period // 2
    return np.asarray(np.exp(-0.5 * np.minimum((apart / width) ** 2, 50)))


_SPANS = np.stack([np.ones(2 * HOURS), _closeness(24, 2), _closeness(HOURS, 1)])


def _spans(hour: int) -> Floats:
    """Return the weights that pick out: any time, this time of day, this time of week."""
    start = -hour % HOURS
    return _SPANS[:, start : start + HOURS]


class Timetable:
    """Hours are counted from the epoch, in local time."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._rows: dict[int, Singles] = {}
        self._all = np.zeros(HOURS)
        self._days: set[int] = set()

    @property
    def has_seen_a_week(self) -> bool:
        # Distinct dates, and not a span, which two sightings a week apart would satisfy.
        return len(self._days) >= 7

    def add(self, keys: Sequence[int], hour: int, weight: float) -> None:
        """Count one observation, in which all of these keys were seen."""
        if not self.has_seen_a_week:
            self._days.add(hour // 24)
        self._all[hour % HOURS] += weight
        for key in keys:
            self._rows.setdefault(key, np.zeros(HOURS, np.float32))[hour % HOURS] += weight
        if len(self._rows) > self._capacity:
            totals = {key: float(row.sum()) for key, row in self._rows.items()}
            self._rows = {key: self._rows[key] for key in most_used(totals, self._capacity)}

    def fade(self, factor: float) -> None:
        self._all *= factor
        for row in self._rows.values():
            row *= factor

    def shares(self, keys: Sequence[int], hour: int, prior: float) -> tuple[float, float, float]:
        """Return the keys' mean share of observations: ever, at this time of day, and of week.

        The last two are shrunk toward the first, as if by `prior` weight of observations.
        """
        rows = [self._rows[key] for key in keys if key in self._rows]
        if not rows:
            return 0.0, 0.0, 0.0
        spans = _spans(hour)
        seen = (spans @ sum(rows[1:], rows[0]) / len(keys)).tolist()
        out_of = (spans @ self._all).tolist()
        ever = seen[0] / out_of[0] if out_of[0] else 0.0
        daily, weekly = ((seen[i] + prior * ever) / (out_of[i] + prior) for i in (1, 2))
        return ever, daily, weekly

    def busyness(self, hour: int) -> float:
        """Return how much is seen at this time of day and week, where 1 is the average hour."""
        spans = _spans(hour)
        ever, daily, weekly = (spans @ self._all / spans.sum(axis=1)).tolist()
        return float((daily + weekly) / 2 / ever) if ever else 1.0

    def dump(self) -> Arrays:
        keys = sorted(self._rows)  # Not in the order in which they were first met.
        rows = np.array([self._rows[key] for key in keys], np.float32)
        return {
            "keys": np.array(keys, np.int64),
            "rows": rows.reshape(-1, HOURS),
            "all": self._all.copy(),
            "days": np.array(sorted(self._days), np.int64),
        }

    def restore(self, stored: Arrays) -> None:
        keys = stored["keys"].tolist()
        rows = checked_counts(stored["rows"], (len(keys), HOURS))
        self._rows = dict(zip(keys, rows.astype(np.float32), strict=True))
        self._all = checked_counts(stored["all"], (HOURS,))
        self._days = set(stored["days"].tolist())
