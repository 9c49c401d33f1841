"""Fits the population of a PLDA: the directions in which people differ most."""

from collections.abc import Sequence

import numpy as np

from ...classifiers.arrays import Floats
from ...classifiers.plda import Population, Ramps

DIRECTIONS = 14
RAMPS_PER_FEATURE = 10
MOST_RAMPS = 128
RIDGE = 0.04
SHRINKAGE = 0.3
# Vectors in a row that share a task.
RUN = 20


def fit_population(
    settings: Sequence[Sequence[Floats]],
    ridge: float = RIDGE,
    kept: int = DIRECTIONS,
    by_runs: float = 0.0,
    fewest_ramps: int = 0,
) -> Population:
    """Fit to each setting's people, each a table of complete vectors.

    People are compared within a setting only, so what tells settings apart is not learnt.
    The share `by_runs` of a person's own variance is measured between runs of their vectors. That
    turns the directions away from whatever changes with the task.
    """
    everybody = np.concatenate([person for people in settings for person in people])
    ramps = _random_ramps(everybody, fewest_ramps)
    size = sum(ramps.mixing.shape)
    within, between = ridge * np.eye(size), np.zeros((size, size))
    centres = []
    # A larger setting counts for more, but does not drown a smaller one.
    shares = np.sqrt([len(people) for people in settings])
    for people, share in zip(settings, shares / shares.sum(), strict=True):
        means = []
        for person in people:
            expanded = ramps.expand(person)
            means.append(expanded.mean(axis=0))
            own = np.cov(expanded.T)
            if by_runs and (runs := len(person) // RUN) > 1:
                run_means = expanded[: runs * RUN].reshape(runs, RUN, -1).mean(axis=1)
                own += by_runs * (RUN * np.cov(run_means.T) - own)
            within += share / len(people) * own
        between += share * np.cov(np.transpose(means))
        centres.append(np.mean(means, axis=0))
    variances, axes = np.linalg.eigh(within)
    whitening = axes / np.sqrt(variances)
    between = whitening.T @ between @ whitening
    # A few dozen people cannot show every way to differ: allow some wherever one person varies.
    spreads = np.sqrt(variances)
    between += SHRINKAGE * (np.diag(spreads / spreads.sum()) * between.trace() - between)
    differences, directions = np.linalg.eigh(between)
    projection = whitening @ directions[:, -kept:]
    return Population(ramps, projection, differences[-kept:].clip(0), centres @ projection)


def _random_ramps(vectors: Floats, fewest: int) -> Ramps:
    width = vectors.shape[1]
    count = min(max(RAMPS_PER_FEATURE * width, fewest), MOST_RAMPS)
    random = np.random.default_rng(0)
    chosen = random.random((width, count)).argsort(axis=0) < random.integers(1, 3, count)
    mixing = random.normal(size=(width, count)) * chosen
    steepness = random.uniform(1.5, 4.5, count)
    mixing *= steepness / np.linalg.norm(mixing, axis=0)
    gain = 1 / (vectors.std(axis=0) + 0.05)
    return Ramps(vectors.mean(axis=0), gain, mixing, steepness * random.normal(size=count))
