"""One person's timings on one keyboard: a histogram for each feature and cell."""

import numpy as np

from ...classifiers.arrays import Floats, Indices, Singles
from .population import LookupTables
from .prior import TypingPrior
from .timings import BINS, EDGES, HOLD

# Older typing fades once this many keys are held, which is how the model follows drift.
MEMORY = 30_000
# Fewer new keys than this barely move a model that has reached that size, and a refit is costly.
REFIT_FULL_AFTER = MEMORY // 20
# A smaller one may lack this share of its keys. Samples are learnt one by one when keyboards take
# turns, and each must not cost a refit.
MAY_LACK = 0.04


class Histograms:
    def __init__(self, prior: TypingPrior) -> None:
        self._prior = prior
        self.summary_width = len(prior.comparer.bag)
        self.counts = np.zeros(prior.vocabulary.shape, dtype=np.float32)
        self._tables: LookupTables | None = None
        self.keys = self._tabulated_keys = 0

    def learn(self, slots: Indices) -> None:
        np.add.at(self.counts.reshape(-1), slots.ravel(), np.float32(1))
        self.keys += len(slots)
        if self.keys > MEMORY and self.counts[HOLD].sum() > MEMORY:
            self.counts *= 0.95

    def usage(self) -> Floats:
        """Return how often each cell has been typed."""
        usage: Floats = self.counts[HOLD].sum(axis=1, dtype=float)
        return usage

    def summarise(self, slots: Indices, roughly: bool = False) -> Singles:
        """Describe these keystrokes against the histograms, for the comparer to read.

        If `roughly`, refits are put off until a fifth of what has been learnt is new.
        """
        may_lack = REFIT_FULL_AFTER - 1 if self._tabulated_keys >= MEMORY else MAY_LACK * self.keys
        if roughly:
            may_lack = min(self.keys, MEMORY) // 5
        if self._tables is None or self.keys - self._tabulated_keys > may_lack:
            self._tables = self._prior.population.tabulate(self.counts)
            self._tabulated_keys = self.keys
        return self._prior.comparer.summarise(self._tables.describe(slots))

    def stretch(self, feature: int, bins_late: float) -> float:
        """Return the ratio of a time this many bins beyond the median to the median."""
        below = np.r_[0, self.counts[feature, :, :BINS].sum(axis=0).cumsum()]
        edges = np.arange(BINS + 1)
        median = max(1.0, float(np.interp(below[-1] / 2, below, edges)))
        usual, seen = np.interp([median, median + bins_late], edges, EDGES[feature])
        return float(seen / usual)
