"""Paired phones and watches, from BlueZ. It never scans, and never connects to anything."""

from ....errors import Unavailable
from ..connections.bus import PROPERTIES, Bus
from .companions import BusCompanionCollector
from .nearby import Thing

_SERVICE = "org.bluez"
_ADAPTER, _DEVICE = f"{_SERVICE}.Adapter1", f"{_SERVICE}.Device1"


class Bluetooth(BusCompanionCollector):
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

    @staticmethod
    async def things(bus: Bus) -> list[Thing]:
        if not bus.is_running(_SERVICE):
            raise Unavailable("BlueZ is not installed, or not running")
        objects = await bus.objects(_SERVICE, "/")
        adapters = objects.get(_ADAPTER, {})
        powered = {path for path, adapter in adapters.items() if adapter.get("Powered")}
        if not powered:
            raise Unavailable("Bluetooth is off" if adapters else "there is no Bluetooth adapter")
        # Once paired, Address is the device's identity, and not the one that it rotates.
        paired = [
            Thing(Bluetooth.prefix + one["Address"].lower(), one.get("Alias", ""), one["Connected"])
            for one in objects.get(_DEVICE, {}).values()
            if one.get("Paired") and one.get("Adapter") in powered
        ]
        # One that is paired with two adapters is near if either has it.
        return list({one.id: one for one in sorted(paired, key=lambda one: one.near)}.values())
