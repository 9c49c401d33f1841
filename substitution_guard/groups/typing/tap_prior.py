"""How people differ in the gaps between their keystrokes."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ...classifiers.arrays import Floats
from ...classifiers.plda import Population
from ...events import Tap, as_taps
from ..recipe import Recipe, Traces
from .tap_sampler import RhythmSampler

SHIPPED = Path(__file__).with_name("tap_prior.npz")


def gap_table(traces: Traces) -> Floats:
    """Return one person's pairs of gaps, for `Population.fit`."""
    samples = (filter(None, map(RhythmSampler().push, as_taps(trace))) for trace in traces)
    return np.concatenate([sample.pairs for trace in samples for sample in trace])


@cache
def shipped_prior() -> Population:
    with np.load(SHIPPED) as arrays:
        return Population.load(arrays, width=2)


def _ship(studies: Sequence[Sequence[Traces]], path: Path) -> None:
    prior = Population.fit([list(map(gap_table, people)) for people in studies])
    np.savez_compressed(path, allow_pickle=False, **prior.dump())


RECIPE = Recipe(Tap, ("typing-new-keyboard",), gap_table, Population.fit, SHIPPED, _ship)
