"""Scans and position fixes, as sightings of places. Only keyed hashes leave this module."""

import math
from dataclasses import dataclass, field

from ...events import SHORTEST_GAP, Cell, Event, Location, Wifi
from ..base import Sampler
from ..context import hashed, is_placeholder, local_hour

# The keyed hashes by which a place is recognised: its access points, cells or grid squares.
Marks = tuple[int, ...]

# The side of each grid's squares, in metres, finest first.
GRIDS = {"building": 30, "block": 240, "district": 1_920, "city": 15_360}
LAYERS = (*GRIDS, "wifi", "cell")
SOURCES = ("location", "wifi", "cell")
# Each grid is laid several times, shifted, so that no place is split by an edge in all of them.
SHIFTS = 3
# A fix resolves a grid only if its error is at most this many squares.
WIDEST_ERROR = 2.5
METRES_PER_DEGREE = 111_200
STRONGEST_IDS = 8

FIRST_GAP = 600.0
LONGEST_GAP = 1800.0


@dataclass(frozen=True, slots=True)
class Sighting:
    t: float
    hour: int
    source: str
    # The time that it stands for, so that scanning more often adds no weight.
    seconds: float
    # A scan has one layer of marks, and a fix has one for each grid, finest first.
    layers: dict[str, Marks] = field(repr=False)
    # The finest layer that the sighting is accurate enough to tell apart.
    resolution: str
    # The marks in that layer of the place just left, if this is an arrival.
    origin: Marks = field(repr=False)


class SightingSampler(Sampler[Sighting]):
    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self._latest: dict[str, Sighting] = {}

    def push(self, event: Event) -> Sighting | None:
        if not isinstance(event, Location | Wifi | Cell):
            return None
        source = type(event).__name__.lower()
        latest = self._latest.get(source)
        gap = FIRST_GAP if latest is None else event.t - latest.t
        if gap < SHORTEST_GAP:
            return None
        if isinstance(event, Location):
            names, resolution = _squares(event), _resolution(event)
        else:
            names, resolution = {source: _strongest(event.ids)}, source
        if resolution is None or not names[resolution]:
            return None
        layers = {
            layer: tuple(hashed(f"{layer} {name}", self._secret) for name in found)
            for layer, found in names.items()
        }
        origin: Marks = ()
        if latest and gap <= LONGEST_GAP and latest.resolution == resolution:
            before = latest.layers[resolution]
            origin = before if set(before).isdisjoint(layers[resolution]) else ()
        hour = local_hour(event.t, event.tz)
        self._latest[source] = Sighting(
            event.t, hour, source, min(gap, LONGEST_GAP), layers, resolution, origin
        )
        return self._latest[source]


def _strongest(ids: tuple[str, ...]) -> list[str]:
    return [name for name in dict.fromkeys(ids) if not is_placeholder(name)][:STRONGEST_IDS]


def _resolution(fix: Location) -> str | None:
    if fix.lat == fix.lon == 0:  # What receivers report before they have a fix.
        return None
    return next((grid for grid, side in GRIDS.items() if fix.accuracy <= WIDEST_ERROR * side), None)


def _squares(fix: Location) -> dict[str, list[str]]:
    # Even a poor fix marks the fine grids: it is often a mast's position, the same every time.
    return {
        layer: [_square(fix, side, shift / SHIFTS) for shift in range(SHIFTS)]
        for layer, side in GRIDS.items()
    }


def _square(fix: Location, side: float, shift: float) -> str:
    degrees = side / METRES_PER_DEGREE
    row = math.floor(fix.lat / degrees + shift)
    column = math.floor(fix.lon * math.cos(math.radians(row * degrees)) / degrees + shift)
    return f"{shift:.2f} {row} {column}"
