"""The typing group: a model for each keyboard, judged over the last few words and sentences."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...classifiers.arrays import Arrays, Floats
from ...classifiers.comparer import LARGEST_BAG
from ...events import Event, Key
from ..base import Opinion
from ..ensembles import VectorModel
from . import generated
from .habits import KeyboardHabits
from .kinds import TypingKind
from .prior import TypingPrior
from .sampler import KEYS_PER_SAMPLE, Timings, TypingSampler
from .vectors import TypingVectors
from .watch import EVIDENCE_PER_KEY, KeyWatch, fused


class KeyModel(VectorModel[Timings, KeyboardHabits]):
    kinds = (Key,)
    stale_after = 120.0
    probation = 60
    adopt_after = 300
    window = 5
    evidence_per_sample = 0.6
    vector_leniency = 2.0
    recognises_above = 0.48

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
        # Only writing is always judged, so only it shows that the habits fit this keyboard.
        return len(sample.by_kind.get(TypingKind.WRITING, ()))

    def pool(self, earlier: Timings, later: Timings) -> Timings | None:
        return earlier.joined(later) if earlier.device == later.device else None

    def vectorise(self, samples: Sequence[Timings]) -> Floats:
        return self._vectors.of(np.concatenate([sample.slots for sample in samples]))

    def strangers(self, count: int) -> Floats:
        best = self.best()
        assert best is not None
        return self._vectors.strangers(best.writing.usage(), self.window * KEYS_PER_SAMPLE, count)

    def watch(self) -> KeyWatch:
        return KeyWatch(self, self._prior)

    def score(self, samples: Sequence[Timings]) -> Opinion | None:
        best = self.best()
        if best is None or not samples:
            return None
        # Writing says most. Any other kind is judged only in its absence, and once it is known.
        known = {TypingKind.WRITING} if best.keys else set()
        kinds = {sample.kind for sample in samples} & {*known, *filter(best.knows, TypingKind)}
        if (kind := min(kinds, default=None)) is None:
            return None
        samples = [sample for sample in samples if sample.kind is kind]
        # Until a keyboard's own habits are mature, the best-trained ones judge it.
        owns = (self.habits_for(sample.device) for sample in samples)
        judges = [own if own and own.progress >= min(1, best.progress) else None for own in owns]
        each = [
            (judge if judge and judge.knows(kind) else best).by_kind[kind].summarise(sample.slots)
            for judge, sample in zip(judges, samples, strict=True)
        ]
        windows = -(-len(samples) * KEYS_PER_SAMPLE // LARGEST_BAG)
        parts = np.array_split(np.arange(len(samples)), windows)
        summaries = np.add.reduceat(each, [part[0] for part in parts])
        sizes = tuple(sum(len(samples[number].slots) for number in part) for part in parts)
        evidence = EVIDENCE_PER_KEY * sum(sample.keys for sample in samples)

        def opinion(keyboard_differs: bool) -> Opinion:
            ratios = self._prior.comparer.log_ratios(summaries, sizes, keyboard_differs)
            return fused(ratios.mean(axis=0).tolist(), evidence)

        # An unknown keyboard may feel just like the known one, so it never lowers a score.
        opinions = map(opinion, (False, True) if None in judges else (False,))
        return max(opinions, key=lambda each: each.u)
