"""Densities for many related histograms, most of which have seen little data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The work is done in the precision that it is given.
Rows = NDArray[np.floating[Any]]


def smooth(counts: Rows, width: float) -> Rows:
    """Spread each count over neighbouring bins (the last axis), by a Gaussian of `width` bins."""
    bins = np.arange(counts.shape[-1])
    kernel = _normalise(np.exp(-0.5 * ((bins[:, None] - bins) / width) ** 2))
    return counts @ kernel.round(12).astype(counts.dtype)


def adapt(
    reference: Rows, counts: Rows, families: Sequence[NDArray[np.intp]], strength: float
) -> Rows:
    """Return a density for each row of `counts`, starting from that row of `reference`.

    The reference is first bent by how all the counts differ from it, then by how each family of
    rows does (`families` gives each row's family, once for each way of grouping them). What
    results is worth `strength` observations against the row's own counts.
    """
    seen = counts.sum(axis=1, keepdims=True)
    expected = (seen * reference).sum(axis=0)
    density = _normalise(reference * (counts.sum(axis=0) + 1) / (expected + 1))
    for family in families:
        members = (np.arange(family.max() + 1)[:, None] == family).astype(counts.dtype)
        padding = strength * _normalise(members @ ((seen + 1e-3) * density) + 1e-12)
        ratio = (members @ counts + padding) / (members @ (seen * density) + padding)
        density = _normalise(density * ratio[family])
    return _normalise(counts + strength * density)


def _normalise(rows: Rows) -> Rows:
    shares: Rows = rows / rows.sum(axis=-1, keepdims=True)
    return shares
