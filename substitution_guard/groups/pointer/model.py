"""The pointer group: a classifier for each part of a stroke, and a set of them for each device."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...classifiers.arrays import Arrays, Floats, nest, nest_each, unnest
from ...classifiers.plda import Plda
from ...events import Button, Event, Move, Scroll
from ..base import Watch
from ..calibration import Opinion, Reading, opinion_of
from ..devices import MOST_DEVICES
from ..ensembles import VectorModel
from .prior import LATER_PARTS, PointerPrior
from .sampler import COLUMNS, Stroke, StrokeSampler

# What the calibration tells apart: a device's own habits, and those of another.
SOURCE, BORROWED = "pointer", "pointer on another device"
# These are times alone, so no sensitivity changes them.
PORTABLE = ("hold", "repeat", "departure")
# In strokes.
SPEAKS_FROM, BORROWS_UNTIL, MATURE_AT = 30, 250, 1000
MEMORY = 6000
WINDOW = 60
# In seconds. Motion alone ends no pause, so the window also starts afresh after this long.
STALE_AFTER = 120.0

# See `Plda`. A farther reference helps on people's own desks, and hurts on a shared one.
FARTHEST_REFERENCE, FREEDOM = 0.9, 50
# Strokes in a row share a task. So beyond this many, a ratio grows by the root of their number.
ALIKE_IN_A_ROW = 4
# What each part adds to the others. Some repeat each other, and some tell more of the task.
WORTH = {
    **{"path": 1.0, "detail": 1.0, "texture": 1.6, "approach": 0.2, "landing": 1.2},
    **{"click": 0.5, "hold": 0.8, "repeat": 1.1, "departure": 0.6, "drag": 0.2, "wheel": 0.4},
}
# A member has half its full weight with this many strokes judged, or learnt.
HALF_JUDGED = 3
HALF_LEARNT = 20
# A vector has, of each part, this many of the directions in which people differ most.
VECTOR_DIRECTIONS = 4

# The model keeps no raw means, so it can say which part of a stroke differs, but not which way.
FINDINGS = {
    "path": "the pointer's paths were not shaped and paced like yours",
    "detail": "the pointer sped up, braked and corrected itself unlike in your hand",
    "texture": "the pointer wavered and stopped on its way unlike in your hand",
    "hold": "buttons were held for longer or shorter than you hold them",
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
        self.counts, self.strokes = dict.fromkeys(prior.parts, 0.0), 0

    def add(self, stroke: Stroke) -> None:
        self.strokes += 1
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
        self._members = {
            part: Plda(population, MEMORY, farthest_reference=FARTHEST_REFERENCE, freedom=FREEDOM)
            for part, population in prior.parts.items()
        }
        self.strokes = 0
        if stored is not None:
            strokes = stored.get("strokes")
            if strokes is None or strokes.shape or strokes.dtype.kind != "i" or strokes < 0:
                raise ValueError('"strokes" is not a count')
            self.strokes = int(strokes)
            for part, member in self._members.items():
                if (own := unnest(part, stored)) or part not in LATER_PARTS:
                    member.restore(own)

    def dump(self) -> Arrays:
        return {"strokes": np.array(self.strokes), **nest_each(self._members)}

    @property
    def progress(self) -> float:
        return self.strokes / MATURE_AT

    def learn(self, stroke: Stroke) -> None:
        self.strokes += 1
        for part, point in self._prior.embed(stroke):
            self._members[part].learn(point)

    def judge(self, window: _StrokeSums, new: int, source: str = SOURCE) -> Opinion | None:
        ratios, weights = {}, {}
        for part, member in self._members.items():
            judged, taught = window.counts[part], member.count
            if judged > 0.1 and taught and (source == SOURCE or part in PORTABLE):
                ratio = member.log_ratio(window.sums[part] / judged, judged)
                ratios[part] = ratio / math.sqrt(1 + judged / ALIKE_IN_A_ROW)
                known = judged / (judged + HALF_JUDGED) * taught / (taught + HALF_LEARNT)
                weights[part] = WORTH[part] * known
        if not ratios:
            return None
        amount = new * sum(weights.values())
        opinion = opinion_of(Reading(source, self.strokes, amount, ratios, weights))
        # Many people click alike, and a device whose user is verified is soon learnt.
        return opinion if source == SOURCE else replace(opinion, verifies=False)


class PointerModel(VectorModel[Stroke, _PointerHabits]):
    kinds = (Move, Button, Scroll)
    stale_after = STALE_AFTER
    # Long enough for an intruder's first stroke to have been outweighed or confirmed.
    probation = 2 * WINDOW
    adopt_after = 200
    window = 10
    evidence_per_sample = 0.15
    vector_leniency = 0.6
    recognises_from = SPEAKS_FROM / MATURE_AT

    def __init__(
        self, secret: bytes, stored: Arrays | None = None, prior: PointerPrior | None = None
    ) -> None:
        self.prior = PointerPrior.for_model(stored, prior)
        # Stored vectors and ensembles must keep their width.
        self._in_vectors = {p: one for p, one in self.prior.parts.items() if p not in LATER_PARTS}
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
        vector = np.full((len(self._in_vectors), VECTOR_DIRECTIONS), np.nan)
        for row, (part, population) in zip(vector, self._in_vectors.items(), strict=True):
            table = strokes[:, COLUMNS[part]]
            if len(shown := table[~np.isnan(table[:, 0])]):
                row[:] = population.embed(shown).mean(axis=0)[-VECTOR_DIRECTIONS:]
        return vector.ravel()

    def strangers(self, count: int) -> Floats:
        random = np.random.default_rng(0)
        columns = []
        for population in self._in_vectors.values():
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
        opinions = filter(
            None, (habits.judge(window, window.strokes) for habits, window in windows.items())
        )
        # Of several devices, take the one with most evidence.
        return max(opinions, key=lambda opinion: opinion.evidence, default=None)


class _PointerWatch(Watch[Stroke]):
    def __init__(self, model: PointerModel) -> None:
        self._model = model
        self._windows: dict[str, _StrokeSums] = defaultdict(partial(_StrokeSums, model.prior))
        self._last = -math.inf
        self._opinion: Opinion | None = None
        # The latest device, if another's habits judged it, and those that a PIN has spared that.
        self._borrower: str | None = None
        self.vouches: set[str] = set()

    def judge(self, sample: Stroke) -> Opinion | str:
        lender = self._lender(sample.device)
        habits = lender or self._model.habits_for(sample.device)
        self._borrower = sample.device if lender else None
        if habits is None or (habits.strokes < SPEAKS_FROM and not self.is_eager):
            return "learning a new pointer" if self._model.progress >= 1 else "learning"
        if sample.t - self._last > STALE_AFTER or len(self._windows) > MOST_DEVICES:
            self._windows.clear()
        self._last = sample.t
        window = self._windows[sample.device]
        window.fade(1 - 1 / WINDOW)
        window.add(sample)
        self._opinion = habits.judge(window, 1, BORROWED if lender else SOURCE)
        return self._opinion or (
            "learning a new pointer" if lender else "no such strokes have been learnt"
        )

    def _lender(self, device: str) -> _PointerHabits | None:
        """Return the mature habits that judge a device while its own know little."""
        own, best = self._model.habits_for(device), self._model.best()
        is_known = device in self.vouches or (own and own.strokes >= BORROWS_UNTIL)
        return None if is_known or self._model.progress < 1 else best

    def vouch(self) -> None:
        # A touchpad's taps are nothing like a mouse's clicks, and it would never be learnt.
        if self._borrower is not None and len(self.vouches) < MOST_DEVICES:
            self.vouches.add(self._borrower)
        self.restart()

    def findings(self) -> dict[str, str]:
        members = self._opinion.members if self._opinion else {}
        return {part: FINDINGS[part] for part, u in members.items() if u < 0.5}

    def rest(self) -> None:
        self._windows.clear()

    def restart(self) -> None:
        self._borrower = None
        self.rest()
