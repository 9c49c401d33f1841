"""Where a measured time is counted: its feature, its cell (a key or a key pair) and its bin."""

from collections.abc import Sequence
from math import asinh

import numpy as np

from ...classifiers.arrays import Floats, Indices
from .keyboard import TEXT_KEYS

# For a key and the one before it: how long each was held; the time from the first's release to the
# second's press (negative when they overlap), from press to press, and from release to release;
# and how much longer the second was held.
FEATURES = ("hold", "lead_hold", "flight", "gap", "release_gap", "hold_change")
HOLD, LEAD_HOLD, FLIGHT, GAP, RELEASE_GAP, HOLD_CHANGE = range(len(FEATURES))

BINS = 48
# One more bin takes the times that could not be measured.
UNMEASURED = BINS
# Presses further apart than this are separated by thought, not by fingers.
PAUSE = 2.0

# Bins widen with the time measured, and even the narrowest are too wide, once smoothed, to show
# the tick of the recording clock.
_HOLD_EDGES = np.geomspace(0.04, 0.64, BINS + 1) - 0.04
_GAP_EDGES = np.geomspace(0.06, PAUSE + 0.06, BINS + 1) - 0.06
_FLIGHT_EDGES = 0.08 * np.sinh(np.linspace(asinh(-0.25 / 0.08), asinh(PAUSE / 0.08), BINS + 1))
_CHANGE_EDGES = 0.06 * np.sinh(np.linspace(-2.1, 2.1, BINS + 1))
EDGES = np.array(
    [_HOLD_EDGES, _HOLD_EDGES, _FLIGHT_EDGES, _GAP_EDGES, _FLIGHT_EDGES + 0.12, _CHANGE_EDGES]
)

# No finger lets go this soon. Such a press was held back, and sent along with its release: by a
# remapper that waited to see whether the key was a modifier, or by a link that sends in batches.
SHORTEST_HOLD = 0.0235

# Each feature's edges are offset from the last one's, so that one search bins them all.
_LONGEST = 4.0
_ORIGINS = 2 * _LONGEST * np.arange(len(FEATURES))
_ALL_EDGES = (
    np.c_[EDGES[:, 1:-1], np.tile((_LONGEST - 0.1, _LONGEST + 0.1), (len(FEATURES), 1))]
    + _ORIGINS[:, None]
).ravel()
# Each feature as a sum of the hold, the lead's hold and the gap.
_SUMS = np.array([[1, 0, 0, 0, 1, 1], [0, 1, -1, 0, -1, -1], [0, 0, 1, 1, 1, 0]], dtype=float)
# Stands for an unknown one of those three. No sum of them cancels, and none comes near a real time.
UNKNOWN = (1e2, 1e3, 1e4)

# What spoils some of a keystroke's times, as bits: its press was held back, or the one before was.
LATE, LEAD_LATE = 1, 2
_SPOILT_BY = {
    LATE: (HOLD, FLIGHT, GAP, HOLD_CHANGE),
    LEAD_LATE: (LEAD_HOLD, GAP, HOLD_CHANGE),
}
_SPOILT = 1e5 * np.array(
    [
        [
            any(flaws & flaw and feature in spoilt for flaw, spoilt in _SPOILT_BY.items())
            for feature in range(len(FEATURES))
        ]
        for flaws in range(2 * LEAD_LATE)
    ]
)


class Vocabulary:
    """A cell for each text key, then one for each listed pair.

    Any other pair counts under its second key alone, so a password's rare pairs leave no trace.
    """

    def __init__(self, pairs: Sequence[tuple[int, int]]) -> None:
        keys = sorted(TEXT_KEYS)
        self.pairs = list(pairs)
        self.key_cells = {key: cell for cell, key in enumerate(keys)}
        self.pair_cells = {pair: cell for cell, pair in enumerate(pairs, len(keys))}
        # The same by the codes of the earlier key, or 0 if there was none, and of the later.
        self.cells = np.zeros((keys[-1] + 1,) * 2, np.intp)
        self.cells[:, keys] = range(len(keys))
        for pair, cell in self.pair_cells.items():
            self.cells[pair] = cell
        cells = len(keys) + len(pairs)
        self.shape = (len(FEATURES), cells, BINS + 1)
        # Each cell's two keys, as key cells. A lone key's first is a number that no key has.
        self.second_keys: Indices = np.array(
            [self.key_cells[key] for key in keys + [second for _, second in pairs]]
        )
        self.first_keys: Indices = np.array(
            [len(keys)] * len(keys) + [self.key_cells[first] for first, _ in pairs]
        )
        self._starts = (np.arange(cells)[:, None] + np.arange(len(FEATURES)) * (cells - 1)) * (
            BINS + 1
        )

    def slots(self, cells: Indices, times: Floats, flaws: Indices) -> Indices:
        """Return flat indices into an array of this shape: one for each keystroke and feature.

        A keystroke's `times` are its hold, the hold of the key before it, and the gap between them.
        """
        features = times.dot(_SUMS) + _SPOILT.take(flaws, axis=0)
        features[abs(features) > _LONGEST] = _LONGEST
        bins = _ALL_EDGES.searchsorted(features + _ORIGINS, "right")
        slots: Indices = bins + self._starts.take(cells, axis=0)
        return slots
