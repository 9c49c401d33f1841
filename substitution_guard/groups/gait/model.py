"""The gait group: the owner's mean stride, as a linear discriminant against everybody's."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from ...classifiers.arrays import Arrays, checked, nest
from ...events import Event, Motion
from ..base import Model, Watch
from ..calibration import Opinion, Reading, opinion_of
from .prior import GaitPrior
from .sampler import WIDTH, Strides, StrideSampler

SOURCE = "gait"
# In windows of walking, of which there is one every 2.5 seconds.
MATURE_AT = 30
MEMORY = 2000
WINDOW = 8

# Seconds without walking after which somebody else may be carrying it.
LONG_REST = 60.0

# The discriminant gives 1 for the walks that were learnt, and 0 for the population's mean. With
# another phone or way of carrying it, everybody is far from that mean in the same direction. So the
# bar lies this many of the owner's own deviations below 1, within these bounds.
DEVIATIONS, LOWEST_BAR, HIGHEST_BAR = 3.5, 0.3, 0.75
# Windows that are learnt before the mean is steady enough to measure deviations from.
SETTLES_IN = 10

# A window's mean likeness counts for half with this many samples.
HALF_JUDGED = 2


class GaitModel(Model[Strides]):
    kinds = (Motion,)
    stale_after = LONG_REST
    probation = 3 * WINDOW

    def __init__(
        self, secret: bytes, stored: Arrays | None = None, prior: GaitPrior | None = None
    ) -> None:
        self._prior = GaitPrior.for_model(stored, prior)
        self._mean, self._seen, self._variance = np.zeros(WIDTH), 0.0, 1.0
        if stored:
            self._mean, self._seen = checked(stored, "mean", WIDTH), float(checked(stored, "seen"))
            self._variance = float(checked(stored, "variance"))
            if self._seen <= 0 or self._variance < 0:
                raise ValueError("a count or a variance is out of range")

    def dump(self) -> Arrays:
        if not self._seen:
            return {}
        own = {"mean": self._mean, "seen": self._seen, "variance": self._variance}
        arrays = {name: np.array(value) for name, value in own.items()}
        return arrays | nest("prior", self._prior.dump())

    @property
    def progress(self) -> float:
        return min(1.0, self._seen / MATURE_AT)

    def example(self, device: str) -> Sequence[Event]:
        times = (n / 15 for n in range(200))
        return [Motion(t, math.sin(6 * t), 9.8 + 3 * math.sin(12 * t), 0) for t in times]

    def sampler(self) -> StrideSampler:
        return StrideSampler()

    def learn(self, sample: Strides) -> None:
        self._seen = min(self._seen + 1.0, float(MEMORY))
        if self._seen > SETTLES_IN:
            miss = (1 - self._discriminant(sample)) ** 2
            self._variance += (miss - self._variance) / max(1.0, self._seen - SETTLES_IN)
        self._mean += (self._prior.embed(sample.vector) - self._mean) / self._seen

    def likeness(self, sample: Strides) -> float:
        """Return 0 at the bar, and 1 for the walks that were learnt."""
        bar = min(max(1 - DEVIATIONS * math.sqrt(self._variance), LOWEST_BAR), HIGHEST_BAR)
        return (self._discriminant(sample) - bar) / (1 - bar)

    def opinion(self, likenesses: Sequence[float], new: int) -> Opinion:
        ratio = sum(likenesses) / (len(likenesses) + HALF_JUDGED)
        return opinion_of(Reading(SOURCE, self._seen, new, {"stride": ratio}))

    def _discriminant(self, sample: Strides) -> float:
        weights = self._prior.precision @ self._mean
        return float(weights @ self._prior.embed(sample.vector)) / max(
            float(weights @ self._mean), 1e-9
        )

    def watch(self) -> Watch[Strides]:
        return _GaitWatch(self)

    def score(self, samples: Sequence[Strides]) -> Opinion | None:
        return self.opinion([*map(self.likeness, samples)], len(samples)) if self._seen else None


class _GaitWatch(Watch[Strides]):
    def __init__(self, model: GaitModel) -> None:
        self._model = model
        self._window: deque[float] = deque(maxlen=WINDOW)
        self._last = -math.inf

    def judge(self, sample: Strides) -> Opinion | str:
        if self._model.progress < 1:
            return "learning"
        if sample.t - self._last > LONG_REST:
            self._window.clear()
        self._last = sample.t
        self._window.append(self._model.likeness(sample))
        return self._model.opinion(self._window, new=1)

    def findings(self) -> dict[str, str]:
        return {"stride": "the phone was carried with a walk unlike yours"}

    def restart(self) -> None:
        self._window.clear()
