"""Keystrokes of which only the time is known, as unordered bags of neighbouring gaps."""

import math
from dataclasses import dataclass, field

import numpy as np

from ...classifiers.arrays import Floats
from ...events import Event, Tap
from ..base import Sampler
from .sampler import INHUMAN_GAP

PAIRS_PER_SAMPLE = 10
PAUSE = 4.0
# Gaps are rounded to this step in their logarithm, so that pairs cannot be chained in order.
STEP = 0.1
# Added to a gap before its logarithm is taken, so that the shortest do not dominate.
FLOOR = 0.03


@dataclass(frozen=True, slots=True, eq=False)
class Rhythm:
    """A row for each gap and the one before it, as logarithms."""

    device: str
    pairs: Floats = field(repr=False)


def seconds(log_gap: float) -> float:
    return max(math.exp(log_gap) - FLOOR, 0.001)


def scrambled(pairs: Floats) -> Floats:
    """Order the rows by a hash of their values, which follows neither time nor size."""
    return pairs[np.argsort(pairs @ (9973.137, 7919.719) % 1)]


class RhythmSampler(Sampler[Rhythm]):
    def __init__(self) -> None:
        self._device = ""
        self._last_at = -math.inf
        self._last_gap: float | None = None
        self._pairs: list[tuple[float, float]] = []

    def push(self, event: Event) -> Rhythm | None:
        if type(event) is not Tap:
            return None
        sample = None
        if event.device != self._device:
            sample = self.flush()
            self._device, self._last_at = event.device, -math.inf
        gap, self._last_at = event.t - self._last_at, event.t
        before, self._last_gap = self._last_gap, gap if gap < PAUSE else None
        # Two such gaps in a row are auto-repeat or a paste.
        if before is not None and self._last_gap is not None and max(gap, before) > 2 * INHUMAN_GAP:
            self._pairs.append((gap, before))
        return self.flush() if len(self._pairs) >= PAIRS_PER_SAMPLE else sample

    def flush(self) -> Rhythm | None:
        if not self._pairs:
            return None
        gaps, self._pairs = np.array(self._pairs), []
        return Rhythm(self._device, scrambled(np.round(np.log(gaps + FLOOR) / STEP) * STEP))
