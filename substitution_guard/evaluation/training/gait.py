"""Builds the gait group's prior."""

import random
from collections.abc import Sequence

import numpy as np

from ...classifiers.arrays import Floats
from ...events import Event, Motion
from ...groups.gait.prior import GaitPrior
from ...groups.gait.sampler import WIDTH, StrideSampler
from .recipe import FEWEST_PEOPLE, Recipe, TooFewPeople, Traces

FEWEST_WINDOWS = 20
# Added to variances, so that a direction which these people happen not to use counts for little.
RIDGE_WITHIN, RIDGE_OVERALL = 0.1, 0.3
# Each walk is also measured as if polled this much more slowly, so that the rate is no trait.
SLOWER = (1.07, 1.25)
LATEST_STAMP = 0.02


def polled_slower(events: Sequence[Event], times: float) -> list[Event]:
    """Interpolate the motion to a slower rate and stamp it late, the same way every time."""
    readings = np.array([(e.t, e.x, e.y, e.z) for e in events if type(e) is Motion])
    if len(readings) < 2:
        return []
    stamps, chance = readings[:, 0], random.Random(len(readings))
    polls = np.interp(np.arange(0, len(stamps) - 1, times), np.arange(len(stamps)), stamps)
    rows = np.column_stack([polls, *(np.interp(polls, stamps, axis) for axis in readings.T[1:])])
    # No reading overtakes another.
    rows[:, 0] = np.maximum.accumulate([t + LATEST_STAMP * chance.random() for t in polls])
    return [Motion(*row) for row in rows.tolist()]


def stride_table(traces: Traces) -> Floats:
    """Return one person's windows of walking, a row each."""
    rows = []
    for trace in map(list, traces):
        for events in (trace, *(polled_slower(trace, times) for times in SLOWER)):
            rows += [sample.vector for sample in StrideSampler().cut(events)]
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


RECIPE = Recipe(Motion, ("gait-bbmas",), stride_table, build_prior)
