"""A group whose members and combiner the profile chooses: its own, or the library's.

The group's own classifiers always decide whether there is anything to judge. They also judge the
first few samples after a pause, until an ensemble has been trained, and on any other device.
"""

from abc import abstractmethod
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic

import numpy as np

from ..classifiers.arrays import Arrays, Floats, nest, unnest
from ..classifiers.calibration import logistic, logit
from ..classifiers.members import BUILT_IN
from ..events import Event
from ..fusion.ensemble import Ensemble
from ..fusion.rules import fuser
from .base import Model, Sampler, Watch
from .calibration import Opinion
from .devices import UNNAMED, DeviceSample, Habits, PerDeviceModel, migrated
from .reservoir import Reservoir

FEWEST_VECTORS = 20
RETRAIN_AFTER = 50
STRANGERS = 300


class VectorModel(PerDeviceModel[DeviceSample, Habits]):
    """A model whose samples can be summed up as vectors, for the general classifiers to judge."""

    # How many samples make a vector, and the evidence that each sample adds to a verdict on one.
    window: int
    evidence_per_sample: float
    # Added to that verdict's log ratio, since it is calibrated on the days that it was trained on.
    vector_leniency: float

    @abstractmethod
    def vectorise(self, samples: Sequence[DeviceSample]) -> Floats:
        """Return a vector that holds no order, with NaN for whatever the samples do not show."""

    @abstractmethod
    def strangers(self, count: int) -> Floats:
        """Return vectors of made-up people, drawn from the population prior."""


@dataclass(frozen=True, slots=True)
class Windowed(Generic[DeviceSample]):
    """A sample, and the training vector of any window that it completes."""

    inner: DeviceSample
    vectors: tuple[Floats, ...] = field(default=(), repr=False)


def train(job: Arrays) -> Arrays:
    """Do a `training_job`. It takes about a second, so the daemon leaves it to a child."""
    ensemble = Ensemble(job["members"].tolist(), job["combiner"].item())
    ensemble.fit(job["vectors"], population=job["strangers"])
    return {**nest("model", ensemble.dump()), "device": job["device"], "seen": job["seen"]}


