"""The pointer group: a classifier for each part of a stroke, and a set of them for each device."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from ...classifiers.arrays import Arrays, Floats, nest, nest_each, unnest
from ...classifiers.plda import Plda
from ...events import Button, Event, Move, Scroll
from ...fusion.mp import confidence, modified_mp
from ..base import Opinion, Watch
from ..devices import MOST_DEVICES
from ..ensembles import VectorModel
from .prior import PointerPrior
from .sampler import COLUMNS, Stroke, StrokeSampler

# In strokes.
MATURE_AT = 1000
MEMORY = 6000
WINDOW = 60
# It takes this many movements to recognise somebody. The wheel and the buttons do not count.
RECOGNISES_FROM = 3

# Seconds of rest after which another hand may be on the pointer, so the window starts afresh.
LONG_REST = 120.0

# The classifiers take strokes for independent, which makes their log ratios far too sure.
TEMPERATURE = 8.0
# Added to each log ratio, so that an unusual task reads as no evidence rather than as a stranger.
LENIENCY = 0.7
# Added too at maturity, then less and less: a young model has seen few of the owner's tasks.
YOUNG_LENIENCY = 2.0
# A member has half its full weight with this many strokes judged, or learnt.
HALF_JUDGED = 3
HALF_LEARNT = 20
# For each member at full weight. Small, since a stroke counts again while it is in the window.
EVIDENCE = 0.25
# A vector has, of each part, this many of the directions in which people differ most.
VECTOR_DIRECTIONS = 4

# The model keeps no raw means, so it can say which part of a stroke differs, but not which way.
FINDINGS = {
    "path": "the pointer's paths were not shaped and paced like yours",
    "detail": "the pointer sped up, braked and corrected itself unlike in your hand",
    "approach": "the pointer closed in on its targets at an unusual pace",
    "landing": "the wait between stopping and clicking was unusual",
    "click": "clicks were held, or slipped, unlike yours",
    "repeat": "double clicks had an unusual rhythm",
    "departure": "the wait between a click and the next move was unusual",
    "drag": "drags were unlike yours in length or pace",
    "wheel": "the wheel was turned unlike you turn it",
}


class _StrokeSums:
    """For each part, the sum and the number of some strokes."""

    def __init__(self, prior: PointerPrior) -> None:
        self._prior = prior
        self.sums = {part: np.zeros_like(people.between) for part, people in prior.parts.items()}
        self.counts = dict.fromkeys(prior.parts, 0.0)

    def add(self, stroke: Stroke) -> None:
        for part, point in self._prior.embed(stroke):
            self.sums[part] += point
            self.counts[part] += 1

    def fade(self, kept: float) -> None:
        for part in self.sums:
            self.sums[part] *= kept
            self.counts[part] *= kept


class _PointerHabits:
    """How the owner uses one device."""

    def __init__(self, prior: PointerPrior, stored: Arrays | None) -> None:
        self._prior = prior
        self._members = {part: Plda(population, MEMORY) for part, population in prior.parts.items()}
        self._strokes = 0
        if stored is not None:
            strokes = stored.get("strokes")
            if strokes is None or strokes.shape or strokes.dtype.kind != "i" or strokes < 0:
                raise ValueError('"strokes" is not a count')
            self._strokes = int(strokes)
            for part, member in self._members.items():
                member.restore(unnest(part, stored))

    def dump(self) -> Arrays:
        return {"strokes": np.array(self._strokes), **nest_each(self._members)}

    @property
    def progress(self) -> float:
        return self._strokes / MATURE_AT

    def learn(self, stroke: Stroke) -> None:
        self._strokes += 1
        for part, point in self._prior.embed(stroke):
            self._members[part].learn(point)

    def judge(self, window: _StrokeSums) -> Opinion | None:
        members, plain, weights = {}, [], {}
        leniency = LENIENCY + YOUNG_LENIENCY / max(self.progress, 1) ** 2
        for part, member in self._members.items():
            judged, taught = window.counts[part], member.count
            if judged > 0.1 and taught:
                log_ratio = member.log_ratio(window.sums[part] / judged, judged)
                members[part] = confidence((log_ratio + leniency) / TEMPERATURE)
                plain.append(confidence(log_ratio / TEMPERATURE))
                weights[part] = judged / (judged + HALF_JUDGED) * taught / (taught + HALF_LEARNT)
        if not members:
            return None
        shares = list(weights.values())
        is_enough = window.counts.get("path", 0) >= RECOGNISES_FROM
        # Recognition is decided once, and not added up stroke by stroke, so undo the temperature.
        odds = (mean := min(modified_mp(plain, shares), 0.999)) / (1 - mean)
        sure = odds**TEMPERATURE / (1 + odds**TEMPERATURE) if is_enough else None
        return Opinion.fuse(members, EVIDENCE * sum(shares), weights, sure)


class PointerModel(VectorModel[Stroke, _PointerHabits]):
    kinds = (Move, Button, Scroll)
    stale_after = LONG_REST
    # Long enough for an intruder's first stroke to have been outweighed or confirmed.
    probation = 2 * WINDOW
    adopt_after = 200
    window = 10
    evidence_per_sample = 0.15
    vector_leniency = 1.0
    recognises_above = 0.56
    against_the_verified = 0.7

    def __init__(
        self, secret: bytes, stored: Arrays | None = None, prior: PointerPrior | None = None
    ) -> None:
        self.prior = PointerPrior.for_model(stored, prior)
        super().__init__(partial(_PointerHabits, self.prior), stored)

    def dump(self) -> Arrays:
        return {**super().dump(), **nest("prior", self.prior.dump())}

    def example(self, device: str) -> Sequence[Event]:
        events: list[Event] = []
        for t in range(0, 8400, 600):
            events += [Move(t + i / 100, 1 + min(i, 40 - i), i % 3, device) for i in range(40)]
            events += [Button(t + 0.5, 272, True, device), Button(t + 0.6, 272, False, device)]
        return events

    def sampler(self) -> StrokeSampler:
        return StrokeSampler()

    def vectorise(self, samples: Sequence[Stroke]) -> Floats:
        strokes = np.array([sample.vector for sample in samples])
        vector = np.full((len(self.prior.parts), VECTOR_DIRECTIONS), np.nan)
        for row, (part, population) in zip(vector, self.prior.parts.items(), strict=True):
            table = strokes[:, COLUMNS[part]]
            if len(shown := table[~np.isnan(table[:, 0])]):
                row[:] = population.embed(shown).mean(axis=0)[-VECTOR_DIRECTIONS:]
        return vector.ravel()

    def strangers(self, count: int) -> Floats:
        random = np.random.default_rng(0)
        columns = []
        for population in self.prior.parts.values():
            centres = population.centres[np.arange(count) % len(population.centres)]
            people = random.normal(centres, np.sqrt(population.between + 1 / self.window))
            columns.append(people[:, -VECTOR_DIRECTIONS:])
        return np.hstack(columns)

    def watch(self) -> Watch[Stroke]:
        return _PointerWatch(self)

    def score(self, samples: Sequence[Stroke]) -> Opinion | None:
        windows: dict[_PointerHabits, _StrokeSums] = defaultdict(partial(_StrokeSums, self.prior))
        for stroke in samples:
            if habits := self.habits_for(stroke.device) or self.best():
                windows[habits].add(stroke)
        opinions = filter(None, (habits.judge(window) for habits, window in windows.items()))
        # Of several devices, take the one with most evidence.
        return max(opinions, key=lambda opinion: opinion.evidence, default=None)


class _PointerWatch(Watch[Stroke]):
    def __init__(self, model: PointerModel) -> None:
        self._model = model
        self._windows: dict[str, _StrokeSums] = defaultdict(partial(_StrokeSums, model.prior))
        self._last = -math.inf
        self._opinion: Opinion | None = None

    def judge(self, sample: Stroke) -> Opinion | str:
        habits = self._model.habits_for(sample.device)
        if habits is None or habits.progress < 1:
            return "learning a new pointer" if self._model.progress >= 1 else "learning"
        if sample.t - self._last > LONG_REST or len(self._windows) > MOST_DEVICES:
            self._windows.clear()
        self._last = sample.t
        window = self._windows[sample.device]
        window.fade(1 - 1 / WINDOW)
        window.add(sample)
        self._opinion = habits.judge(window)
        return self._opinion or "no such strokes have been learnt"

    def findings(self) -> dict[str, str]:
        members = self._opinion.members if self._opinion else {}
        return {part: FINDINGS[part] for part, u in members.items() if u < 0.5}

    def restart(self) -> None:
        self._windows.clear()
