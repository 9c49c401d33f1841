"""Fading counts of integer keys, in bounded space."""

import math
from collections.abc import Mapping

import numpy as np

from .arrays import Arrays, checked_counts

# That a key has been counted at all says far more than how often.
SHARE_POWER = 0.15


class FadingCounts:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._counts: dict[int, float] = {}
        self._total = 0.0

    def __len__(self) -> int:
        return len(self._counts)

    def __getitem__(self, key: int) -> float:
        return self._counts.get(key, 0.0)

    def add(self, counts: Mapping[int, float]) -> None:
        for key, count in counts.items():
            self._counts[key] = self[key] + count
            self._total += count
        if len(self._counts) > self._capacity:
            self._counts = {key: self[key] for key in most_used(self._counts, self._capacity)}
            self._total = sum(self._counts.values())

    def fade(self, factor: float) -> None:
        self._counts = {key: count * factor for key, count in self._counts.items()}
        self._total = sum(self._counts.values())

    def affinity(self, counts: Mapping[int, float], waiting: Mapping[int, float]) -> float:
        """Return the Chernoff coefficient: 1 for the same mix of keys, 0 for none shared.

        It is as it would be if the `waiting` counts had been added.
        """
        theirs, own = sum(counts.values()), self._total + sum(waiting.values())
        if theirs <= 0 or own <= 0:
            return 0.0
        return sum(
            math.pow(count / theirs, 1 - SHARE_POWER)
            * math.pow((self[key] + waiting.get(key, 0.0)) / own, SHARE_POWER)
            for key, count in counts.items()
        )

    def dump(self) -> Arrays:
        keys = sorted(self._counts)  # Not in the order in which they were first met.
        return {"keys": np.array(keys, np.int64), "counts": np.array([self[key] for key in keys])}

    def restore(self, stored: Arrays) -> None:
        keys, counts = stored["keys"], stored["counts"]
        self.add(dict(zip(keys.tolist(), checked_counts(counts, keys.shape).tolist(), strict=True)))


def most_used(counts: Mapping[int, float], capacity: int) -> list[int]:
    """Return the keys that survive an eviction.

    A quarter of the room is freed, or else each newcomer would evict the one before it. Ties go
    by age and never by key, since keys may be keyed hashes.
    """
    return sorted(counts, key=counts.__getitem__, reverse=True)[: capacity * 3 // 4]
