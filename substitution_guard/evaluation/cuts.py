"""Cutting traces into the pieces that protocols score."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from ..events import Button, Event, Move, Scroll, is_keystroke

Events = Sequence[Event]
# What a protocol does to a trace, such as putting a remapper in front of it.
Change = Callable[[Events], Events]
Cut = Callable[[Events], Iterable[Events]]


def key_windows(events: Events, keys: int) -> list[Events]:
    """Cut before every `keys`-th press, and drop an unfinished window."""
    presses = [index for index, event in enumerate(events) if is_keystroke(event)]
    edges = [*presses, len(events)][::keys]
    return [events[start:end] for start, end in pairwise(edges)]


def first_keys(events: Events, keys: int) -> Events:
    return next(iter(key_windows(events, keys)), events)


def time_slices(events: Events, seconds: float) -> list[Events]:
    return [list(part) for _, part in groupby(events, lambda e: (e.t - events[0].t) // seconds)]


def starting_at(events: Events, t: float) -> list[Event]:
    return shifted(events, t - events[0].t) if events else []


def shifted(events: Iterable[Event], seconds: float) -> list[Event]:
    return [replace(event, t=event.t + seconds) for event in events]


def blurred(events: Events, tick: float) -> list[Event]:
    """Move each event by up to half of a clock's tick, either way, and the same way every time."""
    chance = random.Random(len(events))
    moved = (replace(event, t=event.t + tick * (chance.random() - 0.5)) for event in events)
    return sorted(moved, key=lambda event: event.t)


def on_another_mouse(events: Events) -> list[Event]:
    """Give the trace a device of its own, with between half and twice the sensitivity."""
    gain = 2 ** random.Random(len(events)).uniform(-1, 1)
    name = f"mouse {gain}"
    return [
        Move(e.t, gain * e.dx, gain * e.dy, name) if type(e) is Move else replace(e, device=name)
        for e in events
        if isinstance(e, Move | Button | Scroll)
    ]


def count_keys(events: Iterable[Event]) -> int:
    return sum(map(is_keystroke, events))
