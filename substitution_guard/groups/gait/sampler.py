"""From accelerations to the shape of a few strides, however the phone is turned or polled."""

from dataclasses import dataclass, field
from itertools import combinations, permutations

import numpy as np

from ...classifiers.arrays import Floats
from ...events import Event, Motion
from ..base import Sampler

# In seconds. Windows overlap by half.
WINDOW = 5.0
GRID = 0.04
# A longer silence is a stalled sensor, and the window starts afresh.
LONGEST_GAP = 0.4
# A sensor that reports more often than this is thinned, which bounds a window's size.
SHORTEST_GAP = 0.008
# Fewer different readings than this in a window cannot show a stride.
FEWEST_READINGS = 35
# Two steps.
SHORTEST_STRIDE, LONGEST_STRIDE = 0.8, 1.52

# Walking shakes the phone by this many m/s², leaves gravity its mean, and repeats itself.
LEAST_BOUNCE, MOST_BOUNCE = 0.5, 6.5
LEAST_GRAVITY, MOST_GRAVITY = 8.0, 12.0
LEAST_REGULARITY = 0.3

HARMONICS = 6
WIDTH = 133


@dataclass(frozen=True, slots=True, eq=False)
class Strides:
    t: float
    vector: Floats = field(repr=False)


class StrideSampler(Sampler[Strides]):
    """Gives a sample for each window of walking, and nothing for any other."""

    def __init__(self) -> None:
        self._readings: list[tuple[float, float, float, float]] = []

    def push(self, event: Event) -> Strides | None:
        if type(event) is not Motion:
            return None
        readings = self._readings
        if readings:
            gap = event.t - readings[-1][0]
            if gap > LONGEST_GAP:
                readings.clear()
            # Polled faster than it measures, or stuck, a sensor repeats itself.
            elif gap < SHORTEST_GAP or readings[-1][1:] == (event.x, event.y, event.z):
                return None
        readings.append((event.t, event.x, event.y, event.z))
        if event.t - readings[0][0] < WINDOW:
            return None
        self._readings = readings[len(readings) // 2 :]
        vector = _measure(np.array(readings)) if len(readings) >= FEWEST_READINGS else None
        return None if vector is None else Strides(event.t, vector)


def _measure(readings: Floats) -> Floats | None:
    even = _evenly(readings)
    force, gravity = np.linalg.norm(even, axis=1), float(np.linalg.norm(even.mean(axis=0)))
    if not (LEAST_BOUNCE < force.std() < MOST_BOUNCE and LEAST_GRAVITY < gravity < MOST_GRAVITY):
        return None
    signals = np.array([force - force.mean(), *_in_body_axes(even)])
    spreads = signals.std(axis=1) + 0.02
    shapes = signals / spreads[:, None]
    echoes = np.array([_correlation(shape, shape) for shape in shapes])
    stride, regularity = _period(np.average(echoes[1:], axis=0, weights=spreads[1:] ** 2))
    if regularity < LEAST_REGULARITY:
        return None

    # Lags are shares of a stride, so that pace is one feature and does not move all the others.
    lags, axes = np.arange(1 - len(even), len(even)), shapes[1:]
    ahead, around = np.arange(1, 9) / 16 * stride, np.arange(-6, 6) / 12 * stride
    jerks = np.diff(shapes, axis=1)
    jerks /= jerks.std(axis=1, keepdims=True) + 1e-6
    return np.hstack(
        [
            [np.log(stride), regularity, np.log(force.mean()), gravity],
            np.log(spreads),
            (shapes**3).mean(axis=1),
            np.log((shapes**4).mean(axis=1) + 0.01),
            (jerks**3).mean(axis=1),
            np.percentile(shapes[:3], (5, 25, 50, 75, 95), axis=1).ravel(),
            *(np.interp(ahead, lags, echo) for echo in echoes),
            *(np.interp(around, lags, _correlation(*pair)) for pair in combinations(axes, 2)),
            [(one**2 * other).mean() for one, other in permutations(axes, 2)],
            _harmonics(signals, stride).ravel(),
        ]
    )


def _evenly(readings: Floats) -> Floats:
    """Resample on a fixed grid, and smooth away what only a quick poll would show."""
    stamps = readings[:, 0] - readings[0, 0]
    # Readings are taken evenly but stamped after uneven delays, which averaging evens out.
    stamps[2:-2] = np.convolve(stamps, np.full(5, 0.2), "valid")
    grid = np.arange(0, WINDOW, GRID)
    axes = (np.interp(grid, stamps, axis) for axis in readings[:, 1:].T)
    return np.column_stack([np.convolve(axis, (0.25, 0.5, 0.25), "valid") for axis in axes])


def _in_body_axes(even: Floats) -> Floats:
    """Return the motion upward, forward and sideways. Forward is where it is most, and sharpest."""
    gravity = even.mean(axis=0)
    up, motion = gravity / np.linalg.norm(gravity), even - gravity
    level = motion - np.outer(motion @ up, up)
    forward = np.linalg.eigh(level.T @ level)[1][:, -1]
    if ((level @ forward) ** 3).sum() < 0:
        forward = -forward
    return np.array([motion @ up, level @ forward, level @ np.cross(up, forward)])


def _correlation(one: Floats, other: Floats) -> Floats:
    """Return the mean product at every lag, from the most negative."""
    count = len(one)
    return np.asarray(np.correlate(one, other, "full") / (count - abs(np.arange(1 - count, count))))


def _period(echo: Floats) -> tuple[float, float]:
    """Return the stride in steps of the grid, and how well the motion repeats after one."""
    echo = echo[len(echo) // 2 :]
    first, last = round(SHORTEST_STRIDE / GRID), round(LONGEST_STRIDE / GRID)
    lag = first + int(echo[first : last + 1].argmax())
    before, peak, after = echo[lag - 1 : lag + 2].tolist()
    if peak <= max(before, after):  # No peak in range: a slow sway, not a walk.
        return lag, 0.0
    return lag + (before - after) / (before - 2 * peak + after) / 2, peak


def _harmonics(signals: Floats, stride: float) -> Floats:
    """Return the log power about each multiple of the stride's frequency."""
    count = signals.shape[1]
    power = abs(np.fft.rfft(signals * np.hanning(count + 2)[1:-1], 256)) ** 2
    nearest = np.round(np.fft.rfftfreq(256) * stride)
    bands = nearest[:, None] == np.arange(1, HARMONICS + 1)
    return np.asarray(np.log(power @ bands / count + 0.05))
