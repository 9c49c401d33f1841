"""GNOME's and KDE's own lock screens, on the session bus: asking for one, and seeing it."""

from dbus_fast import BusType

from ....errors import Unavailable
from ...collector import Collector
from ...screen import Screen
from ..bus import BusError, Link, is_owner_change, linked
from ..session import Shell

SERVICES = {
    Shell.GNOME: ("org.gnome.ScreenSaver", "/org/gnome/ScreenSaver"),
    Shell.KDE: ("org.freedesktop.ScreenSaver", "/ScreenSaver"),
}


class ScreenSaver(Collector):
    """An active one may only blank the screen, so it is a lock only if the guard asked for it."""

    name = "screensaver"

    def __init__(self, screen: Screen, shell: Shell) -> None:
        super().__init__()
        self._screen = screen
        self._service, self._path = SERVICES[shell]
        self._link: Link | None = None

    async def collect(self) -> None:
        try:
            async with linked(BusType.SESSION) as self._link:
                await self._follow(self._link)
        except BusError as error:
            raise Unavailable(str(error)) from None
        finally:
            self._link = None
            self._screen.lose(self.name)

    async def request_lock(self) -> None:
        if self._link is None:
            raise BusError(self.detail)
        await self._link.call(self._service, self._path, f"{self._service}.Lock")

    async def _follow(self, link: Link) -> None:
        await link.watch(self._service, f"interface='{self._service}',member='ActiveChanged'")
        await link.start(self._service)
        while True:
            if link.is_running(self._service):
                (active,) = await link.call(self._service, self._path, f"{self._service}.GetActive")
                self._screen.cover(self.name, bool(active))
                self.report(True, f"the lock screen of {self._service}")
            else:
                self.report(False, f"{self._service} is not running")
            while (signal := await link.next_signal()) and not is_owner_change(signal):
                self._screen.cover(self.name, bool(signal.body[0]))
            self._screen.lose(self.name)
