"""The two simulations of Mazhelis and Puuronen (2004, section 4)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy  # It loads scipy.stats, which takes a second, only on first use.

from ...classifiers.arrays import Floats
from ...fusion.densities import modified_mp_rule, mp_rule, uniform_density
from .roc import auc, detection

REPORTED_RATES = (0.01, 0.05, 0.1)
# Dense near 0, where the curves are steep and the figures magnify them.
CURVE_RATES = np.linspace(0, 1, 501) ** 3


class Normal(NamedTuple):
    """A normal distribution, truncated to the bounds that its methods are given."""

    mean: float
    deviation: float

    def draw(self, bounds: tuple[float, float], count: int, random: np.random.Generator) -> Floats:
        low, high = scipy.stats.norm.cdf(np.array(bounds), *self)
        return np.asarray(scipy.stats.norm.ppf(random.uniform(low, high, count), *self))

    def density(self, bounds: tuple[float, float], values: Floats) -> Floats:
        low, high = scipy.stats.norm.cdf(np.array(bounds), *self)
        return np.asarray(scipy.stats.norm.pdf(values, *self) / (high - low))


@dataclass(frozen=True)
class Experiment:
    """One of the paper's tables: for each classifier, its feature for the user and for impostors.

    corner: the false rejection and the detection up to which the paper's figure magnifies.
    """

    title: str
    classifiers: Mapping[str, tuple[Normal, Normal]]
    bounds: tuple[float, float]
    corner: tuple[float, float]


EXPERIMENTS = {
    "table1": Experiment(
        "Three classifiers of unequal quality",
        {
            "classifier_1": (Normal(0, 1), Normal(2, 1.3)),
            "classifier_2": (Normal(0, 2), Normal(2, 2.3)),
            "classifier_3": (Normal(0, 3), Normal(2, 3.3)),
        },
        bounds=(-2.6, 5.2),
        corner=(0.15, 0.75),
    ),
    "table2": Experiment(
        "Profile, frontal and vocal classifiers",
        {
            "profile": (Normal(0.945, 0.03), Normal(0.7, 0.26)),
            "frontal": (Normal(0.861, 0.09), Normal(0.571, 0.13)),
            "vocal": (Normal(0.923, 0.04), Normal(0.65, 0.13)),
        },
        bounds=(0, 1),
        corner=(0.06, 1.0),
    ),
}


@dataclass(frozen=True)
class Roc:
    """A rule's detection at each of `REPORTED_RATES`, and at each of `CURVE_RATES`."""

    auc: float
    reported: Floats
    curve: Floats

    @classmethod
    def measure(cls, user: Floats, impostors: Floats) -> "Roc":
        rates = np.concatenate([REPORTED_RATES, CURVE_RATES])
        reported, curve = np.split(detection(user, impostors, rates), [len(REPORTED_RATES)])
        return cls(auc(user, impostors), reported, curve)

    def as_json(self) -> dict[str, Any]:
        rates = map(str, REPORTED_RATES)
        return {"auc": self.auc, "detection": dict(zip(rates, self.reported.tolist(), strict=True))}


def simulate(experiment: Experiment, draws: int, seed: int) -> dict[str, Roc]:
    """Measure each classifier, the best of them by AUC, and both rules."""
    random = np.random.default_rng(seed)
    bounds = experiment.bounds
    users, impostors = zip(*experiment.classifiers.values(), strict=True)

    def densities(sources: tuple[Normal, ...]) -> Floats:
        # The classifiers know the user's distribution alone, whoever the feature comes from.
        features = (source.draw(bounds, draws, random) for source in sources)
        return np.column_stack(
            [user.density(bounds, values) for user, values in zip(users, features, strict=True)]
        )

    genuine, forged = densities(users), densities(impostors)
    singles = {
        name: Roc.measure(genuine[:, column], forged[:, column])
        for column, name in enumerate(experiment.classifiers)
    }
    uniform = uniform_density(*bounds)
    return singles | {
        "best_single": max(singles.values(), key=lambda roc: roc.auc),
        "mp": Roc.measure(mp_rule(genuine), mp_rule(forged)),
        "modified_mp": Roc.measure(
            modified_mp_rule(genuine, uniform), modified_mp_rule(forged, uniform)
        ),
    }
