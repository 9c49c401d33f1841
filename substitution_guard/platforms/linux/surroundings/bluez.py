"""Paired phones and watches, from BlueZ. It never scans."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain, repeat

from ....engine.patterns import is_listed
from ....errors import Unavailable
from ...collector import Context
from ...host.tasks import abandon, first_of, spawn
from ..connections.bus import PROPERTIES, Bus, BusError
from .companions import BusCompanionCollector
from .nearby import Thing

# Seconds before each try to connect. The first outlasts the grace, and a resume.
RETRIES = (10.0, 30.0, 60.0, 120.0, 300.0)
# A phone that wants no link takes one and drops it. That must not be an arrival and a leaving.
LINK_HOLDS = 20.0
MISSED_AFTER = 180.0
MISSED = (
    "A chosen Bluetooth device is not connected, so its leaving would not be noticed. "
    "To see which: guardctl companion"
)

_SERVICE = "org.bluez"
_ADAPTER, _DEVICE = f"{_SERVICE}.Adapter1", f"{_SERVICE}.Device1"


class Bluetooth(BusCompanionCollector):
    """The kernel drops every link at a suspend, and BlueZ reconnects only audio devices.

    So while the session is in use, this connects to those that the profile names in full.
    """

    name = "bluetooth"
    remedy = "Install BlueZ, start bluetooth.service and switch Bluetooth on."
    about = "paired devices, from BlueZ"
    prefix = "bluetooth:"
    # Links flap. And BlueZ drops them a moment before it says that the radio is off, or stops.
    grace = 5.0
    service = _SERVICE
    rules = (
        "interface='org.freedesktop.DBus.ObjectManager'",
        *(f"interface='{PROPERTIES}',arg0='{part}'" for part in (_ADAPTER, _DEVICE)),
    )
    heeds = frozenset({"Powered", "Paired", "Connected", "Address"})

    def __init__(self, context: Context, listed: Sequence[str]) -> None:
        super().__init__(context, listed)
        self._chosen = {one.lower() for one in listed if one.lower().startswith(self.prefix)}
        # BlueZ's object for each paired id; and the ids whose new link has yet to hold.
        self._paths: dict[str, str] = {}
        self._on_trial: set[str] = set()
        # The entries that are being sought, and those that the owner has been told of.
        self._sought: set[str] = set()
        self._sought_paths: dict[str, str] = {}
        self._told: set[str] = set()
        self._sought_changed = asyncio.Event()

    async def things(self, bus: Bus) -> list[Thing]:
        if not bus.is_running(_SERVICE):
            raise Unavailable("BlueZ is not installed, or not running")
        objects = await bus.objects(_SERVICE, "/")
        adapters = objects.get(_ADAPTER, {})
        powered = {path for path, adapter in adapters.items() if adapter.get("Powered")}
        if not powered:
            raise Unavailable("Bluetooth is off" if adapters else "there is no Bluetooth adapter")
        # One that is paired with two adapters is near if either has it.
        devices = sorted(objects.get(_DEVICE, {}).items(), key=lambda one: one[1]["Connected"])
        found, self._paths = {}, {}
        for path, device in devices:
            if device.get("Paired") and device.get("Adapter") in powered:
                # Once paired, Address is the device's identity, and not the one that it rotates.
                one = self.prefix + device["Address"].lower()
                is_near = device["Connected"] and one not in self._on_trial
                found[one], self._paths[one] = Thing(one, device.get("Alias", ""), is_near), path
        return list(found.values())

    def forget(self) -> None:
        self._paths = {}
        super().forget()

    def see(self, seen: Mapping[str, bool]) -> None:
        super().see(seen)
        self._review()

    async def follow(self, bus: Bus) -> None:
        self.screen.listeners.append(self._review)
        try:
            await first_of(super().follow(bus), self._keep_seeking(bus))
        finally:
            self.screen.listeners.remove(self._review)

    def _review(self) -> None:
        near = self._tracker.near
        absent = {one for one in self._chosen if not any(is_listed(id_, [one]) for id_ in near)}
        self._told &= absent
        sought = set() if self.screen.is_locked or self.screen.is_away else absent
        # The tries start afresh when the radio comes on, too.
        paths = {one: path for one, path in self._paths.items() if one in sought}
        if (sought, paths) != (self._sought, self._sought_paths):
            self._sought, self._sought_paths = sought, paths
            self._sought_changed.set()

    async def _keep_seeking(self, bus: Bus) -> None:
        while True:
            self._sought_changed.clear()
            telling = [self._tell_if_missed()] if self._sought - self._told else []
            connecting = [self._keep_connecting(bus)] if self._sought_paths else []
            seeking = [spawn(work, is_vital=False) for work in telling + connecting]
            try:
                await self._sought_changed.wait()
            finally:
                await abandon(*seeking)

    async def _tell_if_missed(self) -> None:
        await asyncio.sleep(MISSED_AFTER)
        self._told |= self._sought
        self.context.wiring.announce("Your companion has not been seen", MISSED)

    async def _keep_connecting(self, bus: Bus) -> None:
        for wait in chain(RETRIES, repeat(RETRIES[-1])):
            await asyncio.sleep(wait)
            self._on_trial = set(self._sought_paths)
            try:
                for path in self._sought_paths.values():
                    with suppress(BusError):  # BlueZ goes on trying after the call's time limit.
                        await bus.call(_SERVICE, path, f"{_DEVICE}.Connect")
                await asyncio.sleep(LINK_HOLDS)
            finally:
                self._on_trial = set()
                bus.wake()
