"""A phone that is pulled out of a calm hand, and run off with."""

import math
from collections import deque
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from ...events import Motion
from ...profile.models import PolicySettings
from ..causes import Cause, Kind
from .base import Tripwire

SNATCH = Cause(Kind.TRIPWIRE, "a hard pull at the phone, and then running")

# Accelerations are in m/s², and times in seconds.
GRAVITY = 9.81
# A longer silence is a stalled sensor. Quicker readings are thinned, which bounds the work.
LONGEST_GAP, SHORTEST_GAP = 0.6, 0.015

# Calm strays from its own mean by less than this, as a root mean square.
CALM, CALM_FOR = 2.0, 1.5
# A pull differs from the calm by this much, and builds up within this time.
PULL, PULL_RISES_IN = 17.0, 0.2
# Running strays from gravity by this much on average, with no lull, and at a runner's cadence.
RUN, LULL, RUN_FOR = 4.5, 2.5, 2.0
# A pull that is more upward than not may be a jump, and hopping is a little slower than running.
FEWEST_STEPS, FEWEST_AFTER_JUMP = 5, 6
# When it is looked for, after the pull. A fall is over by the time that the first look begins.
FIRST_LOOK, LAST_LOOK = 2.6, 3.8


class _Reading(NamedTuple):
    t: float
    vector: tuple[float, ...]
    force: float


class Snatch(Tripwire):
    kinds = (Motion,)

    def __init__(self) -> None:
        self._recent: deque[_Reading] = deque()
        self._pulled_at, self._fewest_steps = -math.inf, FEWEST_STEPS

    @staticmethod
    def is_set(settings: PolicySettings) -> bool:
        return settings.challenge_snatch

    def observe(self, event: Motion, settings: PolicySettings, idle: float) -> Cause | None:
        t, vector, recent = event.t, (event.x, event.y, event.z), self._recent
        if recent and t - recent[-1].t > LONGEST_GAP:
            recent.clear()
            self._pulled_at = -math.inf
        elif recent and t - recent[-1].t < SHORTEST_GAP:
            return None
        recent.append(_Reading(t, vector, math.hypot(*vector)))
        while t - recent[0].t > RUN_FOR:
            recent.popleft()
        if FIRST_LOOK <= t - self._pulled_at <= LAST_LOOK and self._is_running():
            self._pulled_at = -math.inf
            return SNATCH
        if t - self._pulled_at > PULL_RISES_IN and (upward := self._pull()) is not None:
            self._pulled_at = t
            self._fewest_steps = FEWEST_AFTER_JUMP if upward > math.sqrt(0.5) else FEWEST_STEPS
        return None

    def _pull(self) -> float | None:
        """If the latest reading is a pull from calm, return the cosine of its angle from upward."""
        now, start = self._recent[-1], self._recent[0]
        # This spares a phone at rest the sums below.
        if now.t - start.t < CALM_FOR or math.dist(now.vector, start.vector) < PULL / 3:
            return None
        before = [one.vector for one in self._recent if now.t - one.t > PULL_RISES_IN]
        rest = [fmean(axis) for axis in zip(*before, strict=True)]
        is_calm = fmean(math.dist(vector, rest) ** 2 for vector in before) < CALM**2
        # A sensor that is stuck, or gives zeros, is steady too, but need not feel gravity.
        is_calm &= abs(math.hypot(*rest) - GRAVITY) < CALM
        if not is_calm or (size := math.dist(now.vector, rest)) < PULL:
            return None
        return sum((a - g) * g for a, g in zip(now.vector, rest, strict=True)) / (size * GRAVITY)

    def _is_running(self) -> bool:
        forces = [reading.force for reading in self._recent]
        jolts = [abs(force - GRAVITY) for force in forces]
        if len(jolts) < 2 * FEWEST_STEPS or fmean(jolts) < RUN:
            return False
        edges = (len(jolts) * quarter // 4 for quarter in range(5))
        if min(fmean(jolts[start:end]) for start, end in pairwise(edges)) < LULL:
            return False
        mean = fmean(forces)
        steps = sum(earlier <= mean < later for earlier, later in pairwise(forces))
        return steps >= self._fewest_steps
