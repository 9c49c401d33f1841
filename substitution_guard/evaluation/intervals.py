"""Confidence intervals over people: how far a figure might move with other owners."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from .tallies import Figures, Tally

RESAMPLES = 400
HEADLINES = (
    "equal_error",
    "auc",
    "pooled_auc",
    "hits_at_5_percent",
    "false_alarm_rate",
    "episode_rate",
    "median_keys",
    "caught_by_200",
    "caught",
)


def intervals(
    tallies: Sequence[Tally], summarise: Callable[[Sequence[Tally]], Figures]
) -> dict[str, list[float]]:
    """Return each headline figure's 95% bootstrap interval. A figure that has none is left out."""
    draws = np.random.default_rng(0).integers(len(tallies), size=(RESAMPLES, len(tallies)))
    # Few people can be drawn in few ways.
    figures_of = cache(lambda draw: summarise([tallies[n] for n in draw]))
    resampled = [found for draw in np.sort(draws) if (found := figures_of(tuple(draw)))]
    ends = {}
    for name in (name for name in HEADLINES if resampled and all(name in f for f in resampled)):
        values = [math.inf if figures[name] is None else figures[name] for figures in resampled]
        low, high = np.percentile(values, (2.5, 97.5), method="nearest").tolist()
        if math.isfinite(high):
            ends[name] = [low, high]
    return ends
