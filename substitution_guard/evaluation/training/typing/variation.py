"""Made-up ways in which one person's typing differs from one hour to another."""

from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from ....classifiers.arrays import Floats
from ....groups.typing.keyboard import DIGITS, SHIFTS, TEXT_KEYS
from ....groups.typing.timings import PAUSE
from .recordings import BREAK, KeySequence, before

# Differences between days, as deviations of a logarithm: of the holds and the gaps overall, and of
# each key's holds and each pair's gaps.
DAILY, DAILY_BY_KEY = np.array([0.05, 0.06]), np.array([0.04, 0.05])
# Haste or weariness moves the gaps by this mean and deviation, and the holds by up to this share.
TEMPO, TEMPO_SPREAD, HOLDS_FOLLOW = 0.15, 0.33, 0.45
# The share of changes in tempo that are hesitations, which lengthen only some gaps.
HESITANT = 0.25
# The share of other tasks that are figures, and the deviation of what a task does to the holds.
FIGURES, TASK_HOLDS = 0.5, 0.1
# The deviation of the pace of figures, between people at one desk and between their tasks.
FIGURES_PACE = 0.15
# Noise of up to this many seconds hides the recordings' clock.
BLUR = 0.008

_CODES, _PAIRS = max(TEXT_KEYS) + 1, 211


def stretched(
    strokes: KeySequence, log_holds: Floats | float, log_gaps: Floats | float
) -> KeySequence:
    return KeySequence(
        strokes.codes, strokes.holds * np.exp(log_holds), strokes.gaps * np.exp(log_gaps)
    )


class Stretch(NamedTuple):
    """Logarithms by which to stretch each key's holds and each pair's gaps."""

    holds: Floats
    # Pairs that fall on the same number move together, which does no harm.
    gaps: Floats

    @classmethod
    def draw(cls, random: Generator, means: Floats, deviations: Floats) -> Self:
        """The last axis of each argument is for the holds and the gaps."""
        holds, gaps = random.normal(means, deviations, (_PAIRS, 2)).T
        return cls(holds, gaps)

    def of(self, strokes: KeySequence) -> KeySequence:
        pairs = (before(strokes.codes) * _CODES + strokes.codes) % _PAIRS
        return stretched(strokes, self.holds[strokes.codes], self.gaps[pairs])


def spread(strokes: KeySequence, centres: Floats, widths: Floats) -> KeySequence:
    """Widen the holds and the gaps about their `centres`. Both arguments are logarithms."""
    holds, gaps = (
        np.exp(centre) * (times / np.exp(centre)) ** power
        for times, centre, power in zip(
            (strokes.holds, strokes.gaps), centres, np.exp(widths), strict=True
        )
    )
    return KeySequence(strokes.codes, holds, np.where(strokes.gaps < PAUSE, gaps, strokes.gaps))


def on_another_day(random: Generator, strokes: KeySequence, how_far: float) -> KeySequence:
    return Stretch.draw(random, random.normal(0, how_far * DAILY), how_far * DAILY_BY_KEY).of(
        strokes
    )


def at_another_tempo(random: Generator, strokes: KeySequence) -> KeySequence:
    if random.random() < HESITANT:
        hesitates = random.random(strokes.gaps.shape) < random.uniform(0.1, 0.5)
        delays = hesitates * random.exponential(0.3, hesitates.shape)
        return strokes._replace(gaps=strokes.gaps + delays)
    tempo = random.normal(TEMPO, TEMPO_SPREAD)
    return stretched(strokes, tempo * random.uniform(0, HOLDS_FOLLOW), tempo)


class Figures(NamedTuple):
    """A way of entering figures: on which keys, and logarithms of its times."""

    key: int
    holds: float
    pace: float
    spread: float

    @classmethod
    def draw(cls, random: Generator) -> Self:
        pace, spread = random.uniform(np.log(0.18), np.log(0.6)), random.uniform(0.25, 0.9)
        return cls(random.choice(DIGITS), random.normal(0, TASK_HOLDS), pace, spread)

    def varied(self, random: Generator, holds: float) -> Self:
        pace = random.normal(self.pace, FIGURES_PACE)
        return self._replace(holds=random.normal(self.holds, holds), pace=pace)

    def of(self, random: Generator, strokes: KeySequence, count: int) -> KeySequence:
        picked = strokes.at(random.choice(len(strokes.codes), count))
        is_digit = (random.random(count) < 0.85) | np.isin(picked.codes, list(SHIFTS))
        codes, holds = np.where(is_digit, self.key, picked.codes), picked.holds * np.exp(self.holds)
        return KeySequence(codes, holds, random.lognormal(self.pace, self.spread, count))


def at_another_task(random: Generator, strokes: KeySequence) -> KeySequence:
    """The keys make figures or commands, and something other than the fingers sets their pace."""
    count = len(strokes.codes)
    if random.random() < FIGURES:
        return Figures.draw(random).of(random, strokes, count)
    favour = (
        random.exponential(1, _CODES)[strokes.codes] / np.bincount(strokes.codes)[strokes.codes]
    )
    picked = strokes.at(random.choice(count, count, p=favour / favour.sum()))
    holds = picked.holds * random.lognormal(0, TASK_HOLDS)
    return KeySequence(picked.codes, holds, np.full(count, BREAK))


def blurred(random: Generator, strokes: KeySequence) -> KeySequence:
    holds, gaps = random.uniform(-BLUR, BLUR, (2, *strokes.gaps.shape))
    return KeySequence(strokes.codes, strokes.holds + holds, np.abs(strokes.gaps + gaps))
