"""The apps group: which programs are used, in what order, for how long, and when."""

import math
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...classifiers.arrays import Arrays, nest_each, unnest
from ...events import App, Command, Event
from ...fusion.mp import confidence, modified_mp
from ..base import Model, Opinion, Watch
from ..context import live_confidence
from .habits import WINDOW, AppHabits
from .sampler import SOURCES, Use, UseSampler

# Owners work late now and then, so the hour only tips the balance.
WEIGHTS = {"names": 1.0, "order": 1.0, "novelty": 1.0, "dwell": 1.0, "time": 0.4}
USES_PER_UPDATE = 4
EVIDENCE_PER_USE = 0.43
MOST_EVIDENCE = 1.5
# A younger model has yet to meet many of the owner's programs, so its evidence counts for less.
SEASONED_USES = 2500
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
        confidences: dict[str, list[float]] = defaultdict(list)
        lengths: dict[str, list[float]] = defaultdict(list)
        for source, habits in self._habits.items():
            uses = [use for use in samples if use.source == source] if habits.uses else []
            for window in _even_windows(uses):
                for member, log_ratio in habits.log_ratios(window).items():
                    confidences[member].append(confidence(log_ratio))
                    lengths[member].append(len(window))
        if not confidences:
            return None
        members = {name: modified_mp(confidences[name], lengths[name]) for name in confidences}
        return Opinion.fuse(members, EVIDENCE_PER_USE * sum(lengths["novelty"]), WEIGHTS)


def _even_windows(uses: Sequence[Use]) -> list[Sequence[Use]]:
    count = math.ceil(len(uses) / WINDOW)
    return [uses[len(uses) * i // count : len(uses) * (i + 1) // count] for i in range(count)]


@dataclass(slots=True)
class _RecentUses:
    """The recent uses from one source."""

    window: deque[Use] = field(default_factory=lambda: deque(maxlen=WINDOW))
    opinion: Opinion | None = None
    unjudged: int = 0
    evidence: float = 0.0

    def add(self, use: Use, most_repeats: int) -> None:
        repeats = sum((use.step, use.dwell) == (old.step, old.dwell) for old in self.window)
        if repeats >= most_repeats:
            return
        self.window.append(use)
        self.unjudged += 1
        self.evidence += EVIDENCE_PER_USE / (1 + repeats)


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
        members = {member: live_confidence(ratio) for member, ratio in ratios.items()}
        evidence = min(stream.evidence, MOST_EVIDENCE) * min(1, habits.uses / SEASONED_USES) ** 0.5
        opinion = Opinion.fuse(members, evidence, WEIGHTS)
        stream.opinion, stream.unjudged, stream.evidence = replace(opinion, evidence=0.0), 0, 0.0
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
