"""How people at large type, and how one person's keystrokes are described against that."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...classifiers.arrays import Floats, Indices, Singles
from ...classifiers.histogram import Rows, adapt, smooth
from .fixed_taps import spoilt_by_fixed_taps
from .keyboard import BACKSPACE, CAPS_LOCK, DIGITS, SHIFTS, SPACE
from .timings import BINS, FEATURES, GAP, HOLD, LEAD_HOLD, UNMEASURED, Vocabulary

SMOOTHING = 1.3
# The population's density weighs as much as this many of a person's own keystrokes in a cell.
STRENGTH = 8.0
# This share of the population's density is mixed into a person's, to bound what one slip costs.
SLIPS = 0.03
# Keys whose use is a habit, whatever is being written.
HABIT_KEYS = (*SHIFTS, CAPS_LOCK, BACKSPACE)
# Keys that do the same job, so that the choice among them is a habit.
CHOICES = ((*SHIFTS, CAPS_LOCK), DIGITS)

# A keystroke is described by these for each feature's time,
TIME_ASPECTS = (
    "unmeasured",
    "bins_late",
    "log_ratio",
    "rank",
    "deviation",
    "distance",
    "agreement",
)
# then by these for each feature's cell, and last by traits of the cell itself.
CELL_ASPECTS = ("quirk", "log_spread", "overall_rank", "strangeness", "log_seen")
TRAITS = 13
# Differences in bins are divided by this, to be of a size with the rest.
BINS_A_UNIT = 8
# The mean size of a normal deviate.
USUAL_DISTANCE = 0.8
# The comparer was trained on models of up to about this size, so larger ones are scaled to it.
MOST_CLAIMED_KEYS = 6000

# Aspects of a time are rounded to steps of this size, as they were when the comparer was trained.
STEP = np.float32(1 / 32)


def sums_by_aspect(summary: Singles) -> dict[str, Singles]:
    """Return what a summary of keystrokes holds of each aspect of a time, for each feature."""
    by_feature = summary[: len(FEATURES) * len(TIME_ASPECTS)].reshape(len(FEATURES), -1)
    return dict(zip(TIME_ASPECTS, by_feature.T, strict=True))


class LookupTables(NamedTuple):
    """One person's typing against the population's, as tables that describe any keystroke."""

    slots: NDArray[np.int8]
    cells: Singles

    @property
    def pace(self) -> Singles:
        """Each feature's mean rank in the population."""
        aspects = self.cells[0, :-TRAITS].reshape(len(FEATURES), -1)
        return aspects[:, CELL_ASPECTS.index("overall_rank")]

    def describe(self, slots: Indices) -> Singles:
        """Return a row of numbers for each keystroke's row of slots."""
        times = self.slots.take(slots, axis=0).reshape(len(slots), -1) * STEP
        return np.concatenate((times, self.cells.take(slots[:, 0] // (BINS + 1), axis=0)), axis=1)


class TypingPopulation:
    def __init__(self, vocabulary: Vocabulary, density: Singles, usage: Floats) -> None:
        """`density` is over the measured bins, and `usage` is each cell's share of keystrokes."""
        self.vocabulary, self.density, self.usage = vocabulary, density, usage
        self._traits = self._cell_traits()

    def tabulate(self, counts: Singles) -> LookupTables:
        """Estimate the densities of whoever typed `counts`, and set them against these."""
        slots = np.zeros((*self.vocabulary.shape, len(TIME_ASPECTS)), np.int8)
        slots[:, :, UNMEASURED, TIME_ASPECTS.index("unmeasured")] = 1 / STEP
        uses = counts[HOLD].sum(axis=1, dtype=float)
        claimed = MOST_CLAIMED_KEYS / max(MOST_CLAIMED_KEYS, uses.sum())
        uses *= claimed
        usage = (uses + 10 * self.usage) / (uses.sum() + 10)
        spoilt = spoilt_by_fixed_taps(self.vocabulary, counts)
        counts = counts * ~spoilt[:, :, None]
        columns = []
        for feature, reference in enumerate(self.density):
            own = estimate(self.vocabulary, feature, reference, counts[feature], STRENGTH)
            aspects = self._contrast(own, reference, usage)
            aspects["log_seen"] = (
                np.log1p(counts[feature, :, :BINS].sum(axis=1) * claimed) / 2 - 1.5
            )
            for number, name in enumerate(TIME_ASPECTS[1:], 1):
                slots[feature, :, :BINS, number] = np.rint(aspects[name] / STEP).clip(-127, 127)
            columns += [aspects[name] for name in CELL_ASPECTS]
        slots[spoilt] = slots[0, 0, UNMEASURED]
        youth = np.full_like(uses, np.log(MOST_CLAIMED_KEYS / (uses.sum() + 10)) / 2)
        columns += [youth, self._fondness(uses), self._preference(uses), self._traits]
        cells = np.column_stack(columns).astype(np.float32)
        return LookupTables(slots.reshape(-1, len(TIME_ASPECTS)), cells)

    def _contrast(self, own: Rows, reference: Singles, usage: Floats) -> dict[str, NDArray[Any]]:
        """Return one feature's aspects, each scaled to about -1 to 1, with a row for each cell."""

        def mean(values: NDArray[Any], density: Rows = own) -> NDArray[Any]:
            return np.asarray((density * values).sum(axis=1, keepdims=True))

        bins = np.arange(BINS, dtype=np.float32)
        log_ratio = np.log((1 - SLIPS) * own / reference + SLIPS)
        # A time's rank in the population, as a normal score by Tukey's approximation.
        below = (reference.cumsum(axis=1) - reference / 2).clip(0.004, 0.996)
        rank = 4.91 * (below**0.14 - (1 - below) ** 0.14)
        usual = mean(rank)
        spread = np.sqrt(mean((rank - usual) ** 2) + 0.02)
        deviation = ((rank - usual) / spread).clip(-3, 3)
        overall = np.full_like(usual, (usage @ usual).item())
        # What is left of a cell once the person's general pace is taken out.
        quirk = 2 * (usual - overall)
        return {
            "bins_late": (bins - mean(bins)) / BINS_A_UNIT,
            "log_ratio": log_ratio,
            "rank": rank,
            "deviation": deviation,
            "distance": np.abs(deviation) - USUAL_DISTANCE,
            "agreement": rank * quirk,
            "quirk": quirk,
            "log_spread": 2 * np.log(spread) + 0.6,
            "overall_rank": overall,
            "strangeness": mean(log_ratio, reference) + 0.5,
        }

    def _fondness(self, uses: Floats) -> Floats:
        """Return the log of how much more than others this person uses each cell's habit key."""
        keys = self.vocabulary.second_keys
        own, usual = np.bincount(keys, uses), np.bincount(keys, self.usage) * uses.sum()
        fondness: Floats = np.log((own + 2) / (usual + 2))[keys] * self._is_among(keys, *HABIT_KEYS)
        return fondness

    def _preference(self, uses: Floats) -> Floats:
        """Return the same for a key's share among the keys that do its job."""
        keys = self.vocabulary.second_keys
        own, usual = np.bincount(keys, uses), np.bincount(keys, self.usage)
        preference = np.zeros(len(own))
        for choice in CHOICES:
            cells = [self.vocabulary.key_cells[key] for key in choice]
            expected = own[cells].sum() * usual[cells] / usual[cells].sum()
            preference[cells] = np.log((own[cells] + 2) / (expected + 2))
        return preference[keys]

    def _cell_traits(self) -> Floats:
        first, second = self.vocabulary.first_keys, self.vocabulary.second_keys
        gap = self.density[GAP] @ np.arange(BINS)
        gap_spread = np.sqrt(self.density[GAP] @ np.arange(BINS) ** 2 - gap**2)
        return np.column_stack(
            (
                first < len(self.vocabulary.key_cells),
                *(self._is_among(keys, *SHIFTS) for keys in (first, second)),
                *(self._is_among(keys, SPACE) for keys in (first, second)),
                *(self._is_among(second, key) for key in (BACKSPACE, *DIGITS)),
                (gap - gap.mean()) / 5,
                gap_spread / 3 - 2,
            )
        )

    def _is_among(self, key_cells: Indices, *keys: int) -> NDArray[np.bool_]:
        listed = [self.vocabulary.key_cells[key] for key in keys]
        return np.array([cell in listed for cell in key_cells.tolist()])


def estimate(
    vocabulary: Vocabulary, feature: int, reference: Singles, counts: Singles, strength: float
) -> Rows:
    """Return a feature's density in each cell. Cells that share a key lend each other data."""
    first, second = vocabulary.first_keys, vocabulary.second_keys
    families = (first, second) if feature == LEAD_HOLD else (second, first)
    smoothed = smooth(counts[:, :BINS], SMOOTHING)
    return adapt(reference, smoothed, families, strength)
