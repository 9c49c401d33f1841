"""Comparing methods over many tables: mean ranks, Friedman's test and Holm's post-hoc test."""

from typing import NamedTuple

import numpy as np
import scipy  # It loads scipy.stats, which takes a second, only on first use.

from ...classifiers.arrays import Floats


class Ranking(NamedTuple):
    """`p_against` is each method's two-sided p against the control, adjusted by Holm's method."""

    mean_ranks: Floats
    statistic: float
    p: float
    p_against: Floats


def rank_methods(results: Floats, control: int) -> Ranking:
    """Rank three or more methods, a column each, on every row. The highest result ranks 1."""
    tables, methods = results.shape
    mean_ranks = scipy.stats.rankdata(-results, axis=1).mean(axis=0)
    if (results == results[:, :1]).all():
        return Ranking(mean_ranks, 0.0, 1.0, np.ones(methods))
    friedman = scipy.stats.friedmanchisquare(*results.T)
    z = (mean_ranks - mean_ranks[control]) / np.sqrt(methods * (methods + 1) / (6 * tables))
    others = np.arange(methods) != control
    p_against = np.ones(methods)
    p_against[others] = holm(2 * scipy.stats.norm.sf(np.abs(z[others])))
    return Ranking(mean_ranks, float(friedman.statistic), float(friedman.pvalue), p_against)


def holm(p_values: Floats) -> Floats:
    """Adjust p-values for being one of many."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def paired_p(first: Floats, second: Floats) -> float:
    """Return Wilcoxon's two-sided p, which unlike ranks does not depend on the other methods."""
    return 1.0 if (first == second).all() else float(scipy.stats.wilcoxon(first, second).pvalue)
