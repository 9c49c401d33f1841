"""Fits a `Comparer` by gradient descent."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....classifiers.arrays import Singles
from ....classifiers.comparer import LARGEST_BAG, SMALLEST_BAG, Comparer, circumstances_of

UNITS = 96
UNITS_A_MEMBER = 48
# Each run of observations is cut into bags of each size, which count this much in the loss.
BAG_SHARES = {SMALLEST_BAG: 0.2, 10: 0.3, 30: 1.0, LARGEST_BAG: 1.0}
RATE = 5e-3
WARM_UP = 50
DECAY = 0.05


class Batch(NamedTuple):
    """Runs of `LARGEST_BAG` described observations, and what is true of each run."""

    described: Singles
    is_owner: NDArray[np.bool_]
    setting_changed: NDArray[np.bool_]


def fit(draw: Callable[[], Batch], sees: NDArray[np.bool_], steps: int) -> Comparer:
    """`sees` has a row for each member and a column for each number that describes an observation.

    Only a member that sees them all is shown what the first layer makes of them.
    """
    random = np.random.default_rng(0)
    count, width = sees.shape
    hidden = count * UNITS_A_MEMBER
    shown = np.c_[sees, np.repeat(sees.all(axis=1, keepdims=True), UNITS, axis=1)]
    wired: tuple[Any, ...] = (
        1,
        1,
        shown.T.repeat(UNITS_A_MEMBER, axis=1),
        1,
        np.eye(count).repeat(UNITS_A_MEMBER, axis=0),
    )
    shapes = ((width, UNITS), (UNITS,), (width + UNITS, hidden), (3, hidden), (hidden, count))
    spreads = (0.12, 0.01, 0.1, 0.1, 0.05)
    comparer = Comparer._make(
        (random.normal(0, spread, shape) * wires).astype(np.float32)
        for spread, shape, wires in zip(spreads, shapes, wired, strict=True)
    )
    # Adam, with decoupled weight decay and a rate that falls to nothing.
    moments = [np.zeros((2, *shape), np.float32) for shape in shapes]
    for step in range(steps):
        rate = RATE * min(1, (step + 1) / WARM_UP) * (1 - step / steps)
        slopes = gradient(comparer, draw())
        for weights, slope, wires, (mean, square) in zip(
            comparer, slopes, wired, moments, strict=True
        ):
            mean += 0.1 * (slope * wires - mean)
            square += 0.01 * (slope**2 - square)
            weights -= rate * (mean / (np.sqrt(square) + 1e-6) + DECAY * weights)
    return comparer


def gradient(comparer: Comparer, batch: Batch) -> Comparer:
    """Return the slope of the logistic loss, in which owners and strangers weigh the same."""
    runs, _, width = batch.described.shape
    described = batch.described.reshape(-1, width)
    noticed = np.maximum(described @ comparer.each + comparer.each_bias, 0)
    parts = (part.reshape(-1, SMALLEST_BAG, part.shape[1]) for part in (described, noticed))
    smallest = np.concatenate([np.einsum("bon->bn", part) for part in parts], axis=1)
    is_owner = batch.is_owner
    importance = np.where(is_owner, 1 / is_owner.sum(), 1 / (~is_owner).sum()).astype(np.float32)

    slopes = Comparer._make(map(np.zeros_like, comparer))
    to_noticed = np.zeros((len(smallest), noticed.shape[1]), np.float32)
    for size, share in BAG_SHARES.items():
        bags, joined = LARGEST_BAG // size, size // SMALLEST_BAG
        means = smallest.reshape(runs * bags, joined, -1).sum(axis=1) / size
        (_, same, gain), (_, changed, _) = (circumstances_of((size,), c) for c in (False, True))
        circumstances = np.where(batch.setting_changed.repeat(bags)[:, None], changed, same)
        hidden = np.maximum(means @ comparer.bag + circumstances @ comparer.circumstances, 0)
        u = (1 + np.tanh(hidden @ comparer.members * (gain / 2))) / 2
        errors = u - is_owner.repeat(bags)[:, None]
        to_outputs = errors * importance.repeat(bags)[:, None] * (share * gain / bags)
        to_hidden = to_outputs @ comparer.members.T * (hidden > 0)
        slopes.members[:] += hidden.T @ to_outputs
        slopes.bag[:] += means.T @ to_hidden
        slopes.circumstances[:] += circumstances.T @ to_hidden
        to_noticed += (to_hidden @ comparer.bag[width:].T / size).repeat(joined, axis=0)
    to_each = to_noticed.repeat(SMALLEST_BAG, axis=0) * (noticed > 0)
    slopes.each[:] = described.T @ to_each
    slopes.each_bias[:] = to_each.sum(axis=0)
    return slopes
