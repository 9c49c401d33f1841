"""The apps group: which programs are used, in what order, for how long, and when."""

import math
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from ...classifiers.arrays import Arrays, nest_each, unnest
from ...events import App, Command, Event
from ..base import Model, Watch
from ..calibration import Opinion, Reading, opinion_of
from .habits import WINDOW, AppHabits
from .sampler import SOURCES, Use, UseSampler

# Each source's rows in the calibration.
CALIBRATED_AS = {"app": "focus", "command": "commands"}
# People differ in which programs they use. How they use them only tips the balance.
WEIGHTS = {"names": 1.0, "novelty": 1.0, "order": 0.25, "dwell": 0.25, "time": 0.2}
USES_PER_UPDATE = 4
# A step taken again and again must not crowd the rest out of the window, least of all a new one.
MOST_REPEATS = 15
MOST_NEW_REPEATS = 3


class AppsModel(Model[Use]):
    kinds = (App, Command)
    stale_after = 600.0
    probation = WINDOW

    def __init__(self, secret: bytes, stored: Arrays | None = None) -> None:
        # A model for each source, so that turning the shell hooks on is not a flood of novelty.
        self._habits = {source: AppHabits(source) for source in SOURCES}
        if stored is not None:
            for source, habits in self._habits.items():
                habits.restore(unnest(source, stored))

    def dump(self) -> Arrays:
        return nest_each(self._habits)

    @property
    def progress(self) -> float:
        return max(habits.progress for habits in self._habits.values())

    def example(self, device: str) -> Sequence[Event]:
        return [kind(600.0 * n, f"name {n % 3}") for n in range(14) for kind in (App, Command)]

    def sampler(self) -> UseSampler:
        return UseSampler()

    def learn(self, sample: Use) -> None:
        self._habits[sample.source].learn(sample)

    def watch(self) -> Watch[Use]:
        return _AppsWatch(self._habits)

    def score(self, samples: Sequence[Use]) -> Opinion | None:
        ratios: dict[str, list[float]] = defaultdict(list)
        lengths: dict[str, list[float]] = defaultdict(list)
        by_source = {
            source: [use for use in samples if use.source == source]
            for source, habits in self._habits.items()
            if habits.uses
        }
        for source, uses in by_source.items():
            for window in _even_windows(uses):
                for member, log_ratio in self._habits[source].log_ratios(window).items():
                    ratios[member].append(log_ratio)
                    lengths[member].append(len(window))
        if not ratios:
            return None
        means = {name: fmean(ratios[name], lengths[name]) for name in ratios}
        main = max(by_source, key=lambda source: len(by_source[source]))
        return _opinion(main, self._habits[main], sum(lengths["novelty"]), means)


def _opinion(source: str, habits: AppHabits, amount: float, ratios: Mapping[str, float]) -> Opinion:
    return opinion_of(Reading(CALIBRATED_AS[source], habits.uses, amount, ratios, WEIGHTS))


def _even_windows(uses: Sequence[Use]) -> list[Sequence[Use]]:
    count = math.ceil(len(uses) / WINDOW)
    return [uses[len(uses) * i // count : len(uses) * (i + 1) // count] for i in range(count)]


@dataclass(slots=True)
class _RecentUses:
    """The recent uses from one source."""

    window: deque[Use] = field(default_factory=lambda: deque(maxlen=WINDOW))
    opinion: Opinion | None = None
    unjudged: int = 0
    # The same, with a repeated step counting for less each time.
    amount: float = 0.0

    def add(self, use: Use, most_repeats: int) -> None:
        repeats = sum((use.step, use.dwell) == (old.step, old.dwell) for old in self.window)
        if repeats >= most_repeats:
            return
        self.window.append(use)
        self.unjudged += 1
        self.amount += 1 / (1 + repeats)


class _AppsWatch(Watch[Use]):
    def __init__(self, habits: Mapping[str, AppHabits]) -> None:
        self._habits = habits
        self._streams: dict[str, _RecentUses] = defaultdict(_RecentUses)
        # New programs that were in use when the owner proved themselves, oldest first.
        self.vouches: deque[int] = deque(maxlen=WINDOW)
        self._latest = SOURCES[0]

    def judge(self, sample: Use) -> Opinion | str:
        habits, stream = self._habits[sample.source], self._streams[sample.source]
        self._latest = sample.source
        if habits.progress < 1:
            return "still learning"
        if habits.knows(sample.name):
            stream.add(sample, MOST_REPEATS)
        elif sample.name not in self.vouches:
            stream.add(sample, MOST_NEW_REPEATS)
        if stream.unjudged < USES_PER_UPDATE:
            return stream.opinion or "too few uses so far"
        ratios = habits.log_ratios(list(stream.window))
        opinion = _opinion(sample.source, habits, stream.amount, ratios)
        stream.opinion, stream.unjudged, stream.amount = replace(opinion, evidence=0.0), 0, 0.0
        return opinion

    def findings(self) -> dict[str, str]:
        stream = self._streams.get(self._latest)
        if stream is None or stream.opinion is None:
            return {}
        noun = "commands" if self._latest == "command" else "applications"
        names = {use.name for use in stream.window}
        new = sum(not self._habits[self._latest].knows(name) for name in names)
        findings = {
            "names": f"{noun} were used in an unusual mix",
            "order": f"{noun} followed each other in an unusual order",
            "novelty": f"of the {len(names)} {noun} used lately, you had never used {new}",
            "dwell": f"{noun} kept the focus for unusual lengths of time",
            "time": f"these {noun} are seldom used at this hour",
        }
        return {name: findings[name] for name, u in stream.opinion.members.items() if u < 0.5}

    def vouch(self) -> None:
        for source, stream in self._streams.items():
            names = dict.fromkeys(use.name for use in stream.window)
            self.vouches.extend(name for name in names if not self._habits[source].knows(name))
        self.restart()

    def restart(self) -> None:
        self._streams.clear()
