"""A window of typing as a vector: how much slower than the population, for each kind of key."""

import numpy as np

from ...classifiers.arrays import Floats, Indices
from .keyboard import SPACE
from .prior import TypingPrior
from .timings import BINS, GAP, UNMEASURED

# Space, E, T, A, O, I and N, the rest of the left hand and of the right. Other keys come last.
_KINDS = (
    *({key} for key in (SPACE, 18, 20, 30, 24, 23, 49)),
    {16, 17, 19, 31, 32, 33, 34, 44, 45, 46, 47, 48},
    {21, 22, 25, 35, 36, 37, 38, 50},
)
_PER_FEATURE = len(_KINDS) + 1
# The features after the gap are sums of those before.
_FEATURES = GAP + 1
# Made-up people differ in their holds and in their gaps, which move the features like this,
_PACES = np.array([[0.6, 0.6, -0.25, 0], [0, 0, 0.45, 0.45]])
# and by this much on each kind of key.
_QUIRKS = 0.3


class TypingVectors:
    def __init__(self, prior: TypingPrior) -> None:
        self._density = prior.population.density[:_FEATURES]
        vocabulary, bins = prior.vocabulary, np.arange(BINS, dtype=np.float32)
        self._mean = (self._density @ bins).ravel()
        self._spread = np.sqrt((self._density @ bins**2).ravel() - self._mean**2 + 1)
        kinds = [
            next((number for number, kind in enumerate(_KINDS) if key in kind), len(_KINDS))
            for key in vocabulary.key_cells
        ]
        of_cell = np.array(kinds)[vocabulary.second_keys]
        self._column = (_PER_FEATURE * np.arange(_FEATURES)[:, None] + of_cell).ravel()

    def of(self, slots: Indices) -> Floats:
        rows, bins = np.divmod(slots[:, :_FEATURES], BINS + 1)
        is_measured = bins != UNMEASURED
        return self._means(rows[is_measured], bins[is_measured])

    def strangers(self, usage: Floats, keys: int, count: int) -> Floats:
        """Return windows in which made-up people type the cells that the owner uses."""
        random = np.random.default_rng(0)
        vectors = []
        for _ in range(count):
            cells = random.choice(len(usage), keys, p=usage / usage.sum())
            below = self._density[:, cells, :-1].cumsum(axis=2)
            bins = (below < random.random((_FEATURES, keys, 1))).sum(axis=2)
            rows = len(usage) * np.arange(_FEATURES)[:, None] + cells
            pace = (random.normal(size=len(_PACES)) @ _PACES).repeat(_PER_FEATURE)
            vectors.append(self._means(rows.ravel(), bins.ravel()) + random.normal(pace, _QUIRKS))
        return np.array(vectors)

    def _means(self, rows: Indices, bins: Indices) -> Floats:
        deviations = ((bins - self._mean[rows]) / self._spread[rows]).clip(-3, 3)
        columns, width = self._column[rows], _PER_FEATURE * _FEATURES
        counts = np.bincount(columns, minlength=width)
        sums = np.bincount(columns, deviations, width)
        return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)
