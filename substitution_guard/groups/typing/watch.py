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
from .state import AcceptedState
from .windows import Windows

# What the calibration tells apart: writing, the same by another keyboard's habits, and the rest.
WRITING, BORROWED, HOLDS = "writing", "writing on another keyboard", "figures and commands"
NOT_LEARNT = "this kind of typing is not learnt yet"
WEIGHTS = {"hold": 1.0, "flight": 0.5, "pattern": 4.0}
# In keys learnt, of one kind of typing.
SPEAKS_FROM = 200
# Keys count in full once the window holds this many, and by the cube until then. A first look that
# counted for more would ask half as many returning owners again.
FULLY_HEARD = 14
# Added to the log ratios, for each root of the share of this owner's typing that was misjudged.
LENIENCY_FOR_MISJUDGING = 10.0
# The short window sees one moment, so it counts only where it is this much worse.
SHORT_LENIENCY = 2.5

# No more than about this many keys are kept for a PIN to vouch for.
MOST_SUSPECT_KEYS = 400
# They were a visitor's, if whoever gave the PIN goes on to type this much like the owner.
PLAINLY_USUAL = 0.9

Keyboards = PerDeviceModel[Timings, KeyboardHabits]


def judging(model: Keyboards, sample: Timings) -> tuple[KeyboardHabits, str] | None:
    """Return the habits that judge this sample, and their source in the calibration."""
    own, best, kind = model.habits_for(sample.device), model.best(), sample.kind
    if kind is not TypingKind.WRITING:
        return (own, HOLDS) if own and kind in own.by_kind else None
    # A keyboard's own habits are no judge while they know less than another's.
    if best is None or (own and own.progress >= min(1, best.progress)):
        return None if own is None else (own, WRITING)
    return best, BORROWED


def reading(
    habits: KeyboardHabits, source: str, kind: TypingKind, ratios: Sequence[float], keys: float
) -> Reading:
    leniency = LENIENCY_FOR_MISJUDGING * math.sqrt(habits.misjudging.mean)
    lenient = {member: ratio + leniency for member, ratio in zip(MEMBERS, ratios, strict=True)}
    return Reading(source, habits.by_kind[kind].keys, keys, lenient, WEIGHTS)


class KeyWatch(Watch[Timings]):
    vouches: dict[tuple[str, TypingKind], AcceptedState]

    def __init__(self, model: Keyboards, prior: TypingPrior) -> None:
        self._model, self._prior = model, prior
        self._device = ""
        self.vouches = {}
        self.restart()

    def restart(self) -> None:
        self._windows: dict[TypingKind, Windows] = {}
        self._latest: Windows | None = None
        # The doubt that typing has caused, and the keys that did.
        self._doubt = 0.0
        self._suspect: Timings | None = None
        for state in self.vouches.values():
            state.restart()

    def rest(self) -> None:
        for state in self.vouches.values():
            state.has_rested = True
        # Whoever gives the PIN after a pause does not speak for the keys before it.
        self._suspect = None
        # A few doubted keys stay, or else resting before each was heard would be a way through.
        if not (self._doubt and self._latest and sum(self._latest.sizes) < FULLY_HEARD):
            self.restart()

    def judge(self, sample: Timings) -> Opinion | str:
        if sample.device != self._device:
            self._device = sample.device
            self.restart()
        kind, found = sample.kind, judging(self._model, sample)
        if found is None or found[0].by_kind[kind].keys < SPEAKS_FROM:
            return "learning" if kind is TypingKind.WRITING else NOT_LEARNT
        habits, source = found
        windows = self._windows.get(kind)
        if windows is None or windows.histograms is not habits.by_kind[kind]:
            windows = self._windows[kind] = Windows(habits.by_kind[kind])
        self._latest = windows
        windows.add(sample.slots)
        keys = sample.keys * min(1.0, sum(windows.sizes) / FULLY_HEARD) ** 3
        ratios = self._read(windows, source == BORROWED)
        opinion = opinion_of(reading(habits, source, kind, ratios, keys))
        if (state := self.vouches.get((sample.device, kind))) is not None:
            opinion = self._allow_for(state, sample, opinion)
        self._note(sample, opinion)
        return opinion

    def _read(self, windows: Windows, is_borrowed: bool) -> list[float]:
        short, long = self._prior.comparer.log_ratios(*windows.bags(), is_borrowed).tolist()
        return [min(lately + SHORT_LENIENCY, all) for lately, all in zip(short, long, strict=True)]

    def _allow_for(self, state: AcceptedState, sample: Timings, usual: Opinion) -> Opinion:
        if state.is_provisional and usual.u > 0.5:
            if usual.u > PLAINLY_USUAL and usual.reading.amount == sample.keys:
                del self.vouches[sample.device, sample.kind]
            return usual
        state.is_provisional = False
        if state.is_forming:
            state.grow(sample.slots)
            return replace(usual, evidence=0.0)
        state.windows.add(sample.slots)
        ratios = dict(zip(MEMBERS, self._read(state.windows, False), strict=True))
        if ratios["pattern"] > 0:
            state.grow(sample.slots)
        lenient = {member: ratio + state.leniency for member, ratio in ratios.items()}
        in_state = opinion_of(usual.reading._replace(log_ratios=lenient))
        return max(usual, in_state, key=lambda opinion: opinion.u)

    def _note(self, sample: Timings, opinion: Opinion) -> None:
        """Keep the keys that have raised doubt, pooled, until it has been cleared."""
        self._doubt = max(0.0, self._doubt + opinion.evidence * (1 - 2 * opinion.u))
        if not self._doubt:
            self._suspect = None
        elif self._suspect is None or self._suspect.keys > MOST_SUSPECT_KEYS:
            self._suspect = sample
        else:
            self._suspect = self._suspect.joined(sample)

    def findings(self) -> dict[str, str]:
        if self._latest is None:
            return {}
        summaries, sizes = self._latest.bags()
        telling = self._prior.comparer.log_ratios(summaries, sizes, False).sum(axis=1).argmin()
        return typing_findings(self._latest.histograms, summaries[telling], sizes[telling])

    def vouch(self) -> None:
        if self._suspect is not None:
            for kind, slots in self._suspect.by_kind.items():
                state = self.vouches.get((self._device, kind)) or AcceptedState(self._prior)
                self.vouches[self._device, kind] = state
                state.accept(slots)
        self.restart()

    def left(self) -> None:
        self.vouches.clear()
        self.restart()
