"""The mobility group: whether the device is where its owner would be."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ...classifiers.arrays import Arrays
from ...events import Cell, Event, Location, Wifi
from ..base import Model, Watch
from ..calibration import Opinion, Reading, opinion_of
from ..context import live_ratio
from .places import DAY, HOUR, Places
from .sampler import LONGEST_GAP, SOURCES, Sighting, SightingSampler

SOURCE = "mobility"
WEIGHTS = {"place": 1.0, "time of day": 0.5, "time of week": 1.0, "moves": 0.3}
# How far a sighting is believed beside others, by its resolution.
SHARPNESS = {"building": 1.0, "wifi": 0.3, "block": 0.3, "cell": 0.2, "district": 0.1, "city": 0.1}
# Added to every ratio, since owners do go to new places.
NEW_PLACE_RATIO = 0.05
VOUCHED_FOR = 3 * DAY
# Nothing is sighted while locked, so an unlock vouches for the sightings that follow it.
UNLOCK_VOUCHES_FOR = 600.0
MOST_VOUCHED_MARKS = 512
MOST_RECENT_SIGHTINGS = 64

FINDINGS = {
    "place": "an unfamiliar place",
    "time of day": "you are seldom here at this time of day",
    "time of week": "you are seldom here at this time of the week",
    "moves": "you seldom come here from the place before",
}


class MobilityModel(Model[Sighting]):
    kinds = (Location, Wifi, Cell)
    stale_after = LONGEST_GAP
    probation = 30

    def __init__(self, secret: bytes, stored: Arrays | None = None) -> None:
        self._secret = secret
        self._places = Places()
        if stored is not None:
            self._places.restore(stored)

    def dump(self) -> Arrays:
        return self._places.dump()

    @property
    def progress(self) -> float:
        return max(map(self._places.progress, SOURCES))

    def example(self, device: str) -> Sequence[Event]:
        scans = [k(600.0 * n, (f"name {n % 3}",)) for n in range(14) for k in (Wifi, Cell)]
        return [*scans, *(Location(600.0 * n, 10 + 0.06 * n, 20, accuracy=25) for n in range(14))]

    def sampler(self) -> SightingSampler:
        return SightingSampler(self._secret)

    def learn(self, sample: Sighting) -> None:
        self._places.learn(sample)

    def watch(self) -> Watch[Sighting]:
        return _MobilityWatch(self._places)

    def score(self, samples: Sequence[Sighting]) -> Opinion | None:
        readings = []
        seconds: dict[str, float] = defaultdict(float)
        for sample in samples:
            if self._places.seconds[sample.source]:
                weight = SHARPNESS[sample.resolution] * sample.seconds
                readings.append((weight, self._places.ratios(sample)))
                seconds[sample.source] += sample.seconds
        if not readings:
            return None
        return _opinion(self._places, max(seconds.values()), _pool(readings))


def _opinion(places: Places, seconds: float, ratios: dict[str, float]) -> Opinion:
    learnt = max(places.seconds.values()) / HOUR
    return opinion_of(Reading(SOURCE, learnt, seconds / HOUR, ratios, WEIGHTS))


# How much a sighting counts, and each classifier's `p / q` for it.
_Weighed = tuple[float, dict[str, float]]


def _pool(readings: Iterable[_Weighed]) -> dict[str, float]:
    """Return the log of each classifier's mean ratio.

    Not the mean of the logs: a stray fix or a walk between two of the owner's places is common,
    and should not outweigh the sightings that were recognised.
    """
    sums: dict[str, float] = defaultdict(float)
    weights: dict[str, float] = defaultdict(float)
    for weight, ratios in readings:
        for member, ratio in ratios.items():
            sums[member] += weight * ratio
            weights[member] += weight
    return {member: math.log(NEW_PLACE_RATIO + sums[member] / weights[member]) for member in sums}


@dataclass
class _VouchedPlaces:
    # When the owner last proved themselves at each mark, oldest first.
    marks: dict[int, float] = field(default_factory=dict)
    unlocked_at: float = -math.inf


class _MobilityWatch(Watch[Sighting]):
    def __init__(self, places: Places) -> None:
        self._places = places
        # Several sightings make the present place, since any one scan may miss most of it.
        self._recent: deque[Sighting] = deque(maxlen=MOST_RECENT_SIGHTINGS)
        # The latest from each mature source.
        self._readings: dict[str, _Weighed] = {}
        self.vouches = _VouchedPlaces()

    def judge(self, sample: Sighting) -> Opinion | str:
        self._forget_stale(sample.t)
        self._recent.append(sample)
        if sample.t - self.vouches.unlocked_at <= UNLOCK_VOUCHES_FOR:
            self.vouch()
        if self._places.progress(sample.source) < 1:
            return "still learning"
        self._readings[sample.source] = SHARPNESS[sample.resolution], self._places.ratios(sample)
        least = 0.0 if any(map(self._is_vouched, self._recent)) else -math.inf
        ratios = {
            member: live_ratio(max(least, log_ratio))
            for member, log_ratio in _pool(self._readings.values()).items()
        }
        # Sources that see the same hours must not each count them, so only the first in use does.
        sets_pace = sample.source == min(self._readings, key=SOURCES.index)
        return _opinion(self._places, sample.seconds if sets_pace else 0.0, ratios)

    def findings(self) -> dict[str, str]:
        against = [name for name, ratio in _pool(self._readings.values()).items() if ratio < 0]
        # Every hour is an unusual one to be in an unfamiliar place, which is all there is to say.
        return {name: FINDINGS["place" if "place" in against else name] for name in against}

    def restart(self) -> None:
        self._recent.clear()
        self._readings.clear()

    def unlocked(self, t: float) -> None:
        self.restart()
        self.vouches.unlocked_at = t

    def vouch(self) -> None:
        # Trust the finest layer, and each coarser one that is strange too: abroad, the whole city.
        for sighting in self._recent:
            for depth, (layer, marks) in enumerate(sighting.layers.items()):
                if depth == 0 or self._places.is_strange(layer, marks):
                    for mark in marks:
                        self.vouches.marks.pop(mark, None)
                        self.vouches.marks[mark] = sighting.t
        self.vouches.marks = dict(list(self.vouches.marks.items())[-MOST_VOUCHED_MARKS:])

    def _is_vouched(self, sighting: Sighting) -> bool:
        return bool(self.vouches.marks) and any(
            sighting.t - self.vouches.marks.get(mark, -math.inf) <= VOUCHED_FOR
            for marks in sighting.layers.values()
            for mark in marks
        )

    def _forget_stale(self, now: float) -> None:
        while self._recent and now - self._recent[0].t > LONGEST_GAP:
            self._recent.popleft()
        for source in self._readings.keys() - {sighting.source for sighting in self._recent}:
            del self._readings[source]
