"""Probabilistic linear discriminant analysis, as a one-class classifier of windows of vectors.

A population gives the few directions in which people differ most, relative to how much each
varies. The owner is a mean along them. A window's mean is then either the owner's again (`p`) or
that of someone else in the same setting (`q`).
"""

import math
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from .arrays import Arrays, Floats, checked

# The impostors' centre stays within this many between-person deviations of the owner. Without it,
# in a setting unlike any in the population, everybody would look like the owner.
FARTHEST_REFERENCE = 0.6

# How far a person's mean wanders between occasions, until the owner's own blocks have shown it.
WANDER_SHARE = 0.1
LEAST_WANDER = 0.01
BLOCK = 40
# The population's estimate weighs as much as this many of the owner's vectors, and blocks.
PRIOR_VECTORS = 30
PRIOR_BLOCKS = 10


@dataclass(frozen=True, slots=True, eq=False)
class Ramps:
    """Soft thresholds on one or two features each, so that a mean also tells of shape."""

    centre: Floats
    gain: Floats
    mixing: Floats
    bias: Floats

    def expand(self, vectors: Floats) -> Floats:
        standard = ((vectors - self.centre) * self.gain).clip(-4, 4)
        return np.concatenate((np.tanh(standard @ self.mixing + self.bias), standard), axis=-1)


@dataclass(frozen=True, slots=True, eq=False)
class Population:
    """Pooled statistics, in a space where a typical person's own variance is 1."""

    ramps: Ramps
    projection: Floats
    # The variance of people's means about their setting's, in each direction.
    between: Floats
    # A row for each setting.
    centres: Floats

    def embed(self, vectors: Floats) -> Floats:
        return self.ramps.expand(vectors) @ self.projection

    def dump(self) -> dict[str, Floats]:
        arrays = asdict(self)
        return {**arrays.pop("ramps"), **arrays}

    @classmethod
    def load(cls, arrays: Arrays, width: int) -> Self:
        """Raises `ValueError` unless the arrays are `dump`'s, for vectors of this width."""
        mixing = checked(arrays, "mixing", width, None)
        count = mixing.shape[1]
        centre, gain = checked(arrays, "centre", width), checked(arrays, "gain", width)
        projection = checked(arrays, "projection", width + count, None)
        directions = projection.shape[1]
        return cls(
            Ramps(centre, gain, mixing, checked(arrays, "bias", count)),
            projection,
            checked(arrays, "between", directions).clip(0),
            checked(arrays, "centres", None, directions),
        )


class Plda:
    """One owner's fading statistics of embedded vectors.

    Given degrees of `freedom`, a window's mean follows Student's t and not a normal law. Then one
    that is far from owner and impostor alike, as in an odd task, counts for less.
    """

    def __init__(
        self,
        population: Population,
        memory: int,
        least_wander: float = LEAST_WANDER,
        farthest_reference: float = FARTHEST_REFERENCE,
        freedom: float = math.inf,
    ) -> None:
        self._population = population
        self._farthest_reference, self._freedom = farthest_reference, freedom
        self._memory, self._least_wander = memory, least_wander
        self._counts = np.zeros(3)
        self._moments = np.zeros((4, len(population.between)))
        self._hypotheses: tuple[Floats, Floats, Floats] | None = None

    @property
    def count(self) -> float:
        """How many vectors it has learnt, up to its memory."""
        return float(self._counts[0])

    def learn(self, point: Floats) -> None:
        count, in_block, blocks = self._counts.tolist()
        mean, variance, block_sum, block_variance = self._moments
        count = min(count + 1, self._memory)
        change = point - mean
        mean += change / count
        variance += (change * (point - mean) - variance) / count
        block_sum += point
        in_block += 1
        if in_block >= BLOCK:
            if count > BLOCK:
                blocks = min(blocks + 1, self._memory / BLOCK)
                block_variance += ((block_sum / in_block - mean) ** 2 - block_variance) / blocks
            block_sum[:] = in_block = 0
        self._counts[:] = count, in_block, blocks
        self._hypotheses = None

    def log_ratio(self, mean: Floats, count: float) -> float:
        """Return `log(p / q)` for the mean of `count` embedded vectors."""
        self._hypotheses = self._hypotheses or self._estimate()
        centres, uncertainties, noise = self._hypotheses
        variances = uncertainties + noise / count
        distances = ((mean - centres) ** 2 / variances).sum(axis=1)
        if (freedom := self._freedom) < math.inf:
            distances = (freedom + len(mean)) * np.log1p(distances / freedom)
        owner, other = distances + np.log(variances).sum(axis=1)
        return float(other - owner) / 2

    def _estimate(self) -> tuple[Floats, Floats, Floats]:
        """The owner's and then an impostor's centre and its variance; and a vector's own."""
        count, _, blocks = self._counts.tolist()
        mean, variance, _, block_variance = self._moments
        between, settings = self._population.between, self._population.centres
        noise = (count * variance + PRIOR_VECTORS) / (count + PRIOR_VECTORS)
        error = 1 / max(count, 1)

        usual = WANDER_SHARE * between + self._least_wander
        seen = block_variance - noise / BLOCK
        wander = np.maximum((blocks * seen + PRIOR_BLOCKS * usual) / (blocks + PRIOR_BLOCKS), usual)

        spread = between + error
        nearest = settings[((mean - settings) ** 2 / spread).sum(axis=1).argmin()]
        reach = self._farthest_reference * np.sqrt(spread)
        reference = nearest.clip(mean - reach, mean + reach)
        trust = between / spread
        centres = np.array([reference + trust * (mean - reference), reference])
        return centres, np.array([trust * error, between]) + wander, noise

    def dump(self) -> dict[str, Floats]:
        return {"counts": self._counts.copy(), "moments": self._moments.copy()}

    def restore(self, arrays: Arrays) -> None:
        """Raises `ValueError` unless the arrays are `dump`'s, for this population."""
        counts = checked(arrays, "counts", *self._counts.shape)
        moments = checked(arrays, "moments", *self._moments.shape)
        # A variance of zero may be rounded to just below it.
        if counts.min() < 0 or moments[1].min() < -1e-6:
            raise ValueError("a count or a variance is negative")
        self._counts, self._moments, self._hypotheses = counts, moments, None
