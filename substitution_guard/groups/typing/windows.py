"""The last few words and sentences, described against one set of histograms."""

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
        # The bins of each sample's gaps.
        self._gaps: list[Indices] = []
        self.sizes: list[int] = []
        # How many samples the middle window holds.
        self.middle = 0
        self._has_rested = False

    def rest(self) -> None:
        self._has_rested = True

    def add(self, slots: Indices) -> None:
        self._summaries[1:] = self._summaries[:-1]
        self._summaries[0] = self.histograms.summarise(slots, self._roughly)
        self._gaps = [slots[:, GAP] % (BINS + 1), *self._gaps[: MIDDLE - 1]]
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
        gaps = np.concatenate(self._gaps[: self.middle])
        measured, usual = gaps[gaps != UNMEASURED], self.histograms.usual_gap()
        return float(measured.mean()) - usual if len(measured) and usual is not None else 0.0


@cache
def _marks(lengths: tuple[int, ...]) -> Singles:
    return (np.arange(LONG) < np.array(lengths)[:, None]).astype(np.float32)
