"""The collectors that tell where the machine is."""

from ....engine.profile import Profile
from ...collector import Collector
from ...wiring import Emit
from .geoclue import GeoClue
from .wifi import WifiScans


def surroundings(emit: Emit, profile: Profile) -> list[Collector]:
    if "mobility" not in profile.weights():
        return []
    return [WifiScans(emit), *([GeoClue(emit)] if profile.collectors.geoclue else [])]
