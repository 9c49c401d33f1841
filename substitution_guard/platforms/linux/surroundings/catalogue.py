"""The collectors that run, in user mode and system mode alike, if what they emit is wanted."""

from ....profile.models import Profile
from ...collector import Collector, Context
from .bluez import Bluetooth
from .geoclue import GeoClue
from .upower import Cord
from .usb import Usb
from .wifi import WifiScans

OPTIONAL = (WifiScans,)
# These run in system mode's agent: GeoClue answers only a user who has an agent of its own.
IN_SESSION = (GeoClue,)
# These are told which companions and tethers the profile lists.
COMPANIONS = (Bluetooth, Usb, Cord)


def optional_collectors(context: Context, profile: Profile) -> list[Collector]:
    listed = [*profile.policy.companions, *profile.policy.tethers]
    every = [*(kind(context) for kind in OPTIONAL), *(kind(context, listed) for kind in COMPANIONS)]
    return [one for one in every if one.is_wanted(profile)]


def wanted_in_session(context: Context, profile: Profile) -> list[Collector]:
    return [one for kind in IN_SESSION if (one := kind(context)).is_wanted(profile)]
