"""Builds the prior for typing that is known by its gaps alone."""

from collections.abc import Sequence

import numpy as np

from ...classifiers.arrays import Floats
from ...events import Tap, as_taps
from ...groups.typing.tap_prior import SOFT_FROM, TapPrior
from ...groups.typing.tap_sampler import RhythmSampler
from .plda import fit_population
from .recipe import FEWEST_PEOPLE, Recipe, TooFewPeople, Traces

BUILT_FROM = ("typing-new-keyboard", "taps-mobikey")
# A finger travels between soft keys, so gaps vary less and finer differences count.
SOFT_RIDGE, SOFT_DIRECTIONS = 0.005, 22


def gap_table(traces: Traces) -> Floats:
    """Return one person's pairs of gaps."""
    samples = (filter(None, map(RhythmSampler().push, as_taps(trace))) for trace in traces)
    return np.concatenate([sample.pairs for trace in samples for sample in trace])


def build_prior(studies: Sequence[Sequence[Floats]]) -> TapPrior:
    """A study's pace tells which kind it is of. A kind with no study here stays as shipped."""
    if any(len(people) < FEWEST_PEOPLE for people in studies):
        raise TooFewPeople
    keys = [people for people in studies if np.concatenate(people).mean() < SOFT_FROM]
    soft = [people for people in studies if np.concatenate(people).mean() >= SOFT_FROM]
    return TapPrior(
        fit_population(keys) if keys else TapPrior.shipped().keys,
        fit_population(soft, SOFT_RIDGE, SOFT_DIRECTIONS) if soft else TapPrior.shipped().soft,
    )


RECIPE = Recipe(Tap, BUILT_FROM, gap_table, build_prior)
