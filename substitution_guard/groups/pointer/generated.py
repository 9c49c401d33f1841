"""Generated pointer users, for the demo and the tests: minimum-jerk reaches, each in a style."""

import cmath
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from ...events import Button, Event, Move, Scroll

BTN_LEFT = 272


@dataclass(frozen=True)
class Hand:
    """A style. Times are typical seconds, and each use of one varies about it."""

    reach_time: float = 0.45
    distance: float = 350.0
    # Sideways swing, and the first reach's miss, as shares of the distance.
    bow: float = 0.06
    miss: float = 0.06
    # Below 1 the speed peaks early.
    skew: float = 0.85
    settle: float = 0.12
    hold: float = 0.095
    repeat_gap: float = 0.09
    departure: float = 0.25
    notch_time: float = 0.06

    @classmethod
    def generated(cls, seed: int) -> Self:
        between = random.Random(seed).uniform
        return cls(
            reach_time=between(0.28, 0.8),
            distance=between(250, 500),
            bow=between(-0.15, 0.15),
            miss=between(0.02, 0.15),
            skew=between(0.65, 1.1),
            settle=between(0.03, 0.3),
            hold=between(0.06, 0.16),
            repeat_gap=between(0.06, 0.15),
            departure=between(0.08, 0.45),
            notch_time=between(0.03, 0.12),
        )

    def events(
        self, strokes: int, seed: int = 0, rate: float = 125, start: float = 1e9, device: str = ""
    ) -> list[Event]:
        """Return at least `strokes` strokes. One seed is the same motion at any `rate` in Hz."""
        mouse, chance = _Mouse(start, rate, device), random.Random(seed)
        return [event for _ in range(strokes) for event in self._act(mouse, chance)]

    def _act(self, mouse: "_Mouse", chance: random.Random) -> Iterator[Event]:
        def about(typical: float, spread: float = 0.25) -> float:
            return typical * chance.lognormvariate(0, spread)

        if chance.random() < 0.08:
            mouse.t += about(1.2, 0.1)
            direction = chance.choice((-1, -1, 1))
            for _ in range(chance.randint(2, 9)):
                mouse.t += about(self.notch_time)
                yield Scroll(mouse.polled(), direction, mouse.device)
            mouse.t += about(1.2, 0.1)
            return
        way = cmath.rect(about(self.distance, 0.6), chance.uniform(0, math.tau))
        miss = way * self.miss * complex(chance.gauss(0, 1), chance.gauss(0, 0.5))
        time = about(self.reach_time, 0.15) * (abs(way) / self.distance) ** 0.25
        yield from mouse.reach(way + miss, time, chance.gauss(self.bow, 0.04), self.skew)
        yield from mouse.reach(-miss, about(0.6 * self.reach_time), 0, self.skew)
        if chance.random() < 0.15:
            mouse.t += about(1.5)
            return
        mouse.t += about(self.settle)
        yield from mouse.click(about(self.hold, 0.15))
        if chance.random() < 0.2:
            mouse.t += about(self.repeat_gap, 0.15)
            yield from mouse.click(about(self.hold, 0.15))
        mouse.t += about(self.departure)


@dataclass
class _Mouse:
    """Reports whole counts, at its polls only."""

    t: float
    rate: float
    device: str
    place: complex = 0j
    reported: complex = 0j

    def polled(self) -> float:
        return math.ceil(self.t * self.rate) / self.rate

    def reach(self, way: complex, time: float, bow: float, skew: float) -> Iterator[Move]:
        for poll in range(int(self.t * self.rate) + 1, int((self.t + time) * self.rate) + 1):
            phase = max((poll / self.rate - self.t) / time, 0) ** skew
            done = phase**3 * (10 - 15 * phase + 6 * phase**2)
            step = self.place + way * complex(done, 4 * bow * done * (1 - done)) - self.reported
            dx, dy = round(step.real), round(step.imag)
            if dx or dy:
                self.reported += complex(dx, dy)
                yield Move(poll / self.rate, dx, dy, self.device)
        self.t += time
        self.place += way

    def click(self, hold: float) -> Iterator[Button]:
        yield Button(self.polled(), BTN_LEFT, True, self.device)
        self.t += hold
        yield Button(self.polled(), BTN_LEFT, False, self.device)
