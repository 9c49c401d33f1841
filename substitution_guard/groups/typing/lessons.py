"""What the typing comparer learns from: runs of keys, set against their typist and against others.

A run always comes from another sitting than the model of its typist. Where a study cannot show
another day on the same keyboard, one is made up.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...classifiers.arrays import Floats, Indices
from ...classifiers.comparer import LARGEST_BAG, Singles
from ...classifiers.comparer_fitting import Lesson
from .population import Portrait, TypingPopulation
from .timings import PAUSE, Vocabulary

RUNS_A_LESSON = 32
STRANGERS_A_RUN = 2
# Each sitting also gives a young model, of a share of its keys between these.
YOUNG_SHARES = (0.15, 0.7)
# This share of the strangers is picked for having about the typist's pace.
LOOKALIKES = 0.5
# A sitting on a keyboard of its own was on a day of its own, and is drawn this much more often.
REAL_DAY_WEIGHT = 6.0
# The share of such runs that stay as they are, to teach what another keyboard does.
LEFT_ON_OTHER_KEYBOARD = 0.35
# Made-up differences between days, as deviations of a logarithm.
DAILY_HOLD, DAILY_KEY_HOLD, DAILY_GAP, DAILY_PAIR_GAP = 0.06, 0.03, 0.06, 0.04
# Noise of up to this many seconds hides the recordings' clock.
BLUR = 0.008


class Sitting(NamedTuple):
    """Keystrokes as `Vocabulary.slots` takes them."""

    device: str
    cells: Indices
    times: Floats

    def log_hold(self) -> float:
        holds = self.times[:, 0]
        return float(np.log(holds[holds < PAUSE] + 0.01).mean())


class _Model(NamedTuple):
    study: int
    person: int
    portrait: Portrait


class _Pairing(NamedTuple):
    model: int
    sitting: Sitting
    on_other_keyboard: bool
    # What brings the sitting's log hold times to those of the model's keyboard.
    levelling: float


def can_teach(person: Sequence[Sitting]) -> bool:
    holds = [(sitting.times[:, 0] < PAUSE).sum() for sitting in person]
    return len(holds) > 1 and bool(min(holds) > LARGEST_BAG)


def count(vocabulary: Vocabulary, cells: Indices, times: Floats) -> Singles:
    counts = np.bincount(vocabulary.slots(cells, times).ravel(), None, np.prod(vocabulary.shape))
    return counts.reshape(vocabulary.shape).astype(np.float32)


class Lessons:
    def __init__(
        self, population: TypingPopulation, studies: Sequence[Sequence[list[Sitting]]]
    ) -> None:
        self._population = population
        self._random = np.random.default_rng(0)
        self._models: list[_Model] = []
        self._pairings: list[_Pairing] = []
        for study, people in enumerate(studies):
            for person, sittings in enumerate(people):
                for sitting in sittings:
                    others = [other for other in sittings if other is not sitting]
                    for share in (1, self._random.uniform(*YOUNG_SHARES)):
                        self._enrol(study, person, sitting, share, others)
        weights = np.array([REAL_DAY_WEIGHT**p.on_other_keyboard for p in self._pairings])
        self._chances = weights / weights.sum()
        self._stranger_chances = self._rank_strangers().cumsum(axis=1)

    def draw(self) -> Lesson:
        random = self._random
        described, changed = [], []
        for number in random.choice(len(self._pairings), RUNS_A_LESSON, p=self._chances):
            pairing = self._pairings[number]
            is_left = pairing.on_other_keyboard and random.random() < LEFT_ON_OTHER_KEYBOARD
            slots = self._run(pairing, 0 if is_left else pairing.levelling)
            chances = self._stranger_chances[pairing.model]
            strangers = chances.searchsorted(random.random(STRANGERS_A_RUN) * chances[-1])
            for model in (pairing.model, *strangers):
                described.append(self._models[model].portrait.describe(slots))
                changed.append(is_left)
        is_owner = np.arange(len(described)) % (1 + STRANGERS_A_RUN) == 0
        return Lesson(np.array(described), is_owner, np.array(changed))

    def _enrol(
        self, study: int, person: int, sitting: Sitting, share: float, others: Sequence[Sitting]
    ) -> None:
        keys = int(len(sitting.cells) * share)
        counts = count(self._population.vocabulary, sitting.cells[:keys], sitting.times[:keys])
        portrait = self._population.portray(counts)
        for other in others:
            is_elsewhere = other.device != sitting.device
            levelling = sitting.log_hold() - other.log_hold() if is_elsewhere else 0.0
            self._pairings.append(_Pairing(len(self._models), other, is_elsewhere, levelling))
        self._models.append(_Model(study, person, portrait))

    def _rank_strangers(self) -> Floats:
        """Return each model's chance to be the stranger of each other one. Studies never mix."""
        studies, people, portraits = zip(*self._models, strict=True)
        paces = np.array([portrait.pace for portrait in portraits])
        eligible = np.equal.outer(studies, studies) & np.not_equal.outer(people, people)
        distances = ((paces[:, None] - paces) ** 2).sum(axis=2)
        near = eligible / (distances + 0.3) ** 2
        anyone: Floats = eligible / eligible.sum(axis=1, keepdims=True)
        lookalikes: Floats = near / near.sum(axis=1, keepdims=True)
        return LOOKALIKES * lookalikes + (1 - LOOKALIKES) * anyone

    def _run(self, pairing: _Pairing, levelling: float) -> Indices:
        random, vocabulary = self._random, self._population.vocabulary
        start = random.integers(len(pairing.sitting.cells) - LARGEST_BAG)
        cells = pairing.sitting.cells[start : start + LARGEST_BAG]
        times = pairing.sitting.times[start : start + LARGEST_BAG]
        holds = np.full(len(vocabulary.key_cells) + 1, random.normal(levelling, DAILY_HOLD))
        gaps = np.zeros(vocabulary.shape[1])
        if not pairing.on_other_keyboard:
            holds += random.normal(0, DAILY_KEY_HOLD, len(holds))
            gaps += random.normal(random.normal(0, DAILY_GAP), DAILY_PAIR_GAP, len(gaps))
        second, first = vocabulary.second_keys[cells], vocabulary.first_keys[cells]
        stretch = np.exp(np.column_stack((holds[second], holds[first], gaps[cells])))
        return vocabulary.slots(cells, times * stretch + random.uniform(-BLUR, BLUR, times.shape))
