"""The touch group: a classifier for each direction of swipe, and a set of them for each screen."""

from collections import deque
from collections.abc import Sequence
from functools import partial
from statistics import fmean

import numpy as np

from ...classifiers.arrays import Arrays, Floats, nest, nest_each, unnest
from ...classifiers.student import AdaptedStudentT
from ...events import Event, Touch
from ..base import Watch
from ..calibration import Opinion, Reading, opinion_of
from ..devices import PerDeviceModel
from .prior import TouchPrior
from .sampler import FEATURES, Swipe, SwipeSampler

SOURCE = "touch"
# In swipes.
SPEAKS_FROM, MATURE_AT = 30, 200
MEMORY_PER_DIRECTION = 1000
WINDOW = 30
# A direction is judged once this many swipes have been learnt in it.
FEWEST_TAUGHT = 5

MOST_LIKENESS = 2.5
# A window's mean likeness counts for half with this many swipes.
HALF_JUDGED = 5

# Features that can be put in words: when they are less than the owner's, and when more.
WORDS = {
    "duration": ("briefer", "more drawn out"),
    "length": ("shorter", "longer"),
    "slant": ("slanted further anticlockwise", "slanted further clockwise"),
    "speed": ("slower", "faster"),
    "detour": ("straighter", "more curved"),
    "rest": ("closer together", "further apart"),
}


class _SwipeHabits:
    """How the owner swipes one screen."""

    def __init__(self, prior: TouchPrior, stored: Arrays | None) -> None:
        self._prior = prior
        self._members = {
            direction: AdaptedStudentT(density, MEMORY_PER_DIRECTION)
            for direction, density in prior.densities.items()
        }
        if stored is not None:
            for direction, member in self._members.items():
                member.restore(unnest(direction, stored))

    def dump(self) -> Arrays:
        return nest_each(self._members)

    @property
    def progress(self) -> float:
        return self.swipes / MATURE_AT

    @property
    def swipes(self) -> float:
        return sum(member.count for member in self._members.values())

    def learn(self, swipe: Swipe) -> None:
        if member := self._members.get(swipe.direction):
            member.learn(self._prior.standardise(swipe.vector))

    def likeness(self, swipe: Swipe) -> float | None:
        member = self._members.get(swipe.direction)
        if member is None or member.count < FEWEST_TAUGHT:
            return None
        likeness = member.likeness(self._prior.standardise(swipe.vector))
        return max(-MOST_LIKENESS, min(likeness, MOST_LIKENESS))

    def deviation(self, swipe: Swipe) -> Floats:
        return self._prior.standardise(swipe.vector) - self._members[swipe.direction].mean


def _opinion(habits: _SwipeHabits, judged: Sequence[tuple[Swipe, float]], new: int) -> Opinion:
    """Given swipes and their likeness, each direction is a member."""
    by_direction: dict[str, list[float]] = {}
    for swipe, likeness in judged:
        by_direction.setdefault(swipe.direction, []).append(likeness)
    heard = len(judged) / (len(judged) + HALF_JUDGED)
    ratios = {name: heard * fmean(own) for name, own in by_direction.items()}
    weights = {direction: len(own) / len(judged) for direction, own in by_direction.items()}
    return opinion_of(Reading(SOURCE, habits.swipes, new, ratios, weights))


class TouchModel(PerDeviceModel[Swipe, _SwipeHabits]):
    kinds = (Touch,)
    stale_after = 120.0
    # Long enough for an intruder's first swipe to have been outweighed or confirmed.
    probation = 3 * WINDOW
    adopt_after = 100
    recognises_from = SPEAKS_FROM / MATURE_AT

    def __init__(
        self, secret: bytes, stored: Arrays | None = None, prior: TouchPrior | None = None
    ) -> None:
        self._prior = TouchPrior.for_model(stored, prior)
        super().__init__(partial(_SwipeHabits, self._prior), stored or None)

    def dump(self) -> Arrays:
        return {**super().dump(), **nest("prior", self._prior.dump())} if self.by_device else {}

    def example(self, device: str) -> Sequence[Event]:
        events: list[Event] = []
        for t in range(12):
            moves = (Touch(t + i / 60, "move", i, -30 - t, device) for i in range(1, 9))
            events += [Touch(t, "down", 0, 0, device), *moves, Touch(t + 0.2, "up", 0, 0, device)]
        return events

    def sampler(self) -> SwipeSampler:
        return SwipeSampler()

    def watch(self) -> Watch[Swipe]:
        return _TouchWatch(self)

    def score(self, samples: Sequence[Swipe]) -> Opinion | None:
        judged = []
        for swipe in samples:
            habits = self.habits_for(swipe.device) or self.best()
            if habits and (likeness := habits.likeness(swipe)) is not None:
                judged.append((swipe, likeness))
        best = self.best()
        return _opinion(best, judged, len(judged)) if best and judged else None


class _TouchWatch(Watch[Swipe]):
    def __init__(self, model: TouchModel) -> None:
        self._model = model
        self._window: deque[tuple[Swipe, float]] = deque(maxlen=WINDOW)
        self._habits: _SwipeHabits | None = None

    def judge(self, sample: Swipe) -> Opinion | str:
        habits = self._model.habits_for(sample.device)
        if habits is None or (habits.swipes < SPEAKS_FROM and not self.is_eager):
            return "learning a new screen" if self._model.progress >= 1 else "learning"
        if (likeness := habits.likeness(sample)) is None:
            return "no such swipes have been learnt"
        if habits is not self._habits:
            self._window.clear()
        self._habits = habits
        self._window.append((sample, likeness))
        return _opinion(habits, self._window, 1)

    def findings(self) -> dict[str, str]:
        if self._habits is None:
            return {}
        deviations: dict[str, list[Floats]] = {}
        for swipe, _ in self._window:
            deviations.setdefault(swipe.direction, []).append(self._habits.deviation(swipe))
        return {
            direction: f"swipes {direction} were {_in_words(np.mean(own, axis=0))} than yours"
            for direction, own in deviations.items()
        }

    def restart(self) -> None:
        self._window.clear()


def _in_words(deviation: Floats) -> str:
    by_name = dict(zip(FEATURES, deviation.tolist(), strict=True))
    widest = max(WORDS, key=lambda name: abs(by_name[name]))
    return WORDS[widest][by_name[widest] > 0]
