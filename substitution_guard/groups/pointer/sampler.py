"""Pointer events → strokes, each reduced at once to a vector that holds no position.

A stroke is a movement and the click or drag that ends it, if any; or one spin of the wheel.
Paths are measured on fixed time grids, never event by event, so the polling rate does not show.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ...classifiers.arrays import Floats
from ...events import Button, Event, Loss, Move, Scroll
from ..base import Sampler

Points = NDArray[np.complex128]

# In the device's units for each FINE_STEP. A hand creeps and sweeps by different muscles.
SPEEDS = {"creeping": 1.5, "slow": 6.0, "brisk": 24.0, "sweeping": 96.0}
_AT_EACH_SPEED = ("share", "turning", "gain", "loss", "jolt", "steady", "on_axis")

# A stroke has all of a part's features or none. Times and lengths are logarithms.
PARTS = {
    "path": (
        *("distance", "duration", "detour", "rightward", "downward", "level", "bow", "sway"),
        *("top_speed", "time_to_half", "homing_time", "overshoot", "idle_share", "turning"),
        *("launch", "last_quarter_second", "clicked"),
    ),
    "detail": (
        *("peak_speed", "peak_time", "rise_time", "fall_time", "acceleration", "braking"),
        *("jerk", "surges", "fast_turning", "slow_turning", "creep_share", "still_share"),
        *("first_step", "second_step", "last_step", "sideways", "curl", "first_miss"),
    ),
    "approach": ("left_at_250ms", "left_at_400ms", "left_at_700ms"),
    "landing": ("settle", "left_at_80ms", "left_at_160ms"),
    "click": ("hold", "slip"),
    "repeat": ("repeat_gap", "repeat_hold"),
    "departure": ("departure",),
    "drag": ("drag_time", "drag_distance", "drag_start", "drag_level"),
    "wheel": ("wheel_steps", "wheel_time", "wheel_up", "wheel_rest"),
    "texture": (
        *(f"{speed}_{measure}" for measure in _AT_EACH_SPEED for speed in SPEEDS),
        *("stops", "stopped_time", "longest_stop"),
    ),
    # Of first and second clicks alike, and apart from their slip, which depends on the task.
    "hold": ("any_hold",),
}
FEATURES = tuple(name for names in PARTS.values() for name in names)
_SLOTS = {
    part: slice(FEATURES.index(names[0]), FEATURES.index(names[-1]) + 1)
    for part, names in PARTS.items()
}

# A part is judged along with these features of the path, on which it strongly depends.
_CONTEXT = {"detail": ("distance", "duration"), "approach": ("distance",)}
COLUMNS = {
    part: np.array([FEATURES.index(name) for name in names + _CONTEXT.get(part, ())])
    for part, names in PARTS.items()
}

# Seconds.
PAUSE = 0.5  # Stillness that ends a movement.
LONGEST_STROKE = 4.0
LONGEST_WAIT = 2.0  # A longer wait measures thinking, not the hand.
REPEAT_WITHIN = 0.35
POINT_SPACING = 0.004
COARSE_STEP = 0.125  # Even a remote desktop reports this often.
FINE_STEP = 0.032
SHORTEST_STOP = 0.05
POLL = 0.01  # By so much a report's time may be off.
COASTS_FOR = 1.0  # No finger slows down smoothly for so long, over COASTING_REPORTS.
_BEFORE_PRESS = np.array([0.08, 0.16, 0.25, 0.4, 0.7])

COASTING_REPORTS = 12

# In the device's units.
SHORTEST_PATH = 8.0
SHORTEST_DRAG = 8.0


@dataclass(frozen=True, slots=True, eq=False)
class Stroke:
    t: float
    device: str
    # One value for each of FEATURES, NaN where the stroke has no such part.
    vector: Floats = field(repr=False)


class _Track:
    """Where the pointer was and when, relative to the movement's first report."""

    __slots__ = ("_next_point", "places", "times")

    def __init__(self, t: float) -> None:
        self.times = [t]
        self.places = [0j]
        self._next_point = t

    def add(self, t: float, step: complex) -> None:
        if t > self._next_point:
            self._next_point = t + POINT_SPACING
            self.times.append(t)
            self.places.append(self.places[-1] + step)
        elif len(self.times) > 1:
            self.times[-1] = t
            self.places[-1] += step

    def at(self, times: Floats | list[float]) -> Points:
        return np.asarray(np.interp(times, self.times, self.places), dtype=np.complex128)

    def resampled(self, step: float, end: float) -> Points:
        count = int((end - self.times[0]) / step) + 2
        return self.at(self.times[0] + step * np.arange(count))

    def resolves(self, step: float) -> bool:
        """Whether most of the way was reported at least every `step` seconds."""
        lengths = np.abs(np.diff(self.places))
        return bool(lengths[np.diff(self.times) <= step].sum() > 0.6 * lengths.sum())


