"""The last few sentences, as they sit against one set of histograms."""

import numpy as np

from ...classifiers.arrays import Indices, Singles
from ...classifiers.comparer import LARGEST_BAG
from .histograms import Histograms
from .sampler import KEYS_PER_SAMPLE

# In samples. The short window notices soon when hands change with no pause.
SHORT, LONG = 3, LARGEST_BAG // KEYS_PER_SAMPLE
_MARKS = (np.arange(LONG) < np.array([[SHORT], [LONG]])).astype(np.float32)


class Windows:
    def __init__(self, histograms: Histograms) -> None:
        self.histograms = histograms
        # Newest first.
        self._summaries = np.zeros((LONG, histograms.summary_width), np.float32)
        self.sizes: list[int] = []

    def add(self, slots: Indices) -> None:
        self._summaries[1:] = self._summaries[:-1]
        self._summaries[0] = self.histograms.summarise(slots)
        self.sizes = [len(slots), *self.sizes[: LONG - 1]]

    def bags(self) -> tuple[Singles, tuple[int, ...]]:
        """Return the summaries and sizes of the short and the long window."""
        return _MARKS.dot(self._summaries), (sum(self.sizes[:SHORT]), sum(self.sizes))
