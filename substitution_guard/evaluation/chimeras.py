"""Chimeric people: one person's typing, with another's commands and a third's places."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from heapq import merge
from itertools import count, cycle
from pathlib import Path

from ..events import Event
from .corpus import Person, events_of
from .cuts import shifted

WEEK = 7 * 86_400
COMMAND_EVERY = 20
PLACE_EVERY = 300


class Setting:
    """Commands and places, moved in time to suit a test that begins at `test_start`."""

    def __init__(self, commands: Person, places: Person, test_start: float) -> None:
        self._commands, self._places, self._start = commands, places, test_start
        self._later_commands = _joined(commands.later)
        self._sightings: dict[type, list[Event]] = {}
        for event in (later := _joined(places.later)):
            self._sightings.setdefault(type(event), []).append(event)
        self._first = later[0].t
        self._span = max(1, (later[-1].t - self._first) // WEEK) * WEEK

    def enrolment(self) -> list[list[Event]]:
        """Return commands spread over four weeks, and places moved by whole weeks."""
        commands, places = _joined(self._commands.enroll), _joined(self._places.enroll)
        step = 4 * WEEK / len(commands)
        spread = [replace(c, t=self._start - 4 * WEEK + n * step) for n, c in enumerate(commands)]
        return [spread, shifted(places, (self._start - places[-1].t) // WEEK * WEEK)]

    def under(self, typing: Sequence[Event], offset: int) -> Iterator[Event]:
        """Yield the typing, merged with commands and places, from the `offset`-th command."""
        start, end = typing[0].t, typing[-1].t
        first = offset % len(self._later_commands)
        names = cycle(self._later_commands[first:] + self._later_commands[:first])
        commands = (replace(next(names), t=t) for t in count(start, COMMAND_EVERY))
        places = (seen for t in count(start, PLACE_EVERY) for seen in self._seen_at(t))
        for event in merge(commands, places, typing, key=lambda event: event.t):
            if event.t > end:
                return
            yield event

    def _seen_at(self, t: float) -> Iterable[Event]:
        """Return what each source last saw at this time of the week, in the person's later days."""
        then = self._first + (t - self._first) % self._span
        for sightings in self._sightings.values():
            latest = max(0, bisect_right(sightings, then, key=lambda event: event.t) - 1)
            yield replace(sightings[latest], t=t)


@lru_cache(maxsize=128)
def _joined(paths: tuple[Path, ...]) -> list[Event]:
    return sorted((event for path in paths for event in events_of(path)), key=lambda e: e.t)
