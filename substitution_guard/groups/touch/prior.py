"""The touch group's population prior: everybody's swipes, as a density for each direction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from ...classifiers.arrays import Arrays, Floats, checked, nest, unnest
from ...classifiers.student import StudentT
from ...events import Touch
from ..recipe import Recipe, TooFewPeople, Traces
from .sampler import DIRECTIONS, FEATURES, Swipe, SwipeSampler

SHIPPED = Path(__file__).with_name("prior.npz")

# The densities must hide each person in them.
FEWEST_PEOPLE = 3
FEWEST_SWIPES = 100


@dataclass(frozen=True, eq=False)
class TouchPrior:
    centre: Floats
    gain: Floats
    # A direction that too few swipes took is left out, and is then never judged.
    densities: Mapping[str, StudentT]

    def standardise(self, vectors: Floats) -> Floats:
        return ((vectors - self.centre) * self.gain).clip(-4, 4)

    def dump(self) -> Arrays:
        arrays = {"centre": self.centre, "gain": self.gain}
        for direction, density in self.densities.items():
            arrays |= nest(direction, density.dump())
        return arrays

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        """Raises `ValueError` unless the arrays are `dump`'s."""
        width = len(FEATURES)
        densities = {d: StudentT.load(own, width) for d in DIRECTIONS if (own := unnest(d, arrays))}
        return cls(checked(arrays, "centre", width), checked(arrays, "gain", width), densities)


def swipes_in(traces: Traces) -> list[Swipe]:
    return [swipe for trace in traces for swipe in filter(None, map(SwipeSampler().push, trace))]


def build_prior(settings: Sequence[Sequence[list[Swipe]]]) -> TouchPrior:
    people = [person for people in settings for person in people if person]
    if len(people) < FEWEST_PEOPLE:
        raise TooFewPeople
    vectors = np.array([swipe.vector for person in people for swipe in person])
    directions = np.array([swipe.direction for person in people for swipe in person])
    scale = TouchPrior(vectors.mean(axis=0), 1 / (vectors.std(axis=0) + 0.01), {})
    densities = {
        direction: StudentT.fit(scale.standardise(own))
        for direction in DIRECTIONS
        if len(own := vectors[directions == direction]) >= FEWEST_SWIPES
    }
    return TouchPrior(scale.centre, scale.gain, densities)


@cache
def shipped_prior() -> TouchPrior:
    with np.load(SHIPPED) as arrays:
        return TouchPrior.load(arrays)


def _ship(settings: Sequence[Sequence[Traces]], path: Path) -> None:
    prior = build_prior([list(map(swipes_in, people)) for people in settings])
    arrays = {name: array.astype(np.float32) for name, array in prior.dump().items()}
    np.savez_compressed(path, allow_pickle=False, **arrays)


RECIPE = Recipe(Touch, ("touch-serwadda",), swipes_in, build_prior, SHIPPED, _ship)
