"""Generated states of an owner: their recorded typing at another pace, or at another task."""

import random
from collections.abc import Callable, Iterator
from functools import partial

from ..events import Key
from .cuts import Change, Events
from .keystrokes import Keystroke, as_events, keystrokes

TOP_ROW_DIGITS, ENTER = range(2, 12), 28
# What vim's normal mode is mostly made of: h j k l w b e x d y p u o i a n.
COMMAND_KEYS = (35, 36, 37, 38, 17, 48, 18, 45, 32, 21, 25, 22, 24, 23, 30, 49)
FIGURE_GAP, COMMAND_GAP, GAP_SPREAD = 0.3, 0.7, 0.35
REPEATED = 0.3
# A longer hold is of a modifier or a repeating key.
LONGEST_HOLD = 0.4


def at_pace(gaps: float, holds: float, events: Events) -> list[Key]:
    start = events[0].t
    return as_events(
        stroke._replace(t=start + (stroke.t - start) * gaps, hold=stroke.hold * holds)
        for stroke in keystrokes(events)
    )


def _figures(chance: random.Random) -> Iterator[int]:
    while True:
        yield from chance.choices(TOP_ROW_DIGITS, k=chance.randint(3, 6))
        yield ENTER


def _commands(chance: random.Random) -> Iterator[int]:
    while True:
        yield from [chance.choice(COMMAND_KEYS)] * (1 + (chance.random() < REPEATED))


def _at_task(
    keys: Callable[[random.Random], Iterator[int]], gap: float, events: Events
) -> list[Key]:
    """Keep the person's holds, and make up the keys and the gaps."""
    chance = random.Random(len(events))
    own = [stroke for stroke in keystrokes(events) if stroke.hold < LONGEST_HOLD]
    t, made = events[0].t, list[Keystroke]()
    for stroke, code in zip(own, keys(chance), strict=False):
        made.append(stroke._replace(t=t, code=code))
        t += gap * chance.lognormvariate(0, GAP_SPREAD)
    return as_events(made)


TASKS: dict[str, Change] = {
    "figures": partial(_at_task, _figures, FIGURE_GAP),
    "commands": partial(_at_task, _commands, COMMAND_GAP),
}
STATES: dict[str, Change] = {
    "hurried": partial(at_pace, 0.85, 0.93),
    "tired": partial(at_pace, 1.3, 1.1),
    "musing": partial(at_pace, 1.8, 1.0),
    **TASKS,
}
