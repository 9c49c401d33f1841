"""The mobility group's model: where the owner spends time, when, and where they go next.

Each classifier estimates the chance of the owner being at the sighted place, given something
different. It is set against the chance of a stranger being at such a place.
"""

from statistics import fmean

import numpy as np

from ...classifiers.arrays import Arrays, checked_counts, nest, unnest
from ...classifiers.counts import FadingCounts
from ...classifiers.timetable import Timetable
from ..context import paired
from .sampler import LAYERS, SOURCES, Marks, Sighting

HOUR = 3600.0
DAY = 24 * HOUR
# These count only the time that was observed, so a holiday ages nothing.
MATURE_SECONDS = 100 * HOUR
HALF_LIFE = 21 * DAY
PRIOR_SECONDS = 0.5 * HOUR

MOST_MARKS = 1024
MOST_MOVES = 4096
MARKS_PER_MOVE = 3
PRIOR_MOVES = 5.0
# The share of a stranger's time spent at one place of each size.
STRANGERS_SHARE = {
    "building": 0.015,
    "block": 0.2,
    "district": 0.8,
    "city": 1.0,
    "wifi": 0.05,
    "cell": 0.1,
}
# How much each coarser grid counts beside the one before: next door is less strange than abroad.
COARSER_WEIGHT = 0.25
RARE_SHARE = 0.01


class Places:
    def __init__(self) -> None:
        self._timetables = {layer: Timetable(MOST_MARKS) for layer in LAYERS}
        self._moves = {layer: FadingCounts(MOST_MOVES) for layer in LAYERS}
        self.seconds = dict.fromkeys(SOURCES, 0.0)

    def progress(self, source: str) -> float:
        return min(1.0, self.seconds[source] / MATURE_SECONDS)

    def learn(self, sighting: Sighting) -> None:
        days_before = self.seconds[sighting.source] // DAY
        self.seconds[sighting.source] += sighting.seconds
        for layer, marks in sighting.layers.items():
            if self.seconds[sighting.source] // DAY > days_before:
                self._timetables[layer].fade(0.5 ** (DAY / HALF_LIFE))
                self._moves[layer].fade(0.5 ** (DAY / HALF_LIFE))
            self._timetables[layer].add(marks, sighting.hour, sighting.seconds)
        if sighting.origin:
            departures, moves = _move_keys(sighting)
            self._moves[sighting.resolution].add(dict.fromkeys(departures + moves, 1.0))

    def is_strange(self, layer: str, marks: Marks) -> bool:
        """Whether the owner is hardly ever here."""
        ever, _, _ = self._timetables[layer].shares(marks, 0, PRIOR_SECONDS)
        return ever < RARE_SHARE

    def ratios(self, sighting: Sighting) -> dict[str, float]:
        """Return each classifier's `p / q`."""
        resolved = list(sighting.layers).index(sighting.resolution)
        ever = daily = weekly = 0.0
        for depth, (layer, marks) in enumerate(sighting.layers.items()):
            shares = self._timetables[layer].shares(marks, sighting.hour, PRIOR_SECONDS)
            scale = COARSER_WEIGHT ** max(0, depth - resolved) / STRANGERS_SHARE[layer]
            ever += scale * shares[0]
            daily += scale * shares[1]
            weekly += scale * shares[2]
        ratios = {"place": ever}
        if self._timetables[sighting.resolution].has_seen_a_week:
            ratios |= {"time of day": daily, "time of week": weekly}
        if sighting.origin:
            ratios["moves"] = self._move_ratio(sighting, ever)
        return ratios

    def _move_ratio(self, sighting: Sighting, place_ratio: float) -> float:
        """Return the place's ratio given the place just left, shrunk toward its plain ratio."""
        layer = sighting.resolution
        departures, moves = (
            fmean(self._moves[layer][key] for key in keys) for keys in _move_keys(sighting)
        )
        seen = moves / STRANGERS_SHARE[layer]
        return (seen + PRIOR_MOVES * place_ratio) / (departures + PRIOR_MOVES)

    def dump(self) -> Arrays:
        arrays = {"seconds": np.array(list(self.seconds.values()))}
        for layer in LAYERS:
            arrays |= nest(f"{layer}.time", self._timetables[layer].dump())
            arrays |= nest(f"{layer}.moves", self._moves[layer].dump())
        return arrays

    def restore(self, stored: Arrays) -> None:
        seconds = checked_counts(stored["seconds"], (len(SOURCES),))
        self.seconds = dict(zip(SOURCES, seconds.tolist(), strict=True))
        for layer in LAYERS:
            self._timetables[layer].restore(unnest(f"{layer}.time", stored))
            self._moves[layer].restore(unnest(f"{layer}.moves", stored))


def _move_keys(sighting: Sighting) -> tuple[list[int], list[int]]:
    """Return the keys that count departures from the origin, and those that count this move."""
    starts = sighting.origin[:MARKS_PER_MOVE]
    ends = sighting.layers[sighting.resolution][:MARKS_PER_MOVE]
    return list(starts), [paired(start, end) for start in starts for end in ends]
