"""Key events as whole keystrokes, which are easier to move in time."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ..events import LOST_AFTER, Event, Key


class Keystroke(NamedTuple):
    t: float
    code: int
    hold: float
    device: str


def keystrokes(events: Iterable[Event]) -> list[Keystroke]:
    """Return them in the order pressed, without auto-repeat or those whose release was lost."""
    down: dict[int, float] = {}
    found = []
    for event in events:
        if type(event) is not Key:
            continue
        if event.down:
            if event.t - down.get(event.code, -math.inf) >= LOST_AFTER:
                down[event.code] = event.t
        elif (pressed := down.pop(event.code, None)) is not None:
            found.append(Keystroke(pressed, event.code, event.t - pressed, event.device))
    return sorted(found, key=lambda stroke: stroke.t)


def as_events(strokes: Iterable[Keystroke]) -> list[Key]:
    events = [
        Key(t, stroke.code, down, stroke.device)
        for stroke in strokes
        for t, down in ((stroke.t, True), (stroke.t + stroke.hold, False))
    ]
    return sorted(events, key=lambda event: event.t)
