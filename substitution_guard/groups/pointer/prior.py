"""The pointer's population prior: for each part of a stroke, how people differ in it."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ...classifiers.arrays import Arrays, Floats, Indices, nest, unnest
from ...classifiers.plda import Population
from ...events import Move
from ..recipe import Recipe, TooFewPeople, Traces
from .sampler import COLUMNS, FEATURES, StrokeSampler

PointerPrior = Mapping[str, Population]

SHIPPED = Path(__file__).with_name("prior.npz")
BUILT_FROM = ("pointer-balabit", "pointer-sapimouse")

# A setting's mean must hide each person in it.
FEWEST_PEOPLE = 3
FEWEST_STROKES = 30
MOST_STROKES = 1200


def stroke_table(traces: Traces) -> Floats:
    """Return one person's strokes, a row each. This is the slow step: keep its result to refit."""
    rows = []
    for trace in traces:
        sampler = StrokeSampler()
        strokes = [*filter(None, map(sampler.push, trace)), sampler.flush()]
        rows += [stroke.vector for stroke in strokes if stroke is not None]
    return np.reshape(rows, (-1, len(FEATURES)))


def build_prior(settings: Sequence[Sequence[Floats]]) -> PointerPrior:
    """Build a prior from people's `stroke_table`s, grouped by the setting they were recorded in.

    A part that too few people show is left out, and is then never judged.
    """
    prior = {}
    for part, columns in COLUMNS.items():
        showing = [_showing(people, columns) for people in settings]
        if usable := [people for people in showing if len(people) >= FEWEST_PEOPLE]:
            prior[part] = Population.fit(usable)
    if not prior:
        raise TooFewPeople
    return prior


def _showing(people: Sequence[Floats], columns: Indices) -> list[Floats]:
    tables = [person[:, columns] for person in people]
    tables = [table[~np.isnan(table).any(axis=1)] for table in tables]
    return [
        table[:: len(table) // MOST_STROKES + 1] for table in tables if len(table) >= FEWEST_STROKES
    ]


def dump_prior(prior: PointerPrior) -> Arrays:
    return {
        name: array
        for part, population in prior.items()
        for name, array in nest(part, population.dump()).items()
    }


def load_prior(arrays: Arrays) -> PointerPrior:
    """Raises `ValueError` unless the arrays are `dump_prior`'s."""
    return {
        part: Population.load(own, len(columns))
        for part, columns in COLUMNS.items()
        if (own := unnest(part, arrays))
    }


@cache
def shipped_prior() -> PointerPrior:
    with np.load(SHIPPED) as arrays:
        return load_prior(arrays)


def _ship(settings: Sequence[Sequence[Traces]], path: Path) -> None:
    prior = build_prior([list(map(stroke_table, people)) for people in settings])
    arrays = {name: array.astype(np.float32) for name, array in dump_prior(prior).items()}
    np.savez_compressed(path, allow_pickle=False, **arrays)


RECIPE = Recipe(Move, BUILT_FROM, stroke_table, build_prior, SHIPPED, _ship)
