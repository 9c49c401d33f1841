"""Turns a window's likeness to the owner into a log ratio, by what is usual for that owner.

Some people never change their routine and others do so daily, so no one threshold on likeness
suits both. Short windows are less alike than long ones, so each length has its own baseline.
"""

import math
from collections.abc import Sequence

import numpy as np

# Added in quadrature to the measured spread: a steady past does not promise a steady future.
LEAST_SPREAD = 0.12
# The log ratio is 0 this many spreads below the owner's mean, and changes by SLOPE a spread.
EDGE = 1.0
SLOPE = 1.4
PRIOR_WINDOWS = 8
REMEMBERED_WINDOWS = 50


class Baseline:
    def __init__(self, lengths: Sequence[int], expected: float) -> None:
        """`expected` is the likeness, from 0 to 1, to assume until some has been measured."""
        self._lengths = list(lengths)
        # For each length: how many windows were measured, and their mean and variance.
        self.table = np.tile([PRIOR_WINDOWS, expected, 0.0], (len(lengths), 1))

    def learn(self, length: int, likeness: float) -> None:
        """Take a window of one of the lengths, measured before the model had learnt it."""
        row = self.table[self._lengths.index(length)]
        count, mean, variance = row.tolist()
        count = min(count + 1, REMEMBERED_WINDOWS)
        error = likeness - mean
        # Later windows count for more, since the first were measured against very little.
        rate = 2 / (count + 1)
        row[:] = count, mean + rate * error, (variance + rate * error**2) * (1 - rate)

    def log_ratio(self, length: int, likeness: float) -> float:
        mean = float(np.interp(length, self._lengths, self.table[:, 1]))
        variance = float(np.interp(length, self._lengths, self.table[:, 2]))
        spreads = (likeness - mean) / math.sqrt(variance + LEAST_SPREAD**2)
        return SLOPE * (spreads + EDGE)
