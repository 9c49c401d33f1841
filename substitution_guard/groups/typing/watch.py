"""Judges a live stream of typing."""

import math
from collections.abc import Sequence

from ..base import Watch
from ..calibration import Opinion, Reading, opinion_of
from ..devices import PerDeviceModel
from .findings import typing_findings
from .habits import KeyboardHabits
from .kinds import TypingKind
from .prior import MEMBERS, TypingPrior
from .sampler import Timings
from .windows import Windows

# What the calibration tells apart: each kind of typing, and any by another keyboard's habits.
SOURCES = dict(zip(TypingKind, ("writing", "figures", "lone keys"), strict=True))
BORROWED = "another keyboard"
WEIGHTS = {"hold": 1.0, "flight": 0.5, "pattern": 4.0}
# In keys learnt.
SPEAKS_FROM = 200
# Keys count in full once the window holds this many, and by the cube until then. A first look that
# counted for more would ask half as many returning owners again.
FULLY_HEARD = 14
# Added to the log ratios, for each root of the share of this owner's typing that was misjudged.
LENIENCY_FOR_MISJUDGING = 10.0
# The short window sees one moment, so it counts only where it is this much worse.
SHORT_LENIENCY = 2.5

Keyboards = PerDeviceModel[Timings, KeyboardHabits]


def judging(model: Keyboards, sample: Timings) -> tuple[KeyboardHabits, str] | None:
    """Return the habits that judge this sample, and their source in the calibration."""
    own, best = model.habits_for(sample.device), model.best()
    # A keyboard's own habits are no judge while they know less than another's.
    if best is None or (own and own.progress >= min(1, best.progress)):
        return None if own is None else (own, SOURCES[sample.kind])
    # Another keyboard has been measured on writing alone.
    return (best, BORROWED) if sample.kind is TypingKind.WRITING else None


def reading(
    habits: KeyboardHabits, source: str, kind: TypingKind, ratios: Sequence[float], keys: float
) -> Reading:
    leniency = LENIENCY_FOR_MISJUDGING * math.sqrt(habits.misjudging.mean)
    lenient = {member: ratio + leniency for member, ratio in zip(MEMBERS, ratios, strict=True)}
    return Reading(source, habits.learnt_for(kind), keys, lenient, WEIGHTS)


class KeyWatch(Watch[Timings]):
    def __init__(self, model: Keyboards, prior: TypingPrior) -> None:
        self._model, self._prior = model, prior
        self._device = ""
        self.restart()

    def restart(self) -> None:
        self._windows: Windows | None = None
        self._is_doubted = False

    def rest(self) -> None:
        # A few doubted keys stay, or else resting before each was heard would be a way through.
        if not (self._is_doubted and self._windows and sum(self._windows.sizes) < FULLY_HEARD):
            self.restart()

    def judge(self, sample: Timings) -> Opinion | str:
        if sample.device != self._device:
            self._device = sample.device
            self.restart()
        kind, found = sample.kind, judging(self._model, sample)
        if found is None or found[0].learnt_for(kind) < (1 if self.is_eager else SPEAKS_FROM):
            return "learning"
        habits, source = found
        windows = self._windows
        if windows is None or windows.histograms is not habits.histograms:
            windows = self._windows = Windows(habits.histograms)
        windows.add(sample.slots)
        keys = sample.keys * min(1.0, sum(windows.sizes) / FULLY_HEARD) ** 3
        ratios = self._read(windows, source == BORROWED)
        opinion = opinion_of(reading(habits, source, kind, ratios, keys))
        self._is_doubted = opinion.u < 0.5
        return opinion

    def _read(self, windows: Windows, is_borrowed: bool) -> list[float]:
        short, long = self._prior.comparer.log_ratios(*windows.bags(), is_borrowed).tolist()
        return [min(lately + SHORT_LENIENCY, all) for lately, all in zip(short, long, strict=True)]

    def findings(self) -> dict[str, str]:
        if self._windows is None:
            return {}
        summaries, sizes = self._windows.bags()
        telling = self._prior.comparer.log_ratios(summaries, sizes, False).sum(axis=1).argmin()
        return typing_findings(self._windows.histograms, summaries[telling], sizes[telling])
