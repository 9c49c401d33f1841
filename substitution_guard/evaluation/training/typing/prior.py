"""Builds a typing prior from many people's traces."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from ....events import Key
from ....groups.typing.population import (
    CELL_ASPECTS,
    TIME_ASPECTS,
    TRAITS,
    TypingPopulation,
    estimate,
)
from ....groups.typing.prior import MEMBERS, TypingPrior
from ....groups.typing.timings import BINS, FEATURES, HOLD, Vocabulary
from ..recipe import Recipe, TooFewPeople
from .batches import Batches, count, is_usable
from .fitting import fit
from .recordings import Recording, record

BUILT_FROM = (
    "typing-new-keyboard",
    "typing-bbmas",  # Many people.
    "typing-buffalo",  # Other days on one keyboard.
    "typing-tappy",  # Daily life.
    "typing-social",  # Raw streams.
    "typing-spanish",  # Another language and layout.
    "desk-kmt",  # Figures.
)

FEWEST_PEOPLE = 6
MOST_KEYS_A_PERSON = 8000
POOLED_STRENGTH = 30.0
STEPS_A_PERSON = 24


def build_prior(studies: Sequence[Sequence[Recording]]) -> TypingPrior:
    studies = [kept for study in studies if len(kept := list(filter(is_usable, study))) > 1]
    people = [person for study in studies for person in study]
    verbatim = [person for person in people if person.names_keys]
    if len(verbatim) < FEWEST_PEOPLE:
        raise TooFewPeople(f"a prior needs at least {FEWEST_PEOPLE} people, with two sittings each")
    # Owners' stored counts are by the shipped list of pairs, so a new prior keeps it.
    population = _pool(TypingPrior.shipped().vocabulary, verbatim)
    sees = np.array([_columns_about(features) for features in MEMBERS.values()])
    comparer = fit(Batches(population, studies).draw, sees, STEPS_A_PERSON * len(people))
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


def _columns_about(features: Collection[str]) -> NDArray[np.bool_]:
    """Mark the numbers in a description that tell of no other features than these."""
    shown = np.array([feature in features for feature in FEATURES])
    parts = (shown.repeat(len(TIME_ASPECTS)), shown.repeat(len(CELL_ASPECTS)), [True] * TRAITS)
    return np.concatenate(parts)


RECIPE = Recipe(Key, BUILT_FROM, record, build_prior, is_slow=True)
