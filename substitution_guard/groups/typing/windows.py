"""The last few words and sentences, as they sit against one set of histograms."""

from functools import cache

import numpy as np

from ...classifiers.arrays import Indices, Singles
from ...classifiers.comparer import LARGEST_BAG
from .histograms import Histograms
from .sampler import KEYS_PER_SAMPLE
from .timings import BINS, GAP, UNMEASURED

# In samples. The short window notices a change of hands soon; the long one, a close likeness.
SHORT, MIDDLE, LONG = 3, LARGEST_BAG // KEYS_PER_SAMPLE, 24


class Windows:
    """Only the long window reaches back over a rest, since the hands may have changed in it."""

    def __init__(self, histograms: Histograms, roughly: bool = False) -> None:
        self.histograms, self._roughly = histograms, roughly
        # Newest first.
        self._summaries = np.zeros((LONG, histograms.summary_width), np.float32)
        # The sum of each sample's measured gaps, in bins, and their number.
        self._gap_sums: list[int] = []
        self._gap_counts: list[int] = []
        self.sizes: list[int] = []
        # How many samples the middle window holds.
        self.middle = 0
        self._has_rested = False

    def rest(self) -> None:
        self._has_rested = True

    def add(self, slots: Indices) -> None:
        self._summaries[1:] = self._summaries[:-1]
        self._summaries[0] = self.histograms.summarise(slots, self._roughly)
        bins = [slot % (BINS + 1) for slot in slots[:, GAP].tolist()]
        unmeasured = bins.count(UNMEASURED)
        self._gap_sums = [sum(bins) - unmeasured * UNMEASURED, *self._gap_sums[: MIDDLE - 1]]
        self._gap_counts = [len(bins) - unmeasured, *self._gap_counts[: MIDDLE - 1]]
        self.sizes = [len(slots), *self.sizes[: LONG - 1]]
        self.middle = 1 if self._has_rested else min(self.middle + 1, MIDDLE)
        self._has_rested = False

    def bags(self) -> tuple[Singles, tuple[int, ...]]:
        """Return the summaries and sizes of the short, the middle and the long window."""
        short, middle, sizes = min(SHORT, self.middle), self.middle, self.sizes
        summaries = _marks((short, middle, LONG)).dot(self._summaries)
        return summaries, (sum(sizes[:short]), sum(sizes[:middle]), sum(sizes))

    def slowness(self) -> float:
        """Return how many bins longer than usual the middle window's gaps are, on average."""
        total, count = sum(self._gap_sums[: self.middle]), sum(self._gap_counts[: self.middle])
        usual = self.histograms.usual_gap()
        return total / count - usual if count and usual is not None else 0.0


@cache
def _marks(lengths: tuple[int, ...]) -> Singles:
    return (np.arange(LONG) < np.array(lengths)[:, None]).astype(np.float32)
