"""Builds a typing prior from many people's traces."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from ...classifiers.comparer_fitting import fit
from ...events import Key
from ..recipe import Recipe, TooFewPeople, Traces
from .keyboard import TEXT_KEYS
from .lessons import Lessons, can_teach, count
from .population import TypingPopulation, columns_about, estimate
from .prior import BUILT_FROM, MEMBERS, SHIPPED, TypingPrior, shipped_prior
from .recordings import Recording, record
from .timings import BINS, HOLD, Vocabulary

PAIRS = 400
FEWEST_PEOPLE = 6
MOST_KEYS_A_PERSON = 8000
POOLED_STRENGTH = 30.0
STEPS_A_PERSON = 16


def commonest_pairs(people: Iterable[Traces]) -> Vocabulary:
    """Rank pairs by the sum of each person's square root, so that one habit cannot add a pair."""
    ranks: dict[tuple[int, int], float] = {}
    for person in people:
        pairs: Counter[tuple[int, int]] = Counter()
        for trace in person:
            pairs.update(pairwise(e.code for e in trace if type(e) is Key and e.down))
        for pair, uses in pairs.items():
            if TEXT_KEYS.issuperset(pair):
                ranks[pair] = ranks.get(pair, 0) + uses**0.5
    return Vocabulary(sorted(sorted(ranks, key=ranks.__getitem__, reverse=True)[:PAIRS]))


def build_prior(vocabulary: Vocabulary, studies: Sequence[Sequence[Recording]]) -> TypingPrior:
    studies = [kept for study in studies if len(kept := list(filter(can_teach, study))) > 1]
    people = [person for study in studies for person in study]
    verbatim = [person for person in people if person.names_keys]
    if len(verbatim) < FEWEST_PEOPLE:
        raise TooFewPeople(f"a prior needs at least {FEWEST_PEOPLE} people, with two sittings each")
    population = _pool(vocabulary, verbatim)
    sees = np.array([columns_about(features) for features in MEMBERS.values()])
    comparer = fit(Lessons(population, studies).draw, sees, STEPS_A_PERSON * len(people))
    return TypingPrior(population, comparer)


def _pool(vocabulary: Vocabulary, people: Sequence[Recording]) -> TypingPopulation:
    everyone = np.zeros(vocabulary.shape, np.float32)
    for person in people:
        counts = count(vocabulary, person.strokes.slots(vocabulary))
        everyone += counts * min(1.0, MOST_KEYS_A_PERSON / len(person.sittings))
    flat = np.full((vocabulary.shape[1], BINS), 1 / BINS, np.float32)
    density = [
        estimate(vocabulary, feature, flat, counts, POOLED_STRENGTH) + 1e-5
        for feature, counts in enumerate(everyone)
    ]
    uses = everyone[HOLD].sum(axis=1, dtype=float) + 1
    return TypingPopulation(vocabulary, np.array(density, np.float32), uses / uses.sum())


def _measure(person: Traces) -> Recording:
    # A refit keeps the shipped list of common pairs: it says nothing of anybody's timing.
    return record(shipped_prior().vocabulary, person)


def _refit(studies: Sequence[Sequence[Recording]]) -> TypingPrior:
    return build_prior(shipped_prior().vocabulary, studies)


def _ship(studies: Sequence[Sequence[Traces]], path: Path) -> None:
    # Owners' stored counts are by these pairs, so a rebuild keeps them too.
    _refit([[_measure(person) for person in study] for study in studies]).save(path)


RECIPE = Recipe(Key, BUILT_FROM, _measure, _refit, SHIPPED, _ship, is_slow=True)
