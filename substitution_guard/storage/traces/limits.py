"""How much one trace may hold. Each limit is far beyond what a person does in a year."""

import math
from collections.abc import Sequence

from ...errors import BadInput
from ...events import App, Cell, Command, Companion, Event, Location, Wifi

# The quickest mice report 8,000 times a second.
MOST_EVENTS_A_SECOND = 50_000
MOST_BLANK_LINES = 100_000
MOST_DISTINCT = {
    "devices and companions": 256,
    "applications and commands": 10_000,
    "places": 50_000,
}


class Census:
    """Counts one trace's events. It holds hashes, so that long names cost no more than short."""

    def __init__(self) -> None:
        self._seen: dict[str, set[int]] = {what: set() for what in MOST_DISTINCT}
        self._second_began, self._in_second = -math.inf, 0

    def count(self, events: Sequence[Event], where: str) -> None:
        """Take the next few events, and raise `BadInput` if they pass a limit."""
        if not events:
            return
        if abs(events[-1].t - self._second_began) >= 1:
            self._second_began, self._in_second = events[0].t, 0
        self._in_second += len(events)
        if self._in_second > MOST_EVENTS_A_SECOND:
            raise BadInput(f"{where}: more than {MOST_EVENTS_A_SECOND:,} events in one second")

        devices, programs, places = self._seen.values()
        named = {
            getattr(event, "id" if type(event) is Companion else "device", None) for event in events
        }
        devices.update(hash(device) for device in named if device is not None)
        for event in events if None in named else ():
            match event:
                case App(id=name) | Command(name=name):
                    programs.add(hash(name))
                case Wifi() | Cell():
                    places.add(hash(event.ids[:1]))  # The rest are often passers-by.
                case Location():
                    places.add(hash((round(event.lat, 2), round(event.lon, 2))))
        for what, most in MOST_DISTINCT.items():
            if len(self._seen[what]) > most:
                raise BadInput(f"{where}: more than {most:,} different {what}")
