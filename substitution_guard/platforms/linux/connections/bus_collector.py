"""A collector whose source is a service on D-Bus."""

from abc import abstractmethod

from dbus_fast import BusType

from ....errors import Unavailable
from ...collector import Collector
from .bus import Bus, BusError, connected


class BusCollector(Collector):
    bus_type = BusType.SYSTEM

    @abstractmethod
    async def follow(self, bus: Bus) -> None:
        """Run for as long as the bus does, waiting for a service that is not there yet."""

    async def collect(self) -> None:
        try:
            async with connected(self.bus_type) as bus:
                await self.follow(bus)
        except BusError as error:
            raise Unavailable(str(error)) from None
