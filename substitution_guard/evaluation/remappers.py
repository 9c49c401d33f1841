"""Generated remappers and links, put between recorded fingers and the guard."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from ..events import Event, Key
from .keystrokes import as_events, keystrokes

AN_INSTANT = 0.001


def tap_hold(events: Sequence[Event], dual: Collection[int], tap: float) -> list[Key]:
    """A dual-role key is sent when let go, held for `tap`, and the keys behind it wait."""
    sent, free_at = [], -math.inf
    for stroke in keystrokes(events):
        t, release = max(stroke.t, free_at), stroke.t + stroke.hold
        if stroke.code in dual:
            t = max(t, release)
            release = t + tap
            free_at = release + AN_INSTANT
        else:
            free_at = t + AN_INSTANT * (t > stroke.t)
        sent.append(stroke._replace(t=t, hold=max(release - t, AN_INSTANT)))
    return as_events(sent)


# A S D F and J K L ;
home_row_mods = partial(tap_hold, dual=(30, 31, 32, 33, 36, 37, 38, 39), tap=AN_INSTANT)
space_layer = partial(tap_hold, dual=(57,), tap=0.01)
# E T O A S and space, with taps as long as a quick finger's.
slow_taps = partial(tap_hold, dual=(18, 20, 24, 30, 31, 57), tap=0.04)


def batched(events: Sequence[Event], every: float = 0.05) -> list[Event]:
    """A link delivers what has piled up, this often."""
    return [replace(event, t=math.ceil(event.t / every) * every) for event in events]


def stalled(events: Sequence[Event], every: float = 20.0, lasts: float = 2.0) -> list[Event]:
    """A link stalls this often, and then delivers its queue."""
    return [replace(e, t=max(e.t, e.t // every * every + lasts)) for e in events]
