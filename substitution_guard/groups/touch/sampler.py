"""From one finger's steps to the shape and pace of each swipe. A tap gives nothing."""

import math
from dataclasses import dataclass, field

import numpy as np

from ...classifiers.arrays import Floats
from ...events import Event, Touch
from ..base import Sampler

DIRECTIONS = ("right", "down", "left", "up")
FEATURES = (
    "duration",
    "length",
    "slant",
    "speed",
    "detour",
    "bow",
    "rest",
    "first_speed",
    "early_speed",
    "rising_speed",
    "late_speed",
    "last_speed",
    "last_step",
    "longest_stop",
    "dawdling",
)

# Lengths are in thousandths of the screen's shorter side. A tap slips by less than this.
SHORTEST = 15.0
CRAWL = 300.0
# Reports closer together than this are merged, so that every screen reads as one of about 60 Hz.
FRAME = 0.012
# No finger is quicker: the stamps are wrong, and would make anybody look like the owner.
BRIEFEST_SWIPE = 0.004
LONGEST_SWIPE = 10.0
LONGEST_REST, USUAL_REST = 10.0, 1.0


@dataclass(frozen=True, slots=True, eq=False)
class Swipe:
    t: float
    device: str
    direction: str = field(repr=False)
    vector: Floats = field(repr=False)


class SwipeSampler(Sampler[Swipe]):
    def __init__(self) -> None:
        self._device = ""
        self._lifted_at = self._landed_at = -math.inf
        # Since the finger landed, and from where it did. Empty unless it is down.
        self._times: list[float] = []
        self._path: list[complex] = []

    def push(self, event: Event) -> Swipe | None:
        if type(event) is not Touch:
            return None
        if event.phase == "down":
            self._device, self._landed_at = event.device, event.t
            self._times, self._path = [0.0], [0j]
        elif self._times and event.device == self._device:
            elapsed = event.t - self._landed_at
            if elapsed > LONGEST_SWIPE:
                self._times, self._path = [], []
            elif event.phase == "up":
                return self._lift(event.t)
            elif event.dx or event.dy:
                self._move(elapsed, complex(event.dx, event.dy))
        return None

    def _move(self, elapsed: float, step: complex) -> None:
        times, path = self._times, self._path
        reached = path[-1] + step
        if len(times) > 1 and times[-1] - times[-2] < FRAME:
            del times[-1], path[-1]
        times.append(elapsed)
        path.append(reached)

    def _lift(self, t: float) -> Swipe | None:
        times, path, self._times, self._path = self._times, self._path, [], []
        rest, self._lifted_at = self._landed_at - self._lifted_at, t
        if abs(path[-1]) < SHORTEST or t - self._landed_at < BRIEFEST_SWIPE:
            return None
        if len(times) > 2 and times[-1] - times[-2] < FRAME:
            del times[-2], path[-2]
        turns = round(math.atan2(path[-1].imag, path[-1].real) / (math.pi / 2)) % 4
        rest = min(rest, LONGEST_REST) if rest < math.inf else USUAL_REST
        vector = _measure(np.array(times), np.array(path) / 1j**turns, rest)
        return Swipe(t, self._device, DIRECTIONS[turns], vector)


def _measure(times: Floats, path: Floats, rest: float) -> Floats:
    """Return the `FEATURES` of a path that has been turned to run rightward."""
    duration, chord = max(times[-1], FRAME), complex(path[-1])
    steps, waits = np.abs(np.diff(path)), np.diff(times)
    travelled = np.concatenate(([0], steps.cumsum()))
    length, speeds = travelled[-1], steps / np.maximum(waits, FRAME)
    fifths = np.diff(np.interp(np.linspace(0, duration, 6), times, travelled)) * 5 / duration
    late = np.interp(0.75 * length, travelled[1:], speeds)
    middle = complex(np.interp(length / 2, travelled, path))
    return np.array(
        [
            math.log(duration + 0.01),
            math.log(abs(chord) + 20),
            math.atan2(chord.imag, chord.real),  # cmath.phase raises if the angle underflows.
            math.log(length / duration + 50),
            math.log(length / abs(chord) - 1 + 0.003),
            math.asinh(20 * (middle / chord).imag),
            math.log(rest + 0.05),
            *np.log(np.array([speeds[0], fifths[0], fifths[1], late, fifths[4]]) + 100),
            math.log(steps[-1] + 3),
            math.log(waits.max() + 0.01),
            math.log1p(waits[speeds < CRAWL].sum() / 0.03),
        ]
    )
