"""A collector whose source is a service on the system bus."""

from abc import abstractmethod

from dbus_fast import BusType

from ...errors import Unavailable
from ..collector import Collector
from .bus import BusError, Link, linked


class SystemBusCollector(Collector):
    @abstractmethod
    async def follow(self, link: Link) -> None:
        """Run for as long as the bus does, waiting for a service that is not there yet."""

    async def collect(self) -> None:
        try:
            async with linked(BusType.SYSTEM) as link:
                await self.follow(link)
        except BusError as error:
            raise Unavailable(str(error)) from None
