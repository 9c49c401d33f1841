"""The generated pointer users that the tests share."""

import random
from collections.abc import Iterator

from substitution_guard.events import Button, Event, Move, Scroll
from substitution_guard.groups.pointer.generated import BTN_LEFT, Hand

__all__ = ["BTN_LEFT", "Hand", "disorder"]


def disorder(seed: int, count: int = 10_000) -> Iterator[Event]:
    """No hand at all: extreme steps, stray buttons, and time that stalls and jumps."""
    chance, t = random.Random(seed), 1e9
    sizes = (0, 1e-300, 0.25, 1, -1, 9, -9, 10**6, -(10**6))
    for _ in range(count):
        t += chance.choices((0, 0.001, 0.02, 0.3, -0.01, -50, 1e5), (20, 10, 60, 5, 3, 1, 1))[0]
        kind = chance.random()
        if kind < 0.9:
            yield Move(t, chance.choice(sizes), chance.choice(sizes))
        elif kind < 0.99:
            yield Button(t, BTN_LEFT + (chance.random() < 0.2), chance.random() < 0.5)
        else:
            yield Scroll(t, chance.choice(sizes))
