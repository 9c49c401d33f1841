"""How people differ in the gaps between their keystrokes, on real keys and on glass."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...classifiers.arrays import Floats, nest, unnest
from ...classifiers.plda import Population
from ...events import Tap, as_taps
from ..recipe import Recipe, TooFewPeople, Traces
from .tap_sampler import RhythmSampler

SHIPPED = Path(__file__).with_name("tap_prior.npz")
BUILT_FROM = ("typing-new-keyboard", "taps-mobikey")

FEWEST_PEOPLE = 3
# Halfway between the two populations' mean gaps, in the samples' units. Glass is the slower.
SOFT_FROM = -1.12
# A finger travels between soft keys, so gaps vary less and finer differences count.
SOFT_RIDGE, SOFT_DIRECTIONS = 0.005, 22


class TapPrior(NamedTuple):
    """Two populations, since one that is fitted to both serves neither well."""

    keys: Population
    soft: Population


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
        Population.fit(keys) if keys else shipped_prior().keys,
        Population.fit(soft, SOFT_RIDGE, SOFT_DIRECTIONS) if soft else shipped_prior().soft,
    )


@cache
def shipped_prior() -> TapPrior:
    with np.load(SHIPPED) as arrays:
        return TapPrior(*(Population.load(unnest(kind, arrays), 2) for kind in TapPrior._fields))


def _ship(studies: Sequence[Sequence[Traces]], path: Path) -> None:
    prior = build_prior([list(map(gap_table, people)) for people in studies])
    arrays = nest("keys", prior.keys.dump()) | nest("soft", prior.soft.dump())
    np.savez_compressed(path, allow_pickle=False, **arrays)


RECIPE = Recipe(Tap, BUILT_FROM, gap_table, build_prior, SHIPPED, _ship)
