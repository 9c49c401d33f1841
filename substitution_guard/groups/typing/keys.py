"""The typing group: a model for each keyboard, judged over the last few words and sentences."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...classifiers.arrays import Arrays
from ...classifiers.comparer import LARGEST_BAG, Comparer, Singles
from ...classifiers.histogram import Table
from ...events import Event, Key
from ...fusion.mp import confidence
from ..base import Opinion, VectorModel, Watch
from ..devices import Devices
from . import generated
from .findings import typing_findings
from .prior import MEMBERS, TypingPrior, shipped_prior
from .sampler import KEYS_PER_SAMPLE, Timings, TypingSampler
from .typist import Typist
from .vectors import TypingVectors

NEW_KEYBOARD = "a new keyboard"

ADOPT_AFTER = 300
WEIGHTS = {"hold": 1.0, "flight": 1.0, "pattern": 4.0}
# One sample can never take doubt from below a challenge to a lock.
EVIDENCE_PER_KEY = 0.25
OTHER_KEYBOARD_EVIDENCE_PER_KEY = 0.12

# In samples. The short window notices a change of hands soon; the long one, a close likeness.
SHORT_WINDOW, LONG_WINDOW = 3, LARGEST_BAG // KEYS_PER_SAMPLE
# Added to the log ratios, since the owner is at the keyboard far more often than anybody else.
SHORT_LENIENCY, LONG_LENIENCY = 3.0, 1.25
OTHER_KEYBOARD_LENIENCY = 1.0
# A young model is lenient by up to this much more, and stops being so at this many keys.
YOUTH_LENIENCY = 1.0
GROWN_KEYS = 5000
# A few letters among shortcuts look like anybody's, so each key short of this costs log odds.
RECOGNISES_FROM, SCANT_KEY_COSTS = 10, 0.5

# A row for each window, marking its samples among the recent ones, which come newest first.
_WINDOWS = (np.arange(LONG_WINDOW) < [[SHORT_WINDOW], [LONG_WINDOW]]).astype(np.float32)


class KeyModel(VectorModel[Timings]):
    kinds = (Key,)
    stale_after = 120.0
    probation = 60
    window = 5
    evidence_per_sample = 0.6
    vector_leniency = 2.0
    recognises_above = 0.45

    def __init__(
        self, secret: bytes, stored: Arrays | None = None, prior: TypingPrior | None = None
    ) -> None:
        self._prior = prior or shipped_prior()
        self.keyboards = Devices(partial(Typist, self._prior), ADOPT_AFTER, stored)
        self._vectors = TypingVectors(self._prior)

    def dump(self) -> Arrays:
        return self.keyboards.dump()

    @property
    def progress(self) -> float:
        return self.keyboards.progress

    def devices(self) -> set[str]:
        return set(self.keyboards.models)

    def forget_device(self, device: str) -> None:
        self.keyboards.models.pop(device, None)

    def example(self, device: str) -> Sequence[Event]:
        return generated.Typist(seed=0, hold=0.09, gap=0.15).events(70, device=device)

    def sampler(self) -> TypingSampler:
        return TypingSampler(self._prior.vocabulary)

    def learn(self, sample: Timings) -> None:
        self.keyboards.pupil_of(sample.device, sample.keys).learn(sample)

    def pool(self, earlier: Timings, later: Timings) -> Timings | None:
        if earlier.device != later.device:
            return None
        slots = np.sort(np.concatenate((earlier.slots, later.slots)), axis=0)
        keys, presses = earlier.keys + later.keys, earlier.presses + later.presses
        return Timings(later.device, slots, keys, presses)

    def device_of(self, sample: Timings) -> str:
        return sample.device

    def vectorise(self, samples: Sequence[Timings]) -> Table:
        return self._vectors.of(np.concatenate([sample.slots for sample in samples]))

    def strangers(self, count: int) -> Table:
        best = self.keyboards.best()
        assert best is not None
        return self._vectors.strangers(best.usage(), self.window * KEYS_PER_SAMPLE, count)

    def watch(self) -> "KeyWatch":
        return KeyWatch(self.keyboards, self._prior.comparer)

    def score(self, samples: Sequence[Timings]) -> Opinion | None:
        best = self.keyboards.best()
        if best is None or not samples:
            return None
        # A keyboard's own model is no judge while it knows less than another.
        owns = (self.keyboards.judge_of(sample.device) for sample in samples)
        judges = [own if own and own.progress >= min(1, best.progress) else None for own in owns]
        each = [(judge or best).summarise(s) for judge, s in zip(judges, samples, strict=True)]
        parts = np.array_split(np.arange(len(samples)), -(-len(samples) // LONG_WINDOW))
        summaries = np.add.reduceat(each, [part[0] for part in parts])
        sizes = tuple(sum(len(samples[number].slots) for number in part) for part in parts)
        evidence = EVIDENCE_PER_KEY * sum(sample.keys for sample in samples)

        def opinion(keyboard_differs: bool) -> Opinion:
            ratios = self._prior.comparer.log_ratios(summaries, sizes, keyboard_differs)
            return _opinion(ratios.mean(axis=0).tolist(), evidence)

        # An unknown keyboard may feel just like the known one, so it never lowers a score.
        opinions = map(opinion, (False, True) if None in judges else (False,))
        return max(opinions, key=lambda each: each.u)


class KeyWatch(Watch[Timings]):
    def __init__(self, keyboards: Devices[Typist], comparer: Comparer) -> None:
        self._keyboards = keyboards
        self._comparer = comparer
        self._summaries = np.zeros((LONG_WINDOW, len(comparer.bag)), np.float32)
        self._sizes: list[int] = []
        self._model: Typist | None = None
        self._device = ""
        self.vouches: set[str] = set()
        self._accuses = False

    def judge(self, sample: Timings) -> Opinion | str:
        best = self._keyboards.best()
        if best is None or best.progress < 1:
            return "learning"
        own = self._keyboards.judge_of(sample.device)
        if own is not None:  # If its model is ever forgotten, it is new again.
            self.vouches.discard(sample.device)
        model = own if own is not None and own.progress >= 1 else best
        # Trust does not outlast a rest, since the hands may have changed. Doubt does.
        has_rested = sample.follows_rest and not self._accuses
        if has_rested or sample.device != self._device or model is not self._model:
            self._device, self._model = sample.device, model
            self.restart()
        self._summaries[1:] = self._summaries[:-1]
        self._summaries[0] = model.summarise(sample)
        self._sizes = [len(sample.slots), *self._sizes[: LONG_WINDOW - 1]]

        is_borrowed = model is not own
        youth = max(0.0, min(1.0, GROWN_KEYS / model.keys - 1))
        leniency = YOUTH_LENIENCY * youth + OTHER_KEYBOARD_LENIENCY * is_borrowed
        per_key = OTHER_KEYBOARD_EVIDENCE_PER_KEY if is_borrowed else EVIDENCE_PER_KEY
        # The first few keys after a rest are often reached for, and count for less.
        settled = 1.0 if len(self._sizes) > 1 else 0.5
        shorts, longs = self._comparer.log_ratios(*self._windows(), is_borrowed).tolist()
        ratios = [
            min(short + SHORT_LENIENCY, long + LONG_LENIENCY) + leniency
            for short, long in zip(shorts, longs, strict=True)
        ]
        opinion = _opinion(ratios, per_key * sample.keys * settled)
        scant = max(0, RECOGNISES_FROM - sum(self._sizes)) * SCANT_KEY_COSTS
        opinion = replace(opinion, plain=_opinion([ratio - scant for ratio in longs], 0).u)
        if own is None and sample.device not in self.vouches:
            return replace(opinion, alarm=NEW_KEYBOARD)
        self._accuses = opinion.u < 0.5
        return opinion

    def findings(self) -> dict[str, str]:
        if self._model is None or not self._sizes:
            return {}
        summaries, sizes = self._windows()
        telling = self._comparer.log_ratios(summaries, sizes, False).sum(axis=1).argmin()
        return typing_findings(self._model, summaries[telling], sizes[telling])

    def _windows(self) -> tuple[Singles, tuple[int, int]]:
        return _WINDOWS @ self._summaries, (sum(self._sizes[:SHORT_WINDOW]), sum(self._sizes))

    def restart(self) -> None:
        self._summaries[:] = 0
        self._sizes = []
        self._accuses = False

    def vouch(self) -> None:
        self.restart()
        self.vouches.add(self._device)


def _opinion(log_ratios: Sequence[float], evidence: float) -> Opinion:
    members = dict(zip(MEMBERS, map(confidence, log_ratios), strict=True))
    return Opinion.fuse(members, evidence, WEIGHTS)
