"""Judges a live stream of typing."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ..base import Watch
from ..calibration import Opinion, Reading, opinion_of
from ..devices import PerDeviceModel
from .findings import typing_findings
from .habits import KeyboardHabits
from .kinds import TypingKind
from .prior import MEMBERS, TypingPrior
from .sampler import Timings
from .windows import LONG, Windows

# What the calibration tells apart. Of lone keys, and of figures until so many digits have been
# learnt, only the holds can be judged.
WRITING, FIGURES, HOLDS, BORROWED = "writing", "figures", "holds", "another keyboard"
FIGURES_FROM = 150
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


def source_of(habits: KeyboardHabits, kind: TypingKind) -> str:
    if kind is TypingKind.WRITING:
        return WRITING
    return FIGURES if kind is TypingKind.FIGURES and habits.digits >= FIGURES_FROM else HOLDS


def judging(model: Keyboards, sample: Timings) -> tuple[KeyboardHabits, str] | None:
    """Return the habits that judge this sample, and their source in the calibration."""
    # A keyboard's own habits are no judge while they know less than another's.
    if (own := model.habits_for(sample.device)) and own.progress >= model.progress:
        return own, source_of(own, sample.kind)
    # Another keyboard has been measured on writing alone.
    best = model.best() if sample.kind is TypingKind.WRITING else None
    return None if best is None else (best, BORROWED)


def reading(
    habits: KeyboardHabits, source: str, kind: TypingKind, ratios: Sequence[float], keys: float
) -> Reading:
    leniency = LENIENCY_FOR_MISJUDGING * math.sqrt(habits.misjudging.mean)
    lenient = {member: ratio + leniency for member, ratio in zip(MEMBERS, ratios, strict=True)}
    heard = {"hold": lenient["hold"]} if source == HOLDS else lenient
    # From a few keys, such as a visitor's, little is known of a pattern but its pace.
    learnt = habits.learnt_for(kind)
    return Reading(source, learnt, keys, heard, WEIGHTS if learnt >= SPEAKS_FROM else None)


class KeyWatch(Watch[Timings]):
    def __init__(self, model: Keyboards, prior: TypingPrior) -> None:
        self._model, self._prior = model, prior
        self._device = ""
        self.restart()

    def restart(self) -> None:
        self._windows: Windows | None = None
        self._before_rest: Windows | None = None
        self._is_doubted = False

    def rest(self) -> None:
        if (windows := self._windows) is not None:
            is_kept = self._is_doubted and sum(windows.sizes) < FULLY_HEARD
            self._windows, self._before_rest = None, windows if is_kept else None

    def judge(self, sample: Timings) -> Opinion | str:
        if sample.device != self._device:
            self._device = sample.device
            self.restart()
        kind, found = sample.kind, judging(self._model, sample)
        if found is None or found[0].learnt_for(kind) < (1 if self.is_eager else SPEAKS_FROM):
            return "learning"
        # Another task shifts an owner's holds for as long as it lasts, so more of it is no news.
        if found[1] == HOLDS and self._windows and len(self._windows.sizes) == LONG:
            return "more of such typing says nothing new"
        earlier, self._before_rest = self._before_rest, None
        opinion = self._hear(self._windows, sample, *found)
        # A few doubted keys join the next doubted ones, or resting often would be a way through.
        if earlier and opinion.u < 0.5:
            opinion = self._hear(earlier, sample, *found)
        self._is_doubted = opinion.u < 0.5
        return opinion

    def _hear(
        self, windows: Windows | None, sample: Timings, habits: KeyboardHabits, source: str
    ) -> Opinion:
        if windows is None or windows.histograms is not habits.histograms:
            windows = Windows(habits.histograms)
        self._windows = windows
        windows.add(sample.slots)
        keys = sample.keys * min(1.0, sum(windows.sizes) / FULLY_HEARD) ** 3
        short, long = self._prior.comparer.log_ratios(*windows.bags(), source == BORROWED).tolist()
        ratios = [min(now + SHORT_LENIENCY, all) for now, all in zip(short, long, strict=True)]
        opinion = opinion_of(reading(habits, source, sample.kind, ratios, keys))
        if sample.kind is TypingKind.WRITING:
            return opinion
        # Many people hold keys alike, and the first figures are learnt with little to check them.
        return replace(opinion, verifies=source == FIGURES, assures=False)

    def findings(self) -> dict[str, str]:
        if self._windows is None:
            return {}
        summaries, sizes = self._windows.bags()
        telling = self._prior.comparer.log_ratios(summaries, sizes, False).sum(axis=1).argmin()
        return typing_findings(self._windows.histograms, summaries[telling], sizes[telling])
