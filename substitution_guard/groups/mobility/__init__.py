"""Where the device is."""

from ...events import Cell, Location, Wifi
from ..spec import GroupSpec

SPEC = GroupSpec(
    "mobility",
    kinds=(Location, Wifi, Cell),
    rank=0,
    subject="This place, at this time,",
    holds="Hours spent, by keyed hash of a grid square, an access point or a cell. The key "
    "is stored beside them. No coordinates or network names.",
    holds_places=True,
)
