"""The collectors that run, in user mode and system mode alike, if what they emit is wanted."""

from ...engine.profile import Profile
from ..collector import Collector, Kit
from .surroundings.geoclue import GeoClue
from .surroundings.wifi import WifiScans

OPTIONAL = (WifiScans, GeoClue)


def optional_collectors(kit: Kit, profile: Profile) -> list[Collector]:
    return [one for kind in OPTIONAL if (one := kind(kit)).is_wanted(profile)]
