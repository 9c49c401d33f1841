"""Made-up keyboards, remappers and links: what comes between anybody's fingers and the guard."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from ....classifiers.arrays import Floats, Indices
from ....groups.typing.keyboard import LETTERS, SHIFTS, SPACE, TEXT_KEYS
from .recordings import KeySequence, before

Equipment = Callable[[KeySequence], KeySequence]

# Stands in for a hold that was not measured, while times are being moved.
USUAL_HOLD = 0.1
# What passes between two events that a machine sends together.
AN_INSTANT = 0.001


def any_remapper(random: Generator) -> Equipment:
    """Some keys have a second role, or all do, as when a remote desktop sends whole characters."""
    share = random.choice((0, 0.15, 0.3, 0.5, 1), p=(0.12, 0.25, 0.4, 0.15, 0.08))
    dual = [key for key in sorted(TEXT_KEYS - SHIFTS - {SPACE}) if random.random() < share]
    if share in (0, 1) or random.random() < 0.35:
        dual.append(SPACE)
    tap = random.uniform(0.001, 0.02) if random.random() < 0.5 else random.uniform(0.025, 0.08)
    wait, idle = tap * random.integers(2), 0.15 * (random.random() < 0.15)
    return partial(tap_hold, np.array(dual), tap, wait, idle)


def any_link(random: Generator) -> Equipment:
    """A coarse clock, a link that delivers in batches or after uneven delays, or slow switches."""
    grain = np.exp(random.uniform(np.log(0.02), np.log(0.11)))
    way = random.integers(4)
    if way == 0:
        return partial(delayed, random, grain / 2)
    if way == 1:
        return partial(debounced, grain / 2)
    return partial(batched, grain)


def any_layout(random: Generator, usual: Indices) -> Equipment:
    """The letters are on other keys: all of them, or else the `usual` ones among themselves."""
    moved = np.array(sorted(LETTERS)) if random.random() < 0.4 else usual
    places = np.arange(max(TEXT_KEYS) + 1)
    places[moved] = random.permutation(moved)
    return lambda strokes: strokes._replace(codes=places[strokes.codes])


def tap_hold(
    dual: Indices, tap: float, wait: float, idle: float, strokes: KeySequence
) -> KeySequence:
    """A dual-role key is sent when let go, held for `tap`. The keys behind it `wait` some more.

    A key has its second role only after an `idle` time.
    """
    presses, releases = _times(strokes)
    is_dual = np.isin(strokes.codes, dual) & (strokes.gaps >= idle)
    due = np.where(is_dual, releases, presses)
    sent = np.maximum(due, before(np.maximum.accumulate(due + wait * is_dual, axis=-1)))
    releases = np.where(is_dual, sent + tap, np.maximum(releases, sent + AN_INSTANT))
    return _retimed(strokes, sent, releases)


def batched(grain: float, strokes: KeySequence) -> KeySequence:
    presses, releases = (np.ceil(times / grain) * grain for times in _times(strokes))
    return _retimed(strokes, presses, releases)


def delayed(random: Generator, mean: float, strokes: KeySequence) -> KeySequence:
    """Each event is late by its own amount, but none overtakes another."""
    times = np.concatenate(_times(strokes), axis=-1)
    order = times.argsort(axis=-1)
    late = np.take_along_axis(times, order, -1) + random.exponential(mean, times.shape)
    np.put_along_axis(times, order, np.maximum.accumulate(late, axis=-1), -1)
    return _retimed(strokes, *np.split(times, 2, axis=-1))


def debounced(lag: float, strokes: KeySequence) -> KeySequence:
    return strokes._replace(holds=strokes.holds + lag)


def _times(strokes: KeySequence) -> tuple[Floats, Floats]:
    presses = strokes.gaps.cumsum(axis=-1)
    return presses, presses + np.nan_to_num(strokes.holds, nan=USUAL_HOLD)


def _retimed(strokes: KeySequence, presses: Floats, releases: Floats) -> KeySequence:
    holds = np.where(np.isnan(strokes.holds), np.nan, releases - presses)
    return KeySequence(strokes.codes, holds, np.diff(presses, axis=-1, prepend=0))
