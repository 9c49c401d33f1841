"""Generated typists, for the demo and the tests: each has a pace, and habits for every key."""

import math
import random
from dataclasses import dataclass
from functools import cache

from ...events import Key

CODES = {" ": 57, ",": 51, ".": 52, "\n": 28}
for _first, _row in ((2, "1234567890"), (16, "qwertyuiop"), (30, "asdfghjkl"), (44, "zxcvbnm")):
    CODES |= {letter: _first + offset for offset, letter in enumerate(_row)}

WORDS = """the of and to in is that it for on with as was this from have not they which one you
would there their when time people into only other than then some could make like over think after
work first well because most house point morning number light thing long hand night looking home
""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Typist:
    """`hold` and `gap` are typical seconds: that a key is down, and from press to press."""

    seed: int
    hold: float
    gap: float

    def events(
        self,
        keys: int,
        sitting: int = 0,
        start: float = 1_700_000_000.0,
        device: str = "",
        text: str | None = None,
    ) -> list[Key]:
        """Return the presses and releases of `keys` keystrokes, in time order."""
        chance = random.Random(f"{self.seed} {sitting}")
        text = text or " ".join(chance.choices(WORDS, k=keys))
        events: list[Key] = []
        t, previous = start, " "
        for letter in text[:keys]:
            usual_gap = self.gap * _habit(self.seed, previous + letter, 0.25)
            gap = usual_gap * chance.lognormvariate(0, 0.15)
            if letter == previous and events:
                gap = max(gap, events[-1].t - t + 0.02)
            t += gap
            hold = self.hold * _habit(self.seed, letter, 0.15) * chance.lognormvariate(0, 0.1)
            events.append(Key(round(t, 3), CODES[letter], True, device))
            events.append(Key(round(t + hold, 3), CODES[letter], False, device))
            previous = letter
        return sorted(events, key=lambda event: event.t)


@cache
def _habit(seed: int, keys: str, spread: float) -> float:
    return math.exp(random.Random(f"{seed} {keys}").gauss(0, spread))
