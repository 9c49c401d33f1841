"""What the typing comparer learns from: runs of keys, set against their typist and against others.

People are drawn in cohorts. A cohort comes from one study and shares its equipment, and each run
is shown to its own typist's model and to others of the cohort. So nothing that a study, a keyboard
or a link does to the times ever tells the owner from a stranger.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from ....classifiers.arrays import Indices, Singles
from ....classifiers.comparer import LARGEST_BAG
from ....groups.typing.keyboard import DIGITS, LETTERS
from ....groups.typing.population import LookupTables, TypingPopulation
from ....groups.typing.timings import PAUSE, Vocabulary
from . import variation
from .equipment import Equipment, any_layout, any_link, any_remapper
from .fitting import Batch
from .recordings import KeySequence, Recording
from .typists import MANY_DAYS, SimulatedTypist, draw_typists

COHORT = 8
RUNS_A_MODEL = 48
COHORTS_AT_ONCE = 32
RUNS_A_BATCH = 32
STRANGERS_A_RUN = 2

# A person counts this much more for having been recorded on several days, and on many.
SEVERAL_DAYS_WEIGHT, MANY_DAYS_WEIGHT = 5.0, 12.0

# And for having typed many figures, which few have.
FIGURES_WEIGHT = 5.0

# Shares of the cohorts.
REMAPPED, LINKED, OTHER_LAYOUT = 0.14, 0.1, 0.1
FIGURES_UNSEEN, MOMENTARY = 0.2, 0.06
# Nobody was recorded both writing at length and entering figures. So in this share the models also
# hold so many made-up figures, all on the same keys as on a laptop, and half the runs are of them.
FIGURES_LEARNT, FIGURES_KEYS = 0.12, (150, 2000)
# Of the cohorts with equipment, this share got it while their models were being learnt.
EQUIPMENT_CAME = 0.25

# Shares of the runs.
EQUIPMENT_GOES, EQUIPMENT_COMES = 0.25, 0.12
OTHER_TEMPO, OTHER_TASK = 0.15, 0.05
# Of those typed on another keyboard, these stay as they are. The rest have their holds levelled.
LEFT_ON_OTHER_KEYBOARD = 0.3
# How much of a day's difference is made up, where a study has a real one and where it has none.
REAL_DAY, MADE_UP_DAY = 0.4, 1.2


class _Run(NamedTuple):
    slots: Indices
    # Those of whoever typed it come first, and then the strangers'.
    tables: list[LookupTables]
    on_other_keyboard: bool


def is_usable(person: Recording) -> bool:
    measured = np.bincount(person.sittings, person.strokes.holds < PAUSE)
    return bool((measured > 2 * LARGEST_BAG).sum() > 1)


def count(vocabulary: Vocabulary, slots: Indices) -> Singles:
    counts = np.bincount(slots.ravel(), None, np.prod(vocabulary.shape))
    return counts.reshape(vocabulary.shape).astype(np.float32)


class Batches:
    def __init__(
        self, population: TypingPopulation, studies: Sequence[Sequence[Recording]]
    ) -> None:
        self._population, self._studies = population, studies
        self._random = np.random.default_rng(0)
        weights = np.array([sum(map(_weight, study)) for study in studies])
        self._chances = weights / weights.sum()
        uses = np.bincount(population.vocabulary.second_keys, population.usage)
        by_use = sorted(LETTERS, key=lambda key: -uses[population.vocabulary.key_cells[key]])
        self._usual_letters = np.array(by_use[:12])
        self._runs = self._shuffled_runs()

    def draw(self) -> Batch:
        runs = list(islice(self._runs, RUNS_A_BATCH))
        described = [table.describe(run.slots) for run in runs for table in run.tables]
        is_owner = np.arange(len(described)) % (1 + STRANGERS_A_RUN) == 0
        changed = np.repeat([run.on_other_keyboard for run in runs], 1 + STRANGERS_A_RUN)
        return Batch(np.array(described), is_owner, changed)

    def _shuffled_runs(self) -> Iterator[_Run]:
        while True:
            runs = [run for _ in range(COHORTS_AT_ONCE) for run in self._cohort()]
            yield from (runs[number] for number in self._random.permutation(len(runs)))

    def _cohort(self) -> Iterator[_Run]:
        random, vocabulary = self._random, self._population.vocabulary
        study = self._studies[random.choice(len(self._studies), p=self._chances)]
        people = [study[number] for number in random.permutation(len(study))[:COHORT]]
        typists = draw_typists(random, people, is_momentary := random.random() < MOMENTARY)
        unseen = DIGITS if random.random() < FIGURES_UNSEEN else ()
        layout = any_layout(random, self._usual_letters) if random.random() < OTHER_LAYOUT else None
        usual = self._equipment() if random.random() < REMAPPED + LINKED else None

        def measure(strokes: KeySequence, equipment: Equipment | None) -> Indices:
            for change in filter(None, (layout, equipment)):
                strokes = change(strokes)
            return strokes.slots(vocabulary)

        share_before = random.uniform(0, 0.9) * (random.random() < EQUIPMENT_CAME)

        task = variation.Figures.draw(random) if random.random() < FIGURES_LEARNT else None
        ways = [task and task.varied(random, variation.TASK_HOLDS / 2) for _ in typists]
        practice = int(np.exp(random.uniform(*np.log(FIGURES_KEYS))))

        def tabulate(typist: SimulatedTypist, way: variation.Figures | None) -> LookupTables:
            typed = typist.typed(random, typist.enrolled)
            typed = typed.at(np.flatnonzero(~np.isin(typed.codes, unseen)))
            if way:
                both = zip(typed, way.of(random, typed, practice), strict=True)
                typed = KeySequence._make(map(np.concatenate, both))
            came = int(share_before * len(typed.codes))
            parts = measure(typed.at(np.s_[:came]), None), measure(typed.at(np.s_[came:]), usual)
            return self._population.tabulate(count(vocabulary, np.concatenate(parts)))

        tables = list(map(tabulate, typists, ways))
        run = partial(self._run, is_momentary)
        for _ in range(RUNS_A_MODEL):
            equipment = usual
            if random.random() < (EQUIPMENT_GOES if usual else EQUIPMENT_COMES):
                equipment = None if usual else self._equipment()
            runs, changed = zip(*map(run, typists, ways), strict=True)
            together = KeySequence._make(map(np.array, zip(*runs, strict=True)))
            others = random.integers(1, len(typists), (len(typists), STRANGERS_A_RUN))
            for own, slots in enumerate(measure(together, equipment)):
                judges = [tables[(own + step) % len(typists)] for step in (0, *others[own])]
                yield _Run(slots, judges, changed[own])

    def _equipment(self) -> Equipment:
        is_remapper = self._random.random() * (REMAPPED + LINKED) < REMAPPED
        return any_remapper(self._random) if is_remapper else any_link(self._random)

    def _run(
        self, is_momentary: bool, typist: SimulatedTypist, way: variation.Figures | None
    ) -> tuple[KeySequence, bool]:
        random, recording = self._random, typist.recording
        start = typist.starts[random.integers(len(typist.starts))]
        strokes = typist.typed(random, slice(start, start + LARGEST_BAG))
        own, other = recording.keyboards[[typist.enrolled.start, start]]
        is_left = own != other and random.random() < LEFT_ON_OTHER_KEYBOARD
        if own != other and not is_left:
            strokes = variation.stretched(
                strokes, recording.log_holds[own] - recording.log_holds[other], 0
            )
        if not is_momentary:
            is_real_day = recording.spans_days and own == other
            strokes = variation.on_another_day(
                random, strokes, REAL_DAY if is_real_day else MADE_UP_DAY
            )
        if way and random.random() < 0.5:
            strokes = way.varied(random, 0).of(random, strokes, LARGEST_BAG)
        elif (luck := random.random()) < OTHER_TASK:
            strokes = variation.at_another_task(random, strokes)
        elif luck < OTHER_TASK + OTHER_TEMPO:
            strokes = variation.at_another_tempo(random, strokes)
        return strokes, bool(is_left)


def _weight(person: Recording) -> float:
    if np.isin(person.strokes.codes, DIGITS).mean() > 1 / 4:
        return FIGURES_WEIGHT
    if not person.spans_days:
        return 1.0
    return MANY_DAYS_WEIGHT if person.sittings[-1] >= MANY_DAYS else SEVERAL_DAYS_WEIGHT
