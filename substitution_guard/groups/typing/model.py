"""The typing group: a model for each keyboard, judged over the last few words and sentences."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import mode

import numpy as np

from ...classifiers.arrays import Arrays, Floats
from ...classifiers.comparer import LARGEST_BAG
from ...events import Event, Key
from ..calibration import Opinion, opinion_of
from ..devices import UNNAMED
from ..ensembles import VectorModel
from . import generated
from .habits import MATURE_KEYS, KeyboardHabits
from .prior import TypingPrior
from .sampler import KEYS_PER_SAMPLE, Timings, TypingSampler
from .vectors import TypingVectors
from .watch import BORROWED, SPEAKS_FROM, WRITING, KeyWatch, judging, reading


class KeyModel(VectorModel[Timings, KeyboardHabits]):
    kinds = (Key,)
    stale_after = 120.0
    probation = 60
    adopt_after = 300
    window = 5
    evidence_per_sample = 0.6
    vector_leniency = 0.9
    recognises_from = SPEAKS_FROM / MATURE_KEYS

    def __init__(
        self, secret: bytes, stored: Arrays | None = None, prior: TypingPrior | None = None
    ) -> None:
        self._prior = prior or TypingPrior.shipped()
        super().__init__(partial(KeyboardHabits, self._prior), stored)
        self._vectors = TypingVectors(self._prior)

    def example(self, device: str) -> Sequence[Event]:
        return generated.Typist(seed=0, hold=0.09, gap=0.15).events(70, device=device)

    def sampler(self) -> TypingSampler:
        return TypingSampler(self._prior.vocabulary)

    def size_of(self, sample: Timings) -> int:
        # Only writing shows plainly that the habits fit this keyboard.
        return sample.written

    def pool(self, earlier: Timings, later: Timings) -> Timings | None:
        return earlier.joined(later) if earlier.device == later.device else None

    def vectorise(self, samples: Sequence[Timings]) -> Floats:
        return self._vectors.of(np.concatenate([sample.slots for sample in samples]))

    def strangers(self, count: int) -> Floats:
        best = self.best()
        assert best is not None
        return self._vectors.strangers(
            best.histograms.usage(), self.window * KEYS_PER_SAMPLE, count
        )

    def watch(self) -> KeyWatch:
        return KeyWatch(self, self._prior)

    def score(self, samples: Sequence[Timings]) -> Opinion | None:
        # A trace is scored even on a keyboard that has not been learnt.
        by_device: dict[str, list[Timings]] = {}
        for sample in samples:
            by_device.setdefault(sample.device, []).append(sample)
        opinions = filter(None, map(self._score, by_device.values()))
        return max(opinions, key=lambda opinion: opinion.evidence, default=None)

    def _score(self, samples: Sequence[Timings]) -> Opinion | None:
        kind = mode(sample.kind for sample in samples)
        typical = replace(samples[0], kind=kind)
        found = judging(self, typical) or judging(self, replace(typical, device=UNNAMED))
        if found is None:
            return None
        habits, source = found
        windows = -(-len(samples) * KEYS_PER_SAMPLE // LARGEST_BAG)
        parts = np.array_split(np.arange(len(samples)), windows)
        each = [habits.histograms.summarise(sample.slots) for sample in samples]
        summaries = np.add.reduceat(each, [part[0] for part in parts])
        sizes = tuple(sum(len(samples[number].slots) for number in part) for part in parts)
        keys = sum(sample.keys for sample in samples)

        def opinion(source: str) -> Opinion:
            ratios = self._prior.comparer.log_ratios(summaries, sizes, source == BORROWED)
            return opinion_of(reading(habits, source, kind, ratios.mean(axis=0).tolist(), keys))

        # An unknown keyboard may feel just like the known one, so it never lowers a score.
        sources = (WRITING, BORROWED) if source == BORROWED else (source,)
        return max(map(opinion, sources), key=lambda each: each.u)
