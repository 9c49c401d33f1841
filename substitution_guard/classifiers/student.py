"""A population's heavy-tailed density, adapted to one owner, as a classifier of single vectors.

The adapted density is `p` and the population's is `q`. Vectors are in units of about one deviation.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .arrays import Arrays, Floats, checked

# Heavy tails keep one odd vector from deciding anything.
FREEDOM = 10.0
LEAST_VARIANCE = 0.04
# The population's mean, and its covariance, weigh as much as this many of the owner's vectors.
PRIOR_MEAN, PRIOR_COVARIANCE = 4.0, 25.0
# One person's variance, as a share of everybody's.
OWN_SPREAD = 0.8
# The strangers' mean stays this near to the owner's, in each feature. Otherwise, on a device unlike
# the population's, everybody would look like the owner.
FARTHEST_REFERENCE = 0.6
# For the same reason, the owner's expected likeness is held to what is usual in the population.
MOST_EXPECTED = 1.3
DRAWS = 256


@dataclass(frozen=True, eq=False)
class StudentT:
    """A multivariate Student's t."""

    mean: Floats
    covariance: Floats

    @cached_property
    def _axes(self) -> tuple[Floats, Floats]:
        variances, axes = np.linalg.eigh(self.covariance)
        return axes, np.sqrt(variances.clip(0) + LEAST_VARIANCE)

    def log_density(self, vectors: Floats) -> Floats:
        """Up to a constant that depends on the width alone."""
        axes, spreads = self._axes
        distances = (((vectors - self.mean) @ axes / spreads) ** 2).sum(axis=-1)
        tails = (FREEDOM + len(spreads)) / 2 * np.log1p(distances / FREEDOM)
        return np.asarray(-tails - np.log(spreads).sum())

    def draw(self, count: int) -> Floats:
        """Return made-up vectors with this mean and covariance, the same ones every time."""
        axes, spreads = self._axes
        noise = np.random.default_rng(0).normal(size=(count, len(spreads)))
        return np.asarray(self.mean + noise @ (axes * spreads) @ axes.T)

    def dump(self) -> dict[str, Floats]:
        return {"mean": self.mean, "covariance": self.covariance}

    @classmethod
    def load(cls, arrays: Arrays, width: int) -> Self:
        """Raises `ValueError` unless the arrays are `dump`'s, for vectors of this width."""
        return cls(checked(arrays, "mean", width), checked(arrays, "covariance", width, width))


class AdaptedStudentT:
    """One owner's fading count, sum and products."""

    def __init__(self, population: StudentT, memory: int) -> None:
        self._population, self._memory = population, memory
        # Of vectors with a leading 1, so that the first row is the count and the sum.
        self._moments = np.zeros((len(population.mean) + 1,) * 2)
        self._hypotheses: tuple[StudentT, StudentT, float, float] | None = None

    @property
    def count(self) -> float:
        return float(self._moments[0, 0])

    @property
    def mean(self) -> Floats:
        total = self._moments[0, 1:] + PRIOR_MEAN * self._population.mean
        return total / (self.count + PRIOR_MEAN)

    def learn(self, vector: Floats) -> None:
        if self.count >= self._memory:
            self._moments *= 1 - 1 / self._memory
        bordered = np.append(1, vector)
        self._moments += np.outer(bordered, bordered)
        self._hypotheses = None

    def likeness(self, vector: Floats) -> float:
        """Return `log(p / q)`, scaled by how strangers score, so that all owners' are alike."""
        self._hypotheses = self._hypotheses or self._estimate()
        own, others, bar, unit = self._hypotheses
        return (float(own.log_density(vector) - others.log_density(vector)) - bar) / unit

    def _estimate(self) -> tuple[StudentT, StudentT, float, float]:
        usual, mean = self._population, self.mean
        centring = np.column_stack((-mean, np.eye(len(mean))))
        scatter = centring @ self._moments @ centring.T
        scatter += PRIOR_COVARIANCE * OWN_SPREAD * usual.covariance
        own = StudentT(mean, scatter / (self.count + PRIOR_COVARIANCE))
        near = usual.mean.clip(mean - FARTHEST_REFERENCE, mean + FARTHEST_REFERENCE)
        others = StudentT(near, usual.covariance)
        owners, strangers = (
            own.log_density(vectors) - others.log_density(vectors)
            for vectors in (own.draw(DRAWS), others.draw(DRAWS))
        )
        unit = float(strangers.std()) + 0.1
        bar = max(float(strangers.mean()) / 2, float(owners.mean()) - MOST_EXPECTED * unit)
        return own, others, bar, unit

    def dump(self) -> dict[str, Floats]:
        return {"moments": self._moments.copy()}

    def restore(self, arrays: Arrays) -> None:
        """Raises `ValueError` unless the arrays are `dump`'s, for this population."""
        moments = checked(arrays, "moments", *self._moments.shape)
        if moments[0, 0] < 0:
            raise ValueError("a count is negative")
        self._moments, self._hypotheses = moments, None
