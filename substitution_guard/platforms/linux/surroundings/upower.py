"""The power cord, from UPower."""

from ....engine.patterns import is_listed
from ....errors import Unavailable
from ....profile.models import Profile
from ..connections.bus import PROPERTIES, Bus, BusError, NoAnswer, Properties
from .companions import BusCompanionCollector
from .nearby import Thing

CORD = "cord"

_SERVICE, _ROOT = "org.freedesktop.UPower", "/org/freedesktop/UPower"
_DEVICE = f"{_SERVICE}.Device"
_LINE_POWER = 1


class Cord(BusCompanionCollector):
    name = "cord"
    remedy = "Install UPower, or run: guardctl tether --remove cord"
    about = "the power cord, from UPower"
    prefix = CORD
    service = _SERVICE
    rules = (f"interface='{_SERVICE}'", f"interface='{PROPERTIES}',arg0='{_DEVICE}'")
    heeds = frozenset({"Online"})
    starts_on_demand = True

    def is_wanted(self, profile: Profile) -> bool:
        return is_listed(CORD, self.listed)

    @staticmethod
    async def things(bus: Bus) -> list[Thing]:
        """Not OnBattery, which waits until the battery says that it is discharging."""
        if not bus.is_running(_SERVICE):
            raise Unavailable("UPower is not installed, or not running")
        (paths,) = await bus.call(_SERVICE, _ROOT, f"{_SERVICE}.EnumerateDevices")
        devices = [await _read(bus, path) for path in paths]
        inlets = [one["Online"] for one in devices if one.get("Type") == _LINE_POWER]
        if not inlets:
            raise Unavailable("UPower knows of no power cord")
        return [Thing(CORD, "the power cord", any(inlets))]


async def _read(bus: Bus, path: str) -> Properties:
    try:
        return await bus.get_all(_SERVICE, path, _DEVICE)
    except NoAnswer:
        raise
    except BusError:  # A dock takes its mouse's battery with it, just as the power goes.
        return {}
