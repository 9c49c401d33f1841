"""How people differ in the gaps between their keystrokes."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from ...classifiers.arrays import Floats
from ...classifiers.plda import Population
from ...events import Event, Tap, is_keystroke
from .tap_sampler import RhythmSampler

SHIPPED = Path(__file__).with_name("tap_prior.npz")


def as_taps(events: Iterable[Event]) -> list[Event]:
    return [Tap(event.t) for event in events if is_keystroke(event)]


def gap_table(traces: Iterable[Iterable[Event]]) -> Floats:
    """Return one person's pairs of gaps, for `Population.fit`."""
    samples = (filter(None, map(RhythmSampler().push, as_taps(trace))) for trace in traces)
    return np.concatenate([sample.pairs for trace in samples for sample in trace])


@cache
def shipped_prior() -> Population:
    with np.load(SHIPPED) as arrays:
        return Population.load(arrays, width=2)