class Configurable(Model[Windowed[DeviceSample]]):
    """Wraps a model, keeps its training vectors, and judges with the chosen ensemble."""

    def __init__(self, inner: VectorModel[DeviceSample, Any], stored: Arrays | None) -> None:
        self.inner = inner
        self.kinds = inner.kinds
        self.stale_after, self.probation = inner.stale_after, inner.probation
        self.recognises_from = inner.recognises_from
        self._reservoir = Reservoir(unnest("reservoir", stored or {}))
        self._members: tuple[str, ...] = (BUILT_IN,)
        self._combiner = "modified_mp"
        self._trained: Arrays = {}
        self._ensemble: Ensemble | None = None
        if trained := unnest("ensemble", stored or {}):
            (device,) = migrated([str(trained["device"])])
            self.install({**trained, "device": np.array(device)})

    def dump(self) -> Arrays:
        own = nest("reservoir", self._reservoir.dump()) | nest("ensemble", self._trained)
        return {**self.inner.dump(), **own}

    def choose(self, members: Sequence[str], combiner: str) -> None:
        self._members, self._combiner = tuple(members), combiner

    def training_job(self) -> Arrays | None:
        """Return what `train` needs, if the chosen ensemble is missing or out of date."""
        if BUILT_IN in self._members:
            return None
        if self._chosen() and self._reservoir.seen - self._trained["seen"] < RETRAIN_AFTER:
            return None
        device, vectors = self._reservoir.of_main_device()
        if len(vectors) < FEWEST_VECTORS:
            return None
        return {
            "members": np.array(self._members),
            "combiner": np.array(self._combiner),
            "vectors": np.array(vectors),
            "strangers": self.inner.strangers(STRANGERS),
            "device": np.array(device),
            "seen": np.array(self._reservoir.seen),
        }

    def install(self, trained: Arrays) -> None:
        self._trained, self._ensemble = trained, Ensemble.load(unnest("model", trained))

    @property
    def progress(self) -> float:
        return self.inner.progress

    def devices(self) -> set[str]:
        return self.inner.devices()

    def is_new(self, device: str) -> bool:
        return self.inner.is_new(device)

    def forget_device(self, device: str) -> None:
        self.inner.forget_device(device)
        self._reservoir.forget(device)
        if self._trained and self._trained["device"] == device:
            self._trained, self._ensemble = {}, None

    def example(self, device: str) -> Sequence[Event]:
        return self.inner.example(device)

    def sampler(self) -> "_Sampler[DeviceSample]":
        return _Sampler(self.inner)

    def learn(self, sample: Windowed[DeviceSample]) -> None:
        self.inner.learn(sample.inner)
        for vector in sample.vectors:
            self._reservoir.add(sample.inner.device, vector)

    def pool(
        self, earlier: Windowed[DeviceSample], later: Windowed[DeviceSample]
    ) -> Windowed[DeviceSample] | None:
        pooled = self.inner.pool(earlier.inner, later.inner)
        return None if pooled is None else Windowed(pooled, earlier.vectors + later.vectors)

    def watch(self) -> "_Watch[DeviceSample]":
        return _Watch(self)

    def score(self, samples: Sequence[Windowed[DeviceSample]]) -> Opinion | None:
        plain = [sample.inner for sample in samples]
        opinion = self.inner.score(plain)
        if opinion is None:
            return None
        ensemble = self._chosen()
        if ensemble is None:
            return self.recombined(opinion)
        parts = np.array_split(np.arange(len(plain)), max(1, len(plain) // self.inner.window))
        return self.opinion_of(ensemble, [[plain[i] for i in part] for part in parts], opinion)

    def ensemble_for(self, device: str) -> Ensemble | None:
        ensemble = self._chosen()
        fits = ensemble and (device == UNNAMED or self._trained["device"] in (device, UNNAMED))
        return ensemble if fits else None

    def opinion_of(
        self, ensemble: Ensemble, windows: Sequence[Sequence[DeviceSample]], own: Opinion
    ) -> Opinion:
        """Return the ensemble's opinion of the windows, in place of the group's own."""
        judged = ensemble.judge([self.inner.vectorise(window) for window in windows])
        u = float(logistic(logit(judged.u).mean() + self.inner.vector_leniency))
        members = dict(zip(ensemble.members, judged.outputs.mean(axis=0).tolist(), strict=True))
        return replace(own, u=u, members=members)

    def recombined(self, own: Opinion) -> Opinion:
        if self._combiner == "modified_mp" or BUILT_IN not in self._members:
            return own
        weights = [own.reading.weight_of(name) for name in own.members]
        return replace(own, u=fuser(self._combiner)(list(own.members.values()), weights))

    def _chosen(self) -> Ensemble | None:
        ensemble = self._ensemble
        wanted = (self._members, self._combiner)
        return ensemble if ensemble and (ensemble.members, ensemble.combiner) == wanted else None


class _Sampler(Sampler[Windowed[DeviceSample]]):
    def __init__(self, group: VectorModel[DeviceSample, Any]) -> None:
        self._group = group
        self._inner = group.sampler()
        self._window: list[DeviceSample] = []
        self._count = 0

    def push(self, event: Event) -> Windowed[DeviceSample] | None:
        return None if (sample := self._inner.push(event)) is None else self._windowed(sample)

    def flush(self) -> Windowed[DeviceSample] | None:
        return None if (sample := self._inner.flush()) is None else self._windowed(sample)

    def _windowed(self, sample: DeviceSample) -> Windowed[DeviceSample]:
        group, window = self._group, self._window
        if window and window[0].device != sample.device:
            window.clear()
        self._count = self._count + 1 if window else 1
        # Lose the order of keys at once: a window may wait all night for its last sample.
        if window and (pooled := group.pool(window[-1], sample)) is not None:
            window[-1] = pooled
        else:
            window.append(sample)
        if self._count < group.window:
            return Windowed(sample)
        self._window = []
        return Windowed(sample, (group.vectorise(window),))


class _Watch(Watch[Windowed[DeviceSample]]):
    def __init__(self, group: Configurable[DeviceSample]) -> None:
        self._group = group
        self._own = group.inner.watch()
        self._window: deque[DeviceSample] = deque(maxlen=group.inner.window)

    def hasten(self) -> None:
        self._own.hasten()

    def adopt(self, vouches: dict[object, Any], key: object) -> None:
        self._own.adopt(vouches, key)

    def judge(self, sample: Windowed[DeviceSample]) -> Opinion | str:
        own = self._own.judge(sample.inner)
        if isinstance(own, str):
            return own
        inner = self._group.inner
        ensemble = self._group.ensemble_for(sample.inner.device)
        if ensemble is None:
            return self._group.recombined(own)
        self._window.append(sample.inner)
        if len(self._window) < inner.window:
            return own
        own = replace(own, evidence=inner.evidence_per_sample)
        return self._group.opinion_of(ensemble, [self._window], own)

    def findings(self) -> dict[str, str]:
        return self._own.findings()

    def rest(self) -> None:
        self._own.rest()
        self._window.clear()

    def vouch(self) -> None:
        self._own.vouch()
        self._window.clear()

    def restart(self) -> None:
        self._own.restart()
        self._window.clear()
