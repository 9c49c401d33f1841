"""One person's typing on one keyboard, and how it is stored."""

import numpy as np

from ...classifiers.arrays import Arrays, Singles
from .histograms import MEMORY, Histograms
from .keyboard import COUNTED_AS, DIGITS, KEYPAD_DIGIT, TEXT_KEYS, TOP_ROW_DIGITS
from .kinds import TypingKind
from .misjudging import Misjudging
from .prior import TypingPrior
from .sampler import Timings
from .timings import BINS, FEATURES, HOLD

# Mature a little before 3,000 keystrokes, provided that most of them were writing.
MATURE_PRESSES = 2800
MATURE_KEYS = 2000

# Store format 1 had a cell for each of these, and kept the holds of two kinds apart.
_EARLIER_KEYS = np.array(sorted((TEXT_KEYS | TOP_ROW_DIGITS) - {KEYPAD_DIGIT}))
_EARLIER_HOLDS = ("figures.counts", "commands.counts")


class KeyboardHabits:
    def __init__(self, prior: TypingPrior, stored: Arrays | None) -> None:
        self._vocabulary = prior.vocabulary
        self._digit_cells = np.isin(
            self._vocabulary.second_keys, [self._vocabulary.key_cells[key] for key in DIGITS]
        )
        self.histograms = Histograms(prior)
        self.written = self._presses = 0
        self.misjudging = Misjudging(prior.comparer, (stored or {}).get("misjudging"))
        if stored is not None:
            self._restore(stored)

    def _restore(self, stored: Arrays) -> None:
        """Place stored counts by key and pair, since a newer prior may list other ones."""
        vocabulary, counts = self._vocabulary, self.histograms.counts
        keys = [(0, key) for key in stored.get("keys", _EARLIER_KEYS).tolist()]
        pairs = [*keys, *stored["pairs"].tolist()]
        cells = [vocabulary.cells[COUNTED_AS.get(one, 0), COUNTED_AS[key]] for one, key in pairs]
        _check(stored["counts"], (len(FEATURES), len(cells), BINS + 1))
        np.add.at(counts.swapaxes(0, 1), cells, stored["counts"].swapaxes(0, 1))
        for holds in (stored[name] for name in _EARLIER_HOLDS if name in stored):
            _check(holds, (len(keys), BINS + 1))
            np.add.at(counts[HOLD], cells[: len(keys)], holds)
        self.written, self._presses = stored["totals"].tolist()
        self.histograms.keys = max(self.written, round(counts[HOLD].sum(dtype=float)))

    def dump(self) -> Arrays:
        return {
            "counts": self.histograms.counts,
            "keys": np.array(list(self._vocabulary.key_cells), dtype=np.uint8),
            "pairs": np.array(self._vocabulary.pairs, dtype=np.uint8),
            "totals": np.array([self.written, self._presses]),
            "misjudging": self.misjudging.dump(),
        }

    def learnt_for(self, kind: TypingKind) -> int:
        """Writing tells of every kind, but the others tell little of writing."""
        return self.written if kind is TypingKind.WRITING else self.histograms.keys

    @property
    def digits(self) -> float:
        return float(self.histograms.counts[HOLD, self._digit_cells].sum())

    @property
    def progress(self) -> float:
        return min(self.written / MATURE_KEYS, self._presses / MATURE_PRESSES)

    def learn(self, sample: Timings) -> None:
        self.written += sample.written
        self._presses += sample.presses
        if sample.kind is TypingKind.WRITING:
            self.misjudging.try_on(self.histograms, sample.slots)
        self.histograms.learn(sample.slots)


def _check(counts: Singles, shape: tuple[int, ...]) -> None:
    if counts.shape != shape or not ((counts >= 0) & (counts <= 4 * MEMORY)).all():
        raise ValueError("the typing counts have the wrong shape, or are out of range")
