"""A collector whose source is a service on D-Bus."""

from abc import abstractmethod

from dbus_fast import BusType

from ....errors import Unavailable
from ...collector import Collector
from .bus import BusError, Link, linked


class BusCollector(Collector):
    bus = BusType.SYSTEM

    @abstractmethod
    async def follow(self, link: Link) -> None:
        """Run for as long as the bus does, waiting for a service that is not there yet."""

    async def collect(self) -> None:
        try:
            async with linked(self.bus) as link:
                await self.follow(link)
        except BusError as error:
            raise Unavailable(str(error)) from None
