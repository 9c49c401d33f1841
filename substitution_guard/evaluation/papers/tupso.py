"""The experiment of Menahem, Rokach and Elovici (2013): ensembles against their best member."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from ...classifiers.arrays import Floats
from ...errors import BadInput
from ...fusion.ensemble import COMBINERS, make_combiner
from ...fusion.performance import Metric
from ...fusion.tupso import TUPSO
from ...fusion.validation import (
    FEWEST_SAMPLES,
    FIVE_BY_TWO,
    fit_members,
    hold_out,
    member_outputs,
    synthetic_population,
)
from .ranking import paired_p, rank_methods
from .roc import auc
from .tables import Table

FOLDS = FIVE_BY_TWO.parts * FIVE_BY_TWO.repeats
FEWEST_TARGETS = 2 * FEWEST_SAMPLES
RANKED = (*COMBINERS, "random_member", "best_member")

Aucs = Mapping[str, float]


@dataclass(frozen=True)
class Settings:
    members: Sequence[str]
    metric: Metric
    meta: str
    most_rows: int
    seed: int


@dataclass(frozen=True)
class Task:
    """A table cut down to its two largest classes."""

    target: Floats
    outliers: Floats
    nominal: tuple[int, ...]
    classes: tuple[str, str]

    def as_json(self) -> dict[str, Any]:
        return {
            "target": self.classes[0],
            "outlier": self.classes[1],
            "target_rows": len(self.target),
            "outlier_rows": len(self.outliers),
            "attributes": self.target.shape[1],
            "nominal_attributes": len(self.nominal),
        }


def make_task(table: Table, settings: Settings) -> Task:
    """Take a random `most_rows` of each class. Of equal classes, the first in the file leads."""
    largest = Counter(table.labels).most_common(2)
    if len(largest) < 2:
        raise BadInput(f"the last column must hold two classes, but holds only {largest[0][0]!r}")
    (target, size), (outlier, others) = largest
    if size < FEWEST_TARGETS or others < 2:
        raise BadInput(
            f"the two largest classes in the last column, {target!r} and {outlier!r}, have "
            f"{size} and {others} rows; at least {FEWEST_TARGETS} and 2 are needed"
        )
    random = np.random.default_rng(settings.seed)
    labels = np.array(table.labels)
    targets, outliers = (
        random.permutation(table.rows[labels == label])[: settings.most_rows]
        for label in (target, outlier)
    )
    return Task(targets, outliers, table.nominal, (target, outlier))


def score_methods(
    train: Floats, test: Floats, nominal: Sequence[int], settings: Settings
) -> dict[str, Floats]:
    """Score as an `Ensemble` of each kind would, but fitting the members once for them all."""
    names, seed = settings.members, settings.seed
    combiners = {name: make_combiner(name, settings.metric, settings.meta) for name in COMBINERS}
    combiners["tupso_paper_weights"] = TUPSO(settings.metric, settings.meta, sharpness=1)
    unlabelled = synthetic_population(train, nominal, seed)
    held_out = {
        folds: hold_out(names, train, unlabelled, nominal, folds, seed)
        for folds in {combiner.folds for combiner in combiners.values()}
    }
    outputs = member_outputs(fit_members(names, train, nominal), test)
    return dict(zip(names, outputs.T, strict=True)) | {
        name: combiner.fit(held_out[combiner.folds]).combine(outputs)
        for name, combiner in combiners.items()
    }


def run_folds(task: Task, settings: Settings) -> Iterator[Aucs]:
    """Yield every method's AUC on each fold of a stratified 5x2 cross-validation."""
    random = np.random.default_rng(settings.seed)
    for (train, test), (_, test_outliers) in zip(
        FIVE_BY_TWO.split(len(task.target), random),
        FIVE_BY_TWO.split(len(task.outliers), random),
        strict=True,
    ):
        unseen = np.vstack([task.target[test], task.outliers[test_outliers]])
        scored = score_methods(task.target[train], unseen, task.nominal, settings)
        # Rounding keeps the order of a sum from splitting tied votes.
        yield {
            name: auc(*np.split(scores.round(13), [len(test)])) for name, scores in scored.items()
        }


def average_folds(folds: Sequence[Aucs], members: Sequence[str]) -> Aucs:
    """Return a table's AUCs, with those of a member picked blindly and of one in hindsight."""
    means = {name: fmean(fold[name] for fold in folds) for name in folds[0]}
    singles = [means[name] for name in members]
    return means | {"random_member": fmean(singles), "best_member": max(singles)}


def summarise(aucs: Mapping[str, Aucs]) -> dict[str, Any]:
    """Compare the methods over all tables. Only those in `RANKED` enter Friedman's test."""
    tables = list(aucs.values())
    columns = {name: np.array([table[name] for table in tables]) for name in tables[0]}
    results = np.column_stack([columns[name] for name in RANKED]).round(12)
    ranking = rank_methods(results, control=RANKED.index("best_member"))
    post_hoc = dict(zip(RANKED, ranking.p_against.tolist(), strict=True))
    del post_hoc["best_member"]
    return {
        "auc": aucs,
        "mean_auc": {name: float(column.mean()) for name, column in columns.items()},
        "mean_rank": dict(zip(RANKED, ranking.mean_ranks.tolist(), strict=True)),
        "friedman": {"statistic": ranking.statistic, "p": ranking.p},
        "p_against_best_member": post_hoc,
        "p_against_tupso": {
            name: paired_p(columns[name], columns["tupso"]) for name in columns if name != "tupso"
        },
    }
