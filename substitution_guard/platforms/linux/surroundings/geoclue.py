"""Position from GeoClue, which may ask an online service, and so runs only if a profile says."""

import time

from dbus_fast import Variant

from ....errors import Unavailable
from ....events import Location
from ....profile.models import Profile
from ...host.clock import time_asleep
from ..connections.bus import PROPERTIES, Bus, BusError, changes, is_owner_change
from ..connections.bus_collector import BusCollector
from .wifi import REPEAT_EVERY

_SERVICE = "org.freedesktop.GeoClue2"
_CLIENT = f"{_SERVICE}.Client"
_STREET_LEVEL = 6
_SETTINGS = {
    "DesktopId": Variant("s", "substitution-guard"),
    "RequestedAccuracyLevel": Variant("u", _STREET_LEVEL),
    # In metres.
    "DistanceThreshold": Variant("u", 30),
}
# After a longer sleep the machine may be somewhere else.
SHORT_SLEEP = 60.0


class GeoClue(BusCollector):
    name = "geoclue"
    emits = (Location,)
    remedy = "Install GeoClue and turn location on, or set collectors.geoclue to false."

    def is_wanted(self, profile: Profile) -> bool:
        return profile.collectors.geoclue and super().is_wanted(profile)

    async def follow(self, bus: Bus) -> None:
        await bus.watch(_SERVICE, f"interface='{_CLIENT}'", f"arg0='{_CLIENT}'", start=True)
        while True:
            if bus.is_running(_SERVICE):
                await self._follow_client(bus, await _start_client(bus))
            else:
                self.report(False, "GeoClue is not installed, or not running")
                await bus.next_signal()

    async def _follow_client(self, bus: Bus, client: str) -> None:
        """Return when the client has to be started again."""
        self.report(True, "position from GeoClue")
        fix, slept = None, time_asleep()
        while True:
            # GeoClue speaks only of moves, yet the hours that the machine stays put must count.
            signal = await bus.next_signal(None if fix is None else REPEAT_EVERY)
            if signal is None:
                if time_asleep() - slept > SHORT_SLEEP:
                    await bus.call(_SERVICE, client, f"{_CLIENT}.Stop")
                    return
            elif is_owner_change(signal):
                if signal.body[1]:  # Not the arrival of the one that is serving us.
                    return
            elif signal.member == "LocationUpdated":
                fix = await bus.get_all(_SERVICE, signal.body[1], f"{_SERVICE}.Location")
                slept = time_asleep()
            elif changes(signal).get("Active") is False:
                fix = None  # Location was switched off.
            if fix is not None:
                place = fix["Latitude"], fix["Longitude"], fix["Accuracy"]
                self.emit(Location(time.time(), *place, time.localtime().tm_gmtoff))


async def _start_client(bus: Bus) -> str:
    manager = "/org/freedesktop/GeoClue2/Manager"
    try:
        (client,) = await bus.call(_SERVICE, manager, f"{_SERVICE}.Manager.GetClient")
        for name, value in _SETTINGS.items():
            await bus.call(_SERVICE, client, f"{PROPERTIES}.Set", "ssv", _CLIENT, name, value)
        await bus.call(_SERVICE, client, f"{_CLIENT}.Start")
    except BusError as error:
        fix = "switch location on in the desktop's privacy settings"
        raise Unavailable(f"GeoClue refused ({error}); {fix}") from None
    return str(client)