@dataclass(slots=True)
class _ButtonPress:
    t: float
    code: int
    # 2 for the second of a double click.
    ordinal: int
    shift: complex = 0j
    first_moved: float = math.inf


@dataclass(slots=True)
class _Spin:
    start: float
    end: float
    rest: float
    up: float = 0.0
    steps: float = 0.0
    # The gaps between its latest reports, since it last sped up.
    slowing: list[float] = field(default_factory=list)
    # A free wheel, or a driver's inertia, ran on without the hand.
    has_coasted: bool = False

    def is_over(self, t: float) -> bool:
        return t - self.end >= PAUSE or (t - self.start >= LONGEST_STROKE and not self.has_coasted)

    def turn(self, t: float, steps: float) -> None:
        if (gap := t - self.end) > 0 and not self.has_coasted:
            if self.slowing and gap < self.slowing[-1] - POLL:
                self.slowing.clear()
            self.slowing.append(gap)
            has_slowed = len(self.slowing) >= COASTING_REPORTS and gap > 2 * self.slowing[0] + POLL
            self.has_coasted = has_slowed and sum(self.slowing) > COASTS_FOR
        self.end = t
        self.steps += abs(steps)
        self.up += max(steps, 0)


class StrokeSampler(Sampler[Stroke]):
    """Cuts pointer events into strokes, in bounded memory."""

    def __init__(self) -> None:
        self._device = ""
        self._now = -math.inf
        self._released = -math.inf
        self._spun = -math.inf
        self._clicks_in_row = 0
        self._track: _Track | None = None
        self._press: _ButtonPress | None = None
        self._spin: _Spin | None = None
        # Devices that have lost part of a stroke. What is left of it is not measured.
        self._spoilt: set[str] = set()

    def push(self, event: Event) -> Stroke | None:
        if type(event) is not Move and type(event) is not Button and type(event) is not Scroll:
            if type(event) is Loss:
                self._lose(event.device)
            return None
        t, cut = event.t, None
        if event.device != self._device or t - self._now >= LONGEST_STROKE:
            cut = self.flush()
            self._device = event.device
        self._now = t
        # After a cut nothing is pending, so one event never completes two strokes.
        if type(event) is Move:
            return self._move(t, complex(event.dx, event.dy)) or cut
        if type(event) is Button:
            return (self._down(t, event.code) if event.down else self._up(t, event.code)) or cut
        return (self._scroll(t, event.dy) if type(event) is Scroll else None) or cut

    def flush(self) -> Stroke | None:
        stroke = self._finish()
        self._released = self._spun = -math.inf
        return stroke

    def _lose(self, device: str) -> None:
        if device == self._device:
            self.flush()
        self._spoilt.add(device)

    def _move(self, t: float, step: complex) -> Stroke | None:
        press, track = self._press, self._track
        if not step:
            return None
        if press is not None:
            if t - press.t < LONGEST_STROKE:
                press.shift += step
                press.first_moved = min(press.first_moved, t)
                return None
        elif track is not None:
            if t - track.times[-1] < PAUSE:
                if t - track.times[0] < LONGEST_STROKE:
                    track.add(t, step)
                else:
                    self._track = _Track(t)  # Endless motion is a game or a sketch, not a reach.
                return None
        elif self._spin is not None and t - self._spin.end < PAUSE:
            return None  # Turning the wheel nudges the mouse.
        stroke = self._finish()
        # The first step is dropped: it took an unknown time, which depends on the polling rate.
        self._track = _Track(t)
        return stroke

    def _down(self, t: float, code: int) -> Stroke | None:
        is_approach = self._track is not None and t - self._track.times[-1] < LONGEST_WAIT
        stroke = None if is_approach and self._press is None else self._finish()
        self._clicks_in_row = self._clicks_in_row + 1 if t - self._released < REPEAT_WITHIN else 1
        self._press = _ButtonPress(t, code, self._clicks_in_row)
        return stroke

    def _up(self, t: float, code: int) -> Stroke | None:
        if self._press is None or self._press.code != code:
            return None
        stroke = self._finish(released=t)
        self._released = t
        return stroke

    def _scroll(self, t: float, steps: float) -> Stroke | None:
        if not steps or self._press is not None:
            return None
        spin, stroke = self._spin, None
        if spin is None or spin.is_over(t):
            stroke = self._finish()
            spin = self._spin = _Spin(t, t, min(t - self._spun, LONGEST_STROKE))
        self._spun = t
        spin.turn(t, steps)
        return stroke

    def _finish(self, released: float | None = None) -> Stroke | None:
        if self._device in self._spoilt and (self._track or self._press or self._spin):
            self._spoilt.remove(self._device)
            self._track = self._press = self._spin = None
        parts: dict[str, list[float]] = {}
        if self._track is not None:
            parts |= _movement(self._track, self._press, self._released)
        if self._press is not None and released is not None:
            parts |= _button(self._press, released, self._released)
        if self._spin is not None and not self._spin.has_coasted:
            parts["wheel"] = _wheel(self._spin)
        if self._press is not None or "path" in parts:
            self._released = -math.inf
        self._track = self._press = self._spin = None
        if not parts:
            return None
        vector = np.full(len(FEATURES), np.nan)
        for part, values in parts.items():
            vector[_SLOTS[part]] = values
        return Stroke(self._now, self._device, vector)


