"""Keystrokes in their order, which only the building of a prior ever holds."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....classifiers.arrays import Floats, Indices
from ....events import Key
from ....groups.typing.prior import TypingPrior
from ....groups.typing.sampler import KeyPress, TypingSampler
from ....groups.typing.timings import (
    LATE,
    LEAD_LATE,
    PAUSE,
    SHORTEST_HOLD,
    UNKNOWN,
    Vocabulary,
)
from ..recipe import Traces

FEWEST_REAL_KEYS = 16
NIGHT = 6 * 3600.0
# Stands for any gap that was not measured.
BREAK = 5 * PAUSE


class KeySequence(NamedTuple):
    """The last axis is time. A hold that was not measured is NaN."""

    codes: Indices
    holds: Floats
    gaps: Floats

    def at(self, places: Indices | slice) -> "KeySequence":
        return KeySequence(self.codes[places], self.holds[places], self.gaps[places])

    def slots(self, vocabulary: Vocabulary) -> Indices:
        """Measure them all at once, as the sampler does one by one."""
        is_linked = self.gaps < PAUSE
        cells = vocabulary.cells[before(self.codes) * is_linked, self.codes]
        is_pair = cells >= len(vocabulary.key_cells)
        is_late = self.holds < SHORTEST_HOLD
        for _ in range(3):
            is_late |= before(is_late) & (self.gaps < SHORTEST_HOLD)
        flaws = LATE * is_late + LEAD_LATE * before(is_late)
        lead_holds = np.where(is_pair, before(self.holds), np.nan)
        times = np.stack((self.holds, lead_holds, np.where(is_linked, self.gaps, np.nan)), axis=-1)
        return vocabulary.slots(cells, np.where(np.isnan(times), UNKNOWN, times), flaws)


class Recording(NamedTuple):
    """One person's typing, with the number of each keystroke's sitting and keyboard."""

    strokes: KeySequence
    sittings: Indices
    keyboards: Indices
    spans_days: bool
    # The `mean_log` of the holds on each keyboard.
    log_holds: list[float]

    @property
    def names_keys(self) -> bool:
        """Some studies hide the text behind a few stand-in letters, which have no habits."""
        return bool(np.count_nonzero(np.bincount(self.strokes.codes)) >= FEWEST_REAL_KEYS)


class _Recorder(TypingSampler):
    def __init__(self) -> None:
        super().__init__(TypingPrior.shipped().vocabulary)
        self.rows: list[tuple[int, float, float, float]] = []

    def _measure(self, presses: list[KeyPress]) -> Indices:
        self.rows += [(press.key, press.hold, press.gap, press.at) for press in presses]
        return np.empty(0, np.intp)


def record(person: Traces) -> Recording:
    """Each day is a sitting. If there was only one day, each trace is."""
    rows: list[tuple[float, ...]] = []
    devices: dict[str, int] = {}
    for number, trace in enumerate(person):
        recorder = _Recorder()
        for event in trace:
            if type(event) is Key and (sample := recorder.push(event)):
                keyboard = devices.setdefault(sample.device, len(devices))
                rows += [(*row, number, keyboard) for row in recorder.rows]
                recorder.rows.clear()
    codes, holds, gaps, times, traces, keyboards = np.reshape(rows, (-1, 6)).T
    days = (np.diff(times, prepend=times[:1]) > NIGHT).cumsum()
    strokes = KeySequence(
        codes.astype(np.intp), np.where(holds < UNKNOWN[0], holds, np.nan), np.minimum(gaps, BREAK)
    )
    spans_days = bool(days.any())
    sittings = days if spans_days else traces.astype(np.intp)
    log_holds = [mean_log(strokes.holds[keyboards == number]) for number in devices.values()]
    return Recording(strokes, sittings, keyboards.astype(np.intp), spans_days, log_holds)


def mean_log(times: Floats) -> float:
    measured = times[times < PAUSE]
    return float(np.log(measured + 0.01).sum() / max(1, len(measured)))


def before(values: NDArray[Any]) -> NDArray[Any]:
    """Return what came one keystroke earlier, and zero for the first."""
    earlier = np.zeros_like(values)
    earlier[..., 1:] = values[..., :-1]
    return earlier
