"""How far the model doubts its own owner, on typing that it has yet to learn."""

import numpy as np

from ...classifiers.arrays import Floats, Indices
from ...classifiers.comparer import LARGEST_BAG, Comparer
from ...fusion.mp import confidence
from .histograms import MEMORY, Histograms
from .prior import MEMBERS

# A smaller model misjudges anybody.
FEWEST_KEYS = 1200
# What is presumed of an owner until they have shown otherwise, and how many windows that is worth.
PRESUMED, PRESUMED_WINDOWS = 0.03, 8
MOST_WINDOWS = MEMORY // LARGEST_BAG

_PATTERN = list(MEMBERS).index("pattern")


class Misjudging:
    """A fading mean of `1 - u` over the owner's windows, each judged before it is learnt."""

    def __init__(self, comparer: Comparer, stored: Floats | None) -> None:
        self._comparer = comparer
        self._doubt, self._windows = map(float, (0, 0) if stored is None else stored.tolist())
        if not 0 <= self._doubt <= self._windows <= 2 * MOST_WINDOWS:
            raise ValueError("the typing model's record of its misjudgements is out of range")
        self._summary, self._keys = np.zeros(len(comparer.bag), np.float32), 0

    def dump(self) -> Floats:
        return np.array([self._doubt, self._windows])

    @property
    def mean(self) -> float:
        return (self._doubt + PRESUMED * PRESUMED_WINDOWS) / (self._windows + PRESUMED_WINDOWS)

    def try_on(self, histograms: Histograms, slots: Indices) -> None:
        if histograms.keys < FEWEST_KEYS:
            return
        self._summary += histograms.summarise(slots, roughly=True)
        self._keys += len(slots)
        if self._keys < LARGEST_BAG:
            return
        ratio = self._comparer.log_ratios(self._summary[None], (self._keys,), False)[0, _PATTERN]
        windows = self._keys / LARGEST_BAG
        kept = min(1.0, MOST_WINDOWS / (self._windows + windows))
        self._doubt = kept * (self._doubt + windows * confidence(-float(ratio)))
        self._windows = kept * (self._windows + windows)
        self._summary[:], self._keys = 0, 0
