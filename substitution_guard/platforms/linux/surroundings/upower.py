"""The power cord, from UPower."""

import math
from collections.abc import Sequence

from ....engine.patterns import is_listed
from ....errors import Unavailable
from ....profile.models import Profile
from ...collector import Context
from ...host.clock import steady_time
from ..connections.bus import PROPERTIES, Bus, BusError, NoAnswer, Properties
from .companions import BusCompanionCollector
from .nearby import Thing

CORD = "cord"

_SERVICE, _ROOT = "org.freedesktop.UPower", "/org/freedesktop/UPower"
_DEVICE = f"{_SERVICE}.Device"
_LINE_POWER, _BATTERY = 1, 2
_DISCHARGING = 2
# Seconds. UPower may read a battery only twice a minute.
BATTERY_TELLS_WITHIN = 45.0


class Inlets:
    """Whether the cord is in. Pure: `now` is on a steady clock.

    Some laptops leave one inlet online for good. And a battery also discharges on a weak charger,
    or down to its limit. So while any inlet is online, a pull takes both signs together.
    """

    def __init__(self) -> None:
        self._online: set[str] = set()
        self._lost_at, self._is_pulled = -math.inf, False

    def has_power(self, online: set[str], is_discharging: bool, now: float) -> bool:
        if online - self._online:
            self._lost_at, self._is_pulled = -math.inf, False
        elif self._online - online:
            self._lost_at = now
        self._online = online
        has_just_lost_one = now - self._lost_at < BATTERY_TELLS_WITHIN
        self._is_pulled = is_discharging and (self._is_pulled or has_just_lost_one)
        return bool(online) and not self._is_pulled


class Cord(BusCompanionCollector):
    name = "cord"
    remedy = "Install UPower, or run: guardctl tether --remove cord"
    about = "the power cord, from UPower"
    prefix = CORD
    service = _SERVICE
    rules = (f"interface='{_SERVICE}'", f"interface='{PROPERTIES}',arg0='{_DEVICE}'")
    heeds = frozenset({"Online", "State"})
    starts_on_demand = True

    def __init__(self, context: Context, listed: Sequence[str]) -> None:
        super().__init__(context, listed)
        self._inlets = Inlets()

    def is_wanted(self, profile: Profile) -> bool:
        return is_listed(CORD, self.listed)

    async def things(self, bus: Bus) -> list[Thing]:
        """Not OnBattery, which waits until the battery says that it is discharging."""
        if not bus.is_running(_SERVICE):
            raise Unavailable("UPower is not installed, or not running")
        (paths,) = await bus.call(_SERVICE, _ROOT, f"{_SERVICE}.EnumerateDevices")
        devices = {path: await _read(bus, path) for path in paths}
        inlets = [path for path, one in devices.items() if one.get("Type") == _LINE_POWER]
        if not inlets:
            raise Unavailable("UPower knows of no power cord")
        online = {path for path in inlets if devices[path]["Online"]}
        is_discharging = any(map(_runs_the_machine, devices.values()))
        has_power = self._inlets.has_power(online, is_discharging, steady_time())
        return [Thing(CORD, "the power cord", has_power)]


def _runs_the_machine(device: Properties) -> bool:
    is_own_battery = device.get("Type") == _BATTERY and device.get("PowerSupply")
    return bool(is_own_battery) and device.get("State") == _DISCHARGING


async def _read(bus: Bus, path: str) -> Properties:
    try:
        return await bus.get_all(_SERVICE, path, _DEVICE)
    except NoAnswer:
        raise
    except BusError:  # A dock takes its mouse's battery with it, just as the power goes.
        return {}
