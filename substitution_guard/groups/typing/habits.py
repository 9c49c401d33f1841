"""One person's typing on one keyboard: their habits in each kind of typing."""

import numpy as np

from ...classifiers.arrays import Arrays, Singles
from .histograms import MEMORY, Histograms
from .keyboard import TEXT_KEYS
from .kinds import TypingKind
from .misjudging import Misjudging
from .prior import TypingPrior
from .sampler import Timings
from .timings import BINS, FEATURES, HOLD

# Mature a little before 3,000 keystrokes, provided that most of them were writing.
MATURE_PRESSES = 2800
MATURE_KEYS = 2000
# The counts of fewer keys than this could be those of one card number or password.
STORED_FROM_KEYS = 200

# Of those kinds only the holds are measured, by key.
_HOLDS_BY_KEY = np.s_[HOLD, : len(TEXT_KEYS)]
_STORED_AS = {TypingKind.FIGURES: "figures.counts", TypingKind.COMMANDS: "commands.counts"}


class KeyboardHabits:
    def __init__(self, prior: TypingPrior, stored: Arrays | None) -> None:
        self._prior = prior
        self.writing = Histograms(prior)
        self.by_kind = {TypingKind.WRITING: self.writing}
        self._presses = 0
        self.misjudging = Misjudging(prior.comparer, (stored or {}).get("misjudging"))
        if stored is not None:
            self.writing.keys, self._presses = stored["totals"].tolist()
            self._restore_writing(stored["counts"], stored["pairs"].tolist())
            for kind, name in _STORED_AS.items():
                if name in stored:
                    self._restore_holds(kind, stored[name])

    def _restore_writing(self, stored: Singles, pairs: list[list[int]]) -> None:
        """Place stored counts by pair, since a newer prior may list other pairs."""
        vocabulary, counts = self._prior.vocabulary, self.writing.counts
        cells = list(vocabulary.key_cells.values()) + [
            vocabulary.pair_cells.get((first, second), vocabulary.key_cells[second])
            for first, second in pairs
        ]
        _check(stored, (len(FEATURES), len(cells), BINS + 1))
        np.add.at(counts.swapaxes(0, 1), cells, stored.swapaxes(0, 1))

    def _restore_holds(self, kind: TypingKind, stored: Singles) -> None:
        _check(stored, (len(TEXT_KEYS), BINS + 1))
        holds = self.by_kind[kind] = Histograms(self._prior)
        holds.counts[_HOLDS_BY_KEY], holds.keys = stored, int(stored.sum())

    def dump(self) -> Arrays:
        arrays: Arrays = {
            "counts": self.writing.counts,
            "pairs": np.array(self._prior.vocabulary.pairs, dtype=np.uint8),
            "totals": np.array([self.writing.keys, self._presses]),
            "misjudging": self.misjudging.dump(),
        }
        begun = _STORED_AS.keys() & self.by_kind.keys()
        others = [kind for kind in begun if self.by_kind[kind].keys >= STORED_FROM_KEYS]
        return {**arrays, **{_STORED_AS[k]: self.by_kind[k].counts[_HOLDS_BY_KEY] for k in others}}

    @property
    def keys(self) -> int:
        """How much writing has been learnt."""
        return self.writing.keys

    @property
    def progress(self) -> float:
        return min(self.keys / MATURE_KEYS, self._presses / MATURE_PRESSES)

    def learn(self, sample: Timings) -> None:
        self._presses += sample.presses
        for kind, slots in sample.by_kind.items():
            if kind is TypingKind.WRITING:
                self.misjudging.try_on(self.writing, slots)
            elif kind not in self.by_kind:
                self.by_kind[kind] = Histograms(self._prior)
            self.by_kind[kind].learn(slots)


def _check(counts: Singles, shape: tuple[int, ...]) -> None:
    if counts.shape != shape or not ((counts >= 0) & (counts <= 2 * MEMORY)).all():
        raise ValueError("the typing counts have the wrong shape, or are out of range")
