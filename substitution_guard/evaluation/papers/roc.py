"""ROC measures. Scores are higher for the target class."""

import numpy as np
from numpy.typing import ArrayLike

from ...classifiers.arrays import Floats


def auc(target: Floats, outliers: Floats) -> float:
    """Return the chance that a target sample outscores an outlier, with a tie counting half."""
    target, outliers = np.sort(target), np.sort(outliers)
    below = np.searchsorted(outliers, target, side="left")
    not_above = np.searchsorted(outliers, target, side="right")
    return float((below + not_above).mean() / (2 * len(outliers)))


def detection(target: Floats, outliers: Floats, false_rejection: ArrayLike) -> Floats:
    """Return the share of outliers rejected at each rate of rejecting the target class."""
    thresholds = np.quantile(np.sort(target), np.asarray(false_rejection, dtype=np.float64))
    return np.searchsorted(np.sort(outliers), thresholds) / len(outliers)
