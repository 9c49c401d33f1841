"""Typing known by its gaps alone. It tells people apart poorly, and its evidence is light."""

from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from ...classifiers.arrays import Arrays, Floats, nest, nest_each, unnest
from ...classifiers.plda import Plda, Population
from ...events import Event, Tap
from ..base import Watch
from ..calibration import Opinion, Reading, opinion_of
from ..devices import PerDeviceModel
from . import generated
from .findings import against_usual
from .tap_prior import SOFT_FROM, TapPrior
from .tap_sampler import Rhythm, RhythmSampler, scrambled, seconds

SOURCE = "taps"
# In pairs of gaps, of which there is nearly one a tap.
MATURE_AT = 2600
MEMORY = 20_000
# In samples.
WINDOW = 20

# A soft keyboard is judged under both populations. It is known by this name, or by its slow pace.
SOFT_DEVICE = "touchscreen"
SOFT_WEIGHTS = {"rhythm": 0.5, "soft_rhythm": 1.0}
SOFT_WANDER = 0.002
# The soft population's finer directions make its log ratios this much too sure.
SOFT_EXCESS = 1.5


def _pairs(samples: Iterable[Rhythm]) -> Floats:
    return np.concatenate([sample.pairs for sample in samples])


class _TapHabits:
    def __init__(self, prior: TapPrior, stored: Arrays | None) -> None:
        self._prior = prior
        self._model, self._soft = Plda(prior.keys, MEMORY), Plda(prior.soft, MEMORY, SOFT_WANDER)
        # The owner's mean gap, in the samples' units.
        self._pace = 0.0
        if stored is not None:
            self._model.restore(stored)
            if soft := unnest("soft", stored):  # Format 1 may lack it.
                self._soft.restore(soft)
            self._pace = float(stored["pace"].item())
            if not abs(self._pace) < 10:
                raise ValueError("the pace of taps is out of range")

    def dump(self) -> Arrays:
        return self._model.dump() | nest("soft", self._soft.dump()) | {"pace": np.array(self._pace)}

    @property
    def progress(self) -> float:
        return self._model.count / MATURE_AT

    def learn(self, sample: Rhythm) -> None:
        for point in self._prior.keys.embed(sample.pairs):
            self._model.learn(point)
        for point in self._prior.soft.embed(sample.pairs):
            self._soft.learn(point)
        share = min(1.0, len(sample.pairs) / self._model.count)
        self._pace += share * (float(sample.pairs.mean()) - self._pace)

    def finding(self, pairs: Floats) -> str:
        ratio = seconds(float(pairs.mean())) / seconds(self._pace)
        return f"the time from key to key was {against_usual(ratio, 'longer', 'shorter', 'long')}"

    def judge(self, pairs: Floats, new: int, device: str) -> Opinion:
        def log_ratio(model: Plda, population: Population) -> float:
            return model.log_ratio(population.embed(pairs).mean(axis=0), len(pairs))

        ratios, weights = {"rhythm": log_ratio(self._model, self._prior.keys)}, None
        # In a model that was stored without it, the soft member has to catch up first.
        is_taught = self._soft.count >= min(self._model.count, MATURE_AT)
        if is_taught and (device == SOFT_DEVICE or self._pace >= SOFT_FROM):
            ratios["soft_rhythm"] = log_ratio(self._soft, self._prior.soft) / SOFT_EXCESS
            weights = SOFT_WEIGHTS
        return opinion_of(Reading(SOURCE, self._model.count, new, ratios, weights))


class TapModel(PerDeviceModel[Rhythm, _TapHabits]):
    kinds = (Tap,)
    stale_after = 120.0
    probation = 60
    adopt_after = 300

    def __init__(
        self, secret: bytes, stored: Arrays | None = None, prior: TapPrior | None = None
    ) -> None:
        """A stored model keeps the prior that it was learnt under: it means nothing in another."""
        own = unnest("taps", stored or {})
        prior = prior or TapPrior.shipped()
        keys, soft = unnest("prior", own), unnest("soft_prior", own)
        self._prior = TapPrior(
            Population.load(keys, 2) if own else prior.keys,
            Population.load(soft, 2) if soft else prior.soft,
        )
        super().__init__(partial(_TapHabits, self._prior), own or None)

    def dump(self) -> Arrays:
        priors = nest_each({"prior": self._prior.keys, "soft_prior": self._prior.soft})
        return nest("taps", {**super().dump(), **priors}) if self.by_device else {}

    def example(self, device: str) -> Sequence[Event]:
        keys = generated.Typist(seed=0, hold=0.09, gap=0.15).events(70)
        return [Tap(key.t, device) for key in keys if key.down]

    def sampler(self) -> RhythmSampler:
        return RhythmSampler()

    def size_of(self, sample: Rhythm) -> int:
        return len(sample.pairs)

    def pool(self, earlier: Rhythm, later: Rhythm) -> Rhythm | None:
        if earlier.device != later.device:
            return None
        return Rhythm(later.device, scrambled(_pairs((earlier, later))))

    def watch(self) -> Watch[Rhythm]:
        return _TapWatch(self)

    def score(self, samples: Sequence[Rhythm]) -> Opinion | None:
        habits = self.habits_for(samples[0].device) or self.best()
        pairs = _pairs(samples)
        return None if habits is None else habits.judge(pairs, len(pairs), samples[0].device)


class _TapWatch(Watch[Rhythm]):
    def __init__(self, model: TapModel) -> None:
        self._model = model
        self._window: deque[Rhythm] = deque(maxlen=WINDOW)

    def judge(self, sample: Rhythm) -> Opinion | str:
        habits = self._model.habits_for(sample.device)
        if habits is None or habits.progress < 1:
            return "learning"
        if self._window and self._window[-1].device != sample.device:
            self._window.clear()
        self._window.append(sample)
        return habits.judge(_pairs(self._window), len(sample.pairs), sample.device)

    def findings(self) -> dict[str, str]:
        habits = self._model.habits_for(self._window[-1].device) if self._window else None
        return dict.fromkeys(SOFT_WEIGHTS, habits.finding(_pairs(self._window))) if habits else {}

    def restart(self) -> None:
        self._window.clear()
