"""One person's typing on one keyboard: a histogram for each timing feature and cell."""

import numpy as np

from ...classifiers.arrays import Arrays
from ...classifiers.comparer import Singles
from ...classifiers.histogram import Table
from .population import Portrait
from .prior import TypingPrior
from .sampler import Timings
from .timings import BINS, EDGES, FEATURES, HOLD

# Mature a little before 3,000 keystrokes, provided that most of them were writing.
MATURE_PRESSES = 2800
MATURE_KEYS = 2000
# Older typing fades once this many keys are held, which is how the model follows drift.
MEMORY = 30_000
# Fewer new keys than this barely move a model that has reached that size, and a refit is costly.
REFIT_FULL_AFTER = MEMORY // 20


class Typist:
    def __init__(self, prior: TypingPrior, stored: Arrays | None) -> None:
        self._prior = prior
        self._counts = np.zeros(prior.vocabulary.shape, dtype=np.float32)
        self._portrait: Portrait | None = None
        self.keys = self._presses = self._portrayed_keys = 0
        if stored is not None:
            self.keys, self._presses = stored["totals"].tolist()
            self._restore(stored["counts"], stored["pairs"].tolist())

    def _restore(self, counts: Singles, pairs: list[list[int]]) -> None:
        """Place stored counts by pair, since a newer prior may list other pairs."""
        vocabulary = self._prior.vocabulary
        cells = list(vocabulary.key_cells.values()) + [
            vocabulary.pair_cells.get((first, second), vocabulary.key_cells[second])
            for first, second in pairs
        ]
        is_in_range = ((counts >= 0) & (counts <= 2 * MEMORY)).all()
        if counts.shape != (len(FEATURES), len(cells), BINS + 1) or not is_in_range:
            raise ValueError("the typing counts have the wrong shape, or are out of range")
        np.add.at(self._counts.swapaxes(0, 1), cells, counts.swapaxes(0, 1))

    def dump(self) -> Arrays:
        return {
            "counts": self._counts,
            "pairs": np.array(self._prior.vocabulary.pairs, dtype=np.uint8),
            "totals": np.array([self.keys, self._presses]),
        }

    @property
    def progress(self) -> float:
        return min(self.keys / MATURE_KEYS, self._presses / MATURE_PRESSES)

    def learn(self, sample: Timings) -> None:
        np.add.at(self._counts.reshape(-1), sample.slots.ravel(), np.float32(1))
        self.keys += sample.keys
        self._presses += sample.presses
        if self.keys > MEMORY and self._counts[HOLD].sum() > MEMORY:
            self._counts *= 0.95
        if self._portrayed_keys < MEMORY or self.keys - self._portrayed_keys >= REFIT_FULL_AFTER:
            self._portrait = None

    def usage(self) -> Table:
        """Return how often each cell has been typed."""
        usage: Table = self._counts[HOLD].sum(axis=1, dtype=float)
        return usage

    def summarise(self, sample: Timings) -> Singles:
        """Return how the sample's keystrokes sit against this model, for the comparer to read."""
        if self._portrait is None:
            self._portrait = self._prior.population.portray(self._counts)
            self._portrayed_keys = self.keys
        return self._prior.comparer.summarise(self._portrait.describe(sample.slots))

    def stretch(self, feature: int, bins_late: float) -> float:
        """Return the ratio of a time this many bins beyond the median to the median."""
        below = np.r_[0, self._counts[feature, :, :BINS].sum(axis=0).cumsum()]
        edges = np.arange(BINS + 1)
        median = max(1.0, float(np.interp(below[-1] / 2, below, edges)))
        usual, seen = np.interp([median, median + bins_late], edges, EDGES[feature])
        return float(seen / usual)