def _log_time(seconds: float) -> float:
    """The offset keeps a poll or a clock tick from looking large beside a very short time."""
    return math.log(seconds + 0.04)


def _log_length(length: float) -> float:
    return math.log(length + 1)


def _movement(track: _Track, press: _ButtonPress | None, released: float) -> dict[str, list[float]]:
    start, end = track.times[0], track.times[-1]
    if abs(track.places[-1]) < SHORTEST_PATH or end - start < 2 * FINE_STEP:
        return {}
    parts = {"path": _path(track, press)}
    is_detailed = end - start > 4 * FINE_STEP and track.resolves(1.25 * FINE_STEP)
    if is_detailed:
        parts["detail"], parts["texture"] = _detail(track), _texture(track)
    if press is not None:
        left = np.log1p(np.abs(track.at(press.t - _BEFORE_PRESS) - track.places[-1])).tolist()
        parts["approach"] = left[2:]
        if is_detailed:
            parts["landing"] = [_log_time(press.t - end), *left[:2]]
    if start - released < LONGEST_WAIT:
        parts["departure"] = [_log_time(start - released)]
    return parts


def _path(track: _Track, press: _ButtonPress | None) -> list[float]:
    """The movement's outline, on a grid that any source can fill."""
    start, target = track.times[0], track.places[-1]
    # An infrequent source holds its last step back until the press, so only that time is sure.
    end = track.times[-1] if press is None else press.t
    distance = abs(target)
    heading = target / distance
    points = track.resampled(COARSE_STEP, end) / target  # From 0 to 1, whatever the direction.
    steps = np.diff(points) * distance
    lengths = np.abs(steps)
    travelled = np.concatenate(([0], lengths.cumsum()))
    length = travelled[-1]
    half, most = COARSE_STEP * np.interp(
        [0.5 * length, 0.9 * length], travelled, np.arange(len(points))
    )
    bow = points.imag[np.abs(points.imag).argmax()]
    launch, late = track.at([start + COARSE_STEP, end - 0.25])
    return [
        math.log(distance),
        _log_time(end - start),
        math.log(max(length / distance - 1, 0) + 0.01),
        heading.real,
        heading.imag,
        abs(heading.real) - abs(heading.imag),
        math.asinh(10 * bow),
        math.log(abs(bow) + 0.02),
        _log_length(lengths.max()),
        _log_time(half),
        _log_time(max(end - start - most, 0)),
        _log_length(max(points.real.max() - 1, 0) * distance),
        np.count_nonzero(lengths < 3) / len(lengths),
        _turning(steps, np.minimum(lengths, 10)),
        _log_length(abs(launch)),
        _log_length(abs(target - late)),
        press is not None,
    ]


