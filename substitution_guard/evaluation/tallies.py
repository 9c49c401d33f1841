"""What one owner's turn yields, and the figures that many of them add up to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .papers.roc import auc, detection

Figures = dict[str, Any]


@dataclass
class Tally:
    owner_scores: list[float] = field(default_factory=list)
    impostor_scores: list[float] = field(default_factory=list)
    false_alarms: int = 0
    # How much of the owner's behaviour those came in: keys, commands or seconds.
    exposure: float = 0.0
    # How long each impostor lasted, infinite if never caught.
    lasted: list[float] = field(default_factory=list)
    # The same thing measured without what the protocol adds.
    before: "Tally | None" = None
    # Runs of false alarms, where a protocol counts them.
    episodes: int = 0

    @cached_property
    def equal_error(self) -> float:
        return equal_error(self.owner_scores, self.impostor_scores)

    @cached_property
    def auc(self) -> float:
        return auc(np.array(self.owner_scores), np.array(self.impostor_scores))


def pooled(tallies: Sequence[Tally]) -> Tally:
    return Tally(
        [score for tally in tallies for score in tally.owner_scores],
        [score for tally in tallies for score in tally.impostor_scores],
        sum(tally.false_alarms for tally in tallies),
        sum(tally.exposure for tally in tallies),
        [keys for tally in tallies for keys in tally.lasted],
    )


def equal_error(owner: Sequence[float], impostors: Sequence[float]) -> float:
    thresholds = np.append(np.unique([*owner, *impostors]), np.inf)
    rejected = np.searchsorted(np.sort(owner), thresholds) / len(owner)
    accepted = 1 - np.searchsorted(np.sort(impostors), thresholds) / len(impostors)
    nearest = np.abs(rejected - accepted).argmin()
    return float(rejected[nearest] + accepted[nearest]) / 2


def score_figures(tallies: Sequence[Tally]) -> Figures:
    both = [tally for tally in tallies if tally.owner_scores and tally.impostor_scores]
    if not both:
        return {}
    errors, areas = [tally.equal_error for tally in both], [tally.auc for tally in both]
    everyone = pooled(tallies)
    owner, impostors = np.array(everyone.owner_scores), np.array(everyone.impostor_scores)
    return {
        "equal_error": float(np.mean(errors)),
        "auc": float(np.mean(areas)),
        "pooled_equal_error": equal_error(everyone.owner_scores, everyone.impostor_scores),
        "pooled_auc": auc(owner, impostors),
        "hits_at_5_percent": float(detection(owner, impostors, 0.05)),
        "spread": {"equal_error": _spread(errors), "auc": _spread(areas)},
    }


def alarm_figures(tallies: Sequence[Tally], per: float) -> Figures:
    """Give false alarms for each `per` of exposure."""
    everyone = pooled(tallies)
    if not everyone.exposure:
        return {}
    rates = [tally.false_alarms / tally.exposure * per for tally in tallies if tally.exposure]
    figures: Figures = {
        "false_alarm_rate": everyone.false_alarms / everyone.exposure * per,
        "false_alarms": everyone.false_alarms,
        "spread": {"false_alarm_rate": _spread(rates)},
    }
    if everyone.lasted:
        caught = share_caught(everyone.lasted)
        figures |= {"attacks": len(everyone.lasted), "caught": caught, "never_caught": 1 - caught}
        figures["spread"]["caught"] = _spread([share_caught(t.lasted) for t in tallies if t.lasted])
    return figures


def speed_figures(lasted: Sequence[float], most: float) -> Figures:
    """The mean counts an uncaught impostor as `most`; the median is None if half are uncaught."""
    median = float(np.median(lasted))
    return {
        "median_keys": median if math.isfinite(median) else None,
        "mean_keys": float(np.minimum(lasted, most).mean()),
        "caught_by_200": share_caught(lasted, 200),
    }


def share_caught(lasted: Sequence[float], by: float = math.inf) -> float:
    return sum(math.isfinite(keys) and keys <= by for keys in lasted) / len(lasted)


def _spread(values: Sequence[float]) -> dict[str, float]:
    names = ("least", "lower_quartile", "median", "upper_quartile", "most")
    return dict(zip(names, np.percentile(values, (0, 25, 50, 75, 100)).tolist(), strict=True))
