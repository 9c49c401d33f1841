"""The apps group's model of one source of uses: focus changes, or commands."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...classifiers.arrays import Arrays, checked_counts, nest_each, unnest
from ...classifiers.baseline import Baseline
from ...classifiers.counts import FadingCounts
from ...classifiers.timetable import Timetable
from ..context import live_ratio
from .sampler import Use

WINDOW = 100
LENGTHS = (1, 3, 5, 10, 20, 30, 50, 70, WINDOW)
# People have few applications, which are soon known, and many commands.
MATURE_USES = {"app": 500, "command": 1000}
HALF_LIFE_USES = 2500
MOST_KEYS = {"names": 1024, "order": 4096, "dwell": 1024}
MOST_TIMED_NAMES = 256
EXPECTED_LIKENESS = {"names": 0.8, "order": 0.6, "dwell": 0.7, "novelty": 0.9}
# A name that has faded below this is new again.
FORGOTTEN = 0.001
PRIOR_USES = 20.0
# Programs come in bursts, so repeats within a window say less about a habit than their number.
# They say still less about who it is: an owner who takes up one new program uses it all day.
LEARNT_POWER, JUDGED_POWER = 0.7, 0.3


class AppHabits:
    def __init__(self, source: str) -> None:
        self._source = source
        self._counts = {member: FadingCounts(most) for member, most in MOST_KEYS.items()}
        self._baselines = {
            member: Baseline(LENGTHS, expected) for member, expected in EXPECTED_LIKENESS.items()
        }
        self._timetable = Timetable(MOST_TIMED_NAMES)
        # Held out of the counts until it is full, to show how the owner's unseen windows fare.
        self._window: list[Use] = []
        self.uses = 0

    @property
    def progress(self) -> float:
        return min(1.0, self.uses / MATURE_USES[self._source])

    def knows(self, name: int) -> bool:
        return self._is_counted(name) or any(use.name == name for use in self._window)

    def learn(self, use: Use) -> None:
        self.uses += 1
        self._timetable.add([use.name], use.hour, 1.0)
        self._window.append(use)
        length = len(self._window)
        if length in LENGTHS and self.uses > length:
            for member, likeness in self._likeness(self._window, ()).items():
                self._baselines[member].learn(length, likeness)
        # The first windows are short, so that there is a model from the first use.
        if length >= min(WINDOW, self.uses - length):
            self._absorb_window()

    def log_ratios(self, window: Sequence[Use]) -> dict[str, float]:
        """Return each classifier's `log(p / q)` for up to `WINDOW` consecutive uses."""
        ratios = {
            member: self._baselines[member].log_ratio(len(window), likeness)
            for member, likeness in self._likeness(window, self._window).items()
        }
        if self._timetable.has_seen_a_week:
            ratios["time"] = self._timeliness(window)
        return {member: live_ratio(ratio) for member, ratio in ratios.items()}

    def _absorb_window(self) -> None:
        fading = 0.5 ** (len(self._window) / HALF_LIFE_USES)
        self._timetable.fade(fading)
        for member, counts in _count(self._window, LEARNT_POWER).items():
            self._counts[member].fade(fading)
            self._counts[member].add(counts)
        self._window = []

    def _is_counted(self, name: int) -> bool:
        return self._counts["names"][name] >= FORGOTTEN

    def _likeness(self, window: Sequence[Use], waiting: Sequence[Use]) -> dict[str, float]:
        """Compare the window with the counts, as they would be with the `waiting` uses in them."""
        counted, more = _count(window, JUDGED_POWER), _count(waiting, LEARNT_POWER)
        likeness = {
            member: self._counts[member].affinity(counts, more[member])
            for member, counts in counted.items()
            if counts and self._counts[member]
        }
        names = counted["names"]
        known = (n for name, n in names.items() if self._is_counted(name) or name in more["names"])
        likeness["novelty"] = sum(known) / sum(names.values())
        return likeness

    def _timeliness(self, window: Sequence[Use]) -> float:
        """Return the mean log ratio of the latest hour, given each program used in it."""
        hour = window[-1].hour
        busyness = self._timetable.busyness(hour)
        # Intruders keep the owner's hours about half of the time, and any hours otherwise.
        reference = (busyness + 1) / 2
        ratios = []
        for name in dict.fromkeys(use.name for use in window if use.hour == hour):
            ever, daily, weekly = self._timetable.shares([name], hour, PRIOR_USES)
            lift = (daily + weekly) / 2 / ever if ever else 1.0
            ratios.append(math.log(0.1 + 0.9 * lift * busyness / reference))
        return sum(ratios) / len(ratios)

    def dump(self) -> Arrays:
        # The waiting uses are stored without their steps, which would chain into a history.
        waiting = sorted((use.name, 0, use.dwell) for use in self._window)
        return {
            "uses": np.array(self.uses),
            "window": np.array(waiting, np.int64).reshape(-1, 3),
            **nest_each({"time": self._timetable, **self._counts}),
            **{f"{member}.usual": one.table.copy() for member, one in self._baselines.items()},
        }

    def restore(self, stored: Arrays) -> None:
        self._timetable.restore(unnest("time", stored))
        self.uses = int(checked_counts(stored["uses"], ()))
        # Their hours are in the timetable already.
        self._window = [Use(self._source, 0, *keys) for keys in stored["window"].tolist()]
        for member, counts in self._counts.items():
            counts.restore(unnest(member, stored))
        for member, baseline in self._baselines.items():
            baseline.table = checked_counts(stored[f"{member}.usual"], baseline.table.shape)


def _count(window: Sequence[Use], power: float) -> dict[str, dict[int, float]]:
    keys = {
        "names": Counter(use.name for use in window),
        "order": Counter(use.step for use in window if use.step),
        "dwell": Counter(use.dwell for use in window if use.dwell),
    }
    return {member: {key: n**power for key, n in own.items()} for member, own in keys.items()}
