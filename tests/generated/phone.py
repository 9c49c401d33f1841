"""Generated fingers and walkers, and a phone that is grabbed."""

import cmath
import math
import random
from dataclasses import dataclass
from itertools import pairwise

from substitution_guard.events import Motion, Touch

START = 1_700_000_000.0
GRAVITY = 9.81


@dataclass(frozen=True)
class Finger:
    length: float = 420
    duration: float = 0.14
    slant: float = 0.25
    bow: float = 0.05
    rest: float = 0.8

    def swipes(self, count, start=START, seed=0, rate=60, device=""):
        """Mostly upward, as in a feed, and sometimes leftward."""
        chance, events, t = random.Random(seed), [], start
        for _ in range(count):
            way = chance.choice((-1j, -1j, -1)) * cmath.exp(1j * chance.gauss(self.slant, 0.07))
            chord = way * self.length * chance.lognormvariate(0, 0.15)
            duration, bow = (
                self.duration * chance.lognormvariate(0, 0.2),
                chance.gauss(self.bow, 0.02),
            )
            reports = max(2, round(duration * rate))
            shares = [(n / reports) ** 1.5 for n in range(reports + 1)]
            path = [chord * (share + 4j * bow * share * (1 - share)) for share in shares]
            events.append(Touch(t, "down", device=device))
            for before, after in pairwise(path):
                t += duration / reports
                events.append(
                    Touch(t, "move", (after - before).real, (after - before).imag, device)
                )
            events.append(Touch(t, "up", device=device))
            t += self.rest * chance.lognormvariate(0, 0.4)
        return events


@dataclass(frozen=True)
class Walker:
    seed: int
    stride: float = 1.1
    bounce: float = 3.0

    def walk(self, seconds, start=START, rate=16.0, late=0.0, seed=0):
        """Each axis is a sum of the stride's harmonics, in a mix of the walker's own."""
        body, chance = random.Random(self.seed), random.Random(seed)
        axes = [
            [(k, size * body.uniform(0.2, 1), body.uniform(0, math.tau)) for k in (1, 3, 4)]
            for size in (0.3, 0.5, 0.8)
        ]
        axes[1].append((2, 1.0, 0.0))
        events = []
        for n in range(int(seconds * rate)):
            phase = math.tau * n / rate / self.stride
            x, y, z = (
                self.bounce * sum(size * math.sin(k * phase + shift) for k, size, shift in axis)
                + chance.gauss(0, 0.3)
                for axis in axes
            )
            events.append(Motion(start + n / rate + late * chance.random(), x, y + GRAVITY, z))
        return events


THUMB, OTHER_THUMB = Finger(), Finger(length=750, duration=0.4, slant=-0.15, bow=-0.04, rest=1.2)
WALKER, OTHER_WALKER = Walker(1), Walker(2, stride=0.95, bounce=4)


def held(seconds, rate=15):
    """These four give accelerations with no times, for `sensed` to join."""
    chance = random.Random(0)
    return [tuple(chance.gauss(g, 0.2) for g in (0, 6, 7.8)) for _ in range(int(seconds * rate))]


def pulled(rate=15):
    count = round(0.3 * rate)
    return [(30 * math.sin(math.pi * (n + 0.5) / count), 6, 7.8) for n in range(count)]


def bounced(seconds, steps_a_second, size, rate=15):
    phases = (math.tau * steps_a_second * n / rate for n in range(int(seconds * rate)))
    return [(size / 3 * math.sin(p / 2), GRAVITY + size * math.sin(p), 0) for p in phases]


def running(seconds, rate=15):
    return bounced(seconds, 2.8, 9, rate)


def sensed(*parts, start=START, rate=15):
    readings = [reading for part in parts for reading in part]
    return [Motion(start + n / rate, *reading) for n, reading in enumerate(readings)]


def grab(start=START, rate=15):
    """The pull comes three seconds in."""
    return sensed(held(3, rate), pulled(rate), running(5, rate), start=start, rate=rate)
