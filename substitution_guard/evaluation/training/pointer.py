"""Builds the pointer's prior."""

from collections.abc import Sequence

import numpy as np

from ...classifiers.arrays import Floats, Indices
from ...events import Move
from ...groups.pointer.prior import PointerPrior
from ...groups.pointer.sampler import COLUMNS, FEATURES, StrokeSampler
from .plda import fit_population
from .recipe import FEWEST_PEOPLE, Recipe, TooFewPeople, Traces

BUILT_FROM = ("pointer-balabit", "pointer-sapimouse", "desk-kmt", "pointer-students")
# Of each person, for each part of a stroke.
FEWEST_STROKES, MOST_STROKES = 20, 1200
DIRECTIONS, BY_RUNS, FEWEST_RAMPS = 24, 0.5, 40


def stroke_table(traces: Traces) -> Floats:
    """Return one person's strokes, a row each."""
    rows = [stroke.vector for trace in traces for stroke in StrokeSampler().cut(trace)]
    return np.reshape(rows, (-1, len(FEATURES)))


def build_prior(settings: Sequence[Sequence[Floats]]) -> PointerPrior:
    """Build a prior from people's `stroke_table`s, grouped by the setting they were recorded in.

    A part that too few people show is left out, and is then never judged.
    """
    parts = {}
    for part, columns in COLUMNS.items():
        showing = [_showing(people, columns) for people in settings]
        if usable := [people for people in showing if len(people) >= FEWEST_PEOPLE]:
            parts[part] = fit_population(
                usable, kept=DIRECTIONS, by_runs=BY_RUNS, fewest_ramps=FEWEST_RAMPS
            )
    if not parts:
        raise TooFewPeople
    return PointerPrior(parts)


def _showing(people: Sequence[Floats], columns: Indices) -> list[Floats]:
    tables = [person[:, columns] for person in people]
    tables = [table[~np.isnan(table).any(axis=1)] for table in tables]
    return [
        table[:: len(table) // MOST_STROKES + 1] for table in tables if len(table) >= FEWEST_STROKES
    ]


RECIPE = Recipe(Move, BUILT_FROM, stroke_table, build_prior, np.float32)
