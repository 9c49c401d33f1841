"""Whom the comparer is trained on: recorded typists, each reshaped a little to make somebody new.

There are so few real people that the comparer would otherwise learn them by heart.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ....classifiers.arrays import Floats, Indices
from ....classifiers.comparer import LARGEST_BAG
from . import variation as variation
from .recordings import KeySequence, Recording, mean_log

MODEL_KEYS = (400, 16_000)
# A momentary model has few keys and is tested just after them, as an `AcceptedState` is.
MOMENTARY_KEYS, MOMENT_LASTS = (25, 500), 600
MANY_DAYS = 6

# Deviations of logarithms: of a person's pace, of each key's holds and each pair's gaps, and of
# how widely their times spread.
PACE, BY_KEY, SPREAD = 0.12, np.array([0.05, 0.08]), 0.08
# The range of strengths of made-up habits. Real ones teach more, where a study shows them.
WITH_REAL_KEYS, WITH_STAND_INS = (0.0, 1.0), (0.5, 1.8)

# Shares of the cohorts: brought to about one pace, so that only finer habits tell them apart;
LOOKALIKES = 0.35
# spread to three times the usual paces, so that being beyond everybody is not being the owner;
FAR_APART = 0.08
# sharing some habits, as a language or the feel of a keyboard makes people do;
SHARED_HABITS = 0.25
# and far steadier than anybody recorded, so that the comparer stays sane beyond what it has seen.
# Half of these are lookalikes, and the rest are far apart.
STEADY = 0.08

# This share of people has a second way of typing, as on a sofa, with this deviation of pace.
TWO_WAYS, SECOND_WAY = 0.15, 0.3


class SimulatedTypist(NamedTuple):
    """Pairs of numbers are logarithms, for the holds and the gaps."""

    recording: Recording
    enrolled: slice
    # Where their runs may start.
    starts: Indices
    pace: Floats
    spread: Floats
    stretch: variation.Stretch
    second_way: Floats
    second_share: float

    def typed(self, random: Generator, span: slice) -> KeySequence:
        strokes = self.stretch.of(
            variation.spread(self.recording.strokes.at(span), self.pace, self.spread)
        )
        parts = np.arange(len(strokes.codes)) // LARGEST_BAG
        is_second = (random.random(parts[-1] + 1) < self.second_share)[parts, None]
        return variation.blurred(
            random, variation.stretched(strokes, *(is_second * self.second_way).T)
        )


def draw_typists(
    random: Generator, people: Sequence[Recording], is_momentary: bool
) -> list[SimulatedTypist]:
    keys = int(np.exp(random.uniform(*np.log(MOMENTARY_KEYS if is_momentary else MODEL_KEYS))))
    spans = [(_moment if is_momentary else _sittings)(random, person, keys) for person in people]
    enrolled = (person.strokes.at(span) for person, (span, _) in zip(people, spans, strict=True))
    paces = np.array([(mean_log(typed.holds), mean_log(typed.gaps)) for typed in enrolled])

    shifts = random.normal(0, PACE, paces.shape)
    is_steady, luck = random.random() < STEADY, random.random()
    if luck < (0.5 if is_steady else LOOKALIKES):
        shifts = shifts / 3 + (paces.mean(axis=0) - paces) * random.uniform(0.6, 1)
    elif is_steady or luck > 1 - FAR_APART:
        shifts *= 3
    spreads = random.normal(0, SPREAD, paces.shape)
    by_key = BY_KEY * random.uniform(*(WITH_REAL_KEYS if people[0].names_keys else WITH_STAND_INS))
    if is_steady:
        spreads, by_key = spreads + np.log(random.uniform(0.2, 0.7)), 2.5 * BY_KEY
    shared_by_key = BY_KEY * random.uniform(0, 3) * (random.random() < SHARED_HABITS)
    shared = np.transpose(variation.Stretch.draw(random, random.normal(0, PACE, 2), shared_by_key))
    stretches = [variation.Stretch.draw(random, shared + shift, by_key) for shift in shifts]
    seconds = random.normal(0, SECOND_WAY, paces.shape)
    shares = random.uniform(0.03, 0.4, len(people)) * (random.random(len(people)) < TWO_WAYS)
    return [
        SimulatedTypist(
            person, *spans[n], paces[n], spreads[n], stretches[n], seconds[n], shares[n]
        )
        for n, person in enumerate(people)
    ]


def _moment(random: Generator, person: Recording, keys: int) -> tuple[slice, Indices]:
    last_start = len(person.sittings) - LARGEST_BAG
    keys = min(keys, last_start // 2)
    end = int(random.integers(keys, last_start))
    return slice(end - keys, end), np.arange(end, min(end + MOMENT_LASTS, last_start))


def _sittings(random: Generator, person: Recording, keys: int) -> tuple[slice, Indices]:
    """Choose the keys that make a model, and leave other sittings for its runs."""
    sittings, total = person.sittings, len(person.sittings)
    # A model is of one keyboard, and of one sitting unless there are many to spare.
    parts = sittings if sittings[-1] < MANY_DAYS else person.keyboards
    while True:
        start = int(random.integers(max(1, total - keys)))
        span = np.arange(start, min(start + keys, total))
        span = span[parts[span] == parts[span[len(span) // 2]]]
        is_free = (sittings < sittings[span[0]]) | (sittings > sittings[span[-1]])
        starts = np.flatnonzero(is_free[:-LARGEST_BAG] & is_free[LARGEST_BAG:])
        if len(starts):
            return slice(span[0], span[-1] + 1), starts
        keys = max(LARGEST_BAG, keys // 2)
