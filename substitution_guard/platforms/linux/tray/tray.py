"""Keeping one icon wherever the desktop has a place for it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from dbus_fast import BusType

from ....control.icon import Choice, IconState
from ...host.logs import log
from ...host.tasks import first_of, spawn
from ..connections.bus import Bus, BusError, NoAnswer, connected
from .dbusmenu import DbusMenu
from .exported import Exported
from .item import StatusNotifierItem
from .panel import GUARD_NAME, GnomeIndicator
from .view import view_of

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
                exported.view = self._view
                exported.announce()
        # Only the process's exit cancels it.
        if self._task is None or (self._task.done() and not self._task.cancelled()):
            self._task = spawn(self._keep_shown(), is_vital=False)

    async def _keep_shown(self) -> None:
        for wait in (0, *RETRIES):
            await asyncio.sleep(wait)
            try:
                async with connected(BusType.SESSION) as bus:
                    await self._follow(bus)
            except BusError as error:
                why = str(error)
        log.debug("no icon", why=why)

    async def _follow(self, bus: Bus) -> None:
        await bus.watch(EXTENSION)
        await bus.watch(WATCHER)
        while True:
            # With the AppIndicator extension GNOME has both, and would show two icons.
            if bus.is_running(EXTENSION) or bus.is_running(WATCHER):
                await first_of(bus.next_signal(), self._serve(bus.is_running(EXTENSION)))
            else:
                await bus.next_signal()

    async def _serve(self, in_panel: bool) -> None:
        """On a connection of its own: to close that is the only way to take an icon back."""
        async with connected(BusType.SESSION) as bus:
            kinds = (GnomeIndicator,) if in_panel else (StatusNotifierItem, DbusMenu)
            self._exported = [kind(self._view, self._choose) for kind in kinds]
            for exported in self._exported:
                bus.connection.export(exported.path, exported)
            await (bus.own(GUARD_NAME) if in_panel else _register(bus))
            await bus.next_signal()  # None is watched, so this lasts as the connection does.


async def _register(bus: Bus) -> None:
    await asyncio.sleep(TRAY_STARTS_IN)
    register = f"{WATCHER}.RegisterStatusNotifierItem"
    with suppress(NoAnswer):  # A tray that is busy starting will come to it.
        await bus.call(WATCHER, "/StatusNotifierWatcher", register, "s", bus.connection.unique_name)
