"""Builds the touch group's prior."""

from collections.abc import Sequence

import numpy as np

from ...classifiers.student import StudentT
from ...events import Touch
from ...groups.touch.prior import TouchPrior
from ...groups.touch.sampler import DIRECTIONS, Swipe, SwipeSampler
from .recipe import FEWEST_PEOPLE, Recipe, TooFewPeople, Traces

# In one direction, by everybody together.
FEWEST_SWIPES = 100


def swipes_in(traces: Traces) -> list[Swipe]:
    return [swipe for trace in traces for swipe in SwipeSampler().cut(trace)]


def build_prior(settings: Sequence[Sequence[list[Swipe]]]) -> TouchPrior:
    people = [person for people in settings for person in people if person]
    if len(people) < FEWEST_PEOPLE:
        raise TooFewPeople
    vectors = np.array([swipe.vector for person in people for swipe in person])
    directions = np.array([swipe.direction for person in people for swipe in person])
    scale = TouchPrior(vectors.mean(axis=0), 1 / (vectors.std(axis=0) + 0.01), {})
    densities = {
        direction: StudentT(own.mean(axis=0), np.cov(own.T))
        for direction in DIRECTIONS
        if len(own := scale.standardise(vectors[directions == direction])) >= FEWEST_SWIPES
    }
    return TouchPrior(scale.centre, scale.gain, densities)


RECIPE = Recipe(Touch, ("touch-serwadda",), swipes_in, build_prior, np.float32)