def _detail(track: _Track) -> list[float]:
    """The speed profile and its small corrections, which only a frequent source shows."""
    points = track.resampled(FINE_STEP, track.times[-1])
    steps = np.diff(points)
    speeds = np.abs(steps)
    top = int(speeds.argmax())
    peak, length = speeds[top], speeds.sum()
    gains = np.diff(np.concatenate(([0], speeds, [0])))
    slow = np.flatnonzero(speeds < 0.25 * peak)
    before, after = slow[slow < top], slow[slow > top]
    rise = top - (before[-1] if len(before) else -1)
    stop = after[0] if len(after) else len(speeds)
    bends = steps[1:] * steps[:-1].conj()
    return [
        _log_length(peak),
        _log_time(top * FINE_STEP),
        math.log(rise),
        math.log(stop - top),
        math.log(gains.max() / peak),
        math.log(-gains.min() / peak),
        math.log(np.abs(np.diff(gains)).sum() / length),
        math.log(np.abs(gains).sum() / peak - 1.9),
        _turning(steps, speeds),
        _turning(steps, np.where(speeds < 10, np.minimum(speeds, 3), 0)),
        np.count_nonzero((speeds >= 0.5) & (speeds < 4)) / len(speeds),
        np.count_nonzero(speeds < 0.5) / len(speeds),
        _log_length(speeds[0]),
        _log_length(speeds[1]),
        _log_length(speeds[-2]),
        math.log(np.abs(bends.imag).sum() / (speeds @ speeds) + 0.01),
        math.asinh(20 * bends.imag.sum() / (speeds @ speeds)),
        _log_length(abs(points[-1] - points[stop])),
    ]


def _texture(track: _Track) -> list[float]:
    """How smoothly the pointer went at each speed, whatever it was going to, and its stops."""
    steps = np.diff(track.resampled(FINE_STEP, track.times[-1]))
    lengths = np.abs(steps)
    speeds = (lengths[1:] + lengths[:-1]) / 2
    # Each step is shared between the two nearest speeds.
    apart = np.abs(np.log((speeds[:, None] + 0.2) / list(SPEEDS.values())))
    shares = (1 - apart / math.log(4)).clip(0)
    gains = np.diff(np.log(lengths + 0.5))
    measures = [
        np.abs(np.angle(steps[1:] * steps[:-1].conj())),
        gains.clip(0),
        (-gains).clip(0),
        np.minimum(np.abs(np.diff(steps, 2, prepend=0)) / (speeds + 1), 3),
        np.abs(gains) < 0.15,
        np.minimum(np.abs(steps.real), np.abs(steps.imag))[1:] < 0.2,
    ]
    # One usual step is added at each speed, since a stroke may never reach it.
    usual = np.array([[0.3], [0.25], [0.25], [0.7], [0.3], [0.2]])
    means = (measures @ shares + usual) / (shares.sum(axis=0) + 1)
    gaps = np.diff(track.times)
    stops = gaps[gaps > SHORTEST_STOP]
    return [
        *np.sqrt(shares.mean(axis=0)),
        *means.ravel(),
        _log_length(len(stops)),
        _log_time(stops.sum()),
        _log_time(stops.max(initial=SHORTEST_STOP)),
    ]


def _turning(steps: Points, weights: Floats) -> float:
    """The mean change of direction from step to step."""
    pairs = weights[1:] * weights[:-1]
    angles = np.abs(np.angle(steps[1:] * steps[:-1].conj()))
    return math.log(angles @ pairs / (pairs.sum() + 1) + 0.03)


def _button(press: _ButtonPress, released: float, last_released: float) -> dict[str, list[float]]:
    hold, shift = released - press.t, press.shift
    if abs(shift) >= SHORTEST_DRAG:
        return {
            "drag": [
                _log_time(hold),
                math.log(abs(shift)),
                _log_time(press.first_moved - press.t),
                math.cos(2 * math.atan2(shift.imag, shift.real)),
            ]
        }
    if press.ordinal > 2:
        return {}  # Many clicks in a row depend on the task, not on the person.
    held = _log_time(hold)
    if press.ordinal == 2:
        return {"repeat": [_log_time(press.t - last_released), held], "hold": [held]}
    return {"click": [held, _log_length(abs(shift))], "hold": [held]}


def _wheel(spin: _Spin) -> list[float]:
    return [
        _log_length(spin.steps),
        _log_time(spin.end - spin.start),
        spin.up / spin.steps,
        _log_time(spin.rest),
    ]
