"""Judges a live stream of typing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...fusion.mp import confidence
from ..base import Opinion, Watch
from ..devices import PerDeviceModel
from .findings import typing_findings
from .habits import KeyboardHabits
from .kinds import TypingKind
from .population import times_measured
from .prior import MEMBERS, TypingPrior
from .sampler import Timings
from .state import AcceptedState
from .windows import Windows

NEW_KEYBOARD = "a new keyboard"
NOT_LEARNT = "this kind of typing is not learnt yet"

WEIGHTS = {"hold": 1.0, "flight": 0.5, "pattern": 4.0}
# One sample can never take doubt from below a challenge to a lock.
EVIDENCE_PER_KEY = 0.3
# On a keyboard with no model of its own, or with only holds to go by, there is less to know.
WEAK_EVIDENCE_PER_KEY, WEAK_LENIENCY = 0.15, 1.0

# Leniency is added to the log ratios, since the owner is at the keyboard far more often than
# anybody else. It grows with the root of how far the model has doubted this owner.
LEAST_LENIENCY, LENIENCY_FOR_DOUBT, MOST_LENIENCY = -0.7, 10.0, 3.0
# The shorter windows are noisier, and get this much more.
SHORT_LENIENCY, MIDDLE_LENIENCY = 2.0, 0.6
# A young model is lenient by up to this much more, and stops being so at this many keys.
YOUTH_LENIENCY, GROWN_KEYS = 1.0, 5000

# Ten keys give more times than this. Fewer, as from a few letters among shortcuts or from a
# keyboard that hides most, look like anybody's: so each that is missing costs log odds.
RECOGNISES_FROM, MISSING_TIME_COSTS = 35, 0.15

# The comparer forgives an owner's hesitation, so pecking looks like anybody too. It is no evidence
# against them, but each bin (about 8%) beyond these costs log odds in being recognised.
SLOWEST_RECOGNISED, SLOWNESS_COSTS = 8.0, 2.0

# The least of its evidence that a sample keeps, however many of its keys came before a rest.
LEAST_SHARE = 0.1

# No more than about this many keys are kept for a PIN to vouch for.
MOST_SUSPECT_KEYS = 400
# With less doubt than this, it was not the typing that had the PIN asked for.
ACCEPTS_FROM_DOUBT = 1.5
# It takes this many samples after the PIN to settle a provisional state, either way.
SAMPLES_TO_SHOW = 2
# The state is dropped if their plain `u` against the owner's usual typing is above this.
USUAL_ABOVE = 0.75


@dataclass
class _VouchedTyping:
    keyboards: set[str] = field(default_factory=set)
    states: dict[tuple[str, TypingKind], AcceptedState] = field(default_factory=dict)


class KeyWatch(Watch[Timings]):
    vouches: _VouchedTyping

    def __init__(self, model: PerDeviceModel[Timings, KeyboardHabits], prior: TypingPrior) -> None:
        self._model, self._prior = model, prior
        self._device = ""
        self.vouches = _VouchedTyping()
        self._windows: dict[TypingKind, Windows] = {}
        self._latest: Windows | None = None
        # The engine's doubt, as far as typing has caused it, and the keys that did.
        self._doubt = 0.0
        self._suspect: Timings | None = None
        self._was_running = False

    def judge(self, sample: Timings) -> Opinion | str:
        best = self._model.best()
        if best is None or best.progress < 1:
            return "learning"
        if sample.device != self._device:
            self._device = sample.device
            self.restart()
        # Keys left over from before a rest may be another person's, so such a sample counts less.
        is_mixed = self._was_running and sample.before_rest > 0
        self._was_running = not sample.follows_rest
        if sample.follows_rest:
            self._rest()
        own = self._model.habits_for(sample.device)
        if own is not None:  # If its model is ever forgotten, it is new again.
            self.vouches.keyboards.discard(sample.device)
        is_new = own is None and sample.device not in self.vouches.keyboards

        if own is not None and own.knows(sample.kind):
            opinion = self._weigh(sample, own, is_borrowed=False)
        elif sample.kind is TypingKind.WRITING:
            opinion = self._weigh(sample, best, is_borrowed=True)
        elif is_new:  # Else typing only figures would get a new keyboard learnt with no challenge.
            unsure = fused([0.0] * len(MEMBERS), WEAK_EVIDENCE_PER_KEY * sample.keys)
            return replace(unsure, alarm=NEW_KEYBOARD)
        else:
            return NOT_LEARNT
        if is_mixed:
            self._rest()
            share = 1 - sample.before_rest / len(sample.slots)
            opinion = replace(opinion, evidence=max(LEAST_SHARE, share) * opinion.evidence)
        self._note(sample, opinion)
        return replace(opinion, alarm=NEW_KEYBOARD) if is_new else opinion

    def _rest(self) -> None:
        for windows in self._all_windows():
            windows.rest()

    def _weigh(self, sample: Timings, habits: KeyboardHabits, is_borrowed: bool) -> Opinion:
        kind, slots = sample.kind, sample.slots
        windows = self._windows.get(kind)
        if windows is None or windows.histograms is not habits.by_kind[kind]:
            windows = self._windows[kind] = Windows(habits.by_kind[kind])
        self._latest = windows
        is_weak = is_borrowed or kind is not TypingKind.WRITING
        per_key = WEAK_EVIDENCE_PER_KEY if is_weak else EVIDENCE_PER_KEY
        evidence = per_key * sample.keys

        windows.add(slots)
        leniency = _leniency(habits) + WEAK_LENIENCY * is_weak
        too_slow = SLOWNESS_COSTS * max(0.0, windows.slowness() - SLOWEST_RECOGNISED)
        ratios, plain = self._read(windows, leniency, is_borrowed, too_slow)
        if (state := self.vouches.states.get((sample.device, kind))) is not None:
            state.windows.add(slots)
            in_state, plainly_in_state = self._read(state.windows, state.leniency, False)
            # If usual typing follows the PIN, the accepted keys were a visitor's: drop them.
            has_shown = len(state.windows.sizes) >= SAMPLES_TO_SHOW
            if state.is_provisional and plain > USUAL_ABOVE:
                if has_shown and _u(ratios) > 0.5:
                    del self.vouches.states[sample.device, kind]
            elif plainly_in_state > 0.5 and (has_shown or not state.is_provisional):
                state.confirm(slots)
            ratios = max(ratios, in_state, key=_u)
        return fused(ratios, evidence, plain)

    def _read(
        self, windows: Windows, leniency: float, is_borrowed: bool, too_slow: float = 0.0
    ) -> tuple[list[float], float]:
        """Return each member's lenient log ratio, and the plain `u` of the keys since the rest."""
        summaries, sizes = windows.bags()
        bags = self._prior.comparer.log_ratios(summaries, sizes, is_borrowed).tolist()
        # More leniency just after a rest, while the hands are still finding the keys.
        for_middle, for_long = MIDDLE_LENIENCY + 1 / windows.middle, 1 / len(windows.sizes)
        lenient = [
            leniency + min(short + SHORT_LENIENCY, middle + for_middle, long + for_long)
            for short, middle, long in zip(*bags, strict=True)
        ]
        scant = MISSING_TIME_COSTS * max(
            0, RECOGNISES_FROM - times_measured(summaries[1], sizes[1])
        )
        return lenient, _u([middle - scant - too_slow for middle in bags[1]])

    def _note(self, sample: Timings, opinion: Opinion) -> None:
        """Keep the keys that have raised doubt, pooled, until it has been cleared."""
        self._doubt = max(0.0, self._doubt + opinion.evidence * (1 - 2 * opinion.u))
        if not self._doubt:
            self._suspect = None
        elif self._suspect is None or self._suspect.keys > MOST_SUSPECT_KEYS:
            self._suspect = sample
        else:
            self._suspect = self._suspect.joined(sample)

    def _all_windows(self) -> list[Windows]:
        return [*self._windows.values(), *(one.windows for one in self.vouches.states.values())]

    def findings(self) -> dict[str, str]:
        if self._latest is None:
            return {}
        summaries, sizes = self._latest.bags()
        telling = self._prior.comparer.log_ratios(summaries, sizes, False).sum(axis=1).argmin()
        return typing_findings(self._latest.histograms, summaries[telling], sizes[telling])

    def restart(self) -> None:
        self._windows.clear()
        self._latest = self._suspect = None
        self._doubt = 0.0
        for state in self.vouches.states.values():
            state.restart()

    def vouch(self) -> None:
        self.vouches.keyboards.add(self._device)
        if self._suspect is not None and self._doubt >= ACCEPTS_FROM_DOUBT:
            for kind, slots in self._suspect.by_kind.items():
                state = self.vouches.states.get((self._device, kind)) or AcceptedState(self._prior)
                self.vouches.states[self._device, kind] = state
                state.accept(slots)
        self.restart()

    def left(self) -> None:
        self.vouches.states.clear()
        self.restart()


def _leniency(habits: KeyboardHabits) -> float:
    earned = LEAST_LENIENCY + LENIENCY_FOR_DOUBT * math.sqrt(habits.misjudging.mean)
    youth = max(0.0, min(1.0, GROWN_KEYS / max(1, habits.keys) - 1))
    return min(MOST_LENIENCY, earned) + YOUTH_LENIENCY * youth


def _u(log_ratios: Sequence[float]) -> float:
    return fused(log_ratios, 0.0).u


def fused(log_ratios: Sequence[float], evidence: float, plain: float | None = None) -> Opinion:
    members = dict(zip(MEMBERS, map(confidence, log_ratios), strict=True))
    return Opinion.fuse(members, evidence, WEIGHTS, plain)
