"""A desktop's own lock screen, on the session bus: asking for one, and seeing it."""

from dbus_fast import BusType

from ...collector import Context
from ..connections.bus import Bus, BusError, is_owner_change
from ..connections.bus_collector import BusCollector


class ScreenSaver(BusCollector):
    """An active one may only blank the screen, so it is a lock only if the guard asked for it."""

    name = "screensaver"
    emits = ()
    bus_type = BusType.SESSION

    def __init__(self, context: Context, service: str, path: str) -> None:
        super().__init__(context)
        self._service, self._path = service, path
        self._bus: Bus | None = None

    def forget(self) -> None:
        self._bus = None
        self.screen.lose(self.name)

    async def request_lock(self) -> None:
        if self._bus is None:
            raise BusError(self.detail)
        await self._bus.call(self._service, self._path, f"{self._service}.Lock")

    async def follow(self, bus: Bus) -> None:
        self._bus = bus
        await bus.watch(
            self._service, f"interface='{self._service}',member='ActiveChanged'", start=True
        )
        while True:
            if bus.is_running(self._service):
                (active,) = await bus.call(self._service, self._path, f"{self._service}.GetActive")
                self.screen.cover(self.name, bool(active))
                self.report(True, f"the lock screen of {self._service}")
            else:
                self.report(False, f"{self._service} is not running")
            while (signal := await bus.next_signal()) and not is_owner_change(signal):
                self.screen.cover(self.name, bool(signal.body[0]))
            self.screen.lose(self.name)
