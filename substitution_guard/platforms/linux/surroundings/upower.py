"""The power cord, from UPower."""

from ....engine.patterns import is_listed
from ....errors import Unavailable
from ....profile.models import Profile
from ..connections.bus import PROPERTIES, BusError, Link, NoAnswer, Properties
from .attendance import Thing
from .presence import BusPresence

CORD = "cord"

_SERVICE, _ROOT = "org.freedesktop.UPower", "/org/freedesktop/UPower"
_DEVICE = f"{_SERVICE}.Device"
_LINE_POWER = 1


class Cord(BusPresence):
    name = "cord"
    remedy = "Install UPower, or run: guardctl tether --remove cord"
    about = "the power cord, from UPower"
    prefix = CORD
    service = _SERVICE
    rules = (f"interface='{_SERVICE}'", f"interface='{PROPERTIES}',arg0='{_DEVICE}'")
    heeds = frozenset({"Online"})

    def is_wanted(self, profile: Profile) -> bool:
        return is_listed(CORD, self.listed)

    @classmethod
    async def start_service(cls, link: Link) -> None:
        await link.start(_SERVICE)

    @staticmethod
    async def things(link: Link) -> list[Thing]:
        """Not OnBattery, which waits until the battery says that it is discharging."""
        if not link.is_running(_SERVICE):
            raise Unavailable("UPower is not installed, or not running")
        (paths,) = await link.call(_SERVICE, _ROOT, f"{_SERVICE}.EnumerateDevices")
        devices = [await _read(link, path) for path in paths]
        inlets = [one["Online"] for one in devices if one.get("Type") == _LINE_POWER]
        if not inlets:
            raise Unavailable("UPower knows of no power cord")
        return [Thing(CORD, "the power cord", any(inlets))]


async def _read(link: Link, path: str) -> Properties:
    try:
        return await link.get_all(_SERVICE, path, _DEVICE)
    except NoAnswer:
        raise
    except BusError:  # A dock takes its mouse's battery with it, just as the power goes.
        return {}
