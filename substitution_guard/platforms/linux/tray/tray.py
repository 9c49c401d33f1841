"""Keeping one icon wherever the desktop has a place for it. With none, little is loaded."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import structlog
from dbus_fast import BusType, DBusError

from ...host.tasks import first_of, spawn
from ...icon import Choice, IconState
from ..connections.bus import BusError, Link, NoAnswer, call, connected, linked
from .view import view_of

if TYPE_CHECKING:
    from .exported import Exported

log = structlog.get_logger()

WATCHER = "org.kde.StatusNotifierWatcher"
EXTENSION = "org.substitution_guard.GnomeIndicator"
# After these it waits for something new to show, so that a guard with no bus never wakes.
RETRIES = (1.0, 4.0, 15.0)
# Waybar can lose an icon that comes in the instant after it has taken the watcher's name.
TRAY_STARTS_IN = 0.5


class Tray:
    """It does nothing until it is first given something to show."""

    def __init__(self, choose: Callable[[Choice], None]) -> None:
        self._choose = choose
        self._exported: list[Exported] = []
        self._task: asyncio.Task[None] | None = None

    def show(self, icon_state: IconState) -> None:
        self._view = view_of(icon_state)
        for exported in self._exported:
            if exported.view != self._view:
                exported.show(self._view)
        # Only the process's exit cancels it.
        if self._task is None or (self._task.done() and not self._task.cancelled()):
            self._task = spawn(self._keep_shown())

    async def _keep_shown(self) -> None:
        for wait in (0, *RETRIES):
            await asyncio.sleep(wait)
            try:
                async with linked(BusType.SESSION) as link:
                    await self._follow(link)
            except (BusError, DBusError, OSError, EOFError) as error:
                why = str(error)
        log.debug("no icon", why=why)

    async def _follow(self, link: Link) -> None:
        await link.watch(EXTENSION)
        await link.watch(WATCHER)
        while True:
            # With the AppIndicator extension GNOME has both, and would show two icons.
            if link.is_running(EXTENSION) or link.is_running(WATCHER):
                await first_of(link.next_signal(), self._serve(link.is_running(EXTENSION)))
            else:
                await link.next_signal()

    async def _serve(self, in_panel: bool) -> None:
        """On a connection of its own: to close that is the only way to take an icon back."""
        from .dbusmenu import DbusMenu
        from .item import Item
        from .panel import NAME, Panel

        async with connected(BusType.SESSION) as bus:
            kinds = (Panel,) if in_panel else (Item, DbusMenu)
            self._exported = [kind(bus, self._view, self._choose) for kind in kinds]
            try:
                if in_panel:
                    await bus.request_name(NAME)
                else:
                    await asyncio.sleep(TRAY_STARTS_IN)
                    register = f"{WATCHER}.RegisterStatusNotifierItem"
                    with suppress(NoAnswer):  # A tray that is busy starting will come to it.
                        await call(
                            bus, WATCHER, "/StatusNotifierWatcher", register, "s", bus.unique_name
                        )
                await bus.wait_for_disconnect()  # type: ignore[no-untyped-call]
            finally:
                self._exported = []
