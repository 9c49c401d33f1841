"""From accelerations to the shape of a few strides, however the phone is turned or polled."""

import math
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

# A walking phone measures a window every few seconds, so what all share is worked out once.
_GRID = np.arange(0, WINDOW, GRID)
_COUNT = len(_GRID) - 2  # Smoothing loses both ends.
_LAGS = np.arange(1.0 - _COUNT, _COUNT)
_OVERLAPS = _COUNT - abs(_LAGS)
# Lags are shares of a stride, so that pace is one feature and does not move all the others.
_AHEAD, _AROUND = np.arange(1, 9) / 16, np.arange(-6, 6) / 12
# Where these percentiles lie among the sorted values.
_RANKS, _PERCENTILES = np.arange(_COUNT), np.array((5, 25, 50, 75, 95)) / 100 * (_COUNT - 1)
_SQUARED, _TIMES = np.array([*permutations(range(3), 2)]).T
_TAPER, _FREQUENCIES = np.hanning(_COUNT + 2)[1:-1], np.arange(129) / 256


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
    force, rest = np.sqrt((even * even).sum(axis=0)), _mean(even)
    gravity = math.hypot(*rest.tolist())
    if not (LEAST_BOUNCE < _spread(force) < MOST_BOUNCE and LEAST_GRAVITY < gravity < MOST_GRAVITY):
        return None
    signals = np.array([force - _mean(force), *_in_body_axes(even.T - rest, rest / gravity)])
    spreads = _spread(signals) + 0.02
    shapes = signals / spreads[:, None]
    echoes = np.array([_correlation(shape, shape) for shape in shapes])
    weights = spreads[1:] ** 2
    stride, regularity = _period(weights @ echoes[1:] / weights.sum())
    if regularity < LEAST_REGULARITY:
        return None

    axes, squares, jerks = shapes[1:], shapes * shapes, shapes[:, 1:] - shapes[:, :-1]
    jerks /= _spread(jerks)[:, None] + 1e-6
    ahead, around = _AHEAD * stride, _AROUND * stride
    percentiles = np.array([np.interp(_PERCENTILES, _RANKS, one) for one in np.sort(shapes[:3])])
    return np.concatenate(
        [
            [math.log(stride), regularity, math.log(_mean(force)), gravity],
            np.log(spreads),
            _mean(squares * shapes),
            np.log(_mean(squares * squares) + 0.01),
            _mean(jerks * jerks * jerks),
            percentiles.T.ravel(),
            *(np.interp(ahead, _LAGS, echo) for echo in echoes),
            *(np.interp(around, _LAGS, _correlation(*pair)) for pair in combinations(axes, 2)),
            _mean(squares[1:][_SQUARED] * axes[_TIMES]),
            _harmonics(signals, stride).ravel(),
        ]
    )


def _mean(rows: Floats) -> Floats:
    """On so few numbers, numpy's own `mean` and `std` spend their time on their arguments."""
    return np.asarray(np.add.reduce(rows, axis=-1) / rows.shape[-1])


def _spread(rows: Floats) -> Floats:
    apart = rows - _mean(rows)[..., None]
    return np.sqrt(_mean(apart * apart))


def _evenly(readings: Floats) -> Floats:
    """Return each axis on a fixed grid, smoothed of what only a quick poll would show."""
    stamps = readings[:, 0] - readings[0, 0]
    # Readings are taken evenly but stamped after uneven delays, which averaging evens out.
    stamps[2:-2] = np.correlate(stamps, (0.2,) * 5)
    axes = np.array([np.interp(_GRID, stamps, axis) for axis in readings[:, 1:].T])
    return np.asarray((axes[:, :-2] + axes[:, 2:]) / 4 + axes[:, 1:-1] / 2)


def _in_body_axes(motion: Floats, up: Floats) -> tuple[Floats, ...]:
    """Return the motion upward, forward and sideways. Forward is where it is most, and sharpest."""
    upward = motion @ up
    level = motion - upward[:, None] * up
    forward = np.linalg.eigh(level.T @ level)[1][:, -1]
    if (ahead := level @ forward) @ (ahead * ahead) < 0:
        forward, ahead = -forward, -ahead
    (a, b, c), (x, y, z) = up.tolist(), forward.tolist()
    return upward, ahead, level @ (b * z - c * y, c * x - a * z, a * y - b * x)


def _correlation(one: Floats, other: Floats) -> Floats:
    """Return the mean product at every lag, from the most negative."""
    return np.asarray(np.correlate(one, other, "full") / _OVERLAPS)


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
    power = abs(np.fft.rfft(signals * _TAPER, 256)) ** 2
    bands = np.rint(_FREQUENCIES * stride)[:, None] == np.arange(1, HARMONICS + 1)
    return np.asarray(np.log(power @ bands / _COUNT + 0.05))
