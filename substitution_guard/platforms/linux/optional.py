"""The collectors that run, in user mode and system mode alike, if what they emit is wanted."""

from ...engine.profile import Profile
from ..collector import Collector, Kit
from .surroundings.bluez import Bluetooth
from .surroundings.geoclue import GeoClue
from .surroundings.upower import Cord
from .surroundings.usb import Usb
from .surroundings.wifi import WifiScans

OPTIONAL = (WifiScans,)
# These run in system mode's agent: GeoClue answers only a user who has an agent of its own.
IN_SESSION = (GeoClue,)
# These are told which companions and tethers the profile lists.
PRESENCES = (Bluetooth, Usb, Cord)


def optional_collectors(kit: Kit, profile: Profile) -> list[Collector]:
    listed = [*profile.policy.companions, *profile.policy.tethers]
    every = [*(kind(kit) for kind in OPTIONAL), *(kind(kit, listed) for kind in PRESENCES)]
    return [one for one in every if one.is_wanted(profile)]


def wanted_in_session(kit: Kit, profile: Profile) -> list[Collector]:
    return [one for kind in IN_SESSION if (one := kind(kit)).is_wanted(profile)]
