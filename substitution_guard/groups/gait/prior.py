"""The gait group's population prior: how one person's strides vary, and how everybody's do."""

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from ...classifiers.arrays import Arrays, Floats, checked
from ...events import Event, Motion
from ..recipe import Recipe, TooFewPeople, Traces
from .sampler import WIDTH, StrideSampler

SHIPPED = Path(__file__).with_name("prior.npz")

FEWEST_PEOPLE = 3
FEWEST_WINDOWS = 20
# Added to variances, so that a direction which these people happen not to use counts for little.
RIDGE_WITHIN, RIDGE_OVERALL = 0.1, 0.3
# Each walk is also measured as if polled this much more slowly, so that the rate is no trait.
SLOWER = (1.07, 1.25)
LATEST_STAMP = 0.02


@dataclass(frozen=True, eq=False)
class GaitPrior:
    centre: Floats
    # To a space in which one person varies equally in every direction.
    whitening: Floats
    # The inverse of everybody's covariance there. It turns an owner's mean into a discriminant.
    precision: Floats

    def embed(self, vectors: Floats) -> Floats:
        """Return unit vectors: how far a window is from the usual says less than which way."""
        points = (vectors - self.centre) @ self.whitening
        return np.asarray(points / (np.linalg.norm(points, axis=-1, keepdims=True) + 1e-9))

    def dump(self) -> Arrays:
        return {name: array.astype(np.float32) for name, array in asdict(self).items()}

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        """Raises `ValueError` unless the arrays are `dump`'s."""
        squares = (checked(arrays, name, WIDTH, WIDTH) for name in ("whitening", "precision"))
        return cls(checked(arrays, "centre", WIDTH), *squares)


def polled_slower(events: Sequence[Event], times: float) -> list[Event]:
    """Interpolate the motion to a slower rate and stamp it late, the same way every time."""
    readings = np.array([(e.t, e.x, e.y, e.z) for e in events if type(e) is Motion])
    if len(readings) < 2:
        return []
    stamps, chance = readings[:, 0], random.Random(len(readings))
    polls = np.interp(np.arange(0, len(stamps) - 1, times), np.arange(len(stamps)), stamps)
    rows = np.column_stack([polls, *(np.interp(polls, stamps, axis) for axis in readings.T[1:])])
    return [Motion(t + LATEST_STAMP * chance.random(), x, y, z) for t, x, y, z in rows.tolist()]


def stride_table(traces: Traces) -> Floats:
    """Return one person's windows of walking, a row each."""
    rows = []
    for trace in map(list, traces):
        for events in (trace, *(polled_slower(trace, times) for times in SLOWER)):
            rows += [sample.vector for sample in filter(None, map(StrideSampler().push, events))]
    return np.reshape(rows, (-1, WIDTH))


def build_prior(settings: Sequence[Sequence[Floats]]) -> GaitPrior:
    people = [person for people in settings for person in people if len(person) >= FEWEST_WINDOWS]
    if len(people) < FEWEST_PEOPLE:
        raise TooFewPeople
    everyone, identity = np.concatenate(people), np.eye(WIDTH)
    centre, spread = everyone.mean(axis=0), everyone.std(axis=0) + 1e-3
    within = np.mean([np.cov((person / spread).T) for person in people], axis=0)
    variances, axes = np.linalg.eigh(within + RIDGE_WITHIN * identity)
    whitening = axes / np.sqrt(variances) / spread[:, None]
    overall = np.cov(GaitPrior(centre, whitening, identity).embed(everyone).T)
    precision = np.linalg.inv(overall + RIDGE_OVERALL / WIDTH * identity).astype(float)
    # Rounded as it is stored, so that a model scores the same after a restart.
    return GaitPrior.load(GaitPrior(centre, whitening, precision).dump())


@cache
def shipped_prior() -> GaitPrior:
    with np.load(SHIPPED) as arrays:
        return GaitPrior.load(arrays)


def _ship(settings: Sequence[Sequence[Traces]], path: Path) -> None:
    prior = build_prior([list(map(stride_table, people)) for people in settings])
    np.savez_compressed(path, allow_pickle=False, **prior.dump())


RECIPE = Recipe(Motion, ("gait-bbmas",), stride_table, build_prior, SHIPPED, _ship)
