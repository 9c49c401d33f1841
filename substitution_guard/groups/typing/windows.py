"""The last few words and sentences, as they sit against one set of habits."""

from functools import cache

import numpy as np

from ...classifiers.arrays import Indices
from ...classifiers.comparer import LARGEST_BAG, Singles
from .habits import Habits
from .sampler import KEYS_PER_SAMPLE
from .timings import BINS, GAP

# In samples. The short window notices a change of hands soon; the long one, a close likeness.
SHORT, MIDDLE, LONG = 3, LARGEST_BAG // KEYS_PER_SAMPLE, 24


class Windows:
    """Only the long window reaches back over a rest, since the hands may have changed in it."""

    def __init__(self, habits: Habits, roughly: bool = False) -> None:
        self.habits, self._roughly = habits, roughly
        # Newest first.
        self._summaries = np.zeros((LONG, habits.summary_width), np.float32)
        self._gaps = np.zeros((MIDDLE, BINS + 1))
        self.sizes: list[int] = []
        # How many samples the middle window holds.
        self.middle = 0
        self._has_rested = False

    def rest(self) -> None:
        self._has_rested = True

    def add(self, slots: Indices) -> None:
        self._summaries[1:] = self._summaries[:-1]
        self._summaries[0] = self.habits.summarise(slots, self._roughly)
        self._gaps[1:] = self._gaps[:-1]
        self._gaps[0] = np.bincount(slots[:, GAP] % (BINS + 1), minlength=BINS + 1)
        self.sizes = [len(slots), *self.sizes[: LONG - 1]]
        self.middle = 1 if self._has_rested else min(self.middle + 1, MIDDLE)
        self._has_rested = False

    def bags(self) -> tuple[Singles, tuple[int, ...]]:
        """Return the summaries and sizes of the short, the middle and the long window."""
        lengths = (min(SHORT, self.middle), self.middle, LONG)
        return _marks(lengths) @ self._summaries, tuple([sum(self.sizes[:n]) for n in lengths])

    def slowness(self) -> float:
        """Return how many bins longer than usual the middle window's gaps are, on average."""
        now, usual = self._gaps[: self.middle, :BINS].sum(0), self.habits.gaps()
        if not (now.any() and usual.any()):
            return 0.0
        return float(np.arange(BINS) @ (now / now.sum() - usual / usual.sum()))


@cache
def _marks(lengths: tuple[int, ...]) -> Singles:
    return (np.arange(LONG) < np.array(lengths)[:, None]).astype(np.float32)
